"""Writes the stubs through which mypy sees `cython.cimports.isotok`, from the .pxd files.

What the module beside a .pxd file defines is taken from there, with its annotations. The stubs
declare the rest: constants, structs, type names, and inline and external functions.

This is a mypy plugin, so each run of mypy writes them afresh.
"""

import ast
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from Cython.Compiler import Nodes
from Cython.Compiler.TreeFragment import parse_from_strings
from mypy.plugin import Plugin

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "src"
STUBS = ROOT / "typings/cython/cimports"
HEADER = """from collections.abc import Callable
from typing import Any, TypeAlias

import cython
"""
BUILTINS = {"bint": "cython.bint", "char": "cython.char", "double": "float", "void": "None"}
BUILTINS |= {"long": "int", "Py_ssize_t": "int", "size_t": "int"}
POINTERS = {"None": "cython.p_void", "cython.char": "cython.p_const_char"}


def declared(base: Any, declarator: Any) -> tuple[str, str]:
    """The name in a C declaration, and its Python type. That of a function is its signature."""
    while not isinstance(base, Nodes.CSimpleBaseTypeNode):  # const, or list[...]
        base = getattr(base, "base_type", None) or base.base_type_node
    kind = BUILTINS.get(base.name, base.name)
    while not isinstance(declarator, Nodes.CNameDeclaratorNode):
        if isinstance(declarator, Nodes.CFuncDeclaratorNode):
            arguments = (declared(each.base_type, each.declarator) for each in declarator.args)
            kind = f"({', '.join(map(': '.join, arguments))}) -> {kind}"
        elif kind.startswith("("):
            kind = "Callable[..., Any]"
        else:
            kind = POINTERS.get(kind, f"cython.pointer[{kind}]")
        declarator = declarator.base
    return declarator.name, kind


def statements(node: Any) -> Iterator[Any]:
    if isinstance(node, Nodes.StatListNode):
        for inner in node.stats:
            yield from statements(inner)
    elif isinstance(node, Nodes.CDefExternNode):
        yield from statements(node.body)
    else:
        yield node


def variables(node: Any) -> list[tuple[str, str]]:
    declarators = getattr(node, "declarators", None) or [node.declarator]
    return [declared(node.base_type, declarator) for declarator in declarators]


def struct_lines(node: Any) -> Iterator[str]:
    fields = [": ".join(field) for line in node.attributes or () for field in variables(line)]
    yield f"class {node.name}:"
    yield from (f"    {field}" for field in fields)
    yield f"    def __init__({', '.join(['self', *fields])}) -> None: ..."


def stub_lines(declarations: Path) -> Iterator[str]:
    module = ".".join(declarations.relative_to(SOURCE).with_suffix("").parts)
    code = declarations.with_suffix(".py")
    body = ast.parse(code.read_text("utf-8")).body if code.exists() else []
    defined = {node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    tree = parse_from_strings(module, declarations.read_text("utf-8"), level="module_pxd")
    for node in statements(tree.body):
        if isinstance(node, Nodes.FromCImportStatNode):
            for _, name, _ in node.imported_names:
                yield f"from cython.cimports.{node.module_name} import {name}"
        elif isinstance(node, Nodes.CClassDefNode):
            yield f"from {module} import {node.class_name} as {node.class_name}"
        elif isinstance(node, Nodes.CEnumDefNode):
            if node.name:
                yield f"{node.name}: TypeAlias = int"
            yield from (f"{item.name}: int" for item in node.items)
        elif isinstance(node, Nodes.CStructOrUnionDefNode):
            yield from struct_lines(node)
        elif isinstance(node, Nodes.CTypeDefNode):
            yield "{}: TypeAlias = {}".format(*declared(node.base_type, node.declarator))
        elif isinstance(node, Nodes.CVarDefNode | Nodes.CFuncDefNode):
            for name, kind in variables(node):
                if name in defined:
                    yield f"from {module} import {name} as {name}"
                else:
                    yield f"def {name}{kind}: ..." if kind.startswith("(") else f"{name}: {kind}"


def plugin(version: str) -> type[Plugin]:
    shutil.rmtree(STUBS / "isotok", ignore_errors=True)
    for declarations in sorted(SOURCE.rglob("*.pxd")):
        stub = STUBS / declarations.relative_to(SOURCE).with_suffix(".pyi")
        stub.parent.mkdir(parents=True, exist_ok=True)
        stub.with_name("__init__.pyi").touch()
        stub.write_text("\n".join([HEADER, *stub_lines(declarations), ""]), "utf-8")
    return Plugin
