import bz2
import csv
import gzip
import io
import json
import lzma
import re

import pyarrow
import pyarrow.parquet
import pytest
from corpora import expected_rows, jsonl, make_documents, parquet, read_rows
from hypothesis import given, settings
from hypothesis import strategies as st

from isotok.corpus import BadRecordError, records, tokenize_corpus
from isotok.corpus.inputs import Input
from isotok.corpus.readers import streams
from isotok.corpus.readers.text import read_text
from isotok.corpus.shards import plan_shards

DOCUMENTS = [text or "." for text in make_documents(120)]
CLEAN = jsonl(DOCUMENTS)
RECORDS = [{"text": text} for text in DOCUMENTS]
BOM = b"\xef\xbb\xbf"


def zstd(data):
    return pyarrow.compress(data, "zstd", asbytes=True)


def arrow(new_writer):
    sink, table = io.BytesIO(), pyarrow.table({"id": range(len(DOCUMENTS)), "text": DOCUMENTS})
    with new_writer(sink, table.schema) as writer:
        writer.write_table(table, 50)
    return sink.getvalue()


def table(*rows, **options):
    sink = io.StringIO(newline="")
    csv.writer(sink, **options).writerows(rows or [("id", "text"), *enumerate(DOCUMENTS)])
    return sink.getvalue().encode()


def with_metadata(value):
    return CLEAN.replace(b'{"text"', b'{"meta": %s, "text"' % value)


SAME_DOCUMENTS = {
    "clean.jsonl": CLEAN,
    "raw.JSONL": jsonl(DOCUMENTS, ensure_ascii=False),
    "bom.jsonl": BOM + CLEAN,
    "joined-boms.jsonl": BOM + jsonl(DOCUMENTS[:9]) + BOM + jsonl(DOCUMENTS[9:]),
    "crlf.jsonl": CLEAN.replace(b"\n", b"\r\n"),
    "blank.jsonl": b"\n" + CLEAN.replace(b"\n", b"\n\r\n\n"),
    "spaces.jsonl": CLEAN.replace(b"\n", b" \n \t\n  "),
    "unended.ndjson": CLEAN[:-1],
    "nested.jsonl": with_metadata(b'{"text": 1, "list": [{}]}'),
    "nan.jsonl": with_metadata(b"NaN"),
    "long-number.jsonl": with_metadata(b"9" * 5000),
    "members.json.gz": gzip.compress(BOM + CLEAN[:999]) + gzip.compress(CLEAN[999:]),
    "frames.jsonl.zst": zstd(CLEAN[:999]) + zstd(CLEAN[999:]),
    "streams.jsonl.bz2": bz2.compress(CLEAN[:999]) + bz2.compress(CLEAN[999:]),
    "padded.jsonl.xz": lzma.compress(CLEAN[:999])
    + bytes(8)
    + lzma.compress(CLEAN[999:])
    + bytes(4),
    "padded.jsonl.gz": gzip.compress(CLEAN[:9]) + bytes(3) + gzip.compress(CLEAN[9:]) + bytes(1),
    "skippable.jsonl.zst": b"\x50\x2a\x4d\x18\1\0\0\0x" + zstd(CLEAN),
    "long-window.jsonl.zst": b"\x28\xb5\x2f\xfd\0\xa8%s%s"
    % ((len(CLEAN) << 3 | 1).to_bytes(3, "little"), CLEAN),
    "array.json": json.dumps(RECORDS).encode(),
    "indented.json": BOM + json.dumps(RECORDS, indent=2, ensure_ascii=False).encode() + b"\r\n",
    "array-in-lines.jsonl": b"[\n" + CLEAN[:-1].replace(b"\n", b",\n") + b"\n]\n",
    "strings.json.gz": gzip.compress(json.dumps(DOCUMENTS).encode()),
    "objects.json": "\n".join(json.dumps(record, indent=1) for record in RECORDS).encode(),
    "a.csv": table(),
    "semicolons.csv": BOM + table(delimiter=";", lineterminator="\n"),
    "spaced.csv": b"ID, Text\n"
    + re.sub(rb'(?m)^"(\d+)","', rb'\1, "', table(*enumerate(DOCUMENTS), quoting=csv.QUOTE_ALL)),
    "declared.csv": b"sep=|\r\n" + table(delimiter="|", quoting=csv.QUOTE_ALL),
    "title.csv": b"Export,\r\n,\r\n\r\n" + table() + b",\r\n\r\n",
    "a.tsv.gz": gzip.compress(table(delimiter="\t")),
    "stream.arrow": arrow(pyarrow.ipc.new_stream),
    "file.feather": arrow(pyarrow.ipc.new_file),
    "000000_0": parquet(DOCUMENTS),
    "pages.parquet.gzip": parquet(DOCUMENTS, compression="gzip"),
    "packed.parquet.gz": gzip.compress(parquet(DOCUMENTS)),
    "string.parquet": parquet(DOCUMENTS),
    "large.parquet": parquet(pyarrow.array(DOCUMENTS, pyarrow.large_string())),
    "binary.parquet": parquet([text.encode() for text in DOCUMENTS], compression="zstd"),
    "dictionary.parquet": parquet(pyarrow.array(DOCUMENTS).dictionary_encode()),
}


