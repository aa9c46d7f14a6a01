// @ts-check

import { el } from "./dom.js";

/**
 * A box that shows a secret once, with a button that copies it.
 * @param {string} value
 * @returns {HTMLElement}
 */
export function copyField(value) {
  const box = el("input", { type: "text", readOnly: true, value, onfocus: () => box.select() });
  const copy = async () => {
    box.select();
    // A page that is served over plain HTTP has no clipboard, and then the text is only selected.
    await navigator.clipboard?.writeText(value).then(
      () => (button.textContent = "Copied"),
      () => null,
    );
  };
  const button = el("button", { type: "button", onclick: copy }, "Copy");
  return el("span.link-row", box, button);
}
