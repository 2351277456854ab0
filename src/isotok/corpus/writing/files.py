"""A file that is only added to."""

import os
from pathlib import Path
from typing import Any


class GrowingFile:
    """Unbuffered, so that another thread can sync all that has been written."""

    def __init__(self, path: Path, size: int) -> None:
        """Keeps the first `size` bytes."""
        path.touch()
        self.path, self.size = path, size
        self.file = path.open("r+b", buffering=0)
        self.file.truncate(size)
        self.file.seek(size)

    def append(self, data: Any) -> None:
        self.size += self._write(data)

    def fill_in_header(self, header: bytes) -> None:
        self.file.seek(0)
        self._write(header)
        self.file.seek(self.size)

    def _write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        size = len(rest)
        while rest:
            rest = rest[self.file.write(rest) :]
        return size

    def sync(self) -> None:
        size = self.size
        os.fsync(self.file.fileno())
        # The next writes then use the same memory again, and the inputs stay in the cache.
        if hasattr(os, "posix_fadvise"):
            os.posix_fadvise(self.file.fileno(), 0, size, os.POSIX_FADV_DONTNEED)

    def close(self) -> None:
        self.file.close()
