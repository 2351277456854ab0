"""Checks values against annotations and makes records of them, as the reference does with JSON.

The same readers check the arguments of constructors. So they also take what JSON never gives:
tuples, records that are already made, and NumPy's integers.
"""

import operator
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


def read_text(value: Any, path: str) -> str:
    if not isinstance(value, str):
        raise mismatch(path, _KINDS[str], value)
    try:
        value.encode()
    except UnicodeEncodeError:
        raise SpecError(path, "holds a lone surrogate, which is not text") from None
    return str.__str__(value)


def read_array(value: Any, path: str) -> list[Any] | tuple[Any, ...]:
    if not isinstance(value, list | tuple):
        raise mismatch(path, _KINDS[list], value)
    return value


def read_unsigned(bits: int, value: Any, path: str) -> int:
    if not isinstance(value, bool) and hasattr(value, "__index__"):
        value = operator.index(value)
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
    return tuple([read(item, f"{path}[{i}]") for i, item in enumerate(read_array(value, path))])


def _read_row(readers: list[Reader], value: Any, path: str) -> tuple[Any, ...]:
    if not isinstance(value, list | tuple) or len(value) != len(readers):
        raise mismatch(path, f"an array of {len(readers)} items", value)
    return tuple(read(value[i], f"{path}[{i}]") for i, read in enumerate(readers))


def _read_mapping(read: Reader, value: Any, path: str) -> dict[str, Any]:
    items = read_exactly(dict, value, path).items()
    return {read_text(key, path): read(item, f"{path}[{key!r}]") for key, item in items}


def _read_optional(read: Reader, value: Any, path: str) -> Any:
    return None if value is None else read(value, path)


def _read_union(options: tuple[Any, ...], value: Any, path: str) -> Any:
    """Takes the record that `type` selects or else, as old files need, the first that fits."""
    if isinstance(value, options):
        return value
    if isinstance(value, Record):
        raise mismatch(path, f"a record of {options[0].__module__}", value)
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
    if annotation is str:
        return read_text
    return partial(read_exactly if annotation in _KINDS else read_record, annotation)


def _field_types(kind: type[Record]) -> dict[str, Any]:
    """`typing.get_type_hints` would add a millisecond to each load."""
    types = {}
    for base in reversed(kind.__mro__[: kind.__mro__.index(Record)]):
        types.update(base.__annotations__)
    types = {name: types[name] for name in kind.__match_args__}
    for name, hint in types.items():
        match get_args(hint):
            case (str(union), EllipsisType()):  # a Sequence names its union before that exists
                types[name] = GenericAlias(tuple, (vars(sys.modules[kind.__module__])[union], ...))
    return types


@cache
def _field_readers(kind: Any) -> dict[str, Reader]:
    return {name: reader(hint) for name, hint in _field_types(kind).items()}


@cache
def _optional_fields(kind: Any) -> dict[str, Any]:
    """The values of the fields that a file may leave out."""
    types = _field_types(kind)
    nullable = {name: None for name, hint in types.items() if NoneType in get_args(hint)}
    return nullable if kind._complete else nullable | kind._defaults


def checked_fields(kind: Any, fields: dict[str, Any], path: str | None = None) -> dict[str, Any]:
    """A fault's path starts with `path`, or else with the name of the class."""
    readers, start = _field_readers(kind), kind.__name__ if path is None else path
    start += "." if start else ""
    return {name: readers[name](value, start + name) for name, value in fields.items()}


def read_record(kind: type[_R], value: Any, path: str) -> _R:
    """`kind` is a class of JsonRecord."""
    if isinstance(value, kind):
        return value
    record = object.__new__(kind)
    vars(record).update(checked_fields(kind, _given_fields(kind, value, path), path))
    return record


def _given_fields(kind: Any, value: Any, path: str) -> dict[str, Any]:
    if type(value) is list and kind._tag != "checked" and len(value) == len(kind.__match_args__):
        value = dict(zip(kind.__match_args__, value, strict=True))
    read_exactly(dict, value, path)
    must_match = kind._tag == "checked" or (kind._tag == "optional" and "type" in value)
    if must_match and value.get("type") != kind.__name__:
        raise mismatch(path, f"`type` to be {kind.__name__}", value.get("type"))
    value = _optional_fields(kind) | kind.upgrade_json(value, path)
    for name in kind.__match_args__:
        if name not in value:
            raise SpecError(path, f"missing field `{name}`")
    return {name: value[name] for name in kind.__match_args__}
