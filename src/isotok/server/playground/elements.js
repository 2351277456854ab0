// Short ways to reach and make elements. Text only ever enters the page as text nodes.

export const find = (selector, root = document) => root.querySelector(selector);

export const fromTemplate = (selector) => find(selector).content.firstElementChild.cloneNode(true);

export function element(tag, className, text = "") {
  const node = document.createElement(tag);
  node.className = className;
  node.textContent = text;
  return node;
}

/** Leaves an equal text alone, since a screen reader would announce it again. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
