"""Fetches some of a repository's files through the Hugging Face Hub's client and its cache."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import errors, snapshot_download
from huggingface_hub.utils.tqdm import tqdm


class _NoProgress(tqdm):
    """The client would draw its bars on every load, also when all is cached."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs | {"disable": True})  # type: ignore[no-untyped-call]


def _is_news(record: logging.LogRecord) -> bool:
    """A repository may well have none of the files that `download` is first asked for."""
    return not record.getMessage().startswith("No files matched allow_patterns=['tokenizer.json'")


logging.getLogger(snapshot_download.__module__).addFilter(_is_news)


def download(name: str, patterns: Sequence[str], **options: Any) -> Path:
    """The cache's folder for `name`, with those of its files that match `patterns`."""
    try:
        return Path(
            snapshot_download(
                name,
                allow_patterns=list(patterns),
                library_name="isotok",
                tqdm_class=_NoProgress,
                **options,
            )
        )
    except errors.HFValidationError:
        raise FileNotFoundError(f"{name}: no such file or folder, and not a hub name") from None
    except errors.GatedRepoError as error:
        raise PermissionError(
            f"{name} is gated: accept its terms on the hub, and use `hf auth login` or HF_TOKEN"
        ) from error
    except errors.RevisionNotFoundError as error:
        raise FileNotFoundError(f"{name} has no revision {options['revision']!r}") from error
    except errors.RepositoryNotFoundError as error:
        raise FileNotFoundError(
            f"{name}: no such file, folder or hub model (a private one needs `hf auth login`)"
        ) from error
    except Exception as error:
        # Which errors mean a failed transfer depends on the client's release and HTTP library.
        if isinstance(error, OSError) and error.filename:
            raise
        raise ConnectionError(f"{name} is not in the hub cache, and {_why(error)}") from error


def _why(error: BaseException) -> str:
    cause = error.__cause__ or error
    if isinstance(cause, errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE forbids a download"
    if isinstance(cause, errors.LocalEntryNotFoundError):
        return "downloads are turned off"
    if isinstance(cause, errors.HfHubHTTPError):
        return f"the hub answered with status {cause.response.status_code}"
    return f"the download failed: {type(cause).__name__}: {' '.join(str(cause).split())}"
