"""Holds the order of the layers, for imports of every kind: late ones, types and cimports."""

import ast
import graphlib
import re
import sys

from processes import ROOT

from isotok._forking import LATE_PACKAGES

# Lowest first. Those on one line stand side by side, and may import each other one way.
LAYERS = """
    _compiled _forking errors extras hub arguments pickles old_pickles
    native
    unicode
    regex
    vocab
    spec
    results
    engine
    decoding
    encoding
    api
    chat
    loading
    training check tiktoken decoders logprobs trainers models normalizers pre_tokenizers processors
    corpus
    server integrations
    cli
    __init__ __main__
"""
HEIGHTS = {name: i for i, line in enumerate(LAYERS.splitlines()) for name in line.split()}
# The reference's API makes training a method of the tokenizer and of its model. Both import late.
EXCEPTIONS = {
    ("isotok.api.tokenizer", "isotok.training.run"),
    ("isotok.api.stages.classes", "isotok.training.trainers"),
}
SOURCE = ROOT / "src"
FILES = sorted([*SOURCE.glob("isotok/**/*.py"), *SOURCE.glob("isotok/**/*.pxd")])
CIMPORT = re.compile(r"^(?:from (\S+) cimport (\w+)|cimport (\S+))", re.MULTILINE)


def module_of(file):
    return ".".join(file.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")


def names_imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def imports():
    """Each pair of a module and another of the project's that it imports."""
    modules = set(map(module_of, FILES))
    for file in FILES:
        text = file.read_text("utf-8")
        if file.suffix == ".py":
            names = names_imported(ast.parse(text))
        else:
            names = (".".join(filter(None, parts)) for parts in CIMPORT.findall(text))
        for name in {name.removeprefix("cython.cimports.") for name in names}:
            target = name if name in modules else name.rpartition(".")[0]
            if target in modules and target != module_of(file) and name != "isotok.__version__":
                yield module_of(file), target


def layer_of(module):
    return [*module.split("."), "__init__"][1]


def cycle_in(pairs):
    sorter = graphlib.TopologicalSorter()
    for pair in pairs:
        sorter.add(*pair)
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        return " imports ".join(reversed(error.args[1]))
    return None


IMPORTS = sorted(set(imports()) - EXCEPTIONS)


def test_imports_point_down():
    assert {layer_of(module_of(file)) for file in FILES} == HEIGHTS.keys()
    upward = [(a, b) for a, b in IMPORTS if HEIGHTS[layer_of(a)] < HEIGHTS[layer_of(b)]]
    assert upward == []


def test_no_modules_or_layers_import_each_other():
    assert cycle_in(IMPORTS) is None
    layers = {(layer_of(a), layer_of(b)) for a, b in IMPORTS}
    assert cycle_in((a, b) for a, b in layers if a != b) is None


def test_a_fork_waits_for_every_package_that_a_function_imports():
    trees = [ast.parse(file.read_bytes()) for file in FILES if file.suffix == ".py"]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    late = {name.partition(".")[0] for function in functions for name in names_imported(function)}
    assert late - sys.stdlib_module_names - LATE_PACKAGES == set()
