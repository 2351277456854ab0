"""Just enough of Cython's pure-Python mode for mypy to check compiled modules."""

import builtins
from contextlib import AbstractContextManager
from typing import Any, Generic, Self, TypeAlias, TypeVar, overload

_T = TypeVar("_T")

bint: TypeAlias = builtins.int
char: TypeAlias = builtins.int
uchar: TypeAlias = builtins.int
int: TypeAlias = builtins.int
uint: TypeAlias = builtins.int
long: TypeAlias = builtins.int
size_t: TypeAlias = builtins.int
Py_ssize_t: TypeAlias = builtins.int
Py_UCS4: TypeAlias = builtins.int
float: TypeAlias = builtins.float
double: TypeAlias = builtins.float
const: TypeAlias = _T

class pointer(Generic[_T]):
    @overload
    def __getitem__(self, index: builtins.int) -> _T: ...
    @overload
    def __getitem__(self, index: slice) -> bytes: ...
    def __setitem__(self, index: builtins.int, value: _T) -> None: ...
    def __add__(self, count: builtins.int) -> Self: ...
    @overload
    def __sub__(self, count: builtins.int) -> Self: ...
    @overload
    def __sub__(self, other: Self) -> builtins.int: ...
    def __lt__(self, other: Self) -> bool: ...
    def __le__(self, other: Self) -> bool: ...
    # Cython reads a struct's fields through a pointer with a plain dot.
    def __getattr__(self, name: str) -> Any: ...
    def __setattr__(self, name: str, value: Any) -> None: ...

p_void: TypeAlias = pointer[Any]
p_const_void: TypeAlias = pointer[Any]
p_char: TypeAlias = pointer[char]
p_uchar: TypeAlias = pointer[uchar]
p_const_char: TypeAlias = pointer[char] | bytes | str
p_const_uchar: TypeAlias = pointer[uchar]
NULL: pointer[Any]

class _Context(AbstractContextManager[None]):
    def __call__(self, function: _T) -> _T: ...
    def __exit__(self, *args: object) -> None: ...

nogil: _Context
gil: _Context

class _Decorator:
    def __call__(self, target: _T) -> _T: ...

cclass: _Decorator
cfunc: _Decorator
ccall: _Decorator
final: _Decorator
inline: _Decorator
no_gc: _Decorator

def exceptval(value: object = ..., *, check: bool = ...) -> _Decorator: ...
def freelist(size: builtins.int) -> _Decorator: ...
def wraparound(on: bool) -> _Decorator: ...
def boundscheck(on: bool) -> _Decorator: ...
@overload
def cast(kind: type[_T], value: object) -> _T: ...
@overload
def cast(kind: object, value: object) -> Any: ...
def declare(kind: type[_T], value: object = ...) -> _T: ...
def address(value: _T) -> pointer[_T]: ...
def sizeof(kind: object) -> builtins.int: ...
