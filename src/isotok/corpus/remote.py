"""Inputs that are URLs. fsspec is slow to import, so that waits until there is one."""

import errno
import glob
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

_URL = re.compile(r"[A-Za-z][\w+.-]+(://|::)")
# The names under which file systems tell one version of a file from another, best first.
_VERSION_KEYS = (
    *("ETag", "etag", "md5Hash", "blob_id", "sha", "CRC"),
    *("mtime", "LastModified", "Last-Modified", "modify", "created"),
)


def is_url(path: str) -> bool:
    return bool(_URL.match(path))


def is_web(path: str) -> bool:
    return path.startswith(("http://", "https://"))


def without_secrets(path: str) -> str:
    """For the manifest, which is passed around: no password, and no query, which may be signed."""
    if not is_url(path):
        return path
    path = re.sub(r"(://[^/:]*):[^/]*@", r"\1@", path)
    return re.sub(r"(https?://[^?]*)\?.*", r"\1", path)


def version_in(info: dict[str, Any]) -> str:
    return next((str(info[key]) for key in _VERSION_KEYS if info.get(key)), "")


def list_files(url: str) -> list[tuple[str, dict[str, Any], str]]:
    """Each file's URL, its details, and its path below the folder that was asked for."""
    from fsspec.core import url_to_fs

    with _blamed_on(url):
        system, root = url_to_fs(url)
        system.invalidate_cache()
        if is_web(url):  # where `?` starts a query, and there are no folders
            return [(url, system.info(root), "")]
        is_pattern = glob.has_magic(root) and not system.exists(root)
        matches = system.glob(root, detail=True) if is_pattern else {root: system.info(root)}
        if not matches:
            raise FileNotFoundError
        found: dict[str, tuple[dict[str, Any], str]] = {}
        for match, details in sorted(matches.items()):
            is_folder = details["type"] == "directory"
            files = system.find(match, detail=True) if is_folder else {match: details}
            for path, info in sorted(files.items()):
                found.setdefault(path, (info, path[len(match) :].lstrip("/")))
    return [(_url_of(path, url, system, root), *entry) for path, entry in found.items()]


def _url_of(path: str, url: str, system: Any, root: str) -> str:
    """A system's own paths may lack the host and the user, so the start of the URL is kept."""
    if path == root:
        return url
    head, link, rest = url.partition("::")
    start, name = head.rstrip("/"), root.strip("/")
    if not name:
        start = head if head.endswith("/") else f"{head}/"
    if not start.endswith(name) or "://" not in start:
        return f"{system.unstrip_protocol(path)}{link}{rest}"
    return f"{start.removesuffix(name)}{path.lstrip('/')}{link}{rest}"


@contextmanager
def open_file(url: str, seeks: bool) -> Iterator[IO[bytes]]:
    from fsspec.core import url_to_fs

    with _blamed_on(url):
        system, path = url_to_fs(url)
        options = {"block_size": 0} if is_web(url) and not seeks else {}
        if system.protocol == "memory":  # which hands all threads the same file object
            file = io.BytesIO(system.cat_file(path))
        else:
            file = system.open(path, "rb", **options)
        with file:
            yield file


@contextmanager
def _blamed_on(url: str) -> Iterator[None]:
    """Each file system has errors of its own."""
    name = without_secrets(url)
    try:
        yield
    except FileNotFoundError as error:
        cause = f" ({error.__cause__})" if error.__cause__ else ""
        raise FileNotFoundError(errno.ENOENT, f"found no such file{cause}", name) from None
    except Exception as error:
        if isinstance(error, ValueError) and str(error).startswith(name):
            raise
        raise OSError(f"{name}: {error or type(error).__name__}") from error
