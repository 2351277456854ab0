import pytest
from decoder_cases import COMMON, description

from isotok.decoding.chain import compile_chain
from isotok.decoding.plan import Plan
from isotok.spec import parse_spec


@pytest.mark.parametrize("name", COMMON)
def test_published_chains_take_the_short_ways(name):
    plan = Plan(compile_chain(parse_spec(description(COMMON[name])).decoder))
    assert plan.folded == (name != "ctc")
    assert plan.appends == (name not in ("ctc", "word-ends"))
