# cython: infer_types=True
"""From a call's inputs to Encodings: pairs, word lists, batches and early stops.

A long text that will be truncated is encoded only until it has given more tokens than the limit.
Truncation treats all such lengths alike, but for one case: `settle_tie`.
"""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.isotok.encoding.encoding import Encoding, fit_alone, start_encoding
from cython.cimports.isotok.encoding.settings import (
    IDS_ONLY,
    LONGEST_FIRST,
    WITH_SPANS_AND_WORDS,
    CallSettings,
)
from cython.cimports.isotok.encoding.source import numbers
from cython.cimports.isotok.encoding.text_source import (
    BatchSource,
    TextSource,
    batch_source,
    text_source,
)
from cython.cimports.libc.stdint import int64_t, uint64_t

from isotok.engine.pipeline import TextError
from isotok.engine.settings import get_threads

# Few texts have this many characters to a token, so a longer one has tokens to spare.
CHARS_PER_TOKEN = cython.declare(cython.Py_ssize_t, 8)


def plain_text(text: Any) -> str:
    if type(text) is str:
        return text
    if not isinstance(text, str):
        raise TypeError(f"TextInputSequence must be str, not {type(text).__name__}")
    return str.__str__(text)


def is_word_list(words: Any) -> bool:
    if not (isinstance(words, (list, tuple)) or getattr(words, "ndim", None) == 1):
        return False
    for word in words:  # noqa: SIM110 (a generator would take longer than the encoding)
        if not isinstance(word, str):
            return False
    return True


def word_list(words: Any) -> tuple[str, ...]:
    """A copy, since the words are traced again later."""
    if not is_word_list(words):
        raise TypeError("PreTokenizedInputSequence must be Union[List[str], Tuple[str]]")
    return tuple([plain_text(word) for word in words])


def is_collection(item: Any) -> bool:
    return hasattr(item, "__len__") and hasattr(item, "__getitem__") and not isinstance(item, dict)


def batch_items(items: Any) -> list[Any]:
    """A copy, which no other thread can change during the call."""
    if isinstance(items, (str, bytes, dict, set, frozenset)):
        raise TypeError(f"a batch must be a sequence of inputs, not a {type(items).__name__}")
    return list(items)


def early_stop_length(settings: CallSettings, is_pair: cython.bint) -> cython.Py_ssize_t:
    return CHARS_PER_TOKEN * ((settings.pair_limit if is_pair else settings.single_limit) + 1)


def encode_text(
    source: TextSource, is_pair: cython.bint, may_stop_early: cython.bint
) -> cython.int:
    settings, pipeline = source.settings, source.settings.pipeline
    text: str = source.text
    source.cut = -1
    if may_stop_early and len(text) > early_stop_length(settings, is_pair):
        count = (settings.pair_limit if is_pair else settings.single_limit) + 1
        ids, cut = pipeline.encode_edge(
            text, settings.matching, source.seed, count, settings.from_end
        )
        if cut != (0 if settings.from_end else len(text)):
            source.cut = cut
        return source.set_ids(ids)
    if settings.expected == IDS_ONLY:
        return source.set_ids(pipeline.encode(text, settings.matching, source.seed))
    with_words: cython.bint = settings.expected == WITH_SPANS_AND_WORDS
    ids, spans, words = pipeline.details(text, settings.matching, source.seed, with_words)
    source.set_ids(ids)
    return source.keep_details(spans, words)


def settle_tie(encoding: Encoding) -> cython.int:
    """`longest_first` gives the odd token to the longer sequence, which an early stop can hide."""
    if encoding.settings.strategy == LONGEST_FIRST and encoding.settings.pair_limit % 2:
        first, second = (
            cython.cast(TextSource, encoding.first),
            cython.cast(TextSource, encoding.second),
        )
        while True:
            shorter = second if first.size > second.size else first
            if shorter.cut < 0:
                break
            encode_text(shorter, True, False)
    return 0


def encode_one(
    settings: CallSettings, first: Any, second: Any, is_pretokenized: cython.bint
) -> Encoding:
    if is_pretokenized:
        words = word_list(first)
        item = words if second is None else (words, word_list(second))
        row: Encoding = encode_rows(settings, [item], True)[0]
        return row
    source = text_source(settings, plain_text(first), settings.new_seed())
    other = None if second is None else text_source(settings, plain_text(second), source.seed + 1)
    encoding = start_encoding(settings, source, other)
    encode_text(source, other is not None, True)
    if other is not None:
        encode_text(other, True, True)
        settle_tie(encoding)
    if settings.expected != IDS_ONLY:
        settings.expected = IDS_ONLY
    fit_alone(encoding)
    return encoding


def queued(
    settings: CallSettings,
    texts: list[str],
    text: Any,
    is_pretokenized: cython.bint,
    seed: uint64_t,
    longest: cython.Py_ssize_t,
) -> TextSource:
    """Adds a text or its words to the engine's batch, which gives each the next seed.

    A text longer than `longest` is left for an early stop, and only keeps its place.
    """
    seed += len(texts)
    if is_pretokenized:
        words = word_list(text)
        texts += words
        return batch_source(settings, words, seed)
    text = plain_text(text)
    texts.append(text if len(text) <= longest else "")
    return text_source(settings, text, seed)


