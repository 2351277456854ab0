"""The template runtime: Jinja's results, the authors of text, and the budget."""

import itertools

import pytest
from chat_templates import FIRST, model, tool_use
from conversations import turn
from transformers.utils.chat_template_utils import _compile_jinja_template

from isotok.chat.errors import BudgetError
from isotok.chat.templates import budget
from isotok.chat.templates.template import compile_template


def render(source, text="ab, cd"):
    return compile_template(source).render({"messages": [], "x": text}, len(text))


def outcome(call):
    try:
        return call()
    except Exception:
        return "fails"


VALUES = [
    *("x", "'<a b>'", "' <' ~ x ~ '> '", "x | safe", "'<i>' | safe", "''", "3", "none", "nope"),
    *("[x, '<']", "(1, 2)", "{'k': x, '<': [1]}", "x.split(',')", "range(3)", "1.5"),
]
USES = [
    *("A + B", "A ~ B", "A % B", "A * B", "A - B", "A // B", "A in B", "A == B", "A < B", "A[B]"),
    *("A | join(B)", "A.join(B)", "A.split(B)", "A.strip(B)", "A | trim(B)", "A.partition(B)"),
    *("A | replace(B, '-')", "A.replace('a', B)", "A.format(B)", "A | default(B, true)"),
    *("A.get(B)", "A.startswith(B)", "A | indent(B)", "A.rsplit(B, 1)", "A.count(B)"),
]
UNARY = [
    *("A", "A[1:]", "A[::-1]", "A[-1]", "A | tojson", "A | tojson(indent=2)", "A | string"),
    *(
        "A | upper",
        "A | lower",
        "A | trim",
        "A | e",
        "A | list",
        "A | length",
        "A | sort",
        "A | int",
    ),
    *("A.splitlines()", "A.split()", "A | map('upper') | join", "A | reverse | list", "A.k"),
    *("A is string", "A is mapping", "A is sequence", "A | items | list", "A | first", "A | join"),
]


@pytest.mark.parametrize("use", USES + UNARY)
def test_an_operation_gives_jinjas_result(use):
    macros = "".join(
        f"{{% if i == {i} %}}{{% set v.value = {v} %}}{{% endif %}}" for i, v in enumerate(VALUES)
    )
    pick = "{% set v = namespace() %}{% for i in picks %}" + macros
    pick += "{% if loop.first %}{% set v.a = v.value %}{% endif %}{% endfor %}"
    expression = use.replace("A", "v.a").replace("B", "v.value")
    source = pick + f"{{{{ {expression} }}}}|{{{{ [{expression}] }}}}"
    ours, theirs = compile_template(source), _compile_jinja_template(source)
    count = range(len(VALUES))
    for picks in itertools.product(count, count if "B" in use else [0]):
        variables = {"messages": [], "x": "ab, c<d\n%s", "picks": picks}
        expected = outcome(lambda v=variables: theirs.render(v))
        assert outcome(lambda v=variables: ours.render(v, 0).text) == expected, picks


@pytest.mark.parametrize(
    "source",
    [
        "{% for a in 'abc' | list %}{{ loop.index, loop.revindex0, loop.length, loop.previtem,"
        " loop.nextitem, loop.cycle(1, 2), loop.changed(1), loop.depth, loop['last'] }}"
        "{% endfor %}",
        "{% for a, b in {'a': 1, 'b': 2}.items() if b > 1 %}{{ a }}{{ loop.last }}{% endfor %}",
        "{% for a in [] %}x{% else %}none{% endfor %}",
        "{% for a in [[1, [2]], 3] recursive %}{{ loop(a) if a is iterable else a }}{% endfor %}",
        "{% macro m(a, b='-') %}{{ a ~ b }}{{ caller(1) }}{{ varargs }}{{ kwargs }}{% endmacro %}"
        "{% call(n) m(*[x, '+', 3], **{'c': 4}) %}[{{ n }}]{% endcall %}",
        "{% set a %}<{{ x }}>{% endset %}{% set b | upper %}{{ a }}{% endset %}{{ a + b }}",
        "{% filter replace('a', 'o') %}a{{ x }}{% endfilter %}{% with y = x %}{{ y }}{% endwith %}",
        "{% set ns = namespace(done=false, n=0) %}{% for a in range(5) %}{% if not ns.done %}"
        "{% set ns.n = a %}{% set ns.done = a == 2 %}{% endif %}{% endfor %}{{ ns }}",
        "{% set ns = namespace(s='', n=1, l=[]) %}{% for a in [x, 2, x | safe, '<'] %}"
        "{% set ns.s = ns.s ~ a ~ ',' %}{% set ns.n = ns.n + 1 %}{% set ns.l = ns.l + [a] %}"
        "{{ ns.s if a == 2 }}{% endfor %}{% set ns.s = ns.s + x | safe %}{{ ns }}",
        "{% block b %}{{ x }}{% endblock %}{{ 2 ** 10, -7 % 3, 1 < 2 < 3 }}"
        "{% set a, b = 1, 2 %}{{ b }}",
    ],
    ids=range(10),
)
def test_a_statement_gives_jinjas_result(source):
    assert render(source).text == _compile_jinja_template(source).render(x="ab, cd")


