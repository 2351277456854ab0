// One reply of /tokenize, with the text that it describes.

const SPACE = 32;
// A normalizer joins these to the character before, whose span then stands for both.
const JOINING = /[\p{M}\p{Grapheme_Extend}\u1160-\u11ff]/u;
const encoder = new TextEncoder();

export class Result {
  constructor(reply, text) {
    this.ids = reply.tokens;
    this.offsets = reply.offsets;
    this.vocab = reply.vocab;
    this.text = reply.prompt ?? text;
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
    return String.fromCodePoint(...this.chars.subarray(start, Math.min(end, start + 1000)));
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

/**
 * A character is dropped if the server says that the model always drops it, or if it lies in a gap
 * between the tokens' spans. But a token may hold a space that its span leaves out, and a dropped
 * byte moves the later spans of its word to the left, which leaves a gap over characters that stay.
 */
function findDropped(result, alwaysDropped) {
  const { chars, offsets } = result;
  const widths = new Map(alwaysDropped.map((char) => [char.codePointAt(0), encoder.encode(char).length]));
  const dropped = new Map();
  let [scanned, covered, shift, last] = [0, 0, 0, -1];

  function spareSpaces(index) {
    const spare = countSpaces(result.entry(index).bytes) - countSpaces(chars, ...offsets[index]);
    return Math.max(0, spare);
  }

  function scanTo(end, index) {
    let spaces = 0;
    if (end > covered) {
      if (index < offsets.length) spaces += spareSpaces(index);
      if (last >= 0 && result.entry(last).bytes.at(-1) === SPACE) spaces += spareSpaces(last);
    }
    for (let at = widths.size ? scanned : Math.max(scanned, covered); at < end; at++) {
      const char = chars[at];
      if (widths.has(char)) shift += at < covered ? widths.get(char) : 0;
      else if (at < covered || (char === SPACE && spaces-- > 0) || shift-- > 0) continue;
      else if (char > 0x2ff && JOINING.test(String.fromCodePoint(char))) continue;
      if (!dropped.has(index)) dropped.set(index, []);
      dropped.get(index).push(char);
    }
    if (end > covered) shift = 0;
    scanned = Math.max(scanned, end);
  }

  offsets.forEach(([start, end], index) => {
    if (end === 0) return; // added around the text
    scanTo(start, index);
    covered = Math.max(covered, end);
    last = index;
  });
  scanTo(chars.length, last + 1);
  return dropped;
}
