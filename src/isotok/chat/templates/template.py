"""A compiled chat template."""

import re
from functools import lru_cache
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.runtime import Context

from isotok.chat.errors import ChatTemplateError
from isotok.chat.templates.budget import Budget
from isotok.chat.templates.compiler import to_python
from isotok.chat.templates.objects import Namespace, new_loop
from isotok.chat.templates.rendering import Rendering
from isotok.chat.templates.runtime import TemplateRun
from isotok.chat.templates.sandbox import RUN, SANDBOX
from isotok.chat.templates.text import TextWriter

MAX_SOURCE = 500_000
_SWITCH = re.compile(r"/\w+")


class Template:
    """`texts` are all that it can write of its own, and `literals` the strings in its code.

    `switches` are commands such as `/no_think` among them.
    `marks_generation`: it has a `{% generation %}` block.
    """

    def __init__(self, source: str) -> None:
        if len(source) > MAX_SOURCE:
            raise ChatTemplateError(f"the chat template is over {MAX_SOURCE:,} characters long")
        self.source = source
        module: dict[str, Any] = {"environment": SANDBOX}
        try:
            tree = SANDBOX.parse(source)
            self.marks_generation = tree.find(nodes.EnvironmentAttribute) is not None
            values = [node.value for node in tree.find_all(nodes.Const)]
            self.literals = frozenset(value for value in values if isinstance(value, str))
            self.switches = sorted(filter(_SWITCH.fullmatch, self.literals))
            code, self._constants = to_python(tree)
            exec(compile(code, "<chat template>", "exec"), module)
        except jinja2.TemplateSyntaxError as error:
            raise ChatTemplateError(
                f"chat template, line {error.lineno}: {error.message}"
            ) from None
        except (RecursionError, SyntaxError, ValueError, MemoryError) as error:
            raise ChatTemplateError(f"the chat template does not compile: {error}") from None
        self.texts = [value for value in self._constants if isinstance(value, str)]
        module.update(LoopContext=new_loop, Namespace=Namespace, TextWriter=TextWriter)
        self._root, self._blocks = module["root"], module["blocks"]

    def render(self, variables: dict[str, Any], input_size: int | None) -> Rendering:
        """`variables` must be plain data, with the list `messages`."""
        run = TemplateRun(SANDBOX, self._constants, variables["messages"], Budget(input_size))
        context = Context(SANDBOX, {**SANDBOX.globals, **variables, RUN: run}, None, self._blocks)
        try:
            return Rendering(run.collect(self._root(context)), len(variables["messages"]))
        except ChatTemplateError:
            raise
        except Exception as error:
            # A template is a program, and can fail in any way on a message that it did not expect.
            raise ChatTemplateError(f"the chat template failed: {error}") from error


compile_template = lru_cache(maxsize=128)(Template)
