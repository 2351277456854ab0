"""What the playground shows."""

import folders
import pytest
from browsing import ALERT, MODEL, NAME, enter, inspected, paste, settle
from playwright.sync_api import expect
from serving import serving

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>&amp;'
LINES = "".join(f"line {number} says hello\n" for number in range(3000))
# The lowest contrast of any text, with the opacity of the elements between it and its background.
LOWEST_CONTRAST = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const linear = (value) => (value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const hasText = (node) => [...node.childNodes].some((child) => child.data?.trim());
  const nodes = [...document.body.querySelectorAll("*")].filter((n) => n.checkVisibility());
  return Math.min(...nodes.filter(hasText).map((node) => {
    const ink = channels(getComputedStyle(node).color);
    let [paper, opacity] = [[0, 0, 0, 0], 1];
    for (; paper[3] === 0; node = node.parentElement) {
      opacity *= getComputedStyle(node).opacity;
      paper = channels(getComputedStyle(node).backgroundColor);
    }
    const ratio = light(ink.map((v, at) => v * opacity + paper[at] * (1 - opacity))) / light(paper);
    return Math.max(ratio, 1 / ratio);
  }));
}"""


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
    page.locator("#text").clear()
    paste(page, "a\r\nb\r\r\nc")
    assert page.get_by_role("listbox").text_content() == r"a\r↵b\r\r↵c"
    assert page.locator(".tokens del").all_text_contents() == [r"\r", r"\r\r"]
    expect(page.get_by_role("status")).to_contain_text("5 tokens8 characters")


def test_only_what_is_lost_is_shown_as_dropped(visit, zoo_server):
    page = visit(zoo_server)
    for model, text, dropped in [
        ("smollm2", "!\x04! a \x04?", ["U+0004", "U+0004"]),
        ("smollm2", "Wait\x04... what", ["U+0004"]),
        ("smollm2", "x \x04\x04…… y\x04!?", ["U+0004U+0004", "U+0004"]),
        ("roberta", " a   b \n c  ", []),
        ("t5", "a b   cafe\u0301\nd", ["··", "↵"]),
        ("bert-uncased", "a b  c\u200bd", ["·", "U+200B"]),
        ("bert-uncased", "\n", ["↵"]),
    ]:
        page.locator(MODEL).first.select_option(model)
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
    page.locator(MODEL).first.select_option("strict")
    expect(page.locator(ALERT)).to_have_text("Roles must alternate: Hi<|end|>")
    expect(page.locator(".tokens .token")).to_have_count(0)


def test_a_key_is_asked_for_and_markup_stays_text(visit, tmp_path):
    tokenizer = folders.small_tokenizer(folders.added(MARKUP))
    template = "{{ messages[0].content if messages[1:] else raise_exception(messages[0].content) }}"
    models = {MARKUP: folders.small_model(tmp_path, tokenizer, chat_template=template)}
    with serving(models, "--api-key=sesame") as server:
        page = visit(server)
        page.get_by_label("API key").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.locator(ALERT)).to_have_text("That key is wrong.")
        page.get_by_label("API key").fill("sesame")
        page.keyboard.press("Enter")
        enter(page, MARKUP)
        expect(page.locator(".full-name").first).to_have_text(MARKUP)
        expect(page.locator(".tokens .token")).to_have_text([MARKUP.replace(" ", "·")])
        page.locator(".tokens .token").hover()
        assert "<script>" in inspected(page)[1]
        page.get_by_label("Chat").check()
        page.get_by_label("Message").first.fill(MARKUP)
        expect(page.locator(".rendered pre").first).to_have_text(MARKUP)
        page.get_by_role("button", name="Remove").last.click()
        expect(page.locator(ALERT)).to_have_text(MARKUP)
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


def test_it_fits_a_phone(visit, zoo_server):
    page = visit(zoo_server)
    page.set_viewport_size({"width": 340, "height": 700})
    page.get_by_label("Compare two models").check()
    enter(page, "=" * 500 + " " * 200 + "東京" * 50)
    fits = "nodes => nodes.every((node) => node.scrollWidth <= node.clientWidth)"
    assert page.locator("html, .card, .tokens").evaluate_all(fits)


@pytest.mark.skipif(NAME != "chromium", reason="Firefox's driver cannot change the scheme")
def test_it_follows_the_colour_scheme(visit, server):
    page = visit(server)
    brightness = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert int(page.evaluate(brightness)) > 200
    page.emulate_media(color_scheme="dark")
    assert int(page.evaluate(brightness)) < 50


def test_the_other_pane_follows_and_outlines_anywhere_in_a_long_text(visit, zoo_server):
    page = visit(zoo_server)
    page.get_by_label("Compare two models").check()
    enter(page, f"First {LINES} Last")
    left, right = page.get_by_role("listbox").all()
    for key, text in ("Home", "First"), ("End", "·Last"), ("PageUp", None), ("Home", "First"):
        left.press(key)
        expect(right.locator(".linked").first).to_be_in_viewport()
        assert text in (None, right.locator(".linked").first.text_content())
    right.press("End")  # a token that was added, and has no span
    expect(left.get_by_text("·Last")).to_be_in_viewport()


@pytest.mark.parametrize("mode", ["Text", "Chat"])
def test_the_tokens_follow_the_caret_and_do_not_jump(visit, server, mode):
    page = visit(server)
    page.get_by_label(mode, exact=True).first.check()
    enter(page, LINES)
    tokens = page.get_by_role("listbox")
    for key, mark in ("Control+Home", "@"), ("Control+End", "#"):
        page.locator("textarea:visible").first.press(key)
        page.keyboard.type(mark)
        settle(page)
        expect(tokens.get_by_text(mark)).to_be_in_viewport()
        top = tokens.get_by_text(mark).bounding_box()["y"]
        page.keyboard.type("abc")
        settle(page)
        assert tokens.get_by_text(mark).bounding_box()["y"] == pytest.approx(top, abs=2)


def test_right_to_left_tokens_are_whole_and_in_reading_order(visit, server):
    page = visit(server)

    def lefts(text):
        enter(page, text)
        read = "tokens => tokens.map((token) => [...token.getClientRects()].map((box) => box.left))"
        boxes = page.locator(".tokens .token").evaluate_all(read)
        assert all(len(parts) == 1 for parts in boxes)
        return sorted(range(len(boxes)), key=boxes.__getitem__)

    assert lefts("صب يا") == [8, 7, 6, 5, 4, 3, 2, 1, 0]
    assert lefts("a אב b") == [0, 1, 5, 4, 3, 2, 6, 7]
    assert lefts("a א 12") == [0, 1, 5, 6, 4, 3, 2]
    assert lefts("א 1.5 ab") == [7, 8, 6, 3, 4, 5, 2, 1, 0]


def test_on_a_phone_a_tap_shows_all_details_and_a_swipe_selects_nothing(visit, zoo_server):
    page = visit(zoo_server, viewport={"width": 390, "height": 660}, has_touch=True)
    enter(page, f" internationalization {LINES}")
    page.get_by_role("listbox").press("Home")
    page.evaluate("scrollTo(0, 0)")
    token = page.locator(".tokens .token").first
    token.tap() if NAME == "chromium" else token.click()  # Firefox's driver has no touch
    expect(token).to_be_in_viewport()
    for value in page.locator("dd:visible").all():
        expect(value).to_be_in_viewport(ratio=0.99)
        assert value.evaluate("node => node.scrollWidth <= node.clientWidth")
    before = inspected(page)
    for event in "pointerdown", "pointermove", "pointercancel":
        page.locator(".tokens .token").nth(5).dispatch_event(event, {"pointerType": "touch"})
    assert inspected(page) == before


def test_long_names_can_be_told_apart(visit, small_models):
    root = "/mnt/storage/team-language/experiments/2031"
    names = [f"{root}/run-{run}/checkpoints/step-{step}/" for run in "ab" for step in (100, 200)]
    with serving(dict.fromkeys(names, small_models["small"])) as server:
        page = visit(server)
        labels = [f"…{run}/…step-{step}/" for run in "ab" for step in (100, 200)]
        expect(page.locator(MODEL).first.locator("option")).to_have_text(labels)
        page.locator(MODEL).first.select_option(index=2)
        expect(page.get_by_text(names[2])).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(visit, server, scheme):
    page = visit(server)
    page.evaluate("scheme => document.documentElement.style.colorScheme = scheme", scheme)
    enter(page, "     \r\x00\x00\x00\x00\x00ééééé<|end|>")
    assert page.evaluate(LOWEST_CONTRAST) >= 4.5


def test_refusals_speak_of_the_page(visit, server):
    page = visit(server)
    page.get_by_label("Chat").check()
    page.locator(MODEL).first.select_option("plain")
    expect(page.locator(ALERT)).to_contain_text("no chat template. Choose Text")
