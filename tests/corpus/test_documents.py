import json

import pytest
import zoo
from corpora import contents, expected_rows, jsonl, make_documents, model_json, read_rows

import isotok
from isotok.corpus import BadRecordError, documents, tokenize_corpus
from isotok.corpus.fingerprint import fingerprint

TEXTS = ["the cat <eos> sat on a mat " * 9, "", "<bos><eos>", "a\n"]


def edited(**sections):
    return json.dumps(json.loads(model_json()) | sections)


def template(*names):
    kinds = {"A": "Sequence", "<bos>": "SpecialToken", "<eos>": "SpecialToken"}
    pieces = [{kinds[name]: {"id": name, "type_id": 0}} for name in names]
    special = {t: {"id": t, "ids": [i], "tokens": [t]} for i, t in enumerate(["<bos>", "<eos>"])}
    processor = {"single": pieces, "pair": pieces, "special_tokens": special}
    text = edited(post_processor={"type": "TemplateProcessing", **processor})
    tokenizer = isotok.Tokenizer.from_str(text)
    tokenizer.eos_token = "<eos>"
    return tokenizer


@pytest.mark.parametrize("names", [("<bos>", "A"), ("<bos>", "A", "<eos>")])
@pytest.mark.parametrize(("eos", "suffix"), [(True, [1]), ("<bos>", [0]), (False, [])])
def test_each_document_is_whole_and_ends_in_exactly_one_eos(names, eos, suffix, write, out):
    texts = [text for text in TEXTS if text]
    tokenize_corpus(template(*names), write("a.jsonl", jsonl(texts)), out, eos=eos)
    rows = read_rows(out)
    assert rows == expected_rows(texts, suffix)
    assert len(rows[0]) > 16
    assert not {0, 1} & {token for row in rows for token in row[1 : len(row) - len(suffix)]}


def test_an_ordinary_token_as_eos_is_not_doubled(model, write, out):
    tokenize_corpus(model, write("a.jsonl", jsonl(["a\n", "a", ""])), out, eos="Ċ")
    a, newline = model.token_to_id("a"), model.token_to_id("Ċ")
    assert read_rows(out) == [[0, a, newline], [0, a, newline], [0, newline]]


def test_an_eos_that_is_not_known_is_asked_for(model, write, out):
    path = write("a.txt", b"a")
    with pytest.raises(ValueError, match=r"names no EOS token: pass --eos.*'<eos>'"):
        tokenize_corpus(isotok.Tokenizer.from_str(model_json()), path, out)
    with pytest.raises(ValueError, match="'</s>' is not in the vocabulary"):
        tokenize_corpus(model, path, out, eos="</s>")
    with pytest.raises(ValueError, match="puts a text 2 times"):
        tokenize_corpus(template("A", "A"), path, out)


def test_a_unigram_model_does_not_find_special_tokens_either(write, out):
    vocab = [["<bos>", 0], ["<eos>", 0], *([char, -5] for char in "<>beos")]
    text = edited(pre_tokenizer=None, model={"type": "Unigram", "vocab": vocab})
    path = write("a.jsonl", jsonl(["e<eos>", "?"]))
    manifest = tokenize_corpus(
        isotok.Tokenizer.from_str(text), path, out, eos="<eos>", skip_bad=True
    )
    assert read_rows(out) == [[0, 5, 2, 5, 6, 7, 3, 1]]
    assert [bad["line"] for bad in manifest["skipped"]] == [2]


LETTERS = {token: i for i, token in enumerate(["<bos>", "<eos>", *"<>beosx"])}
PIECES = LETTERS | {"<e": 9, "<eo": 10, "<eos": 11, "<eos>x": 12}
MERGES = [["<", "e"], ["<e", "o"], ["<eo", "s"], ["<eos", ">"], ["<eos>", "x"]]
BPE = {"type": "BPE", "vocab": PIECES, "merges": MERGES}
WORDS = {"unk_token": "<bos>", "vocab": LETTERS | {"##eos>": 9, "##bos>": 10, "##x": 11}}
AFFIXES = {"continuing_subword_prefix": "##", "max_input_chars_per_word": 99}


