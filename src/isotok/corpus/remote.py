"""Inputs that are URLs. fsspec is slow to import, so that waits until there is one."""

import errno
import glob
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from isotok.corpus.compression import Unpacked, compression_of
from isotok.corpus.records import FileError

_DOWNLOAD_BUFFER = 1 << 16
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


class RemoteFile(NamedTuple):
    url: str
    size: int | None
    version: str
    # The glob, if the URL has one, and what it matched: this file, or a folder that it is inside.
    pattern: str = ""
    match: str = ""
    inside: str = ""


def list_files(url: str) -> list[RemoteFile]:
    if is_web(url):  # where `?` starts a query, and there are no folders
        from isotok.corpus.web import WebFile

        with WebFile(url, without_secrets(url)) as file:
            return [RemoteFile(url, file.size, file.version)]
    with _blamed_on(url):
        system, root = _file_system(url)
        system.invalidate_cache()
        pattern = root if glob.has_magic(root) and not system.exists(root) else ""
        matches = system.glob(root, detail=True) if pattern else {root: system.info(root)}
        if not matches:
            raise FileNotFoundError
        found: dict[str, RemoteFile] = {}
        for match, details in sorted(matches.items()):
            is_folder = details["type"] == "directory"
            files = system.find(match, detail=True) if is_folder else {match: details}
            for path, info in sorted(files.items()):
                version = next((str(info[key]) for key in _VERSION_KEYS if info.get(key)), "")
                state = _url_of(path, url, system, root), info.get("size"), version
                inside = path[len(match) :].lstrip("/")
                found.setdefault(path, RemoteFile(*state, pattern, match, inside))
    return list(found.values())


def _file_system(url: str) -> tuple[Any, str]:
    from fsspec.core import url_to_fs

    options = {}
    if inner := re.search(r"::(https?)://", url):  # aiohttp's own limit is on the whole transfer
        from aiohttp import ClientTimeout

        from isotok.corpus.web import SILENCE

        timeout = ClientTimeout(total=None, sock_connect=SILENCE, sock_read=SILENCE)
        options[inner[1]] = {"client_kwargs": {"timeout": timeout}}
    system, path = url_to_fs(url, **options)
    return system, path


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
def open_file(url: str, version: str, is_packed: bool) -> Iterator[IO[bytes]]:
    """`is_packed` says that the file's name has the ending of a compression."""
    if is_web(url):
        with _download(url, version, is_packed) as file:
            yield file
        return
    with _blamed_on(url):
        system, path = _file_system(url)
        if system.protocol == "memory":  # which hands all threads the same file object
            file = io.BytesIO(system.cat_file(path))
        else:
            file = system.open(path, "rb")
        with file:
            yield file


@contextmanager
def _download(url: str, version: str, is_packed: bool) -> Iterator[Any]:
    from isotok.corpus.web import WebFile

    with WebFile(url, without_secrets(url)) as sent:
        if sent.version != version:
            raise ValueError(f"{sent.name} has changed since the job began")
        file = io.BufferedReader(sent, _DOWNLOAD_BUFFER)
        # Servers also call a `.gz` file gzip-encoded when they send it as it is.
        is_packed_once = sent.is_gzipped and is_packed and not _is_packed_twice(file)
        yield Unpacked(file, "gzip") if sent.is_gzipped and not is_packed_once else file


def _is_packed_twice(file: Any) -> bool:
    start = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(file.peek(), 16)
    return compression_of(start) is not None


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
        if isinstance(error, FileError):
            raise
        raise OSError(f"{name}: {str(error) or type(error).__name__}") from error
