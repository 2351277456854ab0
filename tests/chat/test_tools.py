import enum
from typing import Any, Literal

import pytest
from transformers.utils import get_json_schema

from isotok.chat.tools import tool_schema


class Unit(enum.Enum):
    METRIC = "c"
    CODE = 1


def weather(
    town: str,
    unit: Unit,
    days: int | None = None,
    place: tuple[float, float] | list[int] = (0, 0),
    extra: dict[str, Any] | None = None,
    size: int | str | list = 1,
    sky: Literal["sun", "rain"] = "sun",
) -> float:
    """Tells the weather.

    It may be wrong.

    Args:
        town (str): Where, in
            two lines. Note: this
            is: one text.

        unit: How to count (choices: ["c ", 1])
        days:
            How long.
        place: Exactly where
        extra: Anything
        size: A size
        sky: A wish

    Returns:
        The degrees.

    Raises:
        ValueError: Never.
    """


class Clock:
    def now(self) -> "Clock":
        """Tells the time."""


@pytest.mark.parametrize("function", [weather, Clock.now, Clock().now])
def test_schemas_are_transformers_down_to_the_order_of_keys(function):
    assert repr(tool_schema(function)) == repr(get_json_schema(function))


def undocumented(a: int): ...


def untyped(a):
    """Does."""


def undescribed(a: int):
    """Does."""


def unusual(a: Clock):
    """Does.

    Args:
        a: A clock
    """


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (undocumented, "no docstring"),
        (untyped, "no type hint"),
        (undescribed, "does not describe a"),
        (unusual, "no JSON schema"),
    ],
)
def test_what_cannot_be_described_is_refused(function, message):
    with pytest.raises(ValueError, match=f"{function.__name__}: .*{message}"):
        tool_schema(function)
