// The input side: a text or a conversation.

import { edit, redo, undo } from "./edits.js";
import { find, fromTemplate } from "./elements.js";
import { state } from "./state.js";
import { TextBox } from "./text-box.js";

const EMPTY_CHAT = [{ role: "user", content: "" }];

export class Editor {
  #rows = [];
  #caret = null;

  constructor() {
    this.text = new TextBox(find("#text"), (text, from, to, kind) =>
      edit({ text, caret: { position: to } }, { position: from }, kind),
    );
    find("#clear").addEventListener("click", () => {
      if (state.mode === "chat") this.#setMessages(EMPTY_CHAT, 0);
      else edit({ text: "", caret: { position: 0 } }, { position: state.text.length });
    });
    find("#add-message").addEventListener("click", () => {
      const role = state.messages.at(-1).role === "user" ? "assistant" : "user";
      this.#setMessages([...state.messages, { role, content: "" }], state.messages.length);
    });
    document.addEventListener("keydown", (event) => travel(event, shortcutOf(event)));
    document.addEventListener("beforeinput", (event) => {
      travel(event, { historyUndo: undo, historyRedo: redo }[event.inputType]);
    });
  }

  render() {
    const { mode, text, messages, caret } = state;
    this.text.show(text);
    while (this.#rows.length > messages.length) this.#rows.pop().node.remove();
    while (this.#rows.length < messages.length) this.#rows.push(this.#addRow(this.#rows.length));
    messages.forEach(({ role, content }, index) => {
      this.#rows[index].role.value = role;
      this.#rows[index].box.show(content);
    });
    const texts = mode === "text" ? [text] : messages.map(({ content }) => content);
    find("#returns-note").hidden = !texts.some((text) => text.includes("\r"));
    find("#unsaved-note").hidden = state.isSaved;
    if (caret && caret !== this.#caret) {
      (this.#rows[caret.message]?.box ?? this.text).placeCaret(caret.position);
    }
    this.#caret = caret;
  }

  #setMessages(messages, focused) {
    edit({ messages, caret: { message: focused, position: messages[focused].content.length } }, null);
  }

  #addRow(message) {
    const node = fromTemplate("#message-template");
    const changed = (fields) => state.messages.with(message, { ...state.messages[message], ...fields });
    const role = find("select", node);
    role.addEventListener("change", () => edit({ messages: changed({ role: role.value }) }, null));
    find("button", node).addEventListener("click", () => {
      const rest = state.messages.toSpliced(message, 1);
      this.#setMessages(rest.length ? rest : EMPTY_CHAT, Math.max(0, message - 1));
    });
    const box = new TextBox(find("textarea", node), (content, from, to, kind) => {
      const changes = { messages: changed({ content }), caret: { message, position: to } };
      edit(changes, { message, position: from }, kind && `${kind} ${message}`);
    });
    find("#messages").append(node);
    return { node, role, box };
  }
}

function shortcutOf(event) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return null;
  // On a layout without Latin letters, the key's place counts.
  const letter = /^[ -~]$/.test(event.key) ? event.key.toUpperCase() : event.code.replace("Key", "");
  return { Z: event.shiftKey ? redo : undo, Y: event.ctrlKey ? redo : null }[letter];
}

function travel(event, step) {
  if (!step || event.target.id === "key") return;
  event.preventDefault();
  step();
}
