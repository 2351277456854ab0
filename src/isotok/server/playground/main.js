// Connects to the server, and wires the editor to the panes.

import { call, useKey } from "./api.js";
import { Editor } from "./editor.js";
import { Pane } from "./pane.js";

const find = (selector) => document.querySelector(selector);

function onChoice(name, handle) {
  for (const input of document.getElementsByName(name)) {
    input.addEventListener("change", () => handle(input.value));
  }
}

function start(models) {
  const panes = [0, 1].map(
    (side) =>
      new Pane(`pane${side}`, models, models[side], (span) => {
        const [own, other] = [panes[side], panes[1 - side]];
        if (own.result.text === other.result?.text) other.link(span);
      }),
  );
  const editor = new Editor(update);

  function update() {
    const request = editor.request();
    panes[1].root.hidden = !find("#compare").checked;
    for (const pane of panes) if (!pane.root.hidden) pane.encode(request);
  }

  find("main").append(...panes.map((pane) => pane.root));
  find("main").hidden = false;
  find("#compare-option").hidden = models.length < 2;
  find("#compare").addEventListener("change", update);
  onChoice("view", (view) => panes.forEach((pane) => pane.showIds(view === "ids")));
  onChoice("mode", (mode) => {
    editor.setMode(mode);
    update();
  });
  update();
}

async function connect(hasKey) {
  try {
    const { data } = await call("v1/models");
    find("#key-form").hidden = find("#problem").hidden = true;
    start(data.map(({ id }) => id));
  } catch (error) {
    const needsKey = error.status === 401;
    find("#problem").textContent = needsKey ? "That key is wrong." : error.message;
    find("#problem").hidden = needsKey && !hasKey;
    if (needsKey) {
      find("#key-form").hidden = false;
      find("#key").select();
    }
  }
}

find("#key-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = find("#key-form button");
  button.disabled = true;
  useKey(find("#key").value);
  await connect(true);
  button.disabled = false;
});
connect(false);