@pytest.mark.parametrize("name", SAME_DOCUMENTS)
def test_every_form_of_a_file_gives_the_same_rows(name, model, write, out, small_blocks):
    data = SAME_DOCUMENTS[name]
    manifest = tokenize_corpus(model, write(name, data), out, shard_bytes=len(data) // 5)
    assert read_rows(out) == expected_rows(DOCUMENTS)
    assert manifest["counts"]["text_bytes"] == len("".join(DOCUMENTS).encode())


BAD_LINES = {
    b'{"text": "cut': "Unterminated string",
    b'{"text": "a"} {"text": "b"}': "Extra data at column 15",
    b'{"text": "a",': "not one JSON object on one line",
    b'{"body": "a"}': "no field 'text' among ['body']",
    b'{"text": null}': "is null, not a string",
    b'{"text": 5}': "is a number, not a string",
    b'{"text": ["a"]}': "is an array, not a string",
    b"[]": "this is an array",
    b'{"text": "a"}\r{"text": "b"}': "lines end in CR alone",
    b"null": "this is null",
    b'{"text": "caf\xe9"}': "not UTF-8 (byte 0xE9)",
    b'{"text": "\\ud800"}': "surrogate",
    b'{"text": "a"}\x00{"text": "b"}': "Extra data",
    b'{"text": ' + b"[" * 200_000: "nested too deeply",
}


@pytest.mark.parametrize("line", BAD_LINES, ids=range(len(BAD_LINES)))
def test_a_bad_line_stops_the_job_or_is_listed(line, model, write, out, small_blocks):
    path = write("a.jsonl", jsonl(DOCUMENTS[:100]) + b"\n" + line + b"\n" + jsonl(DOCUMENTS[100:]))
    with pytest.raises(BadRecordError, match=re.escape(BAD_LINES[line])) as caught:
        tokenize_corpus(model, path, out, shard_bytes=9000)
    assert (caught.value.path, caught.value.line) == (str(path), 102)
    assert "--skip-bad" in str(caught.value)
    assert not out.with_suffix(".bin").exists()
    manifest = tokenize_corpus(model, path, out, skip_bad=True)
    assert manifest["skipped"] == [{"path": str(path), "line": 102, "cause": caught.value.cause}]
    assert read_rows(out) == expected_rows(DOCUMENTS)


def test_bad_rows_of_parquet_are_counted_over_row_groups(model, write, out):
    rows = [text.encode() for text in DOCUMENTS]
    path = write("a.parquet", parquet([*rows[:50], None, *rows[50:], b"\n\xff"]))
    with pytest.raises(BadRecordError, match="row 51: the column 'text' is null"):
        tokenize_corpus(model, path, out, shard_bytes=3000)
    manifest = tokenize_corpus(model, path, out, shard_bytes=3000, skip_bad=True)
    assert [bad["line"] for bad in manifest["skipped"]] == [51, 122]
    assert read_rows(out) == expected_rows(DOCUMENTS)


DAMAGED = {
    "cut.jsonl.gz": (gzip.compress(CLEAN)[:-20], "cannot be unpacked as gzip"),
    "cut.jsonl.zst": (zstd(CLEAN)[:-20], "cannot be unpacked as zstd"),
    "cut.jsonl.xz": (lzma.compress(CLEAN)[:-20], "cannot be unpacked as xz"),
    "cut.jsonl.bz2": (bz2.compress(CLEAN)[:-20], "cannot be unpacked as bzip2"),
    "empty.jsonl.gz": (b"", "cannot be unpacked as gzip"),
    "plain.jsonl.gz": (CLEAN, "cannot be unpacked as gzip"),
    "cut.parquet": (parquet(DOCUMENTS)[:-20], "cannot be read as Parquet"),
    "numbers.parquet": (parquet([1, 2]), "holds int64, not strings"),
    "cut.arrow": (arrow(pyarrow.ipc.new_stream)[:-99], "cannot be read as Arrow"),
    "cut.json": (json.dumps(RECORDS).encode()[:-1], "line 1: .*the array is cut off"),
    "comma.json": (b'[\n{"text": "a"} {"text": "b"}]', "line 2: .*Expecting ','"),
    "two.json": (b'[{"text": "a"}][{"text": "b"}]', "more follows the array"),
    "latin.json": (b'[\n\n{"text": "caf\xe9"}]', "line 3: .*not UTF-8"),
    "quote.csv": (b'text\na\n"b\nc\n', "line 3: a cell that starts with a quote"),
    "quote.tsv": (b'text\tid\n"So," he said\t1\n', "line 2: a cell that starts with a quote"),
    "headless.csv": (b"1,a\n2,text\n3,c\n", r"no column 'text' among \['1', 'a'\]"),
    "twice.csv": (b"text,text\na,b\n", "more than one column"),
    "misnamed.txt": (gzip.compress(CLEAN), "packed with gzip"),
    "odd.jsonl.xz": (lzma.compress(CLEAN) + bytes(3), "3 zero bytes follow"),
    "wide.jsonl": (CLEAN.decode().encode("utf-16"), "is UTF-16"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_never_skipped(name, model, write, out):
    data, cause = DAMAGED[name]
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        tokenize_corpus(model, write(name, data), out, skip_bad=True)


COMPRESSORS = {"gz": gzip.compress, "xz": lzma.compress, "bz2": bz2.compress, "zst": zstd}


@pytest.mark.parametrize("ending", COMPRESSORS)
def test_damage_to_a_later_stream_stops_the_job(ending, read, write):
    stream = COMPRESSORS[ending](CLEAN)
    spoiled = [b"junk", stream[:3], stream[:-1], b"?" + stream[1:], stream[:99] + stream[199:]]
    for later in spoiled:
        for rest in (b"", stream):
            with pytest.raises(ValueError, match="cannot be unpacked"):
                read(write(f"a.jsonl.{ending}", stream + later + rest), skip_bad=True)


def test_a_field_can_be_nested(read, write):
    nested = [{"id": 1, "doc": {"x": [1], "body": text}} for text in ("a", "b")]
    sink = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([*nested, {"doc": None}]), sink)
    inputs = [
        write("a.jsonl", "\n".join(map(json.dumps, [*nested, {"doc.body": "c"}])).encode()),
        write("a.json", json.dumps(nested).encode()),
        write("a.parquet", sink.getvalue()),
        write("a.csv", b"doc.body\nd\n"),
    ]
    assert read(inputs, field="doc.body", skip_bad=True) == list("abcababd")


def test_a_cell_can_be_long_and_other_readers_keep_their_limit(read, write):
    limit, text = csv.field_size_limit(), "a, b\r" * 50_000
    assert read(write("a.csv", table(["text"], [text]))) == [text]
    assert csv.field_size_limit() == limit < len(text)


def test_bad_rows_of_a_csv_are_named_by_their_line(model, write, out):
    rows = b'id,text\n1,"a\nb"\n2,c,d\n3\nid,text\n4,caf\xe9\nTotal,\n' + b"5,e\n" * 4
    manifest = tokenize_corpus(model, write("a.csv", rows), out, skip_bad=True)
    assert [(bad["line"], bad["cause"][:22]) for bad in manifest["skipped"]] == [
        (4, "the row has 3 cells, a"),
        (5, "the row has 1 cells, a"),
        (6, "the row repeats the he"),
        (7, "the text is not UTF-8 "),
        (8, "the cell for 'text' is"),
    ]
    assert read_rows(out) == expected_rows(["a\nb", *"eeee"])


def test_field_names_the_column(model, write, out):
    inputs = [write("a.jsonl", jsonl(["x"], "body")), write("b.parquet", parquet(["y"]))]
    with pytest.raises(ValueError, match=r"no column 'body' among \['id', 'text'\]"):
        tokenize_corpus(model, inputs, out, field="body")
    tokenize_corpus(model, inputs[0], out, field="body")
    assert read_rows(out) == expected_rows(["x"])


def test_a_text_file_is_one_document_with_its_line_ends(model, write, out, small_blocks):
    texts = ["one\r\ntwo\n", "", "\n".join(DOCUMENTS), "x" * 5000]
    inputs = [write(f"{i}.txt", BOM + text.encode()) for i, text in enumerate(texts)]
    tokenize_corpus(model, inputs, out, shard_bytes=2000)
    assert read_rows(out) == expected_rows(texts)


@pytest.mark.parametrize("place", [10, 9000, 17_990])
def test_a_long_document_with_a_bad_byte_is_skipped_whole(place, model, write, out, small_blocks):
    long = b"the cat sat on a\r\n" * 1000
    spoiled = long[:place] + b"\xff" + long[place:] + b"\xfe"
    path = write("a.txt", b"first\n--\n" + spoiled + b"\n--\n" + long + b"\n--\n\xfd")
    manifest = tokenize_corpus(model, path, out, separator="\n--\n", skip_bad=True)
    assert [bad["line"] for bad in manifest["skipped"]] == [3 + place // 18, 2007]
    assert read_rows(out) == expected_rows(["first", long.decode()])


@pytest.mark.parametrize("ensure_ascii", [False, True])
def test_a_long_line_comes_in_fragments(ensure_ascii, model, write, out, small_blocks, monkeypatch):
    text = "".join(DOCUMENTS) * 5
    record = {"a": {"text": "no"}, "doc": {"text": text, "after": "x" * 3000}}
    line = json.dumps(record, ensure_ascii=ensure_ascii).encode()
    middle = line.index(b"cat", len(line) - 9000)
    spoiled = [line[:middle] + bad + line[middle:] for bad in (b"\\udc80", b"\\x", b"\t", b"\xff")]
    spoiled += [line[:middle], line[:-1], line[:-2] + b', "text": "b"}}']
    good = [line, b'{"doc.text": "a"}'] * 4
    path = write("a.jsonl", b"\n".join([*good, *spoiled, line]))
    monkeypatch.setattr("isotok.corpus.readers.jsonl.HEAD_BYTES", 999)
    manifest = tokenize_corpus(
        model, path, out, field="doc.text", skip_bad=True, shard_bytes=99_999
    )
    assert [bad["line"] for bad in manifest["skipped"]] == list(range(9, 16))
    assert read_rows(out) == expected_rows([text, "a"] * 4 + [text])


def spans_of(data, kind, shard_bytes):
    shards = plan_shards([Input("file", len(data), "", kind, None)], shard_bytes, True)
    return [span for shard in shards for span in shard.spans]


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(["\n", "\r\n", "\r", "a", "b", "ab", " ", "é"]), max_size=50),
    st.sampled_from(["\n", "\n\n", "aa", "aba", "\na\n", "é", "a\n", "\r\n"]),
    *(st.integers(1, most) for most in (20, 12, 9)),
)
def test_spans_and_blocks_split_text_as_one_pass_does(parts, separator, shard, block, search):
    text = "".join(parts)
    pieces = re.split(separator.replace("\r", "").replace("\n", "\r?\n"), text)
    data, found, lines = text.encode(), [], 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "BLOCK_BYTES", block)
        patch.setattr(streams, "_SEARCH_BYTES", search)
        for span in spans_of(data, "text", shard):
            for each in read_text(io.BytesIO(data), span, separator, lambda text, at: None):
                found += [bytes(text).decode() for text in each.texts("text").each()]
                lines += each.count_lines()
    assert found == [piece for piece in pieces if piece.strip()]
    assert lines == text.count("\n")
