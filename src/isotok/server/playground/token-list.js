// The coloured tokens. Only the blocks near the viewport have elements, so any length scrolls well.

import { appendInOrder } from "./direction.js";
import { element } from "./elements.js";
import { spell, spellBytes } from "./spelling.js";

const COLOURS = 5;
const [BLOCK_TOKENS, LONGEST_BLOCK] = [200, 800];
const [LINE_PIXELS, CHAR_PIXELS, MARGIN_PIXELS, EDGE_PIXELS] = [26, 9.2, 400, 6];
const NEWLINE = 10;

export class TokenList {
  /** `onSelect(index, isTap)` is called when the pointer, a finger or the keyboard picks a token. */
  constructor(root, name, onSelect) {
    Object.assign(this, { root, name, onSelect });
    this.show(null);
    root.addEventListener("scroll", () => this.#fillVisible());
    new ResizeObserver(() => this.#fillVisible()).observe(root);
    // Not pointerover, which also fires when the keyboard scrolls a token under a resting pointer.
    root.addEventListener("pointermove", (event) => event.pointerType === "touch" || this.#pick(event));
    root.addEventListener("click", (event) => this.#pick(event)); // a swipe gives none
    root.addEventListener("focus", () => {
      if (this.selected < 0 && root.matches(":focus-visible")) this.#moveTo(0);
    });
    root.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** The same place in the text stays in view. */
  show(result, asIds = false) {
    const anchor = this.#firstInView();
    Object.assign(this, { result, asIds, selected: -1, linked: null });
    this.blocks = result ? this.#cutBlocks() : [];
    this.root.classList.toggle("ids", asIds);
    this.root.removeAttribute("aria-activedescendant");
    this.root.replaceChildren();
    for (const block of this.blocks) this.root.append(block.node);
    if (anchor && result?.ids.length) this.#scrollTo(result.tokenAt(anchor.position), () => anchor.top);
    this.#fillVisible();
  }

  /** Scrolls as little as shows the token at a position of the text. */
  reveal(position) {
    if (position !== null && this.result.ids.length) this.#revealToken(this.result.tokenAt(position));
  }

  /** Outlines the tokens that overlap a span of the text, and shows them. */
  link(span) {
    this.#select(-1);
    this.#outline(span);
    this.reveal(span[0]);
  }

  #outline(span) {
    this.linked = span;
    for (const block of this.blocks) {
      block.tokens?.forEach((token, at) => token.classList.toggle("linked", this.#isLinked(block.start + at)));
    }
  }

  #isLinked(index) {
    const [start, end] = this.result.offsets[index];
    return this.linked !== null && start < this.linked[1] && this.linked[0] < end;
  }

  #pick({ type, target }) {
    const token = target.closest(".token");
    if (token) this.#select(Number(token.dataset.index), type === "click");
  }

  /** In pixels below the top of the list's visible part. */
  #topOf(node) {
    return node.getBoundingClientRect().top - this.root.getBoundingClientRect().top;
  }

  #firstInView() {
    if (!this.root.scrollTop) return null;
    const token = this.blocks.flatMap((block) => block.tokens ?? []).find((node) => this.#topOf(node) >= 0);
    return token && { position: this.result.place(Number(token.dataset.index))[0], top: this.#topOf(token) };
  }

  /** Only the list moves, never the page. `wanted(top)` says where the token should be. */
  #scrollTo(index, wanted) {
    const top = wanted(this.#topOf(this.#token(index)));
    // Filling the blocks around it changes their heights, and so moves it.
    for (let pass = 0; pass < 3; pass++) {
      this.root.scrollTop += this.#topOf(this.#token(index)) - top;
      this.#fillVisible();
    }
  }

  #revealToken(index) {
    const lowest = this.root.clientHeight - LINE_PIXELS - EDGE_PIXELS;
    this.#scrollTo(index, (top) => Math.max(EDGE_PIXELS, Math.min(top, lowest)));
  }

  #cutBlocks() {
    const { ids, vocab } = this.result;
    const columns = Math.max(10, this.root.clientWidth / CHAR_PIXELS);
    const blocks = [];
    let [start, lines, column] = [0, 0, 0];
    const close = (end) => {
      const node = element("div", "block");
      node.style.height = `${(lines + Math.ceil(column / columns)) * LINE_PIXELS}px`;
      blocks.push({ start, end, node, tokens: null });
      [start, lines, column] = [end, 0, 0];
    };
    for (let index = 0; index < ids.length; index++) {
      const { bytes } = vocab[ids[index]];
      const endsLine = bytes[bytes.length - 1] === NEWLINE;
      column += bytes.length || 1;
      if (endsLine) [lines, column] = [lines + Math.ceil(column / columns), 0];
      if (index + 1 - start >= (endsLine ? BLOCK_TOKENS : LONGEST_BLOCK)) close(index + 1);
    }
    if (start < ids.length || !blocks.length) close(ids.length);
    return blocks;
  }

  #fillVisible() {
    const { scrollTop, clientHeight } = this.root;
    if (!clientHeight) return;
    const [top, bottom] = [scrollTop - MARGIN_PIXELS, scrollTop + clientHeight + MARGIN_PIXELS];
    const isNear = ({ node }) => node.offsetTop < bottom && node.offsetTop + node.offsetHeight >= top;
    const holdsSelection = ({ start, end }) => start <= this.selected && this.selected < end;
    for (const block of this.blocks) {
      if (block.tokens && !isNear(block) && !holdsSelection(block)) this.#empty(block);
      else if (!block.tokens && isNear(block)) this.#fill(block);
    }
  }

  #empty(block) {
    block.node.style.height = `${block.node.offsetHeight}px`;
    block.node.replaceChildren();
    block.tokens = null;
  }

