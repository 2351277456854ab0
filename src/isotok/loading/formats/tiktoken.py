"""tiktoken's rank files: a token in base64 and its rank on each line."""

from collections.abc import Mapping
from typing import NamedTuple

from isotok.errors import SpecError
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.encodings import ENCODINGS, PublishedEncoding
from isotok.loading.formats.rank_table import read_ranks
from isotok.loading.formats.ranks import ranked_spec, refuse_missing_bytes, special_token
from isotok.spec import AddedToken, Spec, normalizers
from isotok.vocab.vocabulary import Vocabulary


class RankFile(NamedTuple):
    ranks: Vocabulary
    split: str
    """The regex, in the syntax of tokenizer.json."""
    published: PublishedEncoding | None

    def published_tokens(self) -> dict[int, AddedToken]:
        """Where two names have one id, the first counts."""
        names = self.published.special_tokens if self.published else {}
        tokens = special_token("").for_each(reversed(names))
        return {names[token.content]: token for token in tokens}

    def named_tokens(self) -> dict[str, str]:
        names = ("bos_token", "eos_token", "pad_token")
        return {name: text for name in names if (text := getattr(self.published, name, None))}

    def spec(self, added: Mapping[int, AddedToken]) -> Spec:
        spec = ranked_spec(self.ranks, self.split, added)
        uses_nfc = self.published is not None and self.published.uses_nfc
        return spec.replace(normalizer=normalizers.NFC()) if uses_nfc else spec


def read_tiktoken(content: bytes, pattern: str | None, added: Mapping[int, AddedToken]) -> Contents:
    """`added` replaces a published file's tokens."""
    file = read_rank_file(content, pattern)
    spec = file.spec(added or file.published_tokens())
    return Contents("tiktoken", spec, {} if added else file.named_tokens())


def read_rank_file(content: bytes, pattern: str | None) -> RankFile:
    """`pattern` is a regex in tiktoken's syntax, or an encoding's name."""
    ranks = read_ranks(content)
    refuse_missing_bytes(ranks)
    fitting = _encodings_of(content, len(ranks))
    named = ENCODINGS.get(pattern or "")
    published = named if named in fitting else next(iter(fitting), None)
    if published is not None and (not pattern or named is published):
        return RankFile(ranks, published.split, published)
    if not pattern:
        raise SpecError(
            "",
            "a tiktoken rank file does not hold its split pattern, and this one is not a whole"
            f" copy of {', '.join(ENCODINGS)}: pass pattern= (--pattern), or download it again",
        )
    if named is None and pattern.replace("-", "_").isidentifier():
        raise ValueError(f"pattern {pattern!r} is no regex and none of {', '.join(ENCODINGS)}")
    from isotok.loading.formats.split_patterns import oniguruma_pattern

    return RankFile(ranks, oniguruma_pattern(named.pattern if named else pattern), published)


def _encodings_of(content: bytes, size: int) -> list[PublishedEncoding]:
    candidates = [encoding for encoding in ENCODINGS.values() if encoding.size == size]
    if not candidates:
        return []
    from hashlib import sha256

    digest = sha256(content).hexdigest()
    if all(encoding.sha256 != digest for encoding in candidates):
        # The published files have just this layout, so one that an editor has saved still matches.
        fields = content.removeprefix(b"\xef\xbb\xbf").split()
        digest = sha256(b"%b %b\n" * size % tuple(fields)).hexdigest()
    return [encoding for encoding in candidates if encoding.sha256 == digest]
