# cython: infer_types=True
"""Finds places where a long text can be divided, for threads and for stopping early.

A seam is tried on the characters around it. Each of the first steps must separate there. The
context on each side is then narrowed to where the step also separates, so that what it makes of
that context is what it makes of it in the whole text, and handed to the next step. In the end the
two characters that meet must have a safe cut between them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.engine.steps.inspection import text_of
from cython.cimports.isotok.engine.steps.step import Step
from cython.cimports.isotok.engine.steps.text import NO_TOKEN, Text, piece_count, pieces_of

if TYPE_CHECKING:
    from isotok.engine.plan import Plan

CONTEXT = 16
# How far to look, and how many places to try, before giving up on one stretch of text.
REACH = 1024
TRIES = 32
NEARBY_BYTES = 400


def seam_near(plan: Plan, text: Any, at: int) -> int | None:
    """A seam at or soon after `at`."""
    return find_seam(plan, Text(), text, at) or None


def seams_every(plan: Plan, text: Any, distance: int) -> list[int]:
    """The start of the text, seams about `distance` apart, and its end."""
    scratch = Text()
    places = [find_seam(plan, scratch, text, at) for at in range(distance, len(text), distance)]
    return sorted({0, len(text), *places})


def utf8_seams_every(plan: Plan, text: memoryview, distance: int) -> list[int]:
    """The same in bytes, which need not be valid."""
    scratch, places = Text(), [0]
    for at in range(distance, len(text) - NEARBY_BYTES, distance):
        nearby = str(text[at : at + NEARBY_BYTES], "utf-8", "surrogateescape")
        if place := find_seam(plan, scratch, nearby, CONTEXT + 3):  # past a character that was cut
            places.append(at + len(nearby[:place].encode("utf-8", "surrogateescape")))
    return [*places, len(text)]


def find_seam(plan: Plan, scratch: Text, text: Any, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Returns zero if there is none."""
    if plan.needs_tracking or plan.model.is_random:
        return 0
    tries = 0
    place: cython.Py_ssize_t
    for place in range(max(at, CONTEXT), min(at + REACH, len(text) - CONTEXT)):
        if plan.chunks.has_cut(text[place - 1], text[place]):
            if is_seam(plan, scratch, text[place - CONTEXT : place], text[place : place + CONTEXT]):
                return place
            tries += 1
            if tries == TRIES:
                break
    return 0


def is_seam(plan: Plan, scratch: Text, left: str, right: str) -> cython.bint:
    for step in plan.first_steps.steps:
        if not step.separates(left[len(left) - 1], right[0]):
            return False
        try:
            left = through(step, scratch, after_first_gap(step, left))
            right = through(step, scratch, before_last_gap(step, right))
        except ValueError:  # left for the encoder to report, with its true position
            return False
        if not left or not right:
            return False
    return plan.chunks.has_cut(left[len(left) - 1], right[0])


def after_first_gap(step: Step, text: str) -> str:
    for i in range(1, len(text)):
        if step.separates(text[i - 1], text[i]):
            return text[i:]
    return ""


def before_last_gap(step: Step, text: str) -> str:
    for i in range(len(text) - 1, 0, -1):
        if step.separates(text[i - 1], text[i]):
            return text[:i]
    return ""


def through(step: Step, scratch: Text, middle: str) -> str:
    """What becomes of a part from the middle of a text. Nothing, if it holds an added token."""
    scratch.load_str(middle, False)
    scratch.continues = True
    step.apply(scratch)
    if piece_count(scratch) != 1 or pieces_of(scratch).token != NO_TOKEN:
        return ""
    return text_of(scratch, pieces_of(scratch).start, pieces_of(scratch).end)
