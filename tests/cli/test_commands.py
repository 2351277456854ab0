import json
import subprocess
import sys
from base64 import b64encode

import pytest
import tokenizers
from folders import VOCAB, native_file, sample_texts, write

import isotok
from isotok.extras import needs_extra

HELLO, START, END = VOCAB["hello"], len(VOCAB), len(VOCAB) + 1


def test_text_comes_from_an_argument_a_file_or_a_pipe_with_its_line_ends(run, model, tmp_path):
    expected = f"[{HELLO}, 13, 10]\n"
    assert run("encode", model, "hello\r\n") == expected
    assert run("encode", model, stdin=b"hello\r\n") == expected
    write(tmp_path, {"text": "\ufeffhello\r\n"})
    assert run("encode", "--file", tmp_path / "text", model) == expected
    assert run("count", model, "--no-special-tokens", "hello\r\n") == "3\n"
    assert run("encode", model, "", stdin=b"unread") == "[]\n"
    assert run("encode", model, "--", "-a") == "[45, 97]\n"
    assert run("encode", model, "--no-special-tokens", "--", "--") == "[45, 45]\n"
    assert run("count", "--no-special-tokens", "--", model, "-a") == "2\n"


def test_special_tokens_are_added_unless_refused(run, tmp_path):
    write(tmp_path, {"vocab.txt": "[UNK]\n[CLS]\n[SEP]\na\n"})
    assert run("encode", tmp_path, "--family", "bert", "a") == "[1, 3, 2]\n"
    assert run("encode", tmp_path, "--family", "bert", "--no-special-tokens", "a") == "[3]\n"
    assert run("count", tmp_path, "--family", "bert", "a") == "3\n"


def test_chat(run, model):
    ids = json.loads(run("encode", model, "--chat", '[{"role": "", "content": "hello"}]'))
    assert ids == [START, 10, HELLO, END, 10, START, *b"assistant\n"]


def test_decode_reads_ids_in_every_usual_form(run, model):
    for words in ([f"[{HELLO}, 33, {END}]"], [HELLO, 33], [f"{HELLO},33"]):
        assert run("decode", model, *words) == "hello!\n"
    assert (
        run("decode", model, "-n", "--keep-special-tokens", stdin=b"[13,\r\n%d]" % END)
        == "\r<|end|>"
    )


def test_show_prints_a_table_in_a_pipe(run, model):
    assert run("show", model, "hello\té").splitlines() == [
        "id\tlabel\tstart\tend",
        f'{HELLO}\t"hello"\t0\t5',
        '9\t"\\t"\t5\t6',
        '195\t"bytes:\\\\xc3"\t6\t7',
        '169\t"bytes:\\\\xa9"\t6\t7',
    ]


def test_show_colours_tokens_and_passes_on_no_escape(run, model):
    out = run("show", model, "--color", "always", "hello\x1b")
    assert "mhello\x1b[0m" in out
    assert "m\\u001b\x1b[0m" in out
    assert out.endswith("\n2 tokens\n")


@pytest.mark.parametrize(
    ("words", "stdin", "message"),
    [
        (["encode", "./absent", "a"], b"", "./absent: no such file"),
        (["encode", "MODEL", "--file", "./absent"], b"", "absent: No such file"),
        (["encode", "MODEL", "a", "--file", "b"], b"", "not both"),
        (["count", "MODEL"], b"a\xff", "standard input: not UTF-8: invalid start byte at byte 1"),
        (["encode", "MODEL", "\udcff"], b"", "surrogate"),
        (["encode", "MODEL", "--chat", "hi"], b"", "JSON list of messages"),
        (["encode", "MODEL", "--chat", "1"], b"", "JSON list of messages"),
        (["encode", "MODEL", "--file", ""], b"unread", "name is empty"),
        (["decode", "MODEL", "", "--file", "b"], b"", "not both"),
        (["count", "MODEL", "a", "-f", "b"], b"", "not both"),
        (["count", "MODEL", "a", "--no-ignore"], b"", "folders and globs"),
        (["count", "MODEL", "-f", "-", "-"], b"a", "only once"),
        (["count", "MODEL", "-f", "./absent*"], b"", "no file matches"),
        (["count", "MODEL", "-f", "MODEL", "./absent"], b"", "absent: No such file"),
        (["count", "-f", "MODEL"], b"", "name a MODEL"),
        (["compare", "MODEL"], b"", "-f PATH"),
        (["decode", "MODEL", "1.5"], b"", "whole number"),
        (["decode", "MODEL", "[-1]"], b"", "whole number"),
        (["decode", "MODEL", "99999999999"], b"", "no token with the id"),
    ],
)
def test_a_failure_is_one_line(run, model, words, stdin, message):
    out = run(*(model if word == "MODEL" else word for word in words), stdin=stdin, status=2)
    assert message in out
    assert out.startswith("isotok: ")
    assert out.count("\n") == 1