def start_row(
    settings: CallSettings,
    texts: list[str],
    item: Any,
    is_pretokenized: cython.bint,
    seed: uint64_t,
    longest: cython.Py_ssize_t,
) -> Encoding:
    if is_word_list(item) if is_pretokenized else isinstance(item, str):
        source = queued(settings, texts, item, is_pretokenized, seed, longest)
        return start_encoding(settings, source, None)
    if (
        not isinstance(item, str)
        and (type(item) is tuple or is_collection(item))
        and len(item) == 2
    ):
        first, second = item
        source = queued(settings, texts, first, is_pretokenized, seed, longest)
        other = queued(settings, texts, second, is_pretokenized, seed, longest)
        return start_encoding(settings, source, other)
    if is_pretokenized:
        raise TypeError(
            "PreTokenizedEncodeInput must be Union[PreTokenizedInputSequence,"
            " Tuple[PreTokenizedInputSequence, PreTokenizedInputSequence]]"
        )
    raise TypeError(
        "TextEncodeInput must be Union[TextInputSequence, Tuple[InputSequence, InputSequence]],"
        f" not {type(item).__name__}"
    )


def part_of(packed: Any, start: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> bytes:
    """A copy of some of a buffer's uint32, so that one row does not keep its whole batch alive."""
    data = cython.cast(cython.p_char, numbers(packed) + start)
    return PyBytes_FromStringAndSize(data, 4 * (stop - start))


def take_share(
    source: TextSource, batch: tuple[Any, ...], first: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Gives a source its part of the engine's batch, from text `first` on. Returns the next."""
    ids, starts, spans, words = batch
    after = first + 1
    if type(source) is BatchSource:
        after, words = first + len(source.text), None
        cython.cast(BatchSource, source).set_starts(part_of(starts, 2 * first, 2 * after + 2))
    edges = cython.cast(cython.pointer[int64_t], numbers(starts))
    start, stop = edges[first], edges[after]
    source.set_ids(part_of(ids, start, stop))
    if spans is not None:
        source.keep_details(
            part_of(spans, 2 * start, 2 * stop),
            None if words is None else part_of(words, start, stop),
        )
    return after


def pad_rows(settings: CallSettings, rows: list[Encoding]) -> cython.int:
    if settings.padding is not None:
        row: Encoding
        longest: cython.Py_ssize_t = 0
        for row in rows:
            longest = max(longest, row.unpadded)
        for row in rows:
            row.pad_to(settings.padded_length(longest))
    return 0


def encode_rows(settings: CallSettings, items: Any, is_pretokenized: cython.bint) -> list[Encoding]:
    rows = batch_items(items)
    if len(rows) == 1 and type(rows[0]) is str and not is_pretokenized:
        return [encode_one(settings, rows[0], None, False)]
    seed = settings.new_seed()
    # Early stops run on this thread alone, so they must save more than the other threads would.
    longest = early_stop_length(settings, False)
    if settings.truncation is not None and longest < 1 << 40:
        longest *= get_threads()
    texts: list[str] = []
    batch: Any
    row: Encoding
    source: TextSource
    index: cython.Py_ssize_t = 0
    try:
        for index in range(len(rows)):
            rows[index] = start_row(settings, texts, rows[index], is_pretokenized, seed, longest)
        index = -1
        if settings.expected == IDS_ONLY:
            ids, starts = settings.pipeline.encode_batch(texts, settings.matching, seed, b"", b"")
            batch = ids, starts, None, None
        else:
            with_words = settings.expected == WITH_SPANS_AND_WORDS and not is_pretokenized
            settings.expected = IDS_ONLY
            batch = settings.pipeline.detail_batch(texts, settings.matching, seed, with_words)
            batch = batch if with_words else (*batch[:3], None)
        next_text: cython.Py_ssize_t = 0
        for index in range(len(rows)):
            row = rows[index]
            is_pair: cython.bint = row.second is not None
            for side in range(1 + is_pair):
                source = cython.cast(TextSource, row.second if side else row.first)
                if is_pretokenized or len(source.text) <= longest:
                    next_text = take_share(source, batch, next_text)
                else:
                    encode_text(source, is_pair, True)
                    next_text += 1
            if is_pair:
                settle_tie(row)
            row.fit(row.first.size, row.second.size if is_pair else 0)
    except (TypeError, ValueError) as error:
        if index < 0 and isinstance(error, TextError):
            raise ValueError(_fault_in_text(rows, error.index, error.cause)) from None
        if index < 0 or len(rows) == 1:
            raise
        raise (TypeError if isinstance(error, TypeError) else ValueError)(
            f"text {index}: {error}"
        ) from None
    pad_rows(settings, rows)
    return rows


def _fault_in_text(rows: list[Encoding], number: int, cause: str) -> str:
    """The engine counts each text of a pair and each word, and the caller counts rows."""
    row: Encoding
    source: TextSource
    for index, row in enumerate(rows):
        for side in range(1 + (row.second is not None)):
            source = cython.cast(TextSource, row.second if side else row.first)
            has_words = type(source) is BatchSource
            count = len(source.text) if has_words else 1
            if number < count:
                places = [f"word {number}"] * has_words + ["the second of the pair"] * side
                cause += f" (in {' of '.join(places)})" if places else ""
                return cause if len(rows) == 1 else f"text {index}: {cause}"
            number -= count
    return cause


def count_tokens(settings: CallSettings, text: Any) -> cython.Py_ssize_t:
    if settings.truncation is not None:
        return encode_one(settings, text, None, False).length
    count = settings.pipeline.count(plain_text(text), settings.matching, settings.new_seed())
    length = settings.frame(False).length_with(count, 0)
    return max(length, settings.padded_length(length))