@pytest.mark.parametrize(
    ("expression", "own"),
    [
        ("'<' + x + '>'", "<|>"),
        ("(' <' ~ x ~ '> ') | trim", "<|>"),
        ("('<' ~ x ~ '>').split(',')[1]", ">"),
        ("('<' ~ x ~ '>')[1:]", ">"),
        ("x | replace(',', '<>')", "<>"),
        ("[x, '<', x] | join('-')", "-<-"),
        ("'<%s>' % x", "<| |>"),
        ("'<a>{}'.format(x) | upper", "<A>| "),
        ("('<' ~ x) | safe", "<| "),
        ("{'<a>': x} | tojson", '{"<a>": "| |"}'),
        ("('<' ~ x ~ '>').split(sep=',', maxsplit=1)[1]", ">"),
        ("('<' ~ x ~ ',>').replace(',', '', 1)", "<|,>"),
        ("x | upper", ""),
    ],
)
def test_the_templates_own_text_is_followed(expression, own):
    """Where masking tells, spaces count as the template's."""
    assert render(f"{{% set y = {expression} %}}{{{{ y }}}}").own_text().replace("\0", "|") == own


DOUBLING = (
    "{% set ns = namespace(v=START) %}{% for i in range(99) %}{% set ns.v = STEP %}{% endfor %}"
)
SHARED = DOUBLING.replace("START", "[x]").replace("STEP", "[ns.v, ns.v]")


@pytest.mark.parametrize(
    "source",
    [
        "{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}",
        "{% for i in range(99999) %}{% for j in range(99999) if false %}{% endfor %}{% endfor %}",
        "{% macro f(n) %}{% if n %}{{ f(n - 1) }}{{ f(n - 1) }}{% endif %}{% endmacro %}"
        "{{ f(50) }}",
        "{% for i in range(99999) %}{{ x * 999 }}{% endfor %}",
        "{% set s = x * 9999 %}{% for i in range(99999) %}{{ '' if 'z' in s }}{% endfor %}",
        *(
            DOUBLING.replace("START", "x").replace("STEP", step)
            for step in ("ns.v + ns.v", "ns.v ~ ns.v")
        ),
        DOUBLING.replace("START", "[1]").replace("STEP", "ns.v + ns.v"),
        DOUBLING.replace("START", "3").replace("STEP", "ns.v * ns.v"),
        *(
            SHARED + f"{{{{ {use} }}}}"
            for use in ("ns.v", "ns", "ns.v | tojson", "ns.v[0] == ns.v[1]")
        ),
        *(
            f"{{{{ {expression} }}}}"
            for expression in (
                *("9 ** (9 ** 9)", "x * 10 ** 10", "[1] * 10 ** 10", "x.center(10 ** 10)"),
                *("'%9999999999s' % x", "'%*s' % (10 ** 10, x)", "'{:9999999999}'.format(x)"),
                *("x | indent(10 ** 10, true)", "[[x]] | tojson(indent=10 ** 10)"),
                *("[x] | map('center', 10 ** 10) | list", "[1] | batch(10 ** 10, 0) | list"),
                *("(x * 9999).replace('', x * 9999)", "(x * 9999).join(x * 9999)"),
                *("'\t'.expandtabs(10 ** 9)", "1 | round(-10 ** 9)", "x.encode() * 10 ** 10"),
                "(1).to_bytes(10 ** 10, 'big')",
            )
        ),
    ],
)
def test_a_costly_template_is_refused(monkeypatch, source):
    monkeypatch.setattr(budget, "BASE_STEPS", 200_000)
    with pytest.raises(BudgetError, match="its limit of"):
        render(source)


def test_nothing_is_worked_out_while_compiling():
    assert render("{% if false %}{{ 9 ** (9 ** 9) }}{{ 'a' * 10 ** 10 }}{% endif %}a").text == "a"
    with pytest.raises(ValueError, match="autoescape"):
        render("{% autoescape 9 ** (9 ** 9) %}{% endautoescape %}")


def test_a_caller_can_lower_the_limit_and_stop_a_render():
    class Stop(BaseException):
        pass

    def stop():
        raise Stop

    with budget.render_limits(output=5), pytest.raises(BudgetError, match="5 characters"):
        render("{{ x }}")
    with budget.render_limits(on_progress=stop), pytest.raises(Stop):
        render("{% for i in range(99999) %}{% endfor %}")
    assert render("{{ x }}").text == "ab, cd"


def test_a_search_that_has_found_its_message_stops():
    """This template would take 200 million steps."""
    tokenizer, _, _ = model("google-gemma-4-31B-it")
    chat = [FIRST[0], *[turn("assistant", "x")] * 19_000, *tool_use(1)]
    assert tokenizer.render_chat(chat).count("x<turn|>") == 19_000
