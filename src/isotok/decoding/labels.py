"""A readable string for each id that no other id has."""

from collections.abc import Callable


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
        self.labels: list[str | None] = [None] * len(tokens)
        self.taken: set[str] = set()
        ids = [i for i, token in enumerate(tokens) if token is not None]
        ids.sort(key=yielding_ids.__contains__)
        ids = self.offer(ids, lambda i: plain_label(pieces[i]))
        ids = self.offer(ids, lambda i: tokens[i] or "")
        self.offer(ids, lambda i: self.with_suffix(tokens[i] or "", i))

    def offer(self, ids: list[int], label_for: Callable[[int], str]) -> list[int]:
        """Gives each id its label if that is free, and returns the other ids."""
        others = []
        for i in ids:
            if (label := label_for(i)) in self.taken:
                others.append(i)
            else:
                self.taken.add(label)
                self.labels[i] = label
        return others

    def with_suffix(self, label: str, token_id: int) -> str:
        """A free label. Those of two ids differ after their last `#`."""
        label += f"#{token_id}"
        return self.with_suffix(label, token_id) if label in self.taken else label

    def get(self, token_id: int) -> str:
        label = self.labels[token_id] if token_id < len(self.labels) else None
        return self.with_suffix("<unknown>", token_id) if label is None else label
