"""The end of a text, whose tokens could change if the text went on. The rules are tiktoken's."""

from bisect import bisect_left
from collections.abc import Iterator

from isotok.tiktoken.bpe import RankTokenizer
from isotok.unicode import char_set


def split_unstable(bpe: RankTokenizer, parts: list[str]) -> tuple[list[int], bytes]:
    """The ids before the last word, and its bytes. White space takes along that before it."""
    ids, table = bpe.encode_parts(parts), bpe.token_bytes()
    words = bpe.tokenizer.encode(parts[-1]).word_ids
    stable = len(ids) - (words.count(words[-1]) if words else 0)

    def is_blank(token_id: int) -> bool:
        token = table.token(token_id)
        return not token.strip(b" \n\t") and bpe.ranks().get(token) == token_id

    if stable < len(ids) and is_blank(ids[stable]):
        while stable and is_blank(ids[stable - 1]):
            stable -= 1
    return ids[:stable], table.join(ids[stable:])


def completions(bpe: RankTokenizer, end: bytes) -> list[list[int]]:
    """The rows of ids that could cover these bytes in some longer text."""
    if not end:
        return []
    rows: set[tuple[int, ...]] = {(bpe.ranks()[each],) for each in _tokens_starting_with(bpe, end)}
    for place in range(1, len(end)):
        for token in _tokens_starting_with(bpe, end[place:]):
            rows.add(_first_ids(bpe, end[:place] + token, len(end)))
    # A pattern may split off the last of several spaces, once a word follows.
    last = end.decode(errors="replace")[-1]
    if last in char_set("whitespace") and (before := end.removesuffix(last.encode())):
        rows.add((*bpe.merge(before), *bpe.merge(last.encode())))
    return list(map(list, sorted(rows)))


def encode_bytes(bpe: RankTokenizer, data: bytes) -> list[int]:
    """From the first byte that is not UTF-8, all belongs to the word before it."""
    try:
        return bpe.tokenizer.encode_ordinary(data.decode())
    except UnicodeDecodeError as error:
        ids, end = split_unstable(bpe, [data[: error.start].decode()])
        return ids + bpe.encode_piece(end + data[error.start :])


def _tokens_starting_with(bpe: RankTokenizer, start: bytes) -> Iterator[bytes]:
    tokens = bpe.sorted_tokens()
    for index in range(bisect_left(tokens, start), len(tokens)):
        if not tokens[index].startswith(start):
            return
        yield tokens[index]


def _first_ids(bpe: RankTokenizer, data: bytes, size: int) -> tuple[int, ...]:
    """Those of the data's ids that cover its first `size` bytes."""
    try:
        ids = bpe.tokenizer.encode_ordinary(data.decode())
    except UnicodeDecodeError:
        ids = bpe.merge(data)
    count = 0
    while size > 0 and count < len(ids):
        size -= len(bpe.token_bytes().token(ids[count]))
        count += 1
    return tuple(ids[:count])
