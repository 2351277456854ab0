// One model's result: its totals, its tokens, and the facts of the selected token.

import { call, checkModels, Refusal } from "./api.js";
import { find, fromTemplate, setText } from "./elements.js";
import { shortName } from "./model-names.js";
import { Result } from "./result.js";
import { hex, quote } from "./spelling.js";
import { state, update } from "./state.js";
import { TokenList } from "./token-list.js";

const FIELDS = { return_offsets: true, return_vocab: true, return_dropped: true };
const LONGEST_TEMPLATE = 50_000;
const COPIED_MS = 2000;

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export class Pane {
  #served = null;
  #wanted = null;
  #view = null;
  #caret = null;
  #copiedTimer;
  result = null;

  /** `onSelect(span)` is called with the span of a token that the user picks. */
  constructor(side, onSelect) {
    this.side = side;
    this.root = fromTemplate("#pane-template");
    this.#part("select").addEventListener("change", ({ target }) => {
      update({ models: state.models.with(side, target.value) });
    });
    this.#part("select").addEventListener("focus", checkModels);
    this.#part(".copy").hidden = !navigator.clipboard; // absent over plain HTTP from another host
    this.#part(".copy").addEventListener("click", () => this.#copy());
    this.list = new TokenList(this.#part(".tokens"), `pane${side}`, (index, isTap) => {
      this.#inspect(index);
      if (isTap) this.#part(".inspector").scrollIntoView({ block: "nearest" });
      onSelect(this.result.place(index));
    });
  }

  render() {
    const { served, models, compare, view } = state;
    this.root.hidden = this.side >= Math.min(served.length, compare ? 2 : 1);
    if (this.root.hidden) return;
    const menu = this.#part("select");
    if (served !== this.#served) {
      menu.replaceChildren(...served.map((name) => new Option(shortName(name, served), name)));
      [this.#served, this.#wanted] = [served, null];
    }
    const model = served.includes(models[this.side]) ? models[this.side] : served[this.side];
    menu.value = menu.title = model;
    setText(this.#part(".full-name"), shortName(model, served) === model ? "" : model);
    if (view !== this.#view) this.#showTokens();
    const request = requestFor(model);
    if (!isSame(request, this.#wanted)) {
      this.#wanted = request;
      this.#encode();
    }
  }

  link(span) {
    this.list.link(span);
    this.#inspect(-1);
  }

  #part(selector) {
    return find(selector, this.root);
  }

  /** One request at a time is under way, and the next takes the newest input. */
  async #encode() {
    if (this.root.ariaBusy === "true") return;
    this.#setBusy(true);
    for (let request = null; request !== this.#wanted; ) {
      request = this.#wanted;
      const { caret } = state;
      try {
        const reply = await call("tokenize", request);
        this.#show(reply && new Result(reply, request));
        if (reply && caret && caret !== this.#caret) this.list.reveal(this.result.positionOf(caret));
        this.#caret = caret;
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        this.#show(null, inPageTerms(error));
        if (error.param === "model") checkModels();
      }
    }
    this.#setBusy(false);
  }

  #setBusy(isBusy) {
    this.root.ariaBusy = String(isBusy);
    this.#part(".copy").disabled = isBusy || !this.result;
    this.#part(".copied").textContent = "";
  }

  async #copy() {
    const { ids } = this.result;
    const written = navigator.clipboard.writeText(JSON.stringify(ids));
    const note = this.#part(".copied");
    note.textContent = await written.then(() => "Copied", () => "Not allowed to copy");
    clearTimeout(this.#copiedTimer);
    this.#copiedTimer = setTimeout(() => (note.textContent = ""), COPIED_MS);
  }

  #show(result, problem = "") {
    this.result = result;
    Object.assign(this.#part(".error"), { textContent: problem, hidden: !problem });
    this.#part(".count").textContent = result ? counted(result.ids.length, "token") : "";
    this.#part(".facts").textContent = result ? facts(result) : "";
    const rendered = result?.messages ? result.text : "";
    const rest = rendered.length > LONGEST_TEMPLATE ? "\n… (the tokens above show the rest)" : "";
    this.#part(".rendered").hidden = !result?.messages;
    this.#part(".rendered pre").textContent = rendered.slice(0, LONGEST_TEMPLATE) + rest;
    this.#showTokens();
  }

  #showTokens() {
    this.#view = state.view;
    this.list.show(this.result, state.view === "ids");
    this.#inspect(-1);
  }

  #inspect(index) {
    const values = index < 0 ? {} : describe(this.result, index);
    for (const field of this.root.querySelectorAll("[data-field]")) {
      field.textContent = values[field.dataset.field] ?? "";
    }
  }
}

function requestFor(model) {
  if (state.mode === "text") {
    return { model, prompt: state.text, add_special_tokens: state.addSpecialTokens, ...FIELDS };
  }
  return {
    model,
    messages: state.messages,
    add_generation_prompt: state.addGenerationPrompt,
    sanitize_control_tokens: state.sanitize,
    return_prompt: true,
    ...FIELDS,
  };
}

const isSame = (request, other) => Object.keys(request).every((name) => request[name] === other?.[name]);

/** Some of the server's messages give advice for callers of the API. */
function inPageTerms({ message, code }) {
  if (code === 413) return `This is too much to show: ${message.split(":")[0]}.`;
  if (!message.includes("has no chat template")) return message;
  return "This model has no chat template. Choose Text, or another model.";
}

function facts({ chars, ids, dropped }) {
  const parts = [counted(chars.length, "character")];
  if (ids.length && chars.length) parts.push(`${(chars.length / ids.length).toFixed(1)} per token`);
  let lost = 0;
  for (const run of dropped.values()) lost += run.length;
  if (lost) parts.push(`${lost.toLocaleString("en")} dropped`);
  return parts.join(" · ");
}

function describe(result, index) {
  const { label, bytes } = result.entry(index);
  const [start, end] = result.offsets[index];
  const source = result.source(start, end);
  return {
    id: result.ids[index],
    label: label.startsWith("bytes:\\x") ? label : quote(label),
    span: end ? `${start}–${end}${source === label ? "" : ` ${quote(source)}`}` : "added",
    bytes: hex(bytes),
  };
}
