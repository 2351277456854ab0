"""One JSON object of a request, whose errors name the field at fault."""

from collections.abc import Mapping
from typing import Any, NoReturn

from isotok.chat.errors import RequestError

Object = dict[str, Any]
_NAMES = {str: "a string", list: "a list", dict: "an object", bool: "a boolean", int: "an integer"}


class Fields:
    """A field that holds null counts as left out."""

    def __init__(self, values: Any, path: str = "") -> None:
        if not isinstance(values, dict):
            if not isinstance(values, Mapping):
                raise RequestError(f"{path or 'the body'} must be an object", path or None)
            values = dict(values)
        self.values: Object = values
        self.path = path

    def path_of(self, name: str) -> str:
        return f"{self.path}.{name}" if self.path else name

    def refuse(self, name: str, problem: str) -> NoReturn:
        raise RequestError(f"{self.path_of(name)} {problem}", self.path_of(name))

    def get(self, name: str, *kinds: type) -> Any:
        value = self.values.get(name)
        is_known = value is None or type(value) in kinds
        if not is_known and (isinstance(value, bool) or not isinstance(value, kinds)):
            self.refuse(name, f"must be {' or '.join(_NAMES[kind] for kind in kinds)}")
        return value

    def need(self, name: str, *kinds: type) -> Any:
        value = self.get(name, *kinds)
        return self.refuse(name, "is missing") if value is None else value

    def choice(self, name: str, *choices: str) -> Any:
        value = self.get(name, str)
        if value is not None and value not in choices:
            self.refuse(name, f"is {value!r:.40}, and must be one of {', '.join(choices)}")
        return value

    def child(self, name: str) -> "Fields":
        return Fields(self.get(name, dict) or {}, self.path_of(name))

    def children(self, name: str) -> list["Fields"]:
        path = self.path_of(name)
        items = self.get(name, list) or []
        return [Fields(item, f"{path}[{index}]") for index, item in enumerate(items)]

    def refuse_any(self, names: tuple[str, ...], advice: str) -> None:
        """For fields that would change the ids, where passing over them would look right."""
        for name in names:
            if self.values.get(name) not in (None, "", [], {}):
                self.refuse(name, f"would change the tokens, and is not read: {advice}")


def present(**fields: object) -> Object:
    return {name: value for name, value in fields.items() if value is not None}
