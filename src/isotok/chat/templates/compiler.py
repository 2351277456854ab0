"""Compiles a template with Jinja's code generator, with each operation sent to a `TemplateRun`.

    {{ '<|user|>' + message.content }}

becomes

    yield (constants[0], run.field(message, 'content', constants[1]))
"""

from __future__ import annotations

from typing import Any

from jinja2 import Undefined, nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.visitor import NodeTransformer

from isotok.chat.templates.runtime import DICT_ATTRIBUTES
from isotok.chat.templates.sandbox import RUN, SANDBOX, operation
from isotok.chat.templates.text import Own

# A turn of a loop costs a step for so many nodes, besides what its operations pay.
_NODES_PER_STEP = 32


def _code(text: str) -> nodes.Expr:
    """A piece of Python. Templates cannot make this kind of node."""
    return nodes.EnvironmentAttribute(text)


class _Rewriter(NodeTransformer):
    def __init__(self) -> None:
        self.constants: list[Any] = []
        self.loop_count = 0

    def constant(self, value: Any) -> nodes.Expr:
        self.constants.append(value)
        return _code(f"constants[{len(self.constants) - 1}]")

    def compared(self, node: nodes.Expr, how: str | None) -> nodes.Expr:
        """A literal that is only compared needs no author."""
        if _is_literal(node):
            return node
        return operation(how, self.visit(node)) if how else self.visit(node)

    def visit_Const(self, node: nodes.Const) -> nodes.Expr:
        return self.constant(Own(node.value)) if isinstance(node.value, str) else node

    def visit_TemplateData(self, node: nodes.TemplateData) -> nodes.Expr:
        return self.constant(Own(node.data))

    def visit_Output(self, node: nodes.Output) -> nodes.Output:
        """Each child becomes a tuple of summands, for `TextWriter.append`."""
        children = [c for n in node.nodes for c in (n.nodes if type(n) is nodes.Concat else [n])]
        node.nodes = [nodes.Tuple([*map(self.visit, _summands(c))], "load") for c in children]
        return node

    def lookup(self, how: str, owner: nodes.Expr, name: str) -> nodes.Expr:
        absent = self.constant(Undefined(obj={}, name=name))
        return operation(how, self.visit(owner), nodes.Const(name), absent)

    def visit_Getattr(self, node: nodes.Getattr) -> nodes.Node:
        if node.attr in DICT_ATTRIBUTES:
            return self.generic_visit(node)
        return self.lookup("field", node.node, node.attr)

    def visit_Getitem(self, node: nodes.Getitem) -> nodes.Expr:
        match node.arg:
            case nodes.Const(value=str(name)) if name not in DICT_ATTRIBUTES:
                return self.lookup("key", node.node, name)
            case nodes.Slice(start=start, stop=stop, step=step):
                ends = [self.visit(end or nodes.Const(None)) for end in (start, stop, step)]
                return operation("slice", self.visit(node.node), *ends)
        return operation("item", self.visit(node.node), self.visit(node.arg))

    def visit_Assign(self, node: nodes.Assign) -> nodes.Node:
        target, value = node.target, node.node
        first, *rest = value.nodes if isinstance(value, nodes.Concat) else _summands(value)
        if not (rest and isinstance(target, nodes.NSRef)):
            return self.generic_visit(node)
        namespace = nodes.Name(target.name, "load")
        if first != nodes.Getattr(namespace, target.attr, "load"):
            return self.generic_visit(node)
        start = operation("growing", namespace, nodes.Const(target.attr))
        is_sum = nodes.Const(isinstance(value, nodes.Add))
        node.node = operation("grow", is_sum, start, *map(self.visit, rest))
        return node

    def visit_Add(self, node: nodes.Add) -> nodes.Expr:
        return operation("add", self.visit(node.left), self.visit(node.right))

    def visit_Sub(self, node: nodes.BinExpr) -> nodes.Node:
        if isinstance(node.right, nodes.Const):
            return self.generic_visit(node)
        return self.visit_Mul(node)

    def visit_Mul(self, node: nodes.BinExpr) -> nodes.Expr:
        left, right = self.visit(node.left), self.visit(node.right)
        return operation("operate", left, nodes.Const(node.operator), right)

    visit_Div = visit_FloorDiv = visit_Mod = visit_Pow = visit_Mul

    def visit_Concat(self, node: nodes.Concat) -> nodes.Expr:
        return operation("join", *map(self.visit, node.nodes))

    def visit_Compare(self, node: nodes.Compare) -> nodes.Compare:
        # Against a literal, the work is bounded by the literal.
        is_bounded = _is_literal(node.ops[0].expr) and len(node.ops) == 1
        node.expr = self.compared(node.expr, None if is_bounded else "weighed")
        for operand in node.ops:
            is_search = operand.op in ("in", "notin")
            how = "searched" if is_search else "weighed" if len(node.ops) > 1 else None
            operand.expr = self.compared(operand.expr, how)
        return node

    def visit_List(self, node: nodes.Expr) -> nodes.Node:
        self.generic_visit(node)
        return node if getattr(node, "ctx", "load") != "load" else operation("built", node)

    visit_Tuple = visit_Dict = visit_List

    def visit_Pair(self, node: nodes.Pair) -> nodes.Pair:
        node.key, node.value = operation("weighed", self.visit(node.key)), self.visit(node.value)
        return node

    def visit_Call(self, node: nodes.Call) -> nodes.Call:
        function = node.node
        if isinstance(function, nodes.EnvironmentAttribute):
            return node
        how, first = "call", [function]
        if isinstance(function, nodes.Getattr):
            how, first = "method", [function.node, _code(repr(function.attr))]
        node.node, node.args = (
            nodes.EnvironmentAttribute(how),
            [_code("context"), *first, *node.args],
        )
        self.generic_visit(node)
        return node

    def visit_Macro(self, node: nodes.Macro | nodes.CallBlock) -> nodes.Node:
        steps = _steps(node)
        self.generic_visit(node)
        node.body.insert(0, nodes.ExprStmt(_code(f"run.budget.spend({steps})")))
        return node

    visit_CallBlock = visit_Block = visit_Macro

    def visit_For(self, node: nodes.For) -> list[nodes.Node]:
        self.loop_count += 1
        outer, steps = f"outer_{self.loop_count}", nodes.Const(_steps(node))
        name = node.target.name if isinstance(node.target, nodes.Name) else None
        _stop_when_idle(node)
        item: nodes.Expr = nodes.Name(name, "load") if name else nodes.Const(None)
        for lookup in node.find_all(nodes.Getitem):  # the loop may be over indexes
            if lookup.arg == item and isinstance(lookup.node, nodes.Name):
                item = operation("indexed", nodes.Name(lookup.node.name, "load"), item)
                break
        self.generic_visit(node)
        node.body.insert(0, nodes.ExprStmt(operation("enter", item, _code(outer), steps)))
        if node.test:
            node.test = nodes.And(_code(f"not run.budget.spend({steps.value})"), node.test)
        save, restore = _code(f"{outer} = run.stamp"), _code(f"run.stamp = {outer}")
        return [nodes.ExprStmt(save), node, nodes.ExprStmt(restore)]

    def visit_ScopedEvalContextModifier(self, node: nodes.Node) -> None:
        raise SyntaxError("a chat template cannot use {% autoescape %}")


