"""The errors that isotok raises for a tokenizer that it cannot run."""


class SpecError(ValueError):
    """A fault in a tokenizer's description, at a JSON path such as `model.merges[3]`."""

    def __init__(self, path: str, cause: str, source: str = "") -> None:
        super().__init__(path, cause, source)
        self.path = path
        self.cause = cause
        self.source = source

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.source, self.path, self.cause)))
