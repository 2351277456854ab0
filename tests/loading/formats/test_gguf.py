import io
import json
import pickle
import struct

import llama_cpp
import pytest
import tokenizers
import zoo
from folders import CHATML, native_file, sample_texts, write, zoo_model
from ggufs import CONTROL, NORMAL, UNUSED, USER_DEFINED, byte_level, gguf

import isotok
from isotok.cli import main
from isotok.errors import SpecError
from isotok.loading.formats.gguf.reading import read_gguf
from isotok.loading.formats.gguf.splits import RULES
from isotok.loading.formats.portable import portable_spec

WITH_CASES = "bert-bge falcon gemma-4 gpt-2 llama-bpe llama-spm phi-3 qwen2 starcoder"


def real_file(folder, name):
    return native_file(folder, f"gguf/ggml-vocab-{name}.gguf")


def load(folder, content):
    return isotok.load(write(folder, {"sha256-0123": content}) / "sha256-0123")


@pytest.mark.parametrize("name", WITH_CASES.split())
def test_llama_cpps_own_cases(tmp_path, name):
    ours = isotok.load(real_file(tmp_path, name))
    texts, lines = (
        zoo.read(f"native/gguf/ggml-vocab-{name}.gguf.{end}").decode() for end in ("inp", "out")
    )
    texts = texts.removesuffix("\n__ggml_vocab_test__\n").split("\n__ggml_vocab_test__\n")
    expected = [list(map(int, line.split())) for line in lines.split("\n")[:-1]]
    assert [each.ids for each in ours.encode_batch(texts, add_special_tokens=False)] == expected


@pytest.mark.parametrize(
    ("name", "keys", "others"),
    list(llama_cpp.cases()),
    ids=lambda v: v if isinstance(v, str) else "",
)
def test_every_pre_name_and_kind_gives_llama_cpps_recorded_answer(name, keys, others):
    ours = isotok.Tokenizer(read_gguf(io.BytesIO(gguf(others, **keys)).read).spec)

    def encode(text, parse_special):
        ours.encode_special_tokens = not parse_special
        return ours.encode(text).ids

    found = llama_cpp.digest(encode, lambda ids: ours.decode(ids, skip_special_tokens=False))
    assert found == json.loads(llama_cpp.ANSWERS.read_text())[name]


def test_nearly_all_pre_names_are_known():
    assert len(RULES) == 99


def test_a_unigram_gives_its_base_models_ids_on_real_text(tmp_path):
    ours = isotok.load(real_file(tmp_path, "nomic-bert-moe"))
    theirs = tokenizers.Tokenizer.from_str(zoo.tokenizer_json("xlm-roberta"))
    for text in zoo.documents("english", 30_000):
        assert ours.encode(text).ids == theirs.encode(text).ids


@pytest.mark.parametrize("name", ["bert-bge", "phi-3", "gpt-2"])
def test_copies_and_saved_folders_stay_exact(tmp_path, name):
    ours = isotok.load(real_file(tmp_path, name))
    with pytest.warns(UserWarning, match="leftmost"):
        ours.save_pretrained(tmp_path / "saved")
    texts = sample_texts(["<|end|>", "[MASK]"], size=1)[::20]
    rows = [each.ids for each in ours.encode_batch(texts)]
    for twin in (pickle.loads(pickle.dumps(ours)), isotok.load(tmp_path / "saved")):
        assert [each.ids for each in twin.encode_batch(texts)] == rows
        assert twin.decode_batch(rows) == ours.decode_batch(rows)
    nearest = isotok.Tokenizer(portable_spec(ours.to_spec())[0]).to_str()
    text = "Hello, naïve world"
    assert tokenizers.Tokenizer.from_str(nearest).encode(text).ids == ours.encode(text).ids


def test_names_templates_and_length(tmp_path):
    added = {"<|start|>": CONTROL, "<|im_end|>": NORMAL, "<a é>": USER_DEFINED, "[PAD0]": UNUSED}
    others = {
        "llama.context_length": 4096,
        "tokenizer.chat_template": CHATML.replace("<|end|>", "{{ eos_token }}"),
        "tokenizer.chat_template.rag": "{{ 1 }}",
        "tokenizer.chat_templates": ["rag"],
    }
    keys = byte_level(added=added, eos_token_id=257, bos_token_id=999)
    ours = load(tmp_path, gguf(others, **keys) + bytes(1000))
    assert ours.special_tokens_map == {"eos_token": "<|im_end|>"}
    assert (ours.model_max_length, set(ours.chat_templates)) == (4096, {"default", "rag"})
    chat = [{"role": "user", "content": "<|im_end|>"}]
    assert ours.encode_chat(chat).ids == [256, *b"user\n<|im_end|>", 257, 10]
    assert ours.decode([257, 258, 259]) == "<a é>"


