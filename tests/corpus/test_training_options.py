"""--pack, --validation and --keep."""

import json
import random
from itertools import chain

import numpy as np
import pyarrow.parquet
import pytest
import xxhash
from corpora import contents, expected_rows, jsonl, make_documents, parquet, read_rows

from isotok.corpus import BadRecordError, tokenize_corpus
from isotok.corpus.writing.packing import fill_bins

FORMATS = ["megatron", "npy", "parquet"]
SHORT, LONG = make_documents(200), make_documents(8, 1, longest=3000)


@pytest.fixture
def inputs(write, small_blocks):
    return [write("a.jsonl", jsonl(SHORT)), write("b.txt", "\f".join(LONG).encode())]


@pytest.mark.parametrize("size", [7, 500, 3000])
@pytest.mark.parametrize("kind", FORMATS)
def test_packed_rows_are_full_and_say_what_they_hold(kind, size, model, inputs, out):
    manifest = tokenize_corpus(model, inputs, out, format=kind, pack=size, separator="\f")
    rows, documents = read_rows(out, kind), expected_rows(SHORT + LONG)
    assert list(chain(*rows)) == list(chain(*documents))
    assert {len(row) for row in rows[:-1]} == {size}
    if kind == "parquet":
        lengths = pyarrow.parquet.read_table(f"{out}.parquet")["seq_lengths"].to_pylist()
        assert list(map(sum, lengths)) == list(map(len, rows))
    else:
        lengths = [np.load(f"{out}.seq_lengths.npy")]
    ends = {end for each in (rows, documents) for end in np.cumsum(list(map(len, each)))}
    assert list(np.cumsum(list(chain(*lengths)))) == sorted(ends)
    counts = {"documents": len(documents), "tokens": max(ends), "rows": len(rows)}
    assert (manifest["splits"], manifest["format_version"]) == ({"train": counts}, 2)


@pytest.mark.parametrize("lengths", [(1, 1000), (1, 100), (200, 450), (100, 300)])
def test_bins_are_over_95_percent_full(lengths):
    choose = random.Random(0)
    items = [choose.randint(*lengths) for _ in range(3000)]
    bins = fill_bins(items, 1000)
    assert sorted(chain(*bins)) == list(range(len(items)))
    assert max(sum(items[number] for number in numbers) for numbers in bins) <= 1000
    assert sum(items) > 0.95 * 1000 * len(bins)


@pytest.mark.parametrize("kind", FORMATS)
def test_validation_goes_by_a_hash_of_the_text(kind, model, inputs, out):
    manifest = tokenize_corpus(model, inputs, out, format=kind, validation=0.4, separator="\f")
    aside = [text for text in SHORT + LONG if xxhash.xxh3_64_intdigest(text.encode()) < 0.4 * 2**64]
    assert 0 < len(set(aside) & set(LONG)) < len(LONG)
    assert read_rows(f"{out}.validation", kind) == expected_rows(aside)
    assert read_rows(out, kind) == expected_rows(t for t in SHORT + LONG if t not in aside)
    assert manifest["splits"]["validation"]["documents"] == len(aside)


@pytest.mark.parametrize("kind", FORMATS)
def test_workers_and_shards_do_not_show(kind, model, inputs, tmp_path):
    options = {"format": kind, "pack": 300, "validation": 0.2, "separator": "\f"}
    for workers, shard_bytes in ((1, None), (5, 3000)):
        out = tmp_path / str(workers) / "train"
        tokenize_corpus(model, inputs, out, workers=workers, shard_bytes=shard_bytes, **options)
    assert contents(tmp_path / "1") == contents(tmp_path / "5")


def test_an_old_validation_set_does_not_outlive_its_job(model, write, out):
    path = write("a.jsonl", jsonl(SHORT))
    tokenize_corpus(model, path, out, validation=0.5, pack=99)
    with pytest.raises(FileExistsError, match="pack has changed from 99 to None"):
        tokenize_corpus(model, path, out)
    tokenize_corpus(model, path, out, overwrite=True)
    assert sorted(contents(out.parent)) == ["train.bin", "train.idx", "train.manifest.json"]


@pytest.mark.parametrize(
    "values", [["é", "", None], [-5, None, 1 << 62], [1 << 63, 0], [0.5], [True, False], [None]]
)
def test_a_kept_field_stays_with_its_row(values, model, write, out, small_blocks):
    ids = [None] * 20 + values * 20
    lines = [json.dumps({"text": SHORT[i], "meta": {"id": id}}) for i, id in enumerate(ids)]
    lines[30:30] = '{"meta": {"id": 1}}', '{"text": "a"}', '{"text": "a", "meta": {"id": []}}'
    path = write("a.jsonl", "\n".join(lines).encode())
    options = {"format": "parquet", "keep": ["meta.id", "text"], "skip_bad": True}
    assert tokenize_corpus(model, path, out, **options)["counts"]["skipped"] == 3
    texts = SHORT[: len(ids)]
    expected = {"input_ids": expected_rows(texts), "meta.id": ids, "text": texts}
    assert pyarrow.parquet.read_table(f"{out}.parquet").to_pydict() == expected


def test_a_kept_column_follows_its_row_into_validation(model, write, out):
    path = write("a.parquet", parquet(SHORT))
    tokenize_corpus(model, path, out, format="parquet", keep="id", validation=0.5)
    for name in (f"{out}.parquet", f"{out}.validation.parquet"):
        table = pyarrow.parquet.read_table(name).to_pydict()
        assert table["input_ids"] == expected_rows(SHORT[number] for number in table["id"]) != []


def test_a_kept_field_must_be_there_and_of_one_type(model, write, out):
    path = write("a.jsonl", b'{"text": "a", "id": 1}\n{"text": "b", "id": "2"}')
    with pytest.raises(ValueError, match="--keep id: a column has one type, not int and str"):
        tokenize_corpus(model, path, out, format="parquet", keep="id")
    with pytest.raises(BadRecordError, match=r"no field 'url'.*--keep names another"):
        tokenize_corpus(model, path, out, format="parquet", keep="url")
