"""What all stage objects share.

As in the reference, a stage is shared, not copied: an edit reaches every tokenizer and Sequence
that holds it. The stage keeps an immutable record, and hands each new one to its holders.
"""

from __future__ import annotations

import json
import os
import threading
import weakref
from typing import Any, ClassVar, NoReturn, Protocol

from isotok import pickles
from isotok.api.stages.signatures import (
    LazySignature,
    attributes,
    from_field,
    make_record,
    to_field,
)
from isotok.spec import Record
from isotok.spec.reading import reader

# The base class of each section, by its name.
BASES: dict[str, type[Stage]] = {}
_lock = threading.RLock()


def editing() -> threading.RLock:
    """One edit at a time in the process, since one stage can tie any tokenizers together."""
    return _lock


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


def refuse_sampling(alpha: object) -> None:
    if alpha:
        raise TypeError("isotok does not sample from a Unigram model: `alpha` must be None")


class Holder(Protocol):
    def _follow(self, stage: Stage) -> None:
        """Takes over the stage's record, if it still holds the stage."""


class Stage:
    """Its constructor's arguments and its attributes are the fields of its record."""

    # Set for each section: its name, its records, and the public module.
    _section: ClassVar[str]
    _records: ClassVar[Any]
    _home: ClassVar[str]
    # By kind of record, what its class has besides.
    _extras: ClassVar[dict[type, dict[str, Any]]] = {}
    # Set for each class that `stage_class` derives.
    _kind: ClassVar[type[Record] | None] = None

    _record: Any
    _holders: weakref.WeakSet[Holder]

    def __init_subclass__(cls) -> None:
        if "_section" in vars(cls):
            BASES[cls._section] = cls

    def __init__(self, *args: Any, **named: Any) -> None:
        if self._kind is None:
            raise TypeError(f"{type(self).__name__} is a base class: use one of {self._home}")
        self._start(make_record(self._kind, args, named))
        self._check()

    def _start(self, record: Record) -> None:
        self._record, self._holders = record, weakref.WeakSet()

    def _check(self) -> None:
        """Raises for what only compiling the record can find wrong."""

    @classmethod
    def _of(cls, record: Record) -> Any:
        kind = stage_class(type(record))
        stage = kind.__new__(kind)
        stage._start(record)
        return stage

    @classmethod
    def _from(cls, stage: Any) -> Any:
        """Takes a stage, a record, or an object of the reference."""
        is_own = isinstance(stage, Stage) and stage._section == cls._section
        return stage if is_own else cls._of(cls._record_of(stage))

    @classmethod
    def _record_of(cls, stage: Any) -> Any:
        record = getattr(stage, "_record", stage)
        if isinstance(record, cls._records):
            return record
        base = BASES[cls._section].__name__
        kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(stage).__mro__}
        if ("tokenizers", base) not in kinds:
            raise TypeError(
                f"`{cls._section}` must be a {base} of tokenizers or of isotok,"
                f" not {type(stage).__name__}"
            )
        refuse_sampling(getattr(stage, "alpha", None))
        try:
            text = stage.__getstate__()
        except Exception as error:  # the reference raises nothing narrower
            raise TypeError(
                f"isotok cannot run a {cls._section} with a custom Python step"
            ) from error
        return cls._parse(text)

    @classmethod
    def _parse(cls, text: bytes) -> Any:
        # Its scores are exact doubles, so the rounding of a file's digits does not apply.
        return reader(cls._records)(json.loads(text), cls._section)

    def _update(self, record: Record) -> None:
        """If a holder refuses the record, all is left as it was."""
        with editing():
            old = self._record
            try:
                self._spread(record)
            except BaseException:
                self._spread(old)
                raise

    def _spread(self, record: Record) -> None:
        self._record = record
        for holder in list(self._holders):
            holder._follow(self)

    def _set(self, field: str, value: Any) -> None:
        with editing():
            self._update(self._record.replace(**{field: to_field(field, value)}))

    def __setattr__(self, name: str, value: Any) -> None:
        """A misspelt option must not pass for one that was set."""
        if not name.startswith("_") and not isinstance(getattr(type(self), name, None), property):
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        super().__setattr__(name, value)

    def __getstate__(self) -> bytes:
        """The stage as JSON, which the reference's `__setstate__` takes."""
        from isotok.spec.writing import write_stage

        return write_stage(self._record).encode()

    def __setstate__(self, state: bytes) -> None:
        record = self._parse(state)
        if type(record) is not type(self._record):
            raise TypeError(f"this is the state of a {type(record).__name__}")
        self._update(record)

    def __reduce__(self) -> tuple[Any, ...]:
        return pickles.reduced(Stage, self._section, self._record)

    @staticmethod
    def _restore(section: str, record: Record) -> Any:
        return BASES[section]._of(record)

    def __repr__(self) -> str:
        return repr(self._record)

    @classmethod
    def custom(cls, step: object) -> NoReturn:
        raise NotImplementedError(f"isotok cannot run a {cls._section} with a custom Python step")


