# cython: infer_types=True
"""From a call's inputs to Encodings or flat rows: pairs, word lists, batches and early stops.

A long text that will be truncated is encoded only until it has given more tokens than the limit.
Truncation treats all such lengths alike, but for one case: `settle_tie`.
"""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.cpython.bytearray import PyByteArray_FromStringAndSize
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.isotok.api.plan import Frame, Plan, Slot
from cython.cimports.isotok.encoding.encoding import Encoding, start_encoding
from cython.cimports.libc.stdint import int64_t, uint32_t, uint64_t

from isotok.engine.settings import get_threads

Flat = tuple[bytearray, bytearray]
# Few texts have this many characters to a token, so a longer one has tokens to spare.
CHARS_PER_TOKEN = cython.declare(cython.Py_ssize_t, 8)


def plain_text(text: Any) -> str:
    if type(text) is str:
        return text
    if not isinstance(text, str):
        raise TypeError(f"TextInputSequence must be str, not {type(text).__name__}")
    return str.__str__(text)


def is_word_list(words: Any) -> bool:
    is_sequence = isinstance(words, list | tuple) or getattr(words, "ndim", None) == 1
    return is_sequence and all([isinstance(word, str) for word in words])  # noqa: C419


def word_list(words: Any) -> Any:
    """A copy, since the words are traced again later."""
    if not is_word_list(words):
        raise TypeError("PreTokenizedInputSequence must be Union[List[str], Tuple[str]]")
    return tuple([plain_text(word) for word in words])


def early_stop_length(plan: Plan, is_pair: cython.bint) -> cython.Py_ssize_t:
    return CHARS_PER_TOKEN * ((plan.pair_limit if is_pair else plan.single_limit) + 1)


def encode_side(
    encoding: Encoding, sequence: cython.int, may_stop_early: cython.bint
) -> cython.int:
    plan, side = encoding.plan, cython.address(encoding.sides[sequence])
    text: str = encoding.second if sequence else encoding.first
    is_pair: cython.bint = encoding.second is not None
    side.cut = -1
    if may_stop_early and len(text) > early_stop_length(plan, is_pair):
        count = (plan.pair_limit if is_pair else plan.single_limit) + 1
        ids, cut = plan.pipeline.encode_edge(text, plan.matching, side.seed, count, plan.from_end)
        if cut != (0 if plan.from_end else len(text)):
            side.cut = cut
    elif plan.expects_offsets and not sequence:
        plan.expects_offsets = False
        ids, encoding.first_spans = plan.pipeline.encode_with_spans(text, plan.matching, side.seed)
    else:
        ids = plan.pipeline.encode(text, plan.matching, side.seed)
    if sequence:
        encoding.second_ids = ids
    else:
        encoding.first_ids = ids
    return 0


def settle_tie(encoding: Encoding) -> cython.int:
    """`longest_first` gives the odd token to the longer sequence, which an early stop can hide."""
    if encoding.plan.strategy == 0 and encoding.plan.pair_limit % 2:
        while True:
            shorter: cython.int = len(encoding.first_ids) > len(encoding.second_ids)
            if encoding.sides[shorter].cut < 0:
                break
            encode_side(encoding, shorter, False)
    return 0


def encode_one(plan: Plan, first: Any, second: Any, is_pretokenized: cython.bint) -> Encoding:
    if is_pretokenized:
        words = word_list(first)
        item = words if second is None else (words, word_list(second))
        row: Encoding = encode_rows(plan, [item], True)[0]
        return row
    if second is not None:
        second = plain_text(second)
    encoding = start_encoding(plan, plain_text(first), second, plan.new_seed())
    encode_side(encoding, 0, True)
    if second is not None:
        encode_side(encoding, 1, True)
        settle_tie(encoding)
    encoding.truncate_to_plan()
    if plan.padding is not None:
        encoding.pad_to(plan.padded_length(encoding.unpadded))
    return encoding


def start_row(plan: Plan, item: Any, is_pretokenized: cython.bint, seed: uint64_t) -> Encoding:
    if is_pretokenized and is_word_list(item):
        return start_encoding(plan, word_list(item), None, seed)
    if isinstance(item, str):
        if not is_pretokenized:
            return start_encoding(plan, plain_text(item), None, seed)
    elif (type(item) is tuple or is_collection(item)) and len(item) == 2:
        first, second = item
        if is_pretokenized:
            return start_encoding(plan, word_list(first), word_list(second), seed)
        return start_encoding(plan, plain_text(first), plain_text(second), seed)
    if is_pretokenized:
        raise TypeError(
            "PreTokenizedEncodeInput must be Union[PreTokenizedInputSequence,"
            " Tuple[PreTokenizedInputSequence, PreTokenizedInputSequence]]"
        )
    raise TypeError(
        "TextEncodeInput must be Union[TextInputSequence, Tuple[InputSequence, InputSequence]],"
        f" not {type(item).__name__}"
    )


def is_collection(item: Any) -> bool:
    return hasattr(item, "__len__") and hasattr(item, "__getitem__") and not isinstance(item, dict)


def batch_items(items: Any) -> list[Any]:
    """A copy, which no other thread can change during the call."""
    if isinstance(items, str | bytes | dict | set | frozenset):
        raise TypeError(f"a batch must be a sequence of inputs, not a {type(items).__name__}")
    return list(items)


