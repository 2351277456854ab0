"""Shows how far each stage of a training run has come."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Takes how much is done in all.
Report = Callable[[int], None]


class Progress:
    """Shows nothing."""

    @contextmanager
    def stage(self, name: str, total: int | None, unit: str = "") -> Iterator[Report]:
        yield lambda done: None


class Bars(Progress):
    @contextmanager
    def stage(self, name: str, total: int | None, unit: str = "") -> Iterator[Report]:
        from tqdm.auto import tqdm

        with tqdm(desc=name, total=total, unit=unit, unit_scale=unit == "B") as bar:
            yield lambda done: bar.update(done - bar.n)
            bar.total = bar.n  # a stage can end early, and is then complete all the same


class JsonLines(Progress):
    """The reference's format for programs."""

    @contextmanager
    def stage(self, name: str, total: int | None, unit: str = "") -> Iterator[Report]:
        current = 0

        def report(done: int, total: int | None = total) -> None:
            nonlocal current
            current = done
            print(f'{{"stage":"{name}","current":{done},"total":{total or 0}}}', file=sys.stderr)

        report(0)
        yield report
        report(current, current)


def progress_for(is_shown: bool, style: str = "indicatif") -> Progress:
    """As in the reference, bars stay out of log files. A notebook is no terminal, but gets them."""
    if style == "json":
        return JsonLines()
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return Bars() if is_shown and is_watched and style != "silent" else Progress()