class Sequence(Stage):
    """Holds its steps as stage objects, once it has been given them or asked for one."""

    _held: list[Stage] | None = None

    def __init__(self, *args: Any, **named: Any) -> None:
        assert self._kind is not None
        given = [*args, *named.values()]
        if len(given) != 1 or not isinstance(given[0], (list, tuple)):
            raise TypeError(f"Sequence takes one list of stages of {self._home}")
        steps: list[Stage] = []
        for step in map(self._from, given[0]):
            # The reference keeps a Sequence within another only among decoders.
            is_spliced = isinstance(step, Sequence) and self._section != "decoder"
            steps += step._steps() if is_spliced else [step]
        self._start(self._kind([step._record for step in steps]))
        self._hold(steps)

    def _hold(self, steps: list[Stage]) -> None:
        self._held = steps
        for step in steps:
            step._holders.add(self)

    def _steps(self) -> list[Stage]:
        with editing():
            steps = self._held
            if steps is None:
                (records,) = vars(self._record).values()
                self._hold(steps := list(map(self._of, records)))
            return steps

    def _follow(self, stage: Stage) -> None:
        if stage in self._steps():
            self._spread(type(self._record)([step._record for step in self._steps()]))

    def __setstate__(self, state: bytes) -> None:
        with editing():
            super().__setstate__(state)
            self._held = None

    def __len__(self) -> int:
        return len(self._steps())

    def __getitem__(self, index: int) -> Any:
        return self._steps()[index]

    def __setitem__(self, index: int, step: Any) -> None:
        with editing():
            steps = list(self._steps())
            steps[index] = self._from(step)
            if isinstance(steps[index], Sequence):  # a copy, or it could come to hold itself
                steps[index] = self._of(steps[index]._record)
            self._update(type(self._record)([step._record for step in steps]))
            self._hold(steps)

    def __bool__(self) -> bool:
        """The reference gives a length only to a Sequence of normalizers."""
        return self._section != "normalizer" or len(self) > 0


def _attribute(field: str) -> property:
    return property(
        lambda stage: from_field(field, getattr(stage._record, field)),
        lambda stage, value: stage._set(field, value),
    )


_classes: dict[type, Any] = {}


def stage_class(kind: type[Record]) -> Any:
    """The public class for a kind of record."""
    if kind not in _classes:
        base = next(base for base in BASES.values() if issubclass(kind, base._records))
        bases = (Sequence, base) if kind.__name__ == "Sequence" else (base,)
        members = {"_kind": kind, "__module__": base._home, "__signature__": LazySignature()}
        members |= {"__doc__": kind.__doc__, **base._extras.get(kind, {})}
        members |= {name: _attribute(field) for name, field in attributes(kind).items()}
        _classes.setdefault(kind, type(kind.__name__, bases, members))
    return _classes[kind]
