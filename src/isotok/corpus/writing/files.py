"""A file that is only added to."""

import errno
import io
import mmap
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

# A direct write starts and ends at a multiple of this, in memory and in the file.
_ALIGNMENT = 4096
_BUFFER_BYTES = 1 << 22


class GrowingFile:
    """Writes past the system's cache where it can. Filling and emptying that would take a tenth
    of the job's time, and push the inputs out."""

    def __init__(self, path: Path, size: int) -> None:
        """Keeps the first `size` bytes."""
        path.touch()
        self.path, self.size = path, size
        self.file = path.open("r+b", buffering=0)
        self.file.truncate(size)
        self.direct = _open_directly(path)
        # The buffer has the file's content from `start` on.
        self.buffer = memoryview(mmap.mmap(-1, _BUFFER_BYTES))
        self.start = self.file.seek(size - size % _ALIGNMENT)
        self.buffer[: size - self.start] = self.file.readall()

    def append(self, data: Any) -> None:
        rest = memoryview(data).cast("B")
        while rest:
            used = self.size - self.start
            some, rest = rest[: _BUFFER_BYTES - used], rest[_BUFFER_BYTES - used :]
            self.buffer[used : used + len(some)] = some
            self.size += len(some)
            if self.size - self.start == _BUFFER_BYTES:
                self.flush()

    def flush(self) -> None:
        """The few bytes after the last whole block stay in the buffer too."""
        used = self.size - self.start
        whole, done = used - used % _ALIGNMENT, 0
        if self.direct and whole:
            self.direct.seek(self.start)
            try:
                done = self.direct.write(self.buffer[:whole])
            except OSError as error:
                if error.errno != errno.EINVAL:  # with which a file system declines
                    raise
        self._write(self.start + done, self.buffer[done:used])
        self.buffer[: used - whole] = self.buffer[whole:used]
        self.start += whole

    def finish(self, header: bytes = b"") -> None:
        self.flush()
        self._write(0, memoryview(header))

    def _write(self, place: int, data: memoryview) -> None:
        self.file.seek(place)
        while data:
            data = data[self.file.write(data) :]

    def sync(self) -> None:
        """Waits until what has been flushed is on disk. Any thread may call it."""
        os.fsync(self.file.fileno())

    def close(self) -> None:
        self.file.close()
        if self.direct:
            self.direct.close()


def _open_directly(path: Path) -> io.FileIO | None:
    if flag := getattr(os, "O_DIRECT", 0):
        with suppress(OSError):
            return io.FileIO(os.open(path, os.O_WRONLY | flag), "w")
    return None
