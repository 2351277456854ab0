"""When bad records stop a job, and when --skip-bad is advised."""

import pytest
from corpora import contents, jsonl

from isotok.corpus import BadRecordError, tokenize_corpus
from isotok.corpus.texts import plan_texts, read_texts

GOOD, BAD = jsonl(["a"]), jsonl(["a"], "body")


@pytest.mark.parametrize("shard_bytes", [None, 40])
@pytest.mark.parametrize("data", [BAD, BAD * 50, GOOD + BAD * 2, BAD * 30 + GOOD * 29])
def test_a_file_that_is_mostly_bad_cannot_be_skipped(data, shard_bytes, read, write):
    inputs = [write("a.jsonl", GOOD * 99), write("b.jsonl", data), write("c.jsonl", GOOD)]
    for skip_bad in (False, True):
        with pytest.raises(BadRecordError, match=r"b\.jsonl: line .*--field") as caught:
            read(inputs, skip_bad=skip_bad, shard_bytes=shard_bytes)
        assert "--skip-bad" not in str(caught.value)


@pytest.mark.parametrize("shard_bytes", [None, 40])
def test_a_good_file_may_start_badly(shard_bytes, read, write):
    path = write("a.jsonl", BAD * 9 + GOOD * 9)
    with pytest.raises(BadRecordError, match=r"line 1: .*--skip-bad goes on"):
        read(path, shard_bytes=shard_bytes)
    assert read(path, skip_bad=True, shard_bytes=shard_bytes) == ["a"] * 9


def test_a_file_that_is_one_document_is_a_record_among_the_others(read, write):
    good, bad, worse = write("a.txt", b"a"), write("b.txt", b"\xe9"), write("c.txt", b"\xff")
    with pytest.raises(BadRecordError, match=r"b\.txt: line 1: .*0xE9\)$"):
        read(bad)
    with pytest.raises(BadRecordError, match="--skip-bad goes on"):
        read([good, bad])
    assert read([good, bad], skip_bad=True) == ["a"]
    with pytest.raises(BadRecordError, match="2 of 3 text files are bad"):
        read([good, bad, worse], skip_bad=True)


@pytest.mark.parametrize(("name", "data"), [("a.jsonl", b"\n"), ("a.json", b"[]"), ("a.csv", b"")])
def test_a_job_that_reads_nothing_fails(name, data, model, write, out):
    with pytest.raises(ValueError, match=f"found no document in .*{name}"):
        tokenize_corpus(model, write(name, data), out, skip_bad=True)
    assert not contents(out.parent)


def test_texts_for_other_uses_follow_the_same_rules(write):
    def texts(data, **options):
        shards = plan_texts(write("a.jsonl", data), shard_bytes=50, **options)
        batches = [batch for shard in shards for batch in read_texts(shard)]
        found = [bytes(b.data[b.offsets[0] : b.offsets[-1]]) for b in batches]
        return b"".join(found), sum(batch.skipped for batch in batches)

    data = jsonl("abcdefghijklmnopqrst") + BAD * 8 + jsonl("uv")
    assert texts(data, skip_bad=True) == (b"abcdefghijklmnopqrstuv", 8)
    with pytest.raises(BadRecordError, match=r"line 21: .*--skip-bad"):
        texts(data)
    with pytest.raises(BadRecordError, match="too many to skip"):
        texts(GOOD + BAD * 20, skip_bad=True)