  #fill(block) {
    block.tokens = [];
    for (let index = block.start; index < block.end; index++) {
      this.#addDropped(block.node, index);
      const token = this.#makeToken(index);
      block.tokens.push(token);
      if (this.result.hasRightToLeft && !this.asIds) appendInOrder(block.node, token, this.result, index);
      else block.node.append(token);
      addBreak(block.node, token);
    }
    if (block.end === this.result.ids.length) this.#addDropped(block.node, block.end);
    block.node.style.height = "";
  }

  #addDropped(parent, index) {
    const chars = this.result.dropped.get(index);
    if (!chars || this.asIds) return;
    const node = document.createElement("del");
    node.title = "Dropped: no token holds this";
    spell(node, String.fromCodePoint(...chars.slice(0, 1000)));
    parent.append(node);
    addBreak(parent, node);
  }

  #makeToken(index) {
    const { result } = this;
    const { bytes, special, token_str: piece } = result.entry(index);
    const token = element("span", `token ${special ? "special" : `c${index % COLOURS}`}`);
    Object.assign(token, { id: `${this.name}-${index}`, role: "option" });
    Object.assign(token, { ariaPosInSet: index + 1, ariaSetSize: result.ids.length });
    token.dataset.index = index;
    if (this.asIds) token.textContent = result.ids[index];
    else if (special || !bytes.length) spell(token, piece);
    else if (spellBytes(token, bytes, () => result.bytesBefore(index))) token.classList.add("partial");
    if (token.textContent.length > 24) token.classList.add("long");
    if (this.#isLinked(index)) token.classList.add("linked");
    return token;
  }

  #token(index) {
    const block = this.blocks.find(({ end }) => index < end);
    if (!block.tokens) this.#fill(block);
    return block.tokens[index - block.start];
  }

  #select(index, isTap = false) {
    if (index === this.selected && !isTap) return;
    if (this.selected >= 0) this.#token(this.selected).ariaSelected = null;
    this.selected = index;
    if (index < 0) return this.root.removeAttribute("aria-activedescendant");
    if (this.linked) this.#outline(null);
    this.#token(index).ariaSelected = "true";
    this.root.setAttribute("aria-activedescendant", this.#token(index).id);
    this.onSelect(index, isTap);
  }

  #moveTo(index) {
    if (!this.result?.ids.length) return;
    this.#select(Math.max(0, Math.min(index, this.result.ids.length - 1)));
    this.#revealToken(this.selected);
    this.#token(this.selected).scrollIntoView({ block: "nearest" }); // on a phone, the page too
  }

  /** The token about `pixels` below the selected one (above, if negative), in the same column. */
  #vertically(pixels) {
    const step = Math.sign(pixels);
    const from = Math.max(0, this.selected);
    const place = (index) => this.#token(index).getClientRects()[0];
    let best = null;
    for (let index = from + step; index >= 0 && index < this.result.ids.length; index += step) {
      const { top, left } = place(index);
      const drop = (top - place(from).top) * step;
      const distance = Math.abs(left - place(from).left);
      if (best && drop > best.drop + LINE_PIXELS / 2) break;
      if (drop < pixels * step - LINE_PIXELS / 2) continue;
      if (!best || distance < best.distance) best = { index, drop, distance };
    }
    return best?.index ?? step * Infinity;
  }

  #onKey(event) {
    const target = {
      ArrowLeft: () => this.selected - 1,
      ArrowRight: () => this.selected + 1,
      ArrowUp: () => this.#vertically(-LINE_PIXELS),
      ArrowDown: () => this.#vertically(LINE_PIXELS),
      PageUp: () => this.#vertically(-this.root.clientHeight),
      PageDown: () => this.#vertically(this.root.clientHeight),
      Home: () => 0,
      End: () => Infinity,
    }[event.key];
    if (!target || event.altKey || !this.result?.ids.length) return;
    event.preventDefault();
    this.#moveTo(target());
  }
}

// A line may end after any token. Its final line breaks go outside, so they take no colour.
function addBreak(parent, node) {
  const breaks = node.querySelectorAll("br");
  const isAtEnd = node.lastChild?.nodeName === "BR";
  parent.append(...(isAtEnd ? breaks : [document.createElement("wbr")]));
}
