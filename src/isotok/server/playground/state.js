// All that the page shows follows from this one object, and the user's part outlives a reload.

const SAMPLE_TEXT = `Tokenizers cut text in surprising places: strawberry, 1234567, naïve, GPUs.

def greet(name):
\treturn f"Hi, {name}!"  # 👋

Всем привет! 東京で会いましょう。
`;
const FIRST_VISIT = {
  mode: "text",
  view: "tokens",
  compare: false,
  /** The user's choice for each pane, which the server may not have. */
  models: [null, null],
  text: SAMPLE_TEXT,
  messages: [
    { role: "system", content: "You answer in one sentence." },
    { role: "user", content: "Why is the sky blue?" },
  ],
  addSpecialTokens: true,
  addGenerationPrompt: true,
  sanitize: true,
};
const STORAGE_KEY = `isotok ${location.pathname}`;
const SAVE_DELAY_MS = 300;

export const state = {
  ...FIRST_VISIT,
  ...load(),
  /** Where the last edit ended: `{ message, position }`, with a `message` only in a chat. */
  caret: null,
  isSaved: true,
  /** The server's models. It is a new list after each new connection. */
  served: [],
  apiKey: null,
  needsKey: false,
  problem: "",
};

const listeners = [];
let saveTimer;

export function subscribe(listener) {
  listeners.push(listener);
}

/** Values are replaced and never changed in place, so `===` tells what is new. */
export function update(changes) {
  Object.assign(state, changes);
  for (const listener of listeners) listener();
  if (Object.keys(changes).some((name) => name in FIRST_VISIT)) {
    clearTimeout(saveTimer);
    saveTimer = setTimeout(save, SAVE_DELAY_MS);
  }
}

function load() {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY));
  } catch {
    return null; // the browser's settings forbid storage
  }
}

function save() {
  const work = Object.fromEntries(Object.keys(FIRST_VISIT).map((name) => [name, state[name]]));
  const isSaved = store(work);
  // An older text must not come back in place of one that is too long.
  if (!isSaved) store({ ...work, text: undefined, messages: undefined });
  update({ isSaved });
}

function store(work) {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(work));
    return true;
  } catch {
    return false;
  }
}

addEventListener("pagehide", save);
