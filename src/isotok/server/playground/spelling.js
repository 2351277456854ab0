// Makes every character and byte visible.

import { element } from "./elements.js";

const LONGEST = 600;
const MARKS = { " ": "·", "\t": "→", "\n": "↵", "\r": "\\r" };
const INVISIBLE = /( +|[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}])/u;
const lenient = new TextDecoder("utf-8", { ignoreBOM: true });

export const hex = (bytes) =>
  Array.from(bytes, (byte) => byte.toString(16).toUpperCase().padStart(2, "0")).join(" ");

const codeOf = (char) => `U+${char.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`;

export function spell(parent, text) {
  const shown = text.length > LONGEST ? `${[...text.slice(0, LONGEST)].slice(0, -1).join("")}…` : text;
  shown.split(INVISIBLE).forEach((part, index) => {
    if (index % 2 === 0) {
      if (part) parent.append(/^\p{M}/u.test(part) ? `◌${part}` : part);
    } else if (part[0] in MARKS) {
      parent.append(element("span", "mark", MARKS[part[0]].repeat(part.length)));
      if (part === "\n") parent.append(document.createElement("br"));
    } else {
      parent.append(element("span", "code", codeOf(part)));
    }
  });
}

/** A one-line quotation in which nothing is invisible but a plain space. */
export function quote(text) {
  const parts = JSON.stringify(text.slice(0, LONGEST)).split(INVISIBLE);
  const escape = (part) => `\\u{${codeOf(part).slice(2)}}`;
  return parts.map((part, index) => (index % 2 && part[0] !== " " ? escape(part) : part)).join("");
}

const isContinuation = (byte) => byte >> 6 === 2;
const widthOf = (lead) => (lead < 0xc0 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4);

/** The bytes at the end that begin a character and do not finish it. */
function unfinished(bytes) {
  const lead = bytes.findLastIndex((byte) => !isContinuation(byte));
  return lead >= 0 && bytes.length - lead < widthOf(bytes[lead]) ? bytes.slice(lead) : [];
}

/**
 * Parts of characters appear in hex, and the token that ends a character shows it too.
 * `bytesBefore()` gives the bytes that precede. Returns whether there was such a part.
 */
export function spellBytes(parent, bytes, bytesBefore) {
  const first = bytes.findIndex((byte) => !isContinuation(byte));
  const head = bytes.slice(0, first < 0 ? bytes.length : first);
  const tail = unfinished(bytes);
  if (head.length) {
    parent.append(element("span", "hex", hex(head)));
    const begun = unfinished(bytesBefore());
    if (begun.length && begun.length + head.length === widthOf(begun[0])) {
      spell(parent, lenient.decode(Uint8Array.from([...begun, ...head])));
    }
  }
  spell(parent, lenient.decode(Uint8Array.from(bytes.slice(head.length, bytes.length - tail.length))));
  if (tail.length) parent.append(element("span", "hex", hex(tail)));
  return head.length + tail.length > 0;
}
