"""Checks JSON values against annotations and makes records of them, as the reference does."""

import sys
from collections.abc import Callable
from functools import cache, partial
from types import EllipsisType, GenericAlias, NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from isotok.errors import SpecError
from isotok.spec.record import Record

MAX_NESTING = 64
"""Sequences within sequences. The reference stops at 128 levels of JSON, which is fewer."""

Reader = Callable[[Any, str], Any]
_R = TypeVar("_R", bound=Record)
_KINDS = {bool: "true or false", str: "a string", list: "an array", dict: "an object"}


def mismatch(path: str, expected: str, value: Any) -> SpecError:
    if type(value) in (list, dict):
        found = _KINDS[type(value)]
    else:
        found = str(value).lower() if type(value) is bool else f"{value!r:.60}"
    return SpecError(path, f"expected {expected}, found {'null' if value is None else found}")


def child(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


def read_exactly(kind: type, value: Any, path: str) -> Any:
    if type(value) is not kind:
        raise mismatch(path, _KINDS[kind], value)
    return value


def read_unsigned(bits: int, value: Any, path: str) -> int:
    if type(value) is not int or value >> bits:
        raise mismatch(path, f"a whole number from 0 to 2**{bits} - 1", value)
    return value


def _read_choice(choices: tuple[str, ...], value: Any, path: str) -> str:
    for choice in choices:
        if value in (choice, {choice: None}):
            return choice
    raise mismatch(path, f"one of {', '.join(choices)}", value)


def _read_items(read: Reader, value: Any, path: str) -> tuple[Any, ...]:
    if path.count("[") > MAX_NESTING:
        raise SpecError(f"{path:.60}...", f"nested more than {MAX_NESTING} levels deep")
    items = read_exactly(list, value, path)
    return tuple([read(item, f"{path}[{i}]") for i, item in enumerate(items)])


def _read_row(readers: list[Reader], value: Any, path: str) -> tuple[Any, ...]:
    if type(value) is not list or len(value) != len(readers):
        raise mismatch(path, f"an array of {len(readers)} items", value)
    return tuple(read(value[i], f"{path}[{i}]") for i, read in enumerate(readers))


def _read_mapping(read: Reader, value: Any, path: str) -> dict[str, Any]:
    items = read_exactly(dict, value, path).items()
    return {key: read(item, f"{path}[{key!r}]") for key, item in items}


def _read_optional(read: Reader, value: Any, path: str) -> Any:
    return None if value is None else read(value, path)


def _read_union(options: tuple[type[Record], ...], value: Any, path: str) -> Record:
    """Takes the record that `type` selects or else, as old files need, the first that fits."""
    tag = value.get("type") if type(value) is dict else None
    for option in options:
        if tag is not None and tag == option._selected_by:
            return read_record(option, value, path)
    faults = {}
    for option in options:
        try:
            return read_record(option, value, path)
        except SpecError as fault:
            # A traceback would tie the whole file into a cycle until the next collection.
            faults[option.__name__] = fault.with_traceback(None)
    read_exactly(dict, value, path)
    if tag is not None:
        if type(tag) is str and tag in faults:
            raise faults[tag]
        raise mismatch(child(path, "type"), f"one of {', '.join(faults)}", tag)
    # A fault inside a field means that the record had all the fields it needs.
    inner = (fault for fault in faults.values() if fault.path != path)
    raise next(inner, SpecError(path, f"no `type`, and the fields fit none of {', '.join(faults)}"))


def reader(annotation: Any) -> Reader:
    """Returns a function of (JSON value, JSON path). `Annotated[T, function]` supplies its own."""
    origin, args = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        own: Reader = args[1]
        return own
    if origin is Literal:
        return partial(_read_choice, args)
    if origin in (Union, UnionType):
        options = tuple(option for option in args if option is not NoneType)
        read = reader(options[0]) if len(options) == 1 else partial(_read_union, options)
        return partial(_read_optional, read) if NoneType in args else read
    if origin is tuple:
        if args[-1] is ...:
            return partial(_read_items, reader(args[0]))
        return partial(_read_row, [reader(arg) for arg in args])
    if origin is dict:
        return partial(_read_mapping, reader(args[1]))
    if annotation is int:
        return partial(read_unsigned, 64)
    return partial(read_exactly if annotation in _KINDS else read_record, annotation)


def _field_types(kind: type[Record]) -> dict[str, Any]:
    """`typing.get_type_hints` would add a millisecond to each load."""
    types = {}
    for base in reversed(kind.__mro__[: kind.__mro__.index(Record)]):
        types.update(base.__annotations__)
    for name, hint in types.items():
        match get_args(hint):
            case (str(union), EllipsisType()):  # a Sequence names its union before that exists
                types[name] = GenericAlias(tuple, (vars(sys.modules[kind.__module__])[union], ...))
    return types


@cache
def _plan(kind: Any) -> tuple[dict[str, Any], list[tuple[str, Any, Reader]]]:
    """Returns the values of fields that a file may leave out, and how to read each field."""
    types = _field_types(kind)
    nullable = {name: None for name, hint in types.items() if NoneType in get_args(hint)}
    defaults = nullable if kind._complete else nullable | kind._defaults
    return defaults, [
        (name, hint if hint in (bool, str) else None, reader(hint)) for name, hint in types.items()
    ]


def read_record(kind: type[_R], value: Any, path: str) -> _R:
    if type(value) is list and kind._tag != "checked" and len(value) == len(kind.__match_args__):
        value = dict(zip(kind.__match_args__, value, strict=True))
    read_exactly(dict, value, path)
    must_match = kind._tag == "checked" or (kind._tag == "optional" and "type" in value)
    if must_match and value.get("type") != kind.__name__:
        raise mismatch(path, f"`type` to be {kind.__name__}", value.get("type"))
    value = kind.upgrade_json(value, path)
    defaults, fields = _plan(kind)  # type: ignore[arg-type]
    for name in kind.__match_args__:
        if name not in value and name not in defaults:
            raise SpecError(path, f"missing field `{name}`")
    record = object.__new__(kind)
    values = vars(record)
    for name, plain, read in fields:
        if name not in value:
            values[name] = defaults[name]
        elif type(value[name]) is plain:
            values[name] = value[name]
        else:
            values[name] = read(value[name], child(path, name))
    return record
