// The input side: a text or a conversation, and the options. It makes the request.

const SAMPLE_TEXT = `Tokenizers cut text in surprising places: strawberry, 1234567, naïve, GPUs.

def greet(name):
\treturn f"Hi, {name}!"  # 👋

Всем привет! 東京で会いましょう。
`;
const SAMPLE_CHAT = [
  ["system", "You answer in one sentence."],
  ["user", "Why is the sky blue?"],
];
// A textarea turns every carriage return into a newline, which would change the tokens.
const RETURN = "␍";

const find = (selector) => document.querySelector(selector);

export class Editor {
  constructor(onChange) {
    this.onChange = onChange;
    find("#text").value ||= SAMPLE_TEXT;
    for (const [role, content] of SAMPLE_CHAT) this.#addMessage(role, content);
    find("#editor").addEventListener("input", onChange);
    find("#editor").addEventListener("paste", (event) => this.#keepReturns(event));
    find("#clear").addEventListener("click", () => this.#clear());
    find("#add-message").addEventListener("click", () => {
      const last = find("#messages").lastElementChild?.querySelector("select").value;
      this.#addMessage(last === "user" ? "assistant" : "user", "").focus();
      onChange();
    });
    this.setMode("text");
  }

  setMode(mode) {
    this.mode = mode;
    find("#text").hidden = mode !== "text";
    find("#chat").hidden = mode !== "chat";
    for (const option of document.querySelectorAll("[data-mode]")) {
      option.hidden = option.dataset.mode !== mode;
    }
  }

  request() {
    const read = ({ value }) => (find("#returns").checked ? value.replaceAll(RETURN, "\r") : value);
    if (this.mode === "text") {
      return { prompt: read(find("#text")), add_special_tokens: find("#add-special").checked };
    }
    return {
      messages: Array.from(find("#messages").children, (message) => ({
        role: message.querySelector("select").value,
        content: read(message.querySelector("textarea")),
      })),
      add_generation_prompt: find("#generation-prompt").checked,
      sanitize_control_tokens: find("#sanitize").checked,
      return_prompt: true,
    };
  }

  #addMessage(role, content) {
    const message = find("#message-template").content.firstElementChild.cloneNode(true);
    const field = message.querySelector("textarea");
    message.querySelector("select").value = role;
    field.value = content;
    message.querySelector("button").addEventListener("click", () => {
      message.remove();
      if (find("#messages").children.length) find("#add-message").focus();
      else this.#addMessage("user", "").focus();
      this.onChange();
    });
    find("#messages").append(message);
    return field;
  }

  #clear() {
    if (this.mode === "text") {
      find("#text").value = "";
      find("#text").focus();
    } else {
      find("#messages").replaceChildren();
      this.#addMessage("user", "").focus();
    }
    this.onChange();
  }

  #keepReturns(event) {
    const field = event.target.closest("textarea");
    const text = event.clipboardData.getData("text/plain");
    if (!field || !text.includes("\r")) return;
    event.preventDefault();
    field.setRangeText(text.replaceAll("\r", RETURN), field.selectionStart, field.selectionEnd, "end");
    find("#returns").checked = true;
    find("#returns-option").hidden = false;
    this.onChange();
  }
}