def queue(texts: list[str], text: Any, longest: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """A text that is left for an early stop keeps its place, and so its seed."""
    if type(text) is tuple:
        texts += text
    elif text is not None:
        texts.append(text if len(text) <= longest else "")
    return 0


def packed_rows(
    ids: bytearray, starts: bytearray, first: cython.Py_ssize_t, count: cython.Py_ssize_t
) -> bytes:
    edges = cython.cast(cython.pointer[int64_t], cython.cast(cython.p_char, starts))
    start = cython.cast(cython.p_char, ids) + 4 * edges[first]
    return PyBytes_FromStringAndSize(start, 4 * (edges[first + count] - edges[first]))


def pad_rows(plan: Plan, rows: list[Encoding]) -> cython.int:
    if plan.padding is not None:
        row: Encoding
        longest: cython.Py_ssize_t = 0
        for row in rows:
            longest = max(longest, row.unpadded)
        for row in rows:
            row.pad_to(plan.padded_length(longest))
    return 0


def encode_rows(plan: Plan, items: Any, is_pretokenized: cython.bint) -> list[Encoding]:
    rows = batch_items(items)
    if len(rows) == 1 and type(rows[0]) is str and not is_pretokenized:
        rows[0] = encode_one(plan, rows[0], None, False)
        return rows
    seed = plan.new_seed()
    # Early stops run on this thread alone, so they must save more than the other threads would.
    longest: cython.Py_ssize_t = early_stop_length(plan, False)
    if plan.truncation is not None and longest < 1 << 40:
        longest *= get_threads()
    texts: list[str] = []
    row: Encoding
    for i in range(len(rows)):
        rows[i] = row = start_row(plan, rows[i], is_pretokenized, seed + len(texts))
        queue(texts, row.first, longest)
        queue(texts, row.second, longest)
    ids, starts = plan.pipeline.encode_batch(texts, plan.matching, seed, b"", b"")
    for row in rows:
        for sequence in range(1 + (row.second is not None)):
            text = row.second if sequence else row.first
            if not is_pretokenized and len(text) > longest:
                encode_side(row, sequence, True)
                continue
            count: cython.Py_ssize_t = len(text) if is_pretokenized else 1
            packed = packed_rows(ids, starts, row.sides[sequence].seed - seed, count)
            if sequence:
                row.second_ids = packed
            else:
                row.first_ids = packed
        if row.second is not None:
            settle_tie(row)
        row.truncate_to_plan()
    pad_rows(plan, rows)
    return rows


def flatten(rows: list[Encoding]) -> Flat:
    starts: bytearray = bytearray(8 * (len(rows) + 1))
    edges = cython.cast(cython.pointer[int64_t], cython.cast(cython.p_char, starts))
    row: Encoding
    i: cython.Py_ssize_t
    for i, row in enumerate(rows):
        edges[i + 1] = edges[i] + row.length
        if edges[i + 1] >= 1 << 60:
            raise MemoryError
    ids: bytearray = PyByteArray_FromStringAndSize(cython.NULL, 4 * edges[len(rows)])
    target = cython.cast(cython.pointer[uint32_t], cython.cast(cython.p_char, ids))
    for i, row in enumerate(rows):
        row.write_ids(target + edges[i])
    return ids, starts


def affixes(plan: Plan) -> Any:
    """The ids before and after each text, if a row is no more than that."""
    frame: Frame = plan.frame(False)
    if plan.truncation is not None or plan.padding is not None or frame.first_uses != 1:
        return None
    sides = [b""]
    slot: Slot
    for slot in frame.slots:
        if slot.sequence < 0:
            sides[len(sides) - 1] += slot.ids
        else:
            sides.append(b"")
    return tuple(sides)


def encode_flat(plan: Plan, items: Any, is_pretokenized: cython.bint) -> Flat:
    """Returns the ids back to back and the row starts, as bytearrays of uint32 and int64."""
    texts = batch_items(items)
    only_texts: cython.bint = not is_pretokenized
    for text in texts:
        only_texts = only_texts and type(text) is str
    around = affixes(plan) if only_texts else None
    if around is None:
        return flatten(encode_rows(plan, texts, is_pretokenized))
    return plan.pipeline.encode_batch(texts, plan.matching, plan.new_seed(), around[0], around[1])


def encode_utf8_flat(plan: Plan, chunks: list[tuple[Any, Any]]) -> list[Flat]:
    """Takes the UTF-8 data and offsets of each chunk. The flat results are one batch together."""
    around = affixes(plan)
    prefix, suffix = around or (b"", b"")
    results = [
        plan.pipeline.encode_utf8_batch(
            data, offsets, plan.matching, plan.new_seed(), prefix, suffix
        )
        for data, offsets in chunks
    ]
    if around is not None:
        return results
    rows = []
    for ids, starts in results:
        for i in range(len(starts) // 8 - 1):
            row = start_encoding(plan, "", None, 0)
            row.first_ids = packed_rows(ids, starts, i, 1)
            row.truncate_to_plan()
            rows.append(row)
    pad_rows(plan, rows)
    return [flatten(rows)]


def count_tokens(plan: Plan, text: Any) -> int:
    if plan.truncation is not None:
        return len(encode_one(plan, text, None, False))
    frame: Frame = plan.frame(False)
    count: cython.Py_ssize_t = plan.pipeline.count(plain_text(text), plan.matching, plan.new_seed())
    length = frame.literals + frame.first_uses * count
    return max(length, plan.padded_length(length))
