"""Downloads files through tiktoken's own cache folder, so that the two libraries share them."""

import hashlib
import os
from pathlib import Path

_FOLDER_VARIABLES = ("TIKTOKEN_CACHE_DIR", "DATA_GYM_CACHE_DIR")
_TIMEOUT_SECONDS = 60


def read_file(blobpath: str) -> bytes:
    """Reads a path, an HTTP address, or what else the package `blobfile` can."""
    if "://" not in blobpath:
        return Path(blobpath).read_bytes()
    if not blobpath.startswith(("http://", "https://")):
        import blobfile

        return bytes(blobfile.read_bytes(blobpath))
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(blobpath, timeout=_TIMEOUT_SECONDS) as response:
            return bytes(response.read())
    except (OSError, HTTPException) as error:
        copy = _cache_file(blobpath)
        advice = f"; to work offline, put a copy at {copy}" if copy else ""
        raise ConnectionError(f"cannot download {blobpath} ({error}){advice}") from error


def check_hash(data: bytes, expected_hash: str) -> bool:
    return hashlib.sha256(data).hexdigest() == expected_hash


def read_file_cached(
    blobpath: str, expected_hash: str | None = None, *, local_files_only: bool = False
) -> bytes:
    """A copy with another SHA-256 is fetched again, and so is a local file that has changed."""
    copy = _cache_file(blobpath)
    try:
        cached = copy.read_bytes() if copy else None
    except OSError:
        cached = None
    if cached is not None:
        is_local = "://" not in blobpath and Path(blobpath).is_file()
        if check_hash(cached, expected_hash) if expected_hash else not is_local:
            return cached
    if local_files_only:
        raise ConnectionError(
            f"{blobpath} is not in tiktoken's cache, and downloads are turned off"
        )
    content = read_file(blobpath)
    if expected_hash and not check_hash(content, expected_hash):
        raise ValueError(
            f"Hash mismatch for data downloaded from {blobpath} (expected {expected_hash}):"
            " the download may be damaged, so try again"
        )
    if copy and content != cached:
        try:
            _store(copy, content)
        except OSError:
            if _chosen_folder():  # The default one may be another user's, or read-only.
                raise
    return content


def _chosen_folder() -> str | None:
    return next((os.environ[name] for name in _FOLDER_VARIABLES if name in os.environ), None)


def _cache_file(blobpath: str) -> Path | None:
    """None if an empty variable turns the cache off."""
    name = hashlib.sha1(blobpath.encode(), usedforsecurity=False).hexdigest()
    if (folder := _chosen_folder()) is not None:
        return Path(folder, name) if folder else None
    import tempfile

    return Path(tempfile.gettempdir(), "data-gym-cache", name)


def _store(copy: Path, content: bytes) -> None:
    from isotok.api.files import write_whole

    copy.parent.mkdir(parents=True, exist_ok=True)
    write_whole(copy, [content])
