"""tiktoken's `Encoding`."""

from __future__ import annotations

from abc import ABC
from itertools import accumulate
from typing import TYPE_CHECKING, Any, ClassVar

from isotok import arguments, pickles
from isotok.loading.formats.rank_table import ranks_of
from isotok.tiktoken.bpe import RankTokenizer, without_surrogates
from isotok.tiktoken.special import raise_disallowed_special_token as raise_disallowed_special_token

if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Sequence, Set
    from typing import Literal, Self

    import numpy as np
    from numpy.typing import NDArray

    Allowed = Literal["all"] | Set[str]
    Disallowed = Literal["all"] | Collection[str]

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


# An ABC, so that after `patch_tiktoken` the objects that tiktoken made before count as instances.
class Encoding(ABC):
    """Byte-level BPE by ranks. Threads may share one.

    In a text, a token of `allowed_special` gets its id, and any string of `disallowed_special`
    raises ValueError. By default that is every special token which is not allowed.
    """

    _named: ClassVar[dict[str, Encoding]]
    _get_named: ClassVar[Callable[[str], Encoding]]

    def __init__(
        self,
        name: str,
        *,
        pat_str: str,
        mergeable_ranks: dict[bytes, int],
        special_tokens: dict[str, int],
        explicit_n_vocab: int | None = None,
    ) -> None:
        from isotok.loading.formats.split_patterns import oniguruma_pattern

        if not mergeable_ranks:
            raise ValueError("mergeable_ranks is empty")
        for token, token_id in special_tokens.items():
            arguments.unsigned(arguments.text("special_tokens", token), token_id, 32)
        bpe = RankTokenizer(
            ranks_of(mergeable_ranks), oniguruma_pattern(pat_str), dict(special_tokens)
        )
        count = len(mergeable_ranks) + len(special_tokens)
        if explicit_n_vocab and not explicit_n_vocab == count == bpe.highest_id + 1:
            raise AssertionError(
                f"explicit_n_vocab is {explicit_n_vocab}, but there are {count} tokens,"
                f" and the highest id is {bpe.highest_id}"
            )
        self._adopt(name, pat_str, bpe)

    def _adopt(self, name: str, pattern: str, bpe: RankTokenizer) -> None:
        self.name, self._pat_str, self._bpe = name, pattern, bpe
        self.max_token_value = bpe.highest_id
        self._special_tokens = dict(bpe.special.ids)
        self.special_tokens_set = set(bpe.special.ids)
        self._special_token_values = set(bpe.special.ids.values())

    def __repr__(self) -> str:
        return f"<Encoding {self.name!r}>"

    @property
    def n_vocab(self) -> int:
        return self.max_token_value + 1

    @property
    def eot_token(self) -> int:
        return self._special_tokens["<|endoftext|>"]

    @property
    def _mergeable_ranks(self) -> dict[bytes, int]:
        return self._bpe.ranks()

    def is_special_token(self, token: int) -> bool:
        if not isinstance(token, int):
            raise AssertionError(f"a token is an int, not {type(token).__name__}")
        return token in self._special_token_values

    def token_byte_values(self) -> list[bytes]:
        """The tokens that are not special, in the order of their bytes."""
        return self._bpe.sorted_tokens().copy()

    def encode_ordinary(self, text: str) -> list[int]:
        """Takes special tokens for plain text."""
        try:
            return self._bpe.tokenizer.encode_ordinary(text)
        except ValueError:  # A surrogate. Any other cause raises again.
            return self._bpe.tokenizer.encode_ordinary(without_surrogates(text))

    def encode(
        self,
        text: str,
        *,
        allowed_special: Allowed = frozenset(),
        disallowed_special: Disallowed = "all",
    ) -> list[int]:
        bpe = self._bpe
        parts = bpe.special.split(text, allowed_special, disallowed_special)
        try:
            return bpe.encode_parts(parts) if parts else bpe.tokenizer.encode_ordinary(text)
        except ValueError:
            text = without_surrogates(text)
            return bpe.encode_parts(self._parts(text, allowed_special, ()))

    def encode_ordinary_batch(
        self, text: Iterable[str], *, num_threads: int = 8
    ) -> list[list[int]]:
        return Encoding.encode_batch(self, text, num_threads=num_threads, disallowed_special=())

    def encode_batch(
        self,
        text: Iterable[str],
        *,
        num_threads: int = 8,
        allowed_special: Allowed = frozenset(),
        disallowed_special: Disallowed = "all",
    ) -> list[list[int]]:
        texts = list(text)
        if disallowed_special != "all":
            disallowed_special = frozenset(disallowed_special)
        rows = [self._parts(each, allowed_special, disallowed_special) for each in texts]
        _check_threads(num_threads)
        try:
            return self._bpe.encode_rows(rows, num_threads)
        except ValueError:
            rows = [self._parts(without_surrogates(each), allowed_special, ()) for each in texts]
            return self._bpe.encode_rows(rows, num_threads)

    def encode_to_numpy(
        self,
        text: str,
        *,
        allowed_special: Allowed = frozenset(),
        disallowed_special: Disallowed = "all",
    ) -> NDArray[np.uint32]:
        import numpy as np

        parts = self._parts(text, allowed_special, disallowed_special)
        try:
            if len(parts) > 1:
                return np.array(self._bpe.encode_parts(parts), np.uint32)
            return self._bpe.tokenizer.encode_batch_flat([str.__str__(text)])[0]
        except ValueError:
            text.encode()  # Here tiktoken mends no surrogate, and raises UnicodeEncodeError.
            raise

    def encode_with_unstable(
        self,
        text: str,
        *,
        allowed_special: Allowed = frozenset(),
        disallowed_special: Disallowed = "all",
    ) -> tuple[list[int], list[list[int]]]:
        """The ids that stay if the text goes on, and each row of ids that could follow them."""
        from isotok.tiktoken.unstable import completions, split_unstable

        parts = self._parts(text, allowed_special, disallowed_special)
        text.encode()  # Nor does it here.
        ids, end = split_unstable(self._bpe, parts)
        return ids, completions(self._bpe, end)

    def encode_single_token(self, text_or_bytes: str | bytes) -> int:
        """Raises KeyError unless that is one token, special or not."""
        token = _as_bytes(text_or_bytes)
        token_id = self._bpe.ranks().get(token)
        if token_id is None:
            token_id = self._bpe.special.ids.get(token.decode(errors="surrogateescape"))
        if token_id is None:
            raise KeyError(token)
        return token_id

    def _encode_single_piece(self, text_or_bytes: str | bytes) -> list[int]:
        return self._bpe.encode_piece(_as_bytes(text_or_bytes))

    def _encode_bytes(self, text: bytes) -> list[int]:
        from isotok.tiktoken.unstable import encode_bytes

        return encode_bytes(self._bpe, text)

    def _parts(self, text: str, allowed: Allowed, disallowed: Disallowed) -> list[str]:
        return self._bpe.special.split(text, allowed, disallowed) or [text]

    def decode(self, tokens: Sequence[int], errors: str = "replace") -> str:
        """Raises KeyError for an unknown id, as all of these do."""
        return self._bpe.token_bytes().text(tokens, errors)

    def decode_bytes(self, tokens: Sequence[int]) -> bytes:
        return self._bpe.token_bytes().join(tokens)

    def decode_single_token_bytes(self, token: int) -> bytes:
        return self._bpe.token_bytes().token(token)

    def decode_tokens_bytes(self, tokens: Iterable[int]) -> list[bytes]:
        return list(map(self._bpe.token_bytes().token, tokens))

    def decode_with_offsets(self, tokens: Iterable[int]) -> tuple[str, list[int]]:
        """The text, which must be UTF-8, and the first character that has bytes of each token."""
        pieces = self.decode_tokens_bytes(tokens)
        begun = [len(piece.translate(None, _CONTINUATION_BYTES)) for piece in pieces]
        befores = zip(pieces, accumulate(begun, initial=0), strict=False)
        offsets = [before - (0x80 <= piece[0] < 0xC0) for piece, before in befores]
        return b"".join(pieces).decode(), offsets

    def decode_batch(
        self, batch: Iterable[Sequence[int]], *, errors: str = "replace", num_threads: int = 8
    ) -> list[str]:
        """Runs on one thread: reading the ids is most of the work, and needs the GIL."""
        _check_threads(num_threads)
        return [self.decode(tokens, errors) for tokens in batch]

    def decode_bytes_batch(
        self, batch: Iterable[Sequence[int]], *, num_threads: int = 8
    ) -> list[bytes]:
        _check_threads(num_threads)
        return list(map(self.decode_bytes, batch))

    def _arguments(self) -> dict[str, Any]:
        names = ("pat_str", "mergeable_ranks", "special_tokens")
        return {"name": self.name} | {name: getattr(self, f"_{name}") for name in names}

    def __getstate__(self) -> str | dict[str, Any]:
        """In tiktoken's form, so that its pickles open here after `patch_tiktoken`."""
        return self.name if self is self._named.get(self.name) else self._arguments()

    def __setstate__(self, state: str | dict[str, Any]) -> None:
        if isinstance(state, str):
            vars(self).update(vars(Encoding._get_named(state)))
        else:
            Encoding.__init__(self, **state)

    def __reduce__(self) -> tuple[Any, ...]:
        return *pickles.reduced(type(self)), self.__getstate__()

    @classmethod
    def _restore(cls) -> Self:
        return cls.__new__(cls)


def _as_bytes(text_or_bytes: str | bytes) -> bytes:
    if not isinstance(text_or_bytes, str | bytes):
        raise TypeError(f"a token is a str or bytes, not {type(text_or_bytes).__name__}")
    return text_or_bytes.encode() if isinstance(text_or_bytes, str) else text_or_bytes


def _check_threads(num_threads: int | None) -> None:
    if num_threads is not None and num_threads < 1:
        raise ValueError(f"num_threads must be greater than 0, not {num_threads}")