@pytest.mark.parametrize(
    ("model", "text", "tokens"),
    [
        (BPE, "x<eos> <eos>x <eos>", "x <eos > <eos>x <eos >"),
        (BPE | {"merges": [], "ignore_merges": True}, "<bos> x", "< b o s > x"),
        (BPE | {"unk_token": "<eos>"}, "? <eos>", "<eos> <eos >"),
        (
            {"type": "WordPiece", **WORDS, **AFFIXES},
            "<eos> <bos>x ?",
            "< ##eos> < ##bos> ##x <bos>",
        ),
        ({"type": "WordLevel", **WORDS}, "<eos> x", "<bos> x"),
    ],
)
def test_no_model_builds_a_special_token(model, text, tokens, write, out, small_blocks):
    """An unknown token still stands for what the model has no other token for."""
    sections = {"model": model, "pre_tokenizer": {"type": "WhitespaceSplit"}}
    tokenizer = isotok.Tokenizer.from_str(edited(**sections))
    ids = list(map(tokenizer.token_to_id, tokens.split()))
    inputs = [write("a.jsonl", jsonl([text, "", text])), write("b.txt", f"{text} ".encode() * 999)]
    tokenize_corpus(tokenizer, inputs, out, eos="<eos>")
    assert read_rows(out) == [[0, *ids * count, 1] for count in (1, 0, 1, 999)]


def test_a_text_that_the_model_refuses_is_a_bad_record(write, out):
    vocab = {"<bos>": 0, "<eos>": 1, "a": 2}
    text = edited(pre_tokenizer=None, model={"type": "WordLevel", "vocab": vocab, "unk_token": "?"})
    with pytest.raises(BadRecordError, match="line 2"):
        tokenize_corpus(
            isotok.Tokenizer.from_str(text), write("a.jsonl", jsonl("ab")), out, eos="a"
        )


def test_dropout_gives_the_same_bytes_for_any_number_of_workers(write, tmp_path, small_blocks):
    text = edited(model=json.loads(model_json())["model"] | {"dropout": 0.3})
    texts = make_documents(200)
    path = write("a.jsonl", jsonl(texts))
    for workers in (1, 3):
        out = tmp_path / str(workers) / "train"
        tokenize_corpus(isotok.Tokenizer.from_str(text), path, out, eos=False, workers=workers)
    assert contents(tmp_path / "1") == contents(tmp_path / "3")
    assert read_rows(out) != expected_rows(texts, [])


@pytest.mark.parametrize("name", ["roberta", "llama2", "mistral-v1", "t5", "bert-uncased", "clip"])
def test_a_document_in_fragments_has_the_ids_of_the_whole(
    name, write, out, small_blocks, monkeypatch
):
    kinds = ("english", "code", "chinese", "multilingual")
    text = "\n".join(document[:8000] for kind in kinds for document in zoo.documents(kind)[:3])
    fragments, encode = [], documents.DocumentEncoder._encode_fragment
    monkeypatch.setattr(
        documents.DocumentEncoder,
        "_encode_fragment",
        lambda self, fragment: fragments.append(1) or encode(self, fragment),
    )
    source = zoo.tokenizer_json(name)
    tokenize_corpus(
        isotok.Tokenizer.from_str(source), write("a.txt", text.encode()), out, eos=False
    )
    assert read_rows(out) == expected_rows([text], [], source)
    assert len(fragments) > 20


def test_the_fingerprint_follows_what_decides_ids():
    def of(text):
        return fingerprint(isotok.Tokenizer.from_str(text))

    model = json.loads(model_json())["model"]
    vocab, merges = model["vocab"], model["merges"]
    same = [
        edited(truncation=None, padding=None),
        edited(model=model | {"vocab": dict(reversed(vocab.items()))}),
        edited(model=model | {"merges": [" ".join(pair) for pair in merges]}),
    ]
    others = [
        edited(model=model | {"vocab": vocab | {"a": vocab["b"], "b": vocab["a"]}}),
        edited(model=model | {"merges": merges[::-1]}),
        edited(model=model | {"ignore_merges": True}),
        edited(normalizer={"type": "NFC"}),
        edited(post_processor=None),
        edited(added_tokens=[]),
    ]
    assert set(map(of, same)) == {of(model_json())}
    assert len({*map(of, others), of(model_json())}) == len(others) + 1
