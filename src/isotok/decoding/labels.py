"""A readable string for each id that no other id has."""


def plain_label(piece: bytes) -> str:
    try:
        return piece.decode()
    except UnicodeDecodeError:
        return "bytes:" + "".join(f"\\x{byte:02x}" for byte in piece)


class Labels:
    def __init__(
        self, tokens: list[str | None], pieces: list[bytes], yielding_ids: frozenset[int]
    ) -> None:
        """`yielding_ids` get a plain label only if no other id wants it."""
        self.owners: dict[str, int] = {}
        ids = [i for i, token in enumerate(tokens) if token is not None]
        ids.sort(key=yielding_ids.__contains__)
        losers = [i for i in ids if not self.claim(plain_label(pieces[i]), i)]
        losers = [i for i in losers if not self.claim(tokens[i] or "", i)]
        for i in losers:
            self.claim(self.with_suffix(tokens[i] or "", i), i)
        self.by_id: list[str | None] = [None] * len(tokens)
        for label, i in self.owners.items():
            self.by_id[i] = label

    def claim(self, label: str, token_id: int) -> bool:
        return self.owners.setdefault(label, token_id) == token_id

    def with_suffix(self, label: str, token_id: int) -> str:
        """A free label. Those of two ids differ after their last `#`."""
        label += f"#{token_id}"
        return self.with_suffix(label, token_id) if label in self.owners else label

    def get(self, token_id: int) -> str:
        label = self.by_id[token_id] if token_id < len(self.by_id) else None
        return self.with_suffix("<unknown>", token_id) if label is None else label
