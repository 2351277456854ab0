"""Finds matches with an automaton and with the reference, in a form that can be compared."""

from bisect import bisect_right

from tokenizers import Regex
from tokenizers.normalizers import Replace
from tokenizers.pre_tokenizers import Split

MARK = "\ue000"


def dfa_search(dfa, text):
    """A function from a position to the span of the first match at or after it."""
    columns = [dfa.classes[bisect_right(dfa.starts, ord(char)) - 1] for char in text]
    columns.append(dfa.class_count)

    def search(position):
        for start in range(position, len(columns)):
            state, end = dfa.initial[columns[start - 1]], None
            for index in range(start, len(columns)):
                state, accept = divmod(dfa.table[state * (dfa.class_count + 1) + columns[index]], 2)
                end = index if accept else end
                if not state:
                    break
            if end is not None:
                return start, end
        return None

    return search


def find_all(search, length):
    """As the reference iterates: it skips an empty match that touches the match before."""
    position, last_end = 0, None
    while position <= length and (span := search(position)):
        if span[0] == span[1] == last_end:
            position += 1
        else:
            yield span
            position = last_end = span[1]


def outcome(search, text):
    """The matches that are not empty, and the text with a mark in place of every match."""
    spans = list(find_all(search, len(text)))
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    between = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return [span for span in spans if span[0] < span[1]], MARK.join(between)


def reference_outcome(pattern, text):
    regex = Regex(pattern)
    pieces = Split(regex, "removed", invert=True).pre_tokenize_str(text)
    return [span for _, span in pieces], Replace(regex, MARK).normalize_str(text)


def assert_well_formed(dfa):
    """What the engine relies on, beyond the matches."""
    width = dfa.class_count + 1
    rows = [tuple(dfa.table[start : start + width]) for start in range(0, len(dfa.table), width)]
    assert dfa.starts[0] == 0 and dfa.starts == sorted(set(dfa.starts))
    assert len(dfa.starts) == len(dfa.classes) and set(dfa.classes) == set(range(dfa.class_count))
    assert len(dfa.initial) == width
    assert not any(rows[0]) and all(row[-1] < 2 for row in rows)
    assert len(set(rows)) == len(rows)
    assert len(set(list(zip(dfa.initial, *rows, strict=True))[:-1])) == dfa.class_count
    hopeless = set(range(len(rows)))
    while hopeful := {s for s in hopeless if any(e & 1 or e >> 1 not in hopeless for e in rows[s])}:
        hopeless -= hopeful
    assert hopeless == {0}
