from bisect import bisect_right

import pytest
from hypothesis import given
from hypothesis import strategies as st

from isotok.unicode import CharSet, partition

POINTS = [0, 1, 2, 3, 4, 5, 0x10FFFE, 0x10FFFF]
char_sets = st.sets(st.sampled_from([*POINTS, 0x110000])).map(
    lambda edges: CharSet(sorted(edges)[: len(edges) // 2 * 2])
)


def members(chars):
    assert list(chars.edges) == sorted(set(chars.edges))
    assert len(chars.edges) % 2 == 0
    return {point for point in POINTS if point in chars}


@given(char_sets, char_sets)
def test_operators_agree_with_python_sets(left, right):
    assert members(left | right) == members(left) | members(right)
    assert members(left & right) == members(left) & members(right)
    assert members(left - right) == members(left) - members(right)
    assert members(~left) == set(POINTS) - members(left)
    assert bool(left) == bool(members(left))
    assert (left == right) == (members(left) == members(right))


def test_constructors():
    assert CharSet.of("cabax").edges == (97, 100, 120, 121)
    assert {CharSet.of("abc")} == {CharSet.between(97, 99)}
    assert not CharSet.of("") and not CharSet.between(5, 4)
    assert "a" in CharSet.of("a") and "b" not in CharSet.of("a")


@given(st.lists(char_sets, max_size=5))
def test_partition_gives_each_point_the_mask_of_its_sets(sets):
    starts, classes, masks = partition(sets)
    assert starts[0] == 0 and starts[-1] <= 0x10FFFF
    assert len(set(masks)) == len(masks) == len(set(classes))
    for point in POINTS:
        expected = sum((point in chars) << index for index, chars in enumerate(sets))
        assert masks[classes[bisect_right(starts, point) - 1]] == expected


def test_partition_refuses_more_than_250_classes():
    singles = [CharSet.between(code, code) for code in range(250)]
    assert len(partition(singles[:249])[2]) == 250
    with pytest.raises(OverflowError, match="251 classes"):
        partition(singles)
