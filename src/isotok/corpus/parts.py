"""A part is a cluster's result for one shard: its steps, then a mark for the end."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from isotok.corpus.stored import read_frames, to_frame
from isotok.corpus.tasks import BlockResult

_STEP_OR_END: Any = BlockResult | None


def write_part(part: Path, steps: Iterable[BlockResult]) -> None:
    """It gets its name once it is whole. Its checksums spare it the wait for the disk."""
    draft = part.with_name(f"{part.name}.{os.urandom(8).hex()}.draft")
    try:
        with draft.open("wb") as file:
            file.writelines(map(to_frame, steps))
            file.write(to_frame(None))
        draft.replace(part)
    finally:
        draft.unlink(missing_ok=True)


def read_part(part: Path) -> Iterator[BlockResult]:
    with part.open("rb") as file:
        for step in read_frames(file, _STEP_OR_END):
            if step is None:
                return
            yield step
    raise ValueError(f"{part} is cut off")


def is_intact(part: Path) -> bool:
    try:
        deque(read_part(part), 0)
    except (OSError, ValueError):
        return False
    return True
