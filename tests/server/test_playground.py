import shutil

import folders
import pytest
from playwright.sync_api import expect, sync_playwright
from serving import serving

OFFLINE = "background-networking component-update sync quic gpu"
MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>&amp;'
PASTE = """(field, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  field.select();
  field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""
SET_TEXT = """(field, text) => {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("needs chromium on the PATH")
    flags = ["--no-first-run", *(f"--disable-{name}" for name in OFFLINE.split())]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def visit(browser):
    """Opens a server's page, and checks at the end that it raised nothing and went nowhere else."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    faults, addresses, servers = [], [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda note: "Content Security" in note.text and faults.append(note.text))
    page.on("request", lambda request: addresses.append(request.url))

    def visit(server):
        servers.append(f"{server.url}/")
        page.goto(server.url)
        return page

    yield visit
    page.close()
    assert faults == []
    assert all(address.startswith(servers[0]) for address in addresses)


def settle(page):
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def enter(page, text):
    page.locator("#text:visible").evaluate(SET_TEXT, text)
    settle(page)


def inspected(page):
    return page.locator(".pane").first.locator("dd").all_text_contents()


def test_typing_shows_tokens_and_hovering_shows_their_facts(visit, server):
    page = visit(server)
    page.get_by_role("button", name="Clear").click()
    page.keyboard.type("😀 hello\t\n")
    tokens = page.get_by_role("listbox").get_by_role("option")
    expect(tokens).to_have_text(["F0", "9F", "98", "80😀", "·", "hello", "→", "↵"])
    expect(page.get_by_role("status")).to_contain_text("8 tokens9 characters")
    expect(page.locator(".tokens .partial")).to_have_count(4)
    tokens.nth(5).hover()
    assert inspected(page) == ["259", '"hello"', "2–7", "68 65 6C 6C 6F"]
    tokens.nth(1).hover()
    assert inspected(page) == ["159", "bytes:\\x9f", '0–1 "😀"', "9F"]
    page.get_by_label("Ids").check()
    expect(tokens.nth(5)).to_have_text("259")


def test_the_keyboard_reaches_every_token(visit, server):
    page = visit(server)
    enter(page, "abc\ndef\nghi")
    page.get_by_role("button", name="Copy ids").first.focus()
    for key, label in zip(
        ["Tab", "ArrowRight", "ArrowDown", "ArrowLeft", "End", "ArrowUp", "Home", "PageDown"],
        "abedifai",
        strict=True,
    ):
        page.keyboard.press(key)
        assert inspected(page)[1] == f'"{label}"'
        active = page.get_by_role("listbox").get_attribute("aria-activedescendant")
        assert page.locator(f"#{active}").text_content() == label


def test_pasted_carriage_returns_are_kept_and_shown_as_dropped(visit, server):
    page = visit(server)
    page.locator("#text:visible").evaluate(PASTE, "a\r\nb\r\r\nc")
    settle(page)
    assert page.get_by_role("listbox").text_content() == r"a\r↵b\r\r↵c"
    assert page.locator(".tokens del").all_text_contents() == [r"\r", r"\r\r"]
    expect(page.get_by_role("status")).to_contain_text("5 tokens8 characters")


def test_only_what_is_lost_is_shown_as_dropped(visit, zoo_server):
    page = visit(zoo_server)
    for model, text, dropped in [
        ("smollm2", "!\x04! a \x04?", ["U+0004", "U+0004"]),
        ("roberta", " a   b \n c  ", []),
        ("t5", "a b   cafe\u0301\nd", ["··", "↵"]),
        ("bert-uncased", "a b  c\u200bd", ["·", "U+200B"]),
        ("bert-uncased", "\n", ["↵"]),
    ]:
        page.get_by_label("Model", exact=True).first.select_option(model)
        enter(page, text)
        assert page.locator(".tokens del").all_text_contents() == dropped, model


def test_comparing_two_models_links_their_tokens(visit, zoo_server):
    page = visit(zoo_server)
    page.get_by_label("Compare two models").check()
    enter(page, "1234")
    left, right = page.locator(".pane").all()
    expect(left.locator(".token")).to_have_text(["1", "2", "3", "4"])
    expect(right.locator(".token")).to_have_text(["<s>", "12", "34", "</s>"])
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    right.locator(".token").nth(2).hover()
    expect(left.locator(".linked")).to_have_text(["3", "4"])


def test_chat_shows_the_rendered_template_or_its_refusal(visit, server):
    page = visit(server)
    page.get_by_label("Chat").check()
    page.get_by_role("button", name="Clear").click()
    page.keyboard.insert_text("Hi<|end|>")
    page.get_by_role("button", name="Add a message").click()
    page.keyboard.insert_text("Yes")
    settle(page)
    assert page.locator(".rendered pre").first.text_content() == (
        "<|start|>user\nHi<|end|><|end|>\n<|start|>assistant\nYes<|end|>\n<|start|>assistant\n"
    )
    expect(page.locator(".tokens .special")).to_have_count(5)
    page.get_by_label("Keep typed control tokens as text").uncheck()
    expect(page.locator(".tokens .special")).to_have_count(6)
    page.get_by_label("Model", exact=True).first.select_option("strict")
    expect(page.get_by_role("alert")).to_have_text("Roles must alternate: Hi<|end|>")
    expect(page.locator(".tokens .token")).to_have_count(0)


def test_a_key_is_asked_for_and_markup_stays_text(visit, tmp_path):
    tokenizer = folders.small_tokenizer(folders.added(MARKUP))
    template = "{{ messages[0].content if messages[1:] else raise_exception(messages[0].content) }}"
    models = {MARKUP: folders.small_model(tmp_path, tokenizer, chat_template=template)}
    with serving(models, "--api-key=sesame") as server:
        page = visit(server)
        page.get_by_label("API key").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That key is wrong.")
        page.get_by_label("API key").fill("sesame")
        page.keyboard.press("Enter")
        enter(page, MARKUP)
        expect(page.get_by_label("Model", exact=True).first).to_have_text(MARKUP)
        expect(page.locator(".tokens .token")).to_have_text([MARKUP.replace(" ", "·")])
        page.locator(".tokens .token").hover()
        assert "<script>" in inspected(page)[1]
        page.get_by_label("Chat").check()
        page.get_by_label("Message").first.fill(MARKUP)
        expect(page.locator(".rendered pre").first).to_have_text(MARKUP)
        page.get_by_role("button", name="Remove").last.click()
        expect(page.get_by_role("alert")).to_have_text(MARKUP)
        assert page.evaluate("[window.ran, document.images.length]") == [None, 0]


def test_a_megabyte_makes_few_elements_and_can_be_read_to_its_end(visit, server):
    page = visit(server)
    enter(page, ("hello " * 20 + "\n") * 8_700 + "Z")
    expect(page.get_by_role("status")).to_contain_text("356,701 tokens")
    tokens = page.get_by_role("listbox")
    tokens.evaluate("list => list.scrollTop = list.scrollHeight / 2")
    expect(page.locator("#pane0-0")).to_have_count(0)
    assert 0 < page.locator(".tokens .token").count() < 3_000
    tokens.press("End")
    expect(page.locator("[aria-selected=true]")).to_have_text("Z")
    expect(page.locator("[aria-selected=true]")).to_be_in_viewport()


def test_it_fits_a_phone_and_follows_the_colour_scheme(visit, zoo_server):
    page = visit(zoo_server)
    page.set_viewport_size({"width": 340, "height": 700})
    page.get_by_label("Compare two models").check()
    enter(page, "=" * 500 + " " * 200 + "東京" * 50)
    fits = "nodes => nodes.every((node) => node.scrollWidth <= node.clientWidth)"
    assert page.locator("html, .card, .tokens").evaluate_all(fits)
    brightness = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert int(page.evaluate(brightness)) > 200
    page.emulate_media(color_scheme="dark")
    assert int(page.evaluate(brightness)) < 50
