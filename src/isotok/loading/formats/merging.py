"""Merge lists for vocabularies that rank their tokens and not their pairs.

tiktoken and SentencePiece join the two neighbours that spell the best token, the leftmost first.
Listing every way to spell each token, in the tokens' order, gives the same result. No merge
crosses the ends of a stretch that later becomes one token, so it merges as it would on its own.
Each token is therefore always made from the same two parts, and its other spellings, whatever
their order, are never the best pair.
"""

from collections.abc import Container, Iterable

MAX_TOKEN_LENGTH = 8000
"""Finding a token's spellings takes the square of its length. Real ones reach 512."""


def spellings(tokens: Iterable[str], parts: Container[str]) -> list[tuple[str, str]]:
    return [
        (left, token[cut:])
        for token in tokens
        for cut in range(1, len(token))
        if (left := token[:cut]) in parts and token[cut:] in parts
    ]
