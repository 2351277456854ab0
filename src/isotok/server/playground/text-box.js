// A textarea that edits a text without changing its carriage returns.
//
// A textarea turns them into newlines, so it is given `␍` in their place. The text itself stays
// the truth: each edit is applied to it, and copies are taken from it. A real `␍` stays what it is.

const shown = (text) => text.replaceAll("\r", "␍");

// Keys such as letters and Backspace, of which several make one step of undo.
const TYPING = /^(insert(Composition)?Text|deleteContent(Back|For)ward)$/;

export class TextBox {
  #text = "";
  #selection = null;

  /** `onEdit(text, from, to, kind)` gets the new text, and the caret before and after the edit. */
  constructor(field, onEdit) {
    Object.assign(this, { field, onEdit });
    field.addEventListener("beforeinput", () => (this.#selection = this.#selected()));
    field.addEventListener("input", ({ inputType }) => this.#takeEdit(inputType));
    field.addEventListener("paste", (event) => this.#paste(event));
    field.addEventListener("copy", (event) => this.#copy(event));
    field.addEventListener("cut", (event) => this.#copy(event) && this.#replaceSelection(""));
  }

  show(text) {
    if (text !== this.#text) this.field.value = shown((this.#text = text));
  }

  placeCaret(position) {
    const { field } = this;
    if (document.activeElement === field && field.selectionEnd === position) return;
    field.setSelectionRange(position, position);
    this.#scrollToCaret();
  }

  #scrollToCaret() {
    this.field.blur();
    this.field.focus();
  }

  #selected() {
    return [this.field.selectionStart, this.field.selectionEnd];
  }

  /** What follows the caret is old text, and so is what precedes both it and the old selection. */
  #takeEdit(inputType = "") {
    const [before, after] = [shown(this.#text), this.field.value];
    const caret = this.field.selectionEnd;
    const kept = before.endsWith(after.slice(caret)) ? after.length - caret : 0;
    const [end, oldEnd] = [after.length - kept, before.length - kept];
    const limit = Math.min(end, oldEnd, this.#selection?.[0] ?? end);
    let start = 0;
    while (start < limit && before.charCodeAt(start) === after.charCodeAt(start)) start++;
    this.#selection = null;
    this.#text = this.#text.slice(0, start) + after.slice(start, end) + this.#text.slice(oldEnd);
    this.onEdit(this.#text, oldEnd, caret, TYPING.test(inputType) ? inputType : null);
  }

  #paste(event) {
    const pasted = event.clipboardData.getData("text/plain");
    if (!pasted.includes("\r")) return;
    event.preventDefault();
    this.#replaceSelection(pasted);
    this.#scrollToCaret();
  }

  /** Returns whether it took the browser's place. */
  #copy(event) {
    const selected = this.#text.slice(...this.#selected());
    if (!selected.includes("\r")) return false;
    event.preventDefault();
    event.clipboardData.setData("text/plain", selected);
    return true;
  }

  #replaceSelection(text) {
    const [start, end] = this.#selected();
    this.#text = this.#text.slice(0, start) + text + this.#text.slice(end);
    this.field.setRangeText(shown(text), start, end, "end");
    this.onEdit(this.#text, end, start + text.length, null);
  }
}