@pytest.mark.parametrize(
    "words",
    [
        *(f"{command} M -f a -f b" for command in ("encode", "decode", "show")),
        "count M --family bert a --family gpt2",
        "check M --revision a --revision b",
        "serve M --port 1 --port 2",
        "corpus M a --out a --out b",
        "corpus M a --out a --field a --field b",
    ],
)
def test_a_second_value_is_refused_and_never_replaces_the_first(run, words):
    assert "takes one value, and was given two" in run(*words.split(), status=2)


def test_options_that_cannot_both_hold_are_refused(run, model):
    assert "not allowed" in run("encode", model, "--chat", "--no-special-tokens", "[]", status=2)


def test_a_missing_extra_says_how_to_install_it():
    with (
        pytest.raises(ImportError, match=r"this command needs isotok\[serve\]"),
        needs_extra("serve"),
    ):
        import no_such_package  # noqa: F401


def test_help_lists_commands_and_a_run_imports_only_its_own(model):
    command = [sys.executable, "-X", "importtime", "-m", "isotok"]
    overview = subprocess.run([*command, "--help"], capture_output=True, text=True, check=True)
    assert "Print the number of tokens" in overview.stdout
    assert "isotok.cli.arguments" not in overview.stderr
    count = subprocess.run(
        [*command, "count", model, "é"], capture_output=True, text=True, check=True
    )
    assert count.stdout == "2\n"
    assert "isotok.check" not in count.stderr


def test_a_closed_pipe_ends_quietly(model):
    command = [sys.executable, "-m", "isotok", "show", model, "a" * 50_000]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.parametrize(
    ("file", "note"),
    [
        ("sentencepiece/mistral-v3.model", "user-defined pieces are added tokens"),
        ("sentencepiece/t5.model", "64 bits"),
    ],
)
def test_convert_writes_what_the_reference_runs_and_names_the_differences(
    run, tmp_path, file, note
):
    source = native_file(tmp_path, file)
    out = run("convert", source, tmp_path / "new" / "out.json")
    assert note in out
    ours, theirs = (
        isotok.load(source),
        tokenizers.Tokenizer.from_file(str(tmp_path / "new/out.json")),
    )
    texts = sample_texts(size=2000)
    same = sum(ours.encode(text).ids == theirs.encode(text).ids for text in texts)
    assert same >= len(texts) * 0.97
    assert theirs.decode(ours.encode("A  b c").ids) == ours.decode(ours.encode("A  b c").ids)


def test_convert_has_no_notes_where_the_reference_runs_the_same(run, tmp_path):
    tokens = [*(bytes([byte]) for byte in range(256)), b"ab", b"abc"]
    lines = [b"%s %d\n" % (b64encode(token), rank) for rank, token in enumerate(tokens)]
    write(tmp_path, {"a.tiktoken": b"".join(lines)})
    out = tmp_path / "tokenizer.json"
    assert run("convert", tmp_path, tmp_path, "--pattern", r"\w{1,4}+|\s$|.") == f"Wrote {out}\n"
    assert tokenizers.Tokenizer.from_file(str(out)).encode("abcab").ids == [257, 97, 98]


def test_convert_overwrites_nothing_unasked(run, model):
    before = (model / "tokenizer.json").read_bytes()
    assert "--force" in run("convert", model, model, status=2)
    assert (model / "tokenizer.json").read_bytes() == before
    run("convert", model, model, "--force")
    assert (model / "tokenizer.json").read_bytes() != before
