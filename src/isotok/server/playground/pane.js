// One model's result: its totals, its tokens, and the facts of the selected token.

import { call } from "./api.js";
import { Result } from "./result.js";
import { hex, quote } from "./spelling.js";
import { TokenList } from "./token-list.js";

const FIELDS = { return_offsets: true, return_vocab: true, return_dropped: true };
const LONGEST_TEMPLATE = 50_000;

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export class Pane {
  #request = null;
  #isStale = false;
  #asIds = false;
  result = null;

  /** `onSelect(span)` is called with the span of a token that the user picks. */
  constructor(name, models, model, onSelect) {
    this.root = document.querySelector("#pane-template").content.firstElementChild.cloneNode(true);
    this.model = this.#part("select");
    this.model.append(...models.map((id) => new Option(id, id, false, id === model)));
    this.model.addEventListener("change", () => this.encode(this.#request));
    this.#part(".copy").hidden = !navigator.clipboard; // absent over plain HTTP from another host
    this.#part(".copy").addEventListener("click", () => {
      navigator.clipboard.writeText(JSON.stringify(this.result.ids));
    });
    this.list = new TokenList(this.#part(".tokens"), name, (index) => {
      this.#inspect(index);
      onSelect(this.result.offsets[index]);
    });
  }

  /** One request at a time is under way, and the next takes the newest input. */
  async encode(request) {
    this.#request = request;
    this.#isStale = true;
    if (this.root.ariaBusy === "true") return;
    this.root.ariaBusy = "true";
    while (this.#isStale) {
      this.#isStale = false;
      const body = { ...this.#request, ...FIELDS, model: this.model.value };
      try {
        this.#show(new Result(await call("tokenize", body), body.prompt), "messages" in body);
      } catch (error) {
        this.#show(null, false, error.message);
      }
    }
    this.root.ariaBusy = "false";
  }

  showIds(asIds) {
    this.#asIds = asIds;
    this.list.show(this.result, asIds);
    this.#inspect(-1);
  }

  link(span) {
    this.list.link(span);
    this.#inspect(-1);
  }

  #part(selector) {
    return this.root.querySelector(selector);
  }

  #show(result, isChat, problem = "") {
    this.result = result;
    Object.assign(this.#part(".error"), { textContent: problem, hidden: !problem });
    this.#part(".copy").disabled = !result;
    this.#part(".count").textContent = result ? counted(result.ids.length, "token") : "";
    this.#part(".facts").textContent = result ? facts(result) : "";
    const rendered = isChat ? result.text : "";
    const rest = rendered.length > LONGEST_TEMPLATE ? "\n… (the tokens above show the rest)" : "";
    this.#part(".rendered").hidden = !isChat;
    this.#part(".rendered pre").textContent = rendered.slice(0, LONGEST_TEMPLATE) + rest;
    this.showIds(this.#asIds);
  }

  #inspect(index) {
    const values = index < 0 ? {} : describe(this.result, index);
    for (const field of this.root.querySelectorAll("[data-field]")) {
      field.textContent = field.title = values[field.dataset.field] ?? "";
    }
  }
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
