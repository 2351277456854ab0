"""How much work and text one render may take. Both limits grow with the size of its input.

A step is about one lookup, call or turn of a loop. Steps are counted and not timed, so a
conversation is accepted or refused alike on every machine.
"""

from __future__ import annotations

from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.chat.templates.budget import CHARS_PER_STEP
from cython.cimports.libc.stdint import int64_t

from isotok.chat.errors import BudgetError

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

BASE_STEPS, STEPS_PER_CHAR, MAX_STEPS = 10_000_000, 250, 2_000_000_000
BASE_CHARS, CHARS_PER_CHAR = 4_000_000, 32
_STEPS_PER_CHECK = 10_000
_LIMITS: ContextVar[tuple[int | None, Callable[[], object] | None]] = ContextVar(
    "render_limits", default=(None, None)
)


@contextmanager
def render_limits(
    output: int | None = None, on_progress: Callable[[], object] | None = None
) -> Iterator[None]:
    """Sets limits for the renders of this thread or task.

    `output` lowers the number of characters that the text, or any string on the way, may have.
    `on_progress` is called about once in a millisecond of work. To stop the render, it raises a
    BaseException that is no Exception.
    """
    token = _LIMITS.set((output, on_progress))
    try:
        yield
    finally:
        _LIMITS.reset(token)


class Budget:
    def __init__(self, input_size: int | None) -> None:
        """The size is None for a probe, of which one call may need dozens."""
        output, self.on_progress = _LIMITS.get()
        steps = BASE_STEPS // 20 if input_size is None else BASE_STEPS + STEPS_PER_CHAR * input_size
        self.step_limit = min(steps, MAX_STEPS)
        self.char_limit = BASE_CHARS + CHARS_PER_CHAR * (input_size or 0)
        if output is not None:
            self.char_limit = min(self.char_limit, output)
        self.steps_granted = self.until_check = _STEPS_PER_CHECK
        self.chars_kept = 0

    def spend(self, steps: int64_t) -> cython.int:
        self.until_check -= steps
        return self.check() if self.until_check < 0 else 0

    def check(self) -> cython.int:
        spent = self.steps_granted - self.until_check
        if spent > self.step_limit:
            raise BudgetError(
                f"the chat template passed its limit of {self.step_limit:,} steps of work"
                " for a conversation of this size"
            )
        self.steps_granted, self.until_check = spent + _STEPS_PER_CHECK, _STEPS_PER_CHECK
        if self.on_progress is not None:
            self.on_progress()
        return 0

    def allow(self, chars: int) -> None:
        """Pays for a string or a list before it is made. `chars` may be of any size."""
        self.hold(min(chars, self.char_limit + 1))

    def hold(self, chars: int64_t) -> cython.int:
        if chars > self.char_limit:
            self.refuse_text()
        return self.spend(1 + chars // CHARS_PER_STEP)

    def keep(self, chars: int64_t) -> cython.int:
        """Counts what goes into the template's own lists and dicts, where it could pile up."""
        self.chars_kept += chars
        return self.refuse_text() if self.chars_kept > 8 * self.char_limit else 0

    def refuse_text(self) -> cython.int:
        raise BudgetError(
            f"the chat template passed its limit of {self.char_limit:,} characters of text"
            " for a conversation of this size"
        )
