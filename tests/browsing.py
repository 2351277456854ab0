"""A browser for the playground's tests: Chromium, or Firefox with `ISOTOK_TEST_BROWSER=firefox`.

Firefox 153 needs Playwright 1.60: later ones send it a command that it does not know.
"""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

NAME = os.environ.get("ISOTOK_TEST_BROWSER", "chromium")
ALERT = "[role=alert]:visible"
MODEL = "select[aria-label=Model]"
OFFLINE = "background-networking component-update sync quic gpu"
# A system's clipboard may change line ends itself, so the page is given a stand-in.
CLIPBOARD_EVENT = """([type, text]) => {
  const event = new Event(type, { bubbles: true, cancelable: true });
  event.clipboardData = { getData: () => text, setData: (_, written) => (text = written) };
  const field = document.activeElement;
  const selected = field.value.slice(field.selectionStart, field.selectionEnd);
  if (!field.dispatchEvent(event)) return text;
  if (type === "paste") document.execCommand("insertText", false, text);
  return selected;
}"""
SET_TEXT = """(field, text) => {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, (NAME, f"{NAME}-browser", f"{NAME}-esr"))), None)
    if path is None:
        pytest.skip(f"needs {NAME} on the PATH")
    with sync_playwright() as playwright:
        if NAME == "firefox":
            yield playwright.firefox.launch(executable_path=path, channel="moz-firefox")
        else:
            flags = ["--no-first-run", *(f"--disable-{name}" for name in OFFLINE.split())]
            yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def visit(browser):
    """Opens a server's page, and checks at the end that it raised nothing and went nowhere else."""
    faults, pages = [], []

    def visit(server, **options):
        def check_address(request):
            if not request.url.startswith(f"{server.url}/"):
                faults.append(request.url)

        page = browser.new_page(**{"viewport": {"width": 1280, "height": 720}} | options)
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda note: "Content Security" in note.text and faults.append(note))
        page.on("request", check_address)
        page.goto(server.url)
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


def settle(page):
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def enter(page, text):
    page.locator("textarea:visible").first.evaluate(SET_TEXT, text)
    settle(page)


def paste(page, text):
    page.evaluate(CLIPBOARD_EVENT, ["paste", text])
    settle(page)


def copy_all(page, how="copy"):
    page.keyboard.press("Control+A")
    return page.evaluate(CLIPBOARD_EVENT, [how, None])


def inspected(page):
    return page.locator(".pane").first.locator("dd").all_text_contents()
