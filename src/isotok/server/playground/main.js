// Wires the page's controls to the state, and draws the page from it.

import { checkModels, connect, useKey } from "./api.js";
import { Editor } from "./editor.js";
import { find, setText } from "./elements.js";
import { Pane } from "./pane.js";
import { state, subscribe, update } from "./state.js";

// A switch or a box is named after its entry in the state.
const controls = document.querySelectorAll("input[name]");
const editor = new Editor();
const panes = [0, 1].map(
  (side) =>
    new Pane(side, (span) => {
      const [own, other] = [panes[side], panes[1 - side]];
      if (own.result.text === other.result?.text) other.link(span);
    }),
);

function render() {
  for (const input of controls) {
    input.checked = state[input.name] === (input.type === "radio" ? input.value : true);
  }
  for (const part of document.querySelectorAll("[data-mode]")) {
    part.hidden = part.dataset.mode !== state.mode;
  }
  find("main").hidden = !state.served.length;
  find("#compare-option").hidden = state.served.length < 2;
  setText(find("#problem p"), state.problem);
  find("#problem").hidden = !state.problem;
  find("#retry").hidden = state.needsKey;
  const isKeyFormNew = state.needsKey && find("#key-form").hidden;
  find("#key-form").hidden = !state.needsKey;
  editor.render();
  for (const pane of panes) pane.render();
  // Not while the user types a text, whose next letters would go into the key.
  if (isKeyFormNew && !document.activeElement.matches("textarea")) find("#key").select();
}

for (const input of controls) {
  input.addEventListener("change", () => {
    update({ [input.name]: input.type === "radio" ? input.value : input.checked });
  });
}
find("#key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  useKey(find("#key").value);
  find("#key").select();
});
find("#retry").addEventListener("click", connect);
addEventListener("focus", checkModels);
find("main").append(...panes.map((pane) => pane.root));
subscribe(render);
render();
connect();
