"""That the playground keeps the user's work, and recovers with the server."""

import json
import signal
from contextlib import contextmanager

import pytest
from browsing import ALERT, MODEL, NAME, copy_all, enter, paste, settle
from playwright.sync_api import expect
from serving import serving

RECORD_COPIES = "() => { navigator.clipboard.writeText = async (text) => (window.copied = text) }"


@contextmanager
def frozen(server):
    server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


def values(page, selector):
    return page.locator(selector).evaluate_all("nodes => nodes.map((node) => node.value)")


def expect_count(page, count):
    expect(page.locator(".count").first).to_have_text(f"{count} tokens")


def test_work_outlives_a_reload_and_a_visit_to_another_page(visit, server):
    page = visit(server)
    page.get_by_role("button", name="Clear").click()
    paste(page, "a\r\nb␍")
    page.get_by_label("Compare two models").check()
    for menu, model in zip(page.locator(MODEL).all(), ("parts", "small"), strict=True):
        menu.select_option(model)
    page.get_by_label("Chat").check()
    page.get_by_label("Add the generation prompt").uncheck()
    page.get_by_role("button", name="Add a message").click()
    page.keyboard.insert_text("Light scatters.")
    for is_reload in True, False:
        if is_reload:
            page.reload()
        else:
            page.goto(f"{server.url}/playground/icon.svg")
            # Firefox's driver waits for ever for a page from the history's cache.
            page.go_back() if NAME == "chromium" else page.goto(server.url)
        expect(page.locator(".rendered pre").last).to_contain_text("Light scatters.<|end|>")
        assert values(page, MODEL) == ["parts", "small"]
        assert values(page, ".message select") == ["system", "user", "assistant"]
        expect(page.get_by_label("Add the generation prompt")).not_to_be_checked()
    page.get_by_label("Text", exact=True).first.check()
    page.locator("#text").focus()
    assert copy_all(page) == "a\r\nb␍"


def test_a_text_that_cannot_be_stored_is_not_lost_silently(visit, server):
    page = visit(server)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); } }")
    enter(page, "long")
    expect(page.get_by_text("a reload will lose it")).to_be_visible()


def test_copy_waits_for_the_new_ids_and_says_that_it_worked(visit, zoo_server):
    page = visit(zoo_server)
    page.evaluate(RECORD_COPIES)
    enter(page, "Hello world")
    copy = page.get_by_role("button", name="Copy ids")
    with frozen(zoo_server):
        page.locator(MODEL).first.select_option("t5")
        expect(copy).to_be_disabled()
    copy.click()
    expect(page.get_by_text("Copied")).to_be_visible()
    expected = zoo_server.tokenize(model="t5", prompt="Hello world")["tokens"]
    assert json.loads(page.evaluate("window.copied")) == expected


def test_it_recovers_from_a_hang_another_key_and_other_models(visit, small_models):
    folder = small_models["small"]
    with serving({"old": folder}, "--api-key=one") as server:
        page = visit(server)
        page.get_by_label("Chat").check()
        page.get_by_label("API key").fill("on’e")
        page.keyboard.press("Enter")
        expect(page.locator(ALERT)).to_contain_text("A key is plain ASCII")
        page.get_by_label("API key").fill(" one ")
        page.keyboard.press("Enter")
        expect(page.locator(".rendered pre").first).to_contain_text("Why is the sky blue?")
        expect(page.locator("#text")).to_be_hidden()
        page.get_by_label("Text", exact=True).first.check()
        settle(page)
        with frozen(server):
            page.locator("#text").fill("abc")
            expect(page.locator(ALERT)).to_have_text("The server is not answering.")
            page.get_by_role("button", name="Try again").click()
            expect(page.locator(".tokens .token")).to_have_count(0)
        expect_count(page, 3)
    enter(page, "abcd")
    expect(page.locator(ALERT)).to_have_text("The server is not answering.")
    with serving({"old": folder}, "--api-key=two", f"--port={server.port}"):
        page.get_by_role("button", name="Try again").click()
        page.get_by_label("API key").fill("two")
        page.keyboard.press("Enter")
        expect_count(page, 4)
    with serving({"new": folder, "newer": folder}, f"--port={server.port}"):
        enter(page, "abcde")
        expect(page.locator(MODEL).first.locator("option")).to_have_text(["new", "newer"])
        expect_count(page, 5)
        expect(page.locator(ALERT)).to_have_count(0)


@pytest.mark.parametrize("mode", ["Text", "Chat"])
def test_undo_and_redo_cover_typing_pastes_and_clear(visit, server, mode):
    page = visit(server)
    page.get_by_label(mode, exact=True).first.check()
    page.locator("textarea:visible").first.press("Control+End")
    steps = []
    for act in (
        lambda: page.keyboard.insert_text("typed"),
        lambda: paste(page, "a\r\nb"),
        page.get_by_role("button", name="Clear").click,
    ):
        steps.append(values(page, "textarea:visible"))
        act()
    for earlier in reversed(steps):
        page.keyboard.press("Control+z")
        assert values(page, "textarea:visible") == earlier
    for later in *steps[1:], [""]:
        page.keyboard.press("Control+Shift+z")
        assert values(page, "textarea:visible") == later


def test_carriage_returns_and_their_symbol_stay_what_they_are(visit, server):
    page = visit(server)
    page.get_by_role("button", name="Clear").click()
    paste(page, "a\r\nb\r")
    paste(page, "␍␍")
    paste(page, "\rc")
    assert copy_all(page) == "a\r\nb\r␍␍\rc"
    for key in "ArrowRight", "ArrowLeft", "ArrowLeft", "Backspace", "ArrowLeft", "x":
        page.keyboard.press(key)
    expect_count(page, 8)
    assert copy_all(page, "cut") == "a\r\nb\rx␍\rc"
    expect_count(page, 0)
