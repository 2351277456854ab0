"""Finds places where a long text can be divided, for threads and for stopping early.

A seam is tried on the characters around it. Each of the first steps must separate there. The
context on each side is then narrowed to where the step also separates, so that what it makes of
that context is what it makes of it in the whole text, and handed to the next step. In the end the
two characters that meet must have a safe cut between them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from isotok.engine.inspection import middle_after
from isotok.engine.steps.step import Chain, Step

if TYPE_CHECKING:
    from isotok.engine.plan import Plan

CONTEXT = 16
# How far to look, and how many places to try, before giving up on one stretch of text.
REACH = 2048
TRIES = 32
NEARBY_BYTES = 400


def seam_near(plan: Plan, text: str, at: int) -> int | None:
    """A seam at or soon after `at`."""
    if plan.needs_tracking or plan.model.is_random:
        return None
    tries = 0
    for place in range(max(at, CONTEXT), min(at + REACH, len(text) - CONTEXT)):
        if plan.chunks.has_cut(text[place - 1], text[place]):
            if _is_seam(plan, text[place - CONTEXT : place], text[place : place + CONTEXT]):
                return place
            tries += 1
            if tries == TRIES:
                break
    return None


def seams_every(plan: Plan, text: str, distance: int) -> list[int]:
    """The start of the text, seams about `distance` apart, and its end."""
    places = (seam_near(plan, text, at) for at in range(distance, len(text), distance))
    return sorted({0, len(text), *filter(None, places)})


def utf8_seams_every(plan: Plan, text: memoryview, distance: int) -> list[int]:
    """The same in bytes, which need not be valid."""
    places = [0]
    for at in range(distance, len(text) - NEARBY_BYTES, distance):
        nearby = str(text[at : at + NEARBY_BYTES], "utf-8", "surrogateescape")
        if place := seam_near(plan, nearby, CONTEXT + 3):  # past a character that was cut
            places.append(at + len(nearby[:place].encode("utf-8", "surrogateescape")))
    return [*places, len(text)]


def _is_seam(plan: Plan, left: str, right: str) -> bool:
    for step in plan.first_steps.steps:
        if not step.separates(left[-1], right[0]):
            return False
        try:
            left = _through(step, left[_first_gap(step, left) :])
            right = _through(step, right[: _last_gap(step, right)])
        except ValueError:  # left for the encoder to report, with its true position
            return False
        if not left or not right:
            return False
    return plan.chunks.has_cut(left[-1], right[0])


def _first_gap(step: Step, text: str) -> int:
    return next((i for i in range(1, len(text)) if step.separates(text[i - 1], text[i])), len(text))


def _last_gap(step: Step, text: str) -> int:
    return next((i for i in range(len(text) - 1, 0, -1) if step.separates(text[i - 1], text[i])), 0)


def _through(step: Step, text: str) -> str:
    return middle_after(Chain([step]), text) or ""
