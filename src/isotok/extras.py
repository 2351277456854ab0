"""The one way to say that a feature needs an optional set of packages."""

from collections.abc import Iterator
from contextlib import contextmanager


class MissingExtraError(ImportError):
    """A package of `isotok[extra]` is not installed."""


@contextmanager
def needs_extra(extra: str, feature: str = "this command") -> Iterator[None]:
    """Wraps the imports of a feature: `with needs_extra("serve"): import uvicorn`."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] == "isotok":
            raise
        raise MissingExtraError(
            f"{feature} needs isotok[{extra}] ({error}): pip install 'isotok[{extra}]'",
            name=error.name,
        ) from None
