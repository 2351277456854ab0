"""A file on a web server. It is read while data flows, and taken up again after a break."""

import base64
import errno
import io
import re
import time
import urllib.error
import urllib.parse
import urllib.request
import zlib
from http.client import HTTPException, HTTPResponse
from typing import Any

# Seconds without a byte that count as a break.
SILENCE = 60.0
# The seconds before each new try. They start over once the download has got further.
PAUSES = (0.0, 0.5, 2.0, 5.0, 15.0)
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
# Up to so many bytes are read and dropped, rather than asked past with a new request.
_SHORT_SKIP = 1 << 20
_URL_MARKS = "%/:=&?~#+!$,;'@()*[]"


class WebFile(io.RawIOBase):
    """The bytes as they are sent: still packed, if `is_gzipped`."""

    def __init__(self, url: str, name: str) -> None:
        """`name` is for messages."""
        self.url, self.name = url, name
        # Where the caller is, and where the response is.
        self.place = self.received = 0
        # How much has been read from the start on, and its CRC.
        self.checked_size = self.checksum = 0
        self.response: HTTPResponse | None = None
        self.response = self._with_retries(lambda: self._request(0))
        headers = self.response.headers
        self.size, self.version = self.response.length, _version(headers)
        self.encoding = _encoding(headers)
        if self.encoding not in ("identity", "gzip", "x-gzip"):
            raise OSError(f"{name}: the server sends it as {self.encoding}, unasked")
        self.is_gzipped = self.encoding != "identity"
        self.has_ranges = headers.get("Accept-Ranges") == "bytes"

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self.has_ranges and self.size is not None

    def tell(self) -> int:
        return self.place

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.place = offset + (0, self.place, self.size or 0)[whence]
        return self.place

    def close(self) -> None:
        self._hang_up()
        super().close()

    def readinto(self, buffer: Any) -> int:
        if self.size is not None and self.place >= self.size:
            return 0
        data: bytes = self._with_retries(lambda: self._read_at_place(len(buffer)))
        buffer[: len(data)] = data
        if self.place == self.checked_size:
            self.checked_size += len(data)
            self.checksum = zlib.crc32(data, self.checksum)
        self.place += len(data)
        return len(data)

    def _read_at_place(self, size: int) -> bytes:
        if self.response is None or not 0 <= self.place - self.received <= _SHORT_SKIP:
            self._reconnect()
        while self.received < self.place:
            self._receive(min(self.place - self.received, _SHORT_SKIP), is_needed=True)
        return self._receive(size, is_needed=self.size is not None)

    def _receive(self, size: int, is_needed: bool) -> bytes:
        data = self.response.read1(size) if self.response else b""
        if is_needed and not data:
            raise ConnectionError("the connection was closed too soon")
        self.received += len(data)
        return data

    def _reconnect(self) -> None:
        """If the server sends the start again, that must be what it was."""
        self._hang_up()
        is_in_order = self.place == self.checked_size
        # What is packed anew for each request has no fixed places.
        wants_range = self.has_ranges or not self.is_gzipped
        self.response = response = self._request(self.place if wants_range else 0)
        sent = re.match(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
        self.received, size = (int(sent[1]), int(sent[2])) if sent else (0, response.length)
        now = _version(response.headers), _encoding(response.headers), size
        is_same = now == (self.version, self.encoding, self.size) and self.received <= self.place
        if is_same and is_in_order and not self.received:
            checksum = 0
            while self.received < self.place:
                data = self._receive(min(self.place - self.received, _SHORT_SKIP), is_needed=True)
                checksum = zlib.crc32(data, checksum)
            is_same = checksum == self.checksum
        if not is_same:
            raise ValueError(f"{self.name} has changed since the job began")

    def _hang_up(self) -> None:
        if self.response:
            self.response.close()
        self.response = None

    def _request(self, start: int) -> Any:
        parts = urllib.parse.urlsplit(self.url)
        login, _, host = parts.netloc.rpartition("@")
        path, query = (urllib.parse.quote(part, _URL_MARKS) for part in (parts.path, parts.query))
        url = parts._replace(netloc=host, path=path, query=query).geturl()
        request = urllib.request.Request(url, headers={"User-Agent": "isotok"})
        if start:
            request.add_header("Range", f"bytes={start}-")
        if login:  # which must not follow a redirect to another host
            secret = base64.b64encode(urllib.parse.unquote_to_bytes(login)).decode()
            request.add_unredirected_header("Authorization", f"Basic {secret}")
        return urllib.request.urlopen(request, timeout=SILENCE)

    def _with_retries(self, action: Any) -> Any:
        pauses = iter(PAUSES)
        while True:
            try:
                return action()
            except urllib.error.HTTPError as error:
                error.close()
                problem = f"the server answers {error.code} {error.reason}"
                if error.code in (404, 410):
                    raise FileNotFoundError(errno.ENOENT, problem, self.name) from None
                may_pass = error.code in _PASSING_STATUSES
            except (OSError, HTTPException) as error:
                problem = str(getattr(error, "reason", error)) or type(error).__name__
                # A server that has never answered is more likely a slip in the URL.
                may_pass = self.place > 0 or not isinstance(error, urllib.error.URLError)
            self._hang_up()
            if not may_pass or (pause := next(pauses, None)) is None:
                where = f" after {self.place:,} bytes" if self.place else ""
                raise ConnectionError(f"{self.name}: the download failed{where}: {problem}")
            time.sleep(pause)


def _version(headers: Any) -> str:
    return str(headers.get("ETag") or headers.get("Last-Modified") or "")


def _encoding(headers: Any) -> str:
    return str(headers.get("Content-Encoding") or "identity").strip().lower()