def _steps(node: nodes.Node) -> int:
    return 1 + sum(1 for _ in node.find_all(nodes.Node)) // _NODES_PER_STEP


def _is_literal(node: nodes.Node) -> bool:
    if isinstance(node, nodes.List | nodes.Tuple):
        return all(isinstance(item, nodes.Const) for item in node.items)
    return isinstance(node, nodes.Const)


def _summands(node: Any) -> list[Any]:
    return [*_summands(node.left), node.right] if type(node) is nodes.Add else [node]


def _stop_when_idle(loop: nodes.For) -> None:
    """Adds a `break` to a search that idles once it has set a flag, as `if not ns.found` does.

    A turn that only reads the flag changes nothing, so all later turns would do the same.
    """
    if len(loop.body) != 1 or loop.else_ or loop.test or not isinstance(loop.body[0], nodes.If):
        return
    branch = loop.body[0]
    flag = branch.test.node if isinstance(branch.test, nodes.Not) else branch.test
    if not (isinstance(flag, nodes.Getattr) and isinstance(flag.node, nodes.Name)):
        return
    if flag.node.name == "loop" or not isinstance(loop.target, nodes.Name):
        return
    if flag.node.name == loop.target.name:
        return
    if not branch.body:
        branch.body = [nodes.Break()]
    elif not branch.elif_ and not branch.else_:
        branch.else_ = [nodes.Break()]


class _Generator(CodeGenerator):
    def write_commons(self) -> None:
        super().write_commons()
        self.writeline(f"run = context.parent[{RUN!r}]")
        self.writeline("constants, concat = run.constants, TextWriter.traced_text")

    def buffer(self, frame: Frame) -> None:
        frame.buffer = self.temporary_identifier()
        self.writeline(f"{frame.buffer} = run.new_writer()")

    def start_write(self, frame: Frame, node: nodes.Node | None = None) -> None:
        super().start_write(frame, node)
        self.write("(")

    def end_write(self, frame: Frame) -> None:
        self.write(",)")
        super().end_write(frame)

    def visit_Output(self, node: nodes.Output, frame: Frame) -> None:
        for child in node.nodes:
            super().start_write(frame, node)
            self.visit(child, frame)
            super().end_write(frame)

    def visit_EnvironmentAttribute(self, node: nodes.EnvironmentAttribute, frame: Frame) -> None:
        self.write(node.name)

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        assert isinstance(node.node, nodes.EnvironmentAttribute)
        self.write(f"run.{node.node.name}(")
        if not node.args:
            self.write("caller")
        else:
            self.visit(node.args[0], frame)
            rest = nodes.Call(node.node, node.args[1:], node.kwargs, node.dyn_args, node.dyn_kwargs)
            self.signature(rest, frame, {"caller": "caller"} if forward_caller else None)
        self.write(")")


def to_python(tree: nodes.Template) -> tuple[str, tuple[Any, ...]]:
    """The source of a module with the generator `root(context)`, and its `constants`."""
    rewriter = _Rewriter()
    tree = rewriter.visit(tree)
    tree.set_environment(SANDBOX)
    generator: Any = _Generator(SANDBOX, None, None, optimized=False)
    generator.visit(tree)
    return generator.stream.getvalue(), tuple(rewriter.constants)