def test_spaces_are_cleaned_in_whole_texts_but_not_in_streams(tmp_path):
    ours = load(tmp_path, gguf(**byte_level(["Ġ ."], pre="gpt-2")))
    ids, stream = ours.encode("it 's .").ids, isotok.decoders.DecodeStream()
    assert ours.decode(ids) == "it's."
    assert "".join(stream.step(ours, token_id) or "" for token_id in ids) == "it 's ."
    assert ours.token_bytes(256) == b" ."


def test_the_longest_special_token_goes_first(tmp_path):
    ours = load(tmp_path, gguf(**byte_level(added={"ab": USER_DEFINED, "bcd": CONTROL})))
    assert ours.encode("abcd ab").offsets == [(0, 1), (1, 4), (4, 5), (5, 7)]
    ours.encode_special_tokens = True
    assert ours.encode("abcd").ids == [256, *b"cd"]


def test_a_repeated_merge_keeps_its_first_rank_and_a_missing_byte_parts_its_neighbours(tmp_path):
    keys = byte_level(["a b", "b c", "a b", "! !"])
    keys["tokens"][4] = "[gone]"
    assert load(tmp_path, gguf(**keys)).encode("abc !\x04!").tokens == ["ab", "c", "Ġ", "!", "!"]


def test_only_the_header_is_read():
    class Endless(io.BytesIO):
        asked = 0

        def read(self, size):
            self.asked += size
            return super().read(size).ljust(size, b"\xff")

    file = Endless(gguf(**byte_level()))
    read_gguf(file.read)
    assert file.asked < 2 << 20


def test_a_file_in_a_folder(tmp_path):
    write(tmp_path, {"q4/a.gguf": gguf(**byte_level())})
    assert isotok.load(tmp_path, subfolder="q4", gguf_file="a.gguf").encode("a").ids == [97]
    with pytest.raises(FileNotFoundError, match=r"b\.gguf: no such file"):
        isotok.load(tmp_path, gguf_file="b.gguf")


GOOD = gguf(**byte_level(["a b"]))
HUGE = struct.pack("<Q", 2**63)
TOKENS_AT = GOOD.index(b"tokenizer.ggml.tokens") + len("tokenizer.ggml.tokens")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD[:-1], "cut off"),
        (GOOD[:20], "cut off"),
        (GOOD[:4] + b"\1\0\0\0" + GOOD[8:], "GGUF version 1"),
        (GOOD[:4] + b"\0\0\0\3" + GOOD[8:], "big-endian"),
        (GOOD[:16] + HUGE + GOOD[24:], "keys; the limit"),
        (GOOD[:24] + HUGE + GOOD[32:], "larger than the limit"),
        (GOOD[: TOKENS_AT + 8] + HUGE + GOOD[TOKENS_AT + 16 :], "larger than the limit"),
        (GOOD[: TOKENS_AT + 16] + HUGE + GOOD[TOKENS_AT + 24 :], "larger than the limit"),
        (GOOD[:TOKENS_AT] + b"\x63" + GOOD[TOKENS_AT + 1 :], "unknown type 99"),
        (gguf({"nested": [[1]]}), "an array of arrays"),
        (gguf({"split.no": 1}), "part 2 of a split model"),
        (gguf(), "holds no tokenizer"),
        (gguf(model="rwkv"), "the kind 'rwkv'"),
        (gguf(**byte_level(pre="soprano")), "splits for 'soprano'"),
        (gguf(**byte_level(pre=3)), "pre: expected a string"),
        (gguf(**byte_level(tokens=["a", "a"])), r"tokens\[1\]: repeats 'a'"),
        (gguf(**byte_level(tokens=["a", b"\xc3"])), r"tokens\[1\]: is not UTF-8"),
        (gguf(**byte_level(token_type=[1])), "fewer types"),
        (gguf(**byte_level(scores=[0.0])), "token 1 has no finite score"),
        (gguf(**byte_level() | {"merges": ["a b"]}), "a merge makes 'ab'"),
        (gguf(**byte_level(model="gemma4")), "bos_token_id: the token is to be added"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named(tmp_path, content, message):
    with pytest.raises(SpecError, match=f"sha256-0123: .*{message}"):
        load(tmp_path, content)


def test_check_against_the_base_model(tmp_path, capsys):
    def check(name, base):
        folder = zoo_model(tmp_path / base, base)
        status = main(["check", "--json", str(real_file(tmp_path, name)), "--against", str(folder)])
        return status, json.loads(capsys.readouterr().out)

    status, report = check("gpt-2", "gpt2")
    assert (status, "same ids" in report["compared"]["base"]) == (0, True)
    status, report = check("qwen2", "qwen3")
    findings = {finding["kind"]: finding for finding in report["findings"]}
    assert status == 1
    assert "its normalizer is NFC" in findings["ids-differ"]["message"]
    assert any("\u0301" in example["text"] for example in findings["ids-differ"]["examples"])
    assert "template-differs" in findings
