"""Whether a chat template wants a message's content as a string or as a list of parts.

This decides ids, so it is vLLM's rule: a template wants parts if it has a loop over content.
"""

from collections.abc import Iterator
from functools import lru_cache

from jinja2 import nodes

from isotok.chat.templates.sandbox import SANDBOX
from isotok.chat.templates.template import compile_template


@lru_cache(maxsize=128)
def wants_parts(source: str) -> bool:
    compile_template(source)  # raises what a render would
    tree = SANDBOX.parse(source)
    loops = list(tree.find_all(nodes.For))
    conversations = _names_for_messages(tree)
    contents = {
        f"{_path(loop.target)}.content" for loop in loops if _source(loop.iter) in conversations
    }
    if any(_source(loop.iter) in contents for loop in loops):
        return True

    for macro in tree.find_all(nodes.Macro):
        given = {name for name, value in _arguments(tree, macro) if _source(value) in contents}
        inner = list(macro.find_all(nodes.For))
        if any(_path(loop.iter) in given for loop in inner):
            return True
        loops = [loop for loop in loops if not any(loop is other for other in inner)]
    return any(_path(loop.iter) == "content" for loop in loops)


def _path(node: nodes.Node) -> str | None:
    """`a.b` for both `a.b` and `a["b"]`, and None for what is not a chain of names."""
    match node:
        case nodes.Name(name=name):
            return name
        case nodes.NSRef(name=name, attr=key):
            return f"{name}.{key}"
        case (
            nodes.Getattr(node=owner, attr=key)
            | nodes.Getitem(node=owner, arg=nodes.Const(value=str(key)))
        ):
            return (base := _path(owner)) and f"{base}.{key}"
    return None


def _source(node: nodes.Node) -> str | None:
    """The path under any filters, tests and slices."""
    match node:
        case (
            nodes.Filter(node=inner)
            | nodes.Test(node=inner)
            | nodes.Getitem(node=inner, arg=nodes.Slice())
        ):
            return None if inner is None else _source(inner)
    return _path(node)


def _names_for_messages(tree: nodes.Template) -> set[str]:
    copies = [(name, _source(value)) for name, value in _assignments(tree)]
    names = {"messages"}
    while more := {name for name, origin in copies if origin in names} - names:
        names |= more
    return names


def _assignments(tree: nodes.Template) -> Iterator[tuple[str, nodes.Node]]:
    for assignment in tree.find_all(nodes.Assign):
        name, value = _path(assignment.target), assignment.node
        if name and isinstance(value, nodes.Call) and _path(value.node) == "namespace":
            yield from ((f"{name}.{keyword.key}", keyword.value) for keyword in value.kwargs)
        elif name:
            yield name, value


def _arguments(tree: nodes.Template, macro: nodes.Macro) -> Iterator[tuple[str, nodes.Node]]:
    """What the macro's parameters are given, over all calls."""
    for call in tree.find_all(nodes.Call):
        if _path(call.node) == macro.name:
            yield from zip((parameter.name for parameter in macro.args), call.args, strict=False)
            yield from ((keyword.key, keyword.value) for keyword in call.kwargs)
