"""Compares isotok with the reference on one tokenizer, and cuts a failing case down."""

import json
import time
from array import array
from itertools import accumulate, pairwise

import tokenizers
from generate.cases import attempt, with_settled_tokens

import isotok
from isotok.engine.pipeline import MATCH_ALL, MATCH_NON_SPECIAL
from isotok.results.lists import unpack_spans

SHRINKING_SECONDS = 5


def outcome(call, *args, **keywords):
    """Where the reference fails, only a ValueError will do."""
    try:
        return call(*args, **keywords)
    except ValueError:
        return None


def unpacked(ids):
    return array("I", ids).tolist()


class Pair:
    """One tokenizer.json in both libraries. Each check yields (what, expected, actual)."""

    def __init__(self, spec, special_as_text=False):
        text = json.dumps(with_settled_tokens(spec))
        self.reference = attempt(tokenizers.Tokenizer.from_str, text)
        self.tokenizer = outcome(isotok.Tokenizer.from_str, text)
        self.is_loaded = self.reference is not None and self.tokenizer is not None
        if self.is_loaded:
            self.reference.encode_special_tokens = special_as_text
            self.tokenizer.encode_special_tokens = special_as_text
            self.pipeline = self.tokenizer._state.assembly.pipeline
            self.matching = MATCH_NON_SPECIAL if special_as_text else MATCH_ALL
            # Which of two tokens with one id the reference's BPE names changes from run to run.
            vocab = self.reference.get_vocab(with_added_tokens=False)
            self.names_vary = spec["model"]["type"] == "BPE" and len({*vocab.values()}) < len(vocab)

    def fields(self, text):
        """Every path to every field. The later ones find the text's chunks in the memo."""
        expected = attempt(self.reference.encode, text)
        actual = outcome(self.tokenizer.encode, text)
        yield "ids", getattr(expected, "ids", None), getattr(actual, "ids", None)
        if expected is not None:
            for _ in range(2):
                _, spans, words = self.pipeline.details(text, self.matching, 0, True)
                yield "packed offsets", expected.offsets, unpack_spans(spans)
                yield "packed words", expected.word_ids, unpacked(words)
            for field in ("offsets", "word_ids", "tokens")[: 2 if self.names_vary else 3]:
                yield field, getattr(expected, field), outcome(getattr, actual, field)
            again = self.tokenizer.encode(text)  # with its offsets, since the last ones were read
            yield "ids again", expected.ids, again.ids
            if len(text) % 2:  # and so is the next text, for half of them
                yield "offsets again", expected.offsets, outcome(getattr, again, "offsets")
            yield "count", len(expected), self.tokenizer.count(text)

    def edges(self, text):
        """Stopping early, from both ends. Each count tries other seams."""
        if (expected := attempt(self.reference.encode, text)) is None:
            return
        ids = expected.ids
        for count in (0, 1, 14, 17, 20, 25, 33, 50, 70, 110, 200, len(ids) // 2):
            for from_end in (False, True):
                packed, _ = self.pipeline.encode_edge(text, self.matching, 0, count, from_end)
                actual = unpacked(packed)
                size = min(max(count, len(actual)), len(ids))
                part = ids[len(ids) - size :] if from_end else ids[:size]
                yield f"{count} ids, from_end={from_end}", part, actual

    def batches(self, text):
        """The text whole, then in rows of many sizes, as str and as UTF-8."""
        cuts = sorted({0, len(text), *(n**3 for n in range(30) if n**3 < len(text))})
        rows = [text, "", *(text[start:end] for start, end in pairwise(cuts))]
        expected = attempt(self.reference.encode_batch_fast, rows)
        data = [row.encode() for row in rows]
        edges = array("q", [sum(map(len, data[:end])) for end in range(len(data) + 1)])
        settings = (self.matching, 0, b"", b"")
        for what, flat in {
            "batch": outcome(self.pipeline.encode_batch, rows, *settings),
            "utf8": outcome(self.pipeline.encode_utf8_batch, b"".join(data), edges, *settings),
        }.items():
            yield f"{what} fails", expected is None, flat is None
            ids, starts = (unpacked(flat[0]), array("q", flat[1])) if flat else ([], [])
            for row, encoding in enumerate(expected or []):
                yield f"{what} row {row}", encoding.ids, ids[starts[row] : starts[row + 1]]
        if expected:
            yield "count", len(expected[0]), self.tokenizer.count(text)

    def detailed_batches(self, text):
        """Rows of many sizes, most of them short enough to be encoded as one."""
        cuts = sorted({0, len(text), *(n**2 // 3 for n in range(99) if n**2 // 3 < len(text))})
        rows = ["", *(text[start:end] for start, end in pairwise(cuts)), "", text]
        if (expected := attempt(self.reference.encode_batch, rows)) is None:
            return
        data = [row.encode() for row in rows]
        edges = array("q", [0, *accumulate(map(len, data))])
        for what, (ids, starts, spans, words) in {
            "str": self.pipeline.detail_batch(rows, self.matching, 0),
            "utf8": self.pipeline.detail_utf8_batch(b"".join(data), edges, self.matching, 0),
        }.items():
            columns = unpacked(ids), unpack_spans(bytes(spans)), unpacked(words)
            for encoding, (start, end) in zip(expected, pairwise(array("q", starts)), strict=True):
                actual = [column[start:end] for column in columns]
                yield what, [encoding.ids, encoding.offsets, encoding.word_ids], actual


def first_difference(spec, check, texts, special_as_text):
    pair = Pair(spec, special_as_text)
    if not pair.is_loaded:
        loads = pair.reference is not None, pair.tokenizer is not None
        return ("loads", *loads) if any(loads) else None
    results = (result for text in texts for result in check(pair, text))
    return next((result for result in results if result[1] != result[2]), None)


def smaller(value):
    """Copies of a JSON value with a part left out, large parts first."""
    if isinstance(value, list | str):
        size = len(value)
        while size:
            for start in range(0, len(value), size):
                yield value[:start] + value[start + size :]
            size //= 2
    if isinstance(value, list):
        for at, item in enumerate(value):
            if not isinstance(item, list):
                yield from ([*value[:at], less, *value[at + 1 :]] for less in smaller(item))
    elif isinstance(value, dict):
        for key, item in value.items():
            if key == "vocab" and isinstance(item, dict):
                yield from (value | {key: dict(less)} for less in smaller([*item.items()]))
            elif key in ("normalizer", "pre_tokenizer") and item:
                yield from (value | {key: less} for less in (None, *smaller(item)))
            elif item is True:
                yield value | {key: False}
            elif not isinstance(item, str):
                yield from (value | {key: less} for less in smaller(item))


def shrink(value, fails):
    deadline = time.monotonic() + SHRINKING_SECONDS
    while True:
        candidates = (less for less in smaller(value) if time.monotonic() < deadline)
        less = next(filter(fails, candidates), None)
        if less is None:
            return value
        value = less


def assert_same(spec, check, texts, special_as_text=False):
    def difference(spec, texts):
        return first_difference(spec, check, texts, special_as_text)

    if not (found := difference(spec, texts)):
        return

    def fails_alike(spec, texts):
        again = difference(spec, texts)
        return again is not None and (again[0] == "loads") == (found[0] == "loads")

    for _ in range(2):
        texts = shrink(texts, lambda less, spec=spec: fails_alike(spec, less))
        spec = shrink(spec, lambda less, texts=texts: fails_alike(less, texts))
    what, expected, actual = difference(spec, texts) or found
    raise AssertionError(
        f"{what}: expected {expected!r:.500}, got {actual!r:.500}\n"
        f"texts: {texts!r:.3000}, special_as_text={special_as_text}\n"
        f"{json.dumps(spec, ensure_ascii=False):.6000}"
    )
