"""`PREFIX.isotok-partial/`: all that a job has done so far. It can be cut short at any moment.

job.json       what the job is; without it, nothing here counts
N-TAG/         a finished part (see `parts`)
ids, lengths   the parts that have been joined, in order
journal        a line for each of those, written once its data is on disk
manifest.json  says that the finished files are ready to be moved out
"""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from isotok.corpus.manifest import Manifest
from isotok.corpus.parts import STREAMS, Report, Tally, is_intact, read_report

SUFFIX = ".isotok-partial"
# Raised when this layout, or the way that files are divided, changes.
LAYOUT = 1
_LOCK = "lock"


class Workspace:
    def __init__(self, prefix: str) -> None:
        self.folder = Path(prefix + SUFFIX)
        self.job_file, self.journal = self.folder / "job.json", self.folder / "journal"
        self.ready_manifest = self.folder / "manifest.json"
        self.tag = ""
        self.joined = 0
        self.tallies: list[Tally] = []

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
        write_json(self.job_file, state)

    def discard(self) -> None:
        self.job_file.unlink(missing_ok=True)
        self.tag = ""
        self._keep_only(set())

    def part(self, number: int) -> Path:
        return self.folder / f"{number}-{self.tag}"

    def recover(self, count: int) -> set[int]:
        """Drops what a crash left half done. Returns which parts are done but not joined."""
        files = {name: self.folder / name for name in STREAMS}
        for path in (self.journal, *files.values()):
            path.touch()
        limits = {name: path.stat().st_size for name, path in files.items()}
        sizes, journal_size = dict.fromkeys(STREAMS, 0), 0
        with self.journal.open("rb") as journal, suppress(ValueError):
            for line in journal:
                report: Report = json.loads(line)
                grown = {name: sizes[name] + report["streams"][name][0] for name in STREAMS}
                if not line.endswith(b"\n") or any(grown[name] > limits[name] for name in STREAMS):
                    break
                sizes, journal_size = grown, journal_size + len(line)
                self._count(report)
        os.truncate(self.journal, journal_size)
        for name, path in files.items():
            os.truncate(path, sizes[name])
        done = {number for number in range(self.joined, count) if is_intact(self.part(number))}
        self._keep_only({self.job_file, self.journal, *files.values(), *map(self.part, done)})
        return done

    def join_next(self) -> None:
        """Appends the next part and deletes it, so the disk never holds the output twice."""
        part = self.part(self.joined)
        report = read_report(part)
        for name in STREAMS:
            source, target = part / name, self.folder / name
            if source.stat().st_size != report["streams"][name][0]:
                raise OSError(f"{source} does not have the size that its task wrote")
            if self.joined:
                _append(source, target)
            else:
                source.replace(target)
        for name in STREAMS:
            sync(self.folder / name)
        if not self.joined:
            sync(self.folder)
        with self.journal.open("ab") as journal:
            journal.write(json.dumps(report).encode() + b"\n")
        sync(self.journal)
        self._count(report)
        shutil.rmtree(part, ignore_errors=True)

    def _count(self, report: Report) -> None:
        self.joined += 1
        self.tallies += report["tallies"]

    def _keep_only(self, kept: set[Path]) -> None:
        for path in set(self.folder.iterdir()) - kept - {self.folder / _LOCK}:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()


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


def write_json(path: Path, value: object) -> None:
    draft = path.with_suffix(".draft")
    with draft.open("w", encoding="ascii", newline="\n") as file:
        json.dump(value, file, indent=1)
        file.write("\n")
    sync(draft)
    draft.replace(path)


def _append(source: Path, target: Path) -> None:
    with source.open("rb", buffering=0) as reader, target.open("r+b") as writer:
        writer.seek(0, os.SEEK_END)
        if sys.platform == "linux":
            # If the file system cannot copy by itself, or is full, the plain way takes over.
            with suppress(OSError):
                while os.copy_file_range(reader.fileno(), writer.fileno(), 1 << 30):
                    pass
            writer.seek(0, os.SEEK_END)
        shutil.copyfileobj(reader, writer)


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
