"""The step of a CharacterMap."""

from itertools import pairwise

from isotok.engine.steps.char_map import FIRST_IMAGE, CharMap
from isotok.spec import normalizers


def range_map(stage: normalizers.CharacterMap) -> CharMap:
    entries = sorted(stage.ranges)
    is_whole = all(len(entry) > 1 and entry[0] <= entry[1] for entry in entries)
    if not is_whole or any(before[1] >= after[0] for before, after in pairwise(entries)):
        raise ValueError("each entry must start with a range, and no two may overlap")
    if FIRST_IMAGE + len(entries) > 0xFFFF:
        raise ValueError(f"more than {0xFFFF - FIRST_IMAGE} entries")
    # A CharMap numbers its images in their order, so the rest of a range can share one.
    rests = [
        (ord(entry[0]) + 1, ord(entry[1]) + 1, action)
        for action, entry in enumerate(entries, FIRST_IMAGE)
        if entry[0] < entry[1]
    ]
    return CharMap(rests, {ord(entry[0]): entry[2:] for entry in entries})
