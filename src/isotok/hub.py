"""The one downloader: a repository's files, through the Hugging Face Hub's client and its cache.

`options` are the client's `revision`, `token`, `cache_dir` and `local_files_only`.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub import errors
from huggingface_hub.utils.tqdm import tqdm


class _NoProgress(tqdm):
    """The client would draw its bars on every load, also when all is cached."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs | {"disable": True})  # type: ignore[no-untyped-call]


def download_file(name: str, file: str, **options: Any) -> Path:
    """Raises FileNotFoundError if there is no such file, and ConnectionError if none can tell."""
    with hub_errors(name, file, options.get("revision")):
        return Path(huggingface_hub.hf_hub_download(name, file, library_name="isotok", **options))


def download_matching(name: str, patterns: Sequence[str], **options: Any) -> Path:
    """The cache's folder for `name`, with those of its files that match `patterns`.

    Where the hub does not answer, the folder has what was fetched before: see `confirm_absent`.
    """

    def is_news(record: logging.LogRecord) -> bool:
        # The client warns when nothing matches, which the caller reports better.
        return f"allow_patterns={list(patterns)!r}" not in record.getMessage()

    logger = logging.getLogger(huggingface_hub.snapshot_download.__module__)
    logger.addFilter(is_news)
    try:
        with hub_errors(name, "", options.get("revision")):
            folder = huggingface_hub.snapshot_download(
                name,
                allow_patterns=list(patterns),
                library_name="isotok",
                tqdm_class=_NoProgress,
                **options,
            )
    finally:
        logger.removeFilter(is_news)
    return Path(folder)


def confirm_absent(name: str, file: str, snapshot: Path, **options: Any) -> None:
    """For a file that `snapshot` lacks: the repository has none, or it is fetched after all.

    Raises ConnectionError if the cache has never heard of it and the hub cannot be asked.
    """
    place = {"revision": snapshot.name, "cache_dir": options.get("cache_dir")}
    listing = _cached_listing(name, **place)
    if listing is not None and file not in listing:
        return
    # This gives a path, None, or a mark that the client leaves for each file that it found missing.
    if huggingface_hub.try_to_load_from_cache(name, file, **place) is not None:
        return
    try:
        download_file(name, file, **options | place)
    except FileNotFoundError as error:
        if not isinstance(error.__cause__, errors.EntryNotFoundError):
            raise
    except ConnectionError:
        # A mirror's 404 may not say what is missing, and a broken proxy gives one for any file.
        if options.get("local_files_only") or not _listing_lacks(name, file, snapshot, options):
            raise


def _listing_lacks(name: str, file: str, snapshot: Path, options: dict[str, Any]) -> bool:
    """False also if the hub gives no list of the repository's files."""
    with suppress(OSError), hub_errors(name):
        client = huggingface_hub.HfApi(library_name="isotok", token=options.get("token"))
        files = client.model_info(name, revision=snapshot.name).siblings or []
        return bool(files) and all(each.rfilename != file for each in files)
    return False


def _cached_listing(name: str, **place: Any) -> set[str] | None:
    if not hasattr(huggingface_hub, "get_cached_repo_tree"):  # older clients keep no listings
        return None
    try:
        return {file.path for file in huggingface_hub.get_cached_repo_tree(name, **place)}
    except errors.CachedRepoTreeNotFoundError:
        return None


@contextmanager
def hub_errors(name: str, file: str = "", revision: str | None = None) -> Iterator[None]:
    """Turns whatever the client raises into one of Python's errors, with the cause in words."""
    try:
        yield
    except errors.HFValidationError:
        raise FileNotFoundError(f"{name}: no such file or folder, and not a hub name") from None
    except errors.GatedRepoError as error:
        raise PermissionError(
            f"{name} is gated: accept its terms on the hub, and use `hf auth login` or HF_TOKEN"
        ) from error
    except errors.RevisionNotFoundError as error:
        raise FileNotFoundError(f"{name} has no revision {revision!r}") from error
    except errors.RepositoryNotFoundError as error:
        raise FileNotFoundError(
            f"{name}: no such file, folder or hub model (a private one needs `hf auth login`)"
        ) from error
    except Exception as error:
        # Which errors mean a failed transfer depends on the client's release and HTTP library.
        if isinstance(error, OSError) and error.filename:
            raise
        is_unknown = isinstance(error, errors.LocalEntryNotFoundError)
        if isinstance(error, errors.EntryNotFoundError) and not is_unknown:
            raise FileNotFoundError(f"{name} has no file {file}") from error
        what = f"{file} of {name}" if file else name
        # The client gives the folder of a repository that is cached in part.
        cached = "not wholly" if hasattr(error, "snapshot_path") else "not"
        raise ConnectionError(f"{what} is {cached} in the hub cache, and {_why(error)}") from error


def _why(error: BaseException) -> str:
    cause = error.__cause__ or error
    if isinstance(cause, errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE forbids a download"
    if isinstance(cause, errors.LocalEntryNotFoundError):
        return "downloads are turned off"
    if isinstance(cause, errors.HfHubHTTPError):
        return f"the hub answered with status {cause.response.status_code}"
    return f"the download failed: {type(cause).__name__}: {' '.join(str(cause).split())}"
