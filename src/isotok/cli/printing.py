"""Prints text from a user or a model's files so that it cannot send commands to the terminal."""

import json


def visible(text: str) -> str:
    """Spells out control characters and the like, as JSON would."""
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in text)


def quote(text: str) -> str:
    return visible(json.dumps(text, ensure_ascii=False))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
