"""`PREFIX.isotok-partial/`: all that a job has done so far. It can be cut short at any moment.

job.json       what the job is; without it, nothing here counts
new.*          the output's files, as far as they have grown
checkpoint     how much of them is on disk, and where in the inputs that is
N-TAG          a cluster's result for a shard, until it is in the output (see `parts`)
manifest.json  says that the finished files are ready to be moved out
"""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from isotok.corpus.manifest import Manifest

SUFFIX = ".isotok-partial"
# Raised when this layout, or the way that files are divided, changes.
LAYOUT = 2
_LOCK = "lock"


class Workspace:
    def __init__(self, prefix: str) -> None:
        self.folder = Path(prefix + SUFFIX)
        self.job_file, self.checkpoint = self.folder / "job.json", self.folder / "checkpoint"
        self.ready_manifest = self.folder / "manifest.json"
        self.tag = ""

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps a second run out. The folder goes away again unless it has a job in it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / _LOCK).open("ab") as lock:
            if not _try_lock(lock):
                raise BlockingIOError(f"another run is at work in {self.folder}")
            try:
                yield
            finally:
                if not self.job_file.exists():
                    lock.close()  # NFS and Windows keep a file that is open
                    shutil.rmtree(self.folder, ignore_errors=True)

    def stored(self) -> tuple[Manifest, int] | None:
        """The unfinished job and its size of shard."""
        try:
            state = json.loads(self.job_file.read_bytes())
        except FileNotFoundError:
            return None
        except ValueError:
            state = {}
        if state.get("layout") != LAYOUT:
            raise ValueError(f"{self.folder} is damaged or from another release of isotok")
        self.tag = state["tag"]
        return state["job"], state["shard_bytes"]

    def store(self, job: Manifest, shard_bytes: int) -> None:
        # The tag keeps out the parts of an earlier job that a cluster may still be running.
        self.tag = self.tag or os.urandom(4).hex()
        state = {"layout": LAYOUT, "tag": self.tag, "shard_bytes": shard_bytes, "job": job}
        _replace(self.job_file, json.dumps(state).encode())

    def discard(self) -> None:
        self.job_file.unlink(missing_ok=True)
        self.tag = ""
        for path in set(self.folder.iterdir()) - {self.folder / _LOCK}:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)

    def part(self, number: int) -> Path:
        return self.folder / f"{number}-{self.tag}"

    def file(self, suffix: str) -> Path:
        return self.folder / f"new{suffix}"

    def save_manifest(self, manifest: Manifest) -> None:
        _replace(self.ready_manifest, json.dumps(manifest, indent=1).encode() + b"\n")

    def save_checkpoint(self, data: bytes) -> None:
        _replace(self.checkpoint, data)


def sync(path: Path) -> None:
    """Waits until a file's content, or a folder's list of names, is on disk."""
    is_folder = path.is_dir()
    try:
        descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError:
        if not is_folder:  # which not every system can do
            raise


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_suffix(".draft")
    draft.write_bytes(data)
    sync(draft)
    draft.replace(path)


def _try_lock(file: IO[bytes]) -> bool:
    """The system lets go of the lock when the process ends, however it ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:  # some network file systems have no locks
        pass
    return True
