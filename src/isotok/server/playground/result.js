// One reply of /tokenize, with the text that it describes.

import { hasRightToLeft } from "./direction.js";

const SPACE = 32;
// A normalizer joins these to the character before, whose span then stands for both.
const JOINING = /[\p{M}\p{Grapheme_Extend}\u1160-\u11ff]/u;

export class Result {
  constructor(reply, request) {
    this.ids = reply.tokens;
    this.offsets = reply.offsets;
    this.vocab = reply.vocab;
    this.text = reply.prompt ?? request.prompt;
    this.messages = request.messages;
    this.hasRightToLeft = hasRightToLeft(this.text);
    this.chars = codePoints(this.text);
    /** From a token's index to the characters dropped just before it. */
    this.dropped = findDropped(this, reply.dropped);
  }

  entry(index) {
    return this.vocab[this.ids[index]];
  }

  /** The bytes of the three tokens before one: enough to hold the start of any character. */
  bytesBefore(index) {
    return this.ids.slice(Math.max(0, index - 3), index).flatMap((id) => this.vocab[id].bytes);
  }

  source(start, end) {
    return String.fromCodePoint(...this.chars.subarray(Math.max(0, start), Math.min(end, start + 1000)));
  }

  /** A token's span. One that was added around the text gets the empty span at that end. */
  place(index) {
    if (this.offsets[index][1] > 0) return this.offsets[index];
    const first = this.offsets.findIndex(([, end]) => end > 0);
    return index > first ? [this.chars.length, this.chars.length] : [0, 0];
  }

  /** The first token that ends after a position, or else the last token. */
  tokenAt(position) {
    const index = position > 0 ? this.offsets.findIndex(([, end]) => end > position) : 0;
    return index < 0 ? this.ids.length - 1 : index;
  }

  /** Where a caret of the input is in the text, or null if the template left its message out. */
  positionOf({ message, position }) {
    if ((message === undefined) !== (this.messages === undefined)) return null;
    let [start, end] = [0, 0];
    for (const { content } of this.messages?.slice(0, message + 1) ?? []) {
      start = this.text.indexOf(content.trim(), end);
      if (start >= 0) end = start + content.trim().length;
    }
    return start < 0 ? null : codePoints(this.text.slice(0, start + position)).length;
  }
}

// Offsets count code points, and JavaScript's strings do not.
function codePoints(text) {
  const points = new Uint32Array(text.length);
  let count = 0;
  for (let at = 0; at < text.length; at += points[count++] > 0xffff ? 2 : 1) {
    points[count] = text.codePointAt(at);
  }
  return points.subarray(0, count);
}

function countSpaces(values, start = 0, end = values.length) {
  let count = 0;
  for (let at = start; at < end; at++) count += values[at] === SPACE;
  return count;
}

const utf8Width = (char) => (char < 0x80 ? 1 : char < 0x800 ? 2 : char < 0x10000 ? 3 : 4);

/**
 * A character is dropped if the server says that the model always drops it, or if it lies in a gap
 * between the tokens' spans. But a token may hold a space that its span leaves out. And a dropped
 * byte moves the later spans of its word to the left, which leaves a gap over characters that stay:
 * as many bytes of it as the tokens hold beyond their spans.
 */
function findDropped(result, alwaysDropped) {
  const { chars, offsets } = result;
  const lost = new Set(alwaysDropped.map((char) => char.codePointAt(0)));
  const dropped = new Map();
  let [scanned, covered, last] = [0, 0, -1];
  // Since the last gap: the tokens' bytes less their spans' bytes, and whether spans have moved.
  let [surplus, hasMoved] = [0, false];

  function drop(index, char) {
    if (!dropped.has(index)) dropped.set(index, []);
    dropped.get(index).push(char);
  }

  function spareSpaces(index) {
    const spare = countSpaces(result.entry(index).bytes) - countSpaces(chars, ...offsets[index]);
    return Math.max(0, spare);
  }

  function scanGap(end, index) {
    let spaces = index < offsets.length ? spareSpaces(index) : 0;
    if (last >= 0 && result.entry(last).bytes.at(-1) === SPACE) spaces += spareSpaces(last);
    for (const char of chars.subarray(covered, end)) {
      if (!lost.has(char)) {
        const isSpare = char === SPACE && spaces-- > 0;
        const isHeld = hasMoved && (surplus -= utf8Width(char)) >= 0;
        if (isSpare || isHeld || (char > 0x2ff && JOINING.test(String.fromCodePoint(char)))) continue;
      }
      drop(index, char);
    }
    [scanned, surplus, hasMoved] = [end, 0, false];
  }

  function scanToken(end, index) {
    surplus += result.entry(index).bytes.length;
    for (let isLeading = true; scanned < end; scanned++) {
      const char = chars[scanned];
      if (lost.has(char)) {
        drop(isLeading ? index : index + 1, char);
        hasMoved = true;
      } else {
        surplus -= utf8Width(char);
        isLeading = false;
      }
    }
  }

  offsets.forEach(([start, end], index) => {
    if (end === 0) return; // added around the text
    if (start > covered) scanGap(start, index);
    if (lost.size) scanToken(end, index);
    covered = Math.max(covered, end);
    last = index;
  });
  scanGap(chars.length, last + 1);
  return dropped;
}
