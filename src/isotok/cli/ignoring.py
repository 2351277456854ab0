"""Tells which files git ignores, from .gitignore files and a repository's info/exclude."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathspec import PathSpec

    # Each file's patterns and the folder that they are relative to, strongest first.
    Rules = tuple[tuple[PathSpec[Any], str], ...]

# pathspec lets a pattern that matches a folder match all below it, so `!docs` would bring back
# docs/a.log. Git matches each name by itself: a mark after both pattern and path does that here.
_END = "\0"
_PATTERN_END = re.compile(r"(?<!\\)(?=/? *$)")
_ALL_BELOW = re.compile(r"(?<=/)\*\*(?=/? *$)")


class IgnoredFiles:
    """The ignored files below one folder. That folder was asked for, so it is never ignored."""

    def __init__(self, top: Path) -> None:
        self._top, self._real_top = top, top.resolve()
        outer: Rules | None = ()
        if root := next((path for path in self._real_top.parents if _is_repository(path)), None):
            below = self._real_top.relative_to(root).parts
            outer = _rules_in(root, ())
            for depth in range(1, len(below) + 1):
                outer = _entered(root.joinpath(*below[:depth]), outer)
        # The rules in force in each folder, or None if it is ignored whole.
        self._rules: dict[Path, Rules | None] = {top: outer or _rules_in(self._real_top, ())}

    def __contains__(self, file: Path) -> bool:
        rules = self._rules_of(file.parent)
        return rules is None or (bool(rules) and _ignore(rules, self._real(file).as_posix() + _END))

    def _rules_of(self, folder: Path) -> Rules | None:
        if folder not in self._rules:
            self._rules[folder] = _entered(self._real(folder), self._rules_of(folder.parent))
        return self._rules[folder]

    def _real(self, path: Path) -> Path:
        return self._real_top / path.relative_to(self._top)


def _is_repository(folder: Path) -> bool:
    return (folder / ".git").exists()


def _entered(folder: Path, outer: Rules | None) -> Rules | None:
    if outer is None or _ignore(outer, f"{folder.as_posix()}{_END}/"):
        return None
    return _rules_in(folder, outer)


def _rules_in(folder: Path, outer: Rules) -> Rules:
    rules = () if _is_repository(folder) else outer
    for file in (folder / ".git/info/exclude", folder / ".gitignore"):
        if file.is_file():
            rules = ((_read_patterns(file), folder.as_posix()), *rules)
    return rules


def _read_patterns(file: Path) -> PathSpec[Any]:
    from pathspec import GitIgnoreSpec, PathSpec

    patterns: list[Any] = []
    for line in file.read_text("utf-8-sig", "surrogateescape").split("\n"):
        marked = _PATTERN_END.sub(_END, _ALL_BELOW.sub("**/*", line), count=1)
        try:
            patterns += GitIgnoreSpec.from_lines([marked]).patterns
        except ValueError:  # To git, a malformed pattern matches nothing.
            continue
    return PathSpec(patterns)


def _ignore(rules: Rules, path: str) -> bool:
    for patterns, folder in rules:
        verdict = patterns.check_file(path.removeprefix(folder).lstrip("/")).include
        if verdict is not None:
            return verdict
    return False
