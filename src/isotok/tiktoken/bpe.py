"""What an Encoding runs on: a Tokenizer for plain text, and tables that are made when needed."""

from collections.abc import Iterator

from isotok.api.tokenizer import Tokenizer
from isotok.engine.settings import at_most_threads
from isotok.loading.formats.ranks import ranked_spec
from isotok.native.alphabet import STAND_INS
from isotok.tiktoken.special import SpecialTokens
from isotok.tiktoken.token_bytes import TokenBytes, rank_limit
from isotok.vocab.vocabulary import Vocabulary


def without_surrogates(text: str) -> str:
    """Joins pairs, and replaces a lone one by U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class RankTokenizer:
    """The special tokens stay out of the Tokenizer: any set of them can be allowed in a call."""

    def __init__(self, ranks: Vocabulary, split: str, special_tokens: dict[str, int]) -> None:
        self.tokenizer = Tokenizer(ranked_spec(ranks, split, {}))
        self.special = SpecialTokens(special_tokens)
        self.highest_id = max([rank_limit(ranks) - 1, *special_tokens.values()])
        self._vocabulary = ranks
        self._token_bytes: TokenBytes | None = None
        self._ranks: dict[bytes, int] | None = None
        self._sorted_tokens: list[bytes] | None = None
        self._merger: Tokenizer | None = None

    def token_bytes(self) -> TokenBytes:
        if self._token_bytes is None:
            special = {token_id: name.encode() for name, token_id in self.special.ids.items()}
            self._token_bytes = TokenBytes(self._vocabulary, special)
        return self._token_bytes

    def ranks(self) -> dict[bytes, int]:
        if self._ranks is None:
            self._ranks = self.token_bytes().ranks()
        return self._ranks

    def sorted_tokens(self) -> list[bytes]:
        if self._sorted_tokens is None:
            self._sorted_tokens = sorted(self.ranks())
        return self._sorted_tokens

    def encode_parts(self, parts: list[str]) -> list[int]:
        """Takes what `SpecialTokens.split` gives."""
        return self._join(parts, map(self.tokenizer.encode_ordinary, parts[::2]))

    def encode_rows(self, rows: list[list[str]], threads: int | None) -> list[list[int]]:
        texts = [text for parts in rows for text in parts[::2]]
        for text in texts:
            if not isinstance(text, str):  # A Tokenizer would take two texts for a pair.
                raise TypeError(f"a text must be a str, not {type(text).__name__}")
        with at_most_threads(threads):
            encodings = self.tokenizer.encode_batch(texts)
        plain = (encoding.ids for encoding in encodings)
        return [self._join(parts, plain) for parts in rows]

    def _join(self, parts: list[str], plain: Iterator[list[int]]) -> list[int]:
        ids = next(plain)
        for token in parts[1::2]:
            ids.append(self.special.ids[token])
            ids += next(plain)
        return ids

    def merge(self, piece: bytes) -> list[int]:
        """Merges any bytes, with no split before and no look for the whole among the tokens."""
        if self._merger is None:
            spec = self.tokenizer.to_spec()
            model = spec.model.replace(ignore_merges=False)
            self._merger = Tokenizer(spec.replace(model=model, pre_tokenizer=None))
        return self._merger.encode_ordinary(piece.decode("latin-1").translate(STAND_INS))

    def encode_piece(self, piece: bytes) -> list[int]:
        ranks = self.ranks()
        return [ranks[piece]] if piece in ranks else self.merge(piece)
