// Changes to the input, with undo and redo. A text box's own history ends when a script writes to it.

import { state, update } from "./state.js";

const RUN_MS = 1000;
const [MOST_STEPS, MOST_CHARS] = [200, 50_000_000];

const [past, future] = [[], []];
let run = null;

const sizeOf = ({ text, messages }) =>
  messages.reduce((size, { content }) => size + content.length, text.length);

function snapshot(caret) {
  const { mode, text, messages } = state;
  return { mode, text, messages, caret };
}

/**
 * `caretBefore` is where an undo puts the caret. Edits of one `kind` that follow each other
 * closely, such as typed letters, are undone together.
 */
export function edit(changes, caretBefore, kind = null) {
  const now = performance.now();
  if (kind === null || kind !== run?.kind || now - run.time > RUN_MS) {
    past.push(snapshot(caretBefore));
    while (past.length > MOST_STEPS || (past.length > 1 && past.length * sizeOf(past[0]) > MOST_CHARS)) {
      past.shift();
    }
  }
  run = { kind, time: now };
  future.length = 0;
  update(changes);
}

function travel(from, to) {
  if (!from.length) return;
  run = null;
  to.push(snapshot(state.caret));
  update(from.pop());
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);
