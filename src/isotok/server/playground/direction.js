// Lays out tokens in reading order where a text has right-to-left writing.
//
// Each token is isolated, so that its box stays whole, and that hides its letters from the
// browser's ordering. Invisible marks on both sides stand in for them.

import { element } from "./elements.js";

// The blocks that Unicode keeps for right-to-left scripts.
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const LETTER = /\p{L}|(?=\p{M})[\u0590-\u08ff]/u;
const DIGIT = /\p{Nd}/u;
const INSIDE_NUMBER = /^\p{Nd}[.,:]\p{Nd}$/u;

export const hasRightToLeft = (text) => RIGHT_TO_LEFT.test(text);

/** Adds a token to a block, with what puts it in its place. */
export function appendInOrder(block, token, result, index) {
  const [start, end] = result.offsets[index];
  const source = result.source(start, end);
  const letter = source.match(LETTER)?.[0];
  if (letter) {
    token.dir = hasRightToLeft(letter) ? "rtl" : "ltr";
    block.append(element("span", token.dir), token, element("span", token.dir));
  } else if (DIGIT.test(source) || INSIDE_NUMBER.test(result.source(start - 1, end + 1))) {
    // A number runs from left to right in any writing, so its tokens share one isolate.
    const before = block.lastChild?.previousSibling; // the last child is a place to break the line
    if (before?.className === "number" && !/^\s/.test(source)) {
      before.firstChild.append(block.lastChild, token);
    } else {
      block.appendChild(element("span", "number")).appendChild(element("span", "digits")).append(token);
    }
  } else {
    block.append(token);
  }
}
