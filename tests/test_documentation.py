"""Runs the ```python blocks of the README and docs/. Those of one page share a namespace."""

import re

import pytest
from processes import ROOT, run_python

BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]+)")
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def examples(page):
    """The page with all but its examples blanked, so that a traceback gives the page's lines."""
    text = page.read_text("utf-8")
    program = ""
    for block in BLOCK.finditer(text):
        program += "\n" * (text.count("\n", 0, block.start(1)) - program.count("\n")) + block[1]
    return program


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path):
    script = tmp_path / f"examples_of_{page.stem}.py"
    script.write_text(examples(page), "utf-8")
    run_python(script, folder=tmp_path)


def test_links_between_pages_lead_somewhere():
    links = [(page, link) for page in PAGES for link in LINK.findall(prose(page))]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def prose(page):
    return re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
