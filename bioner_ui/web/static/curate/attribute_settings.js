// @ts-check
// The part of Settings that defines the project's attributes.

import { select } from "../dialog.js";
import { el } from "../dom.js";

/** @typedef {import("../calls.js").Attribute} Attribute */

const HELP =
  "A key sets one on the selected mention. While “negated” and “uncertain” are listed, " +
  "they are suggested from the text.";

/**
 * @param {{ lists: import("../calls.js").CurateOverview,
 *   project: import("../calls.js").OpenProject }} app
 * @returns {{ nodes: HTMLElement[], read: () => Attribute[] }}
 */
export function attributeSettings({ lists, project }) {
  const types = [
    ["", "For every type"],
    ...project.types.map(({ id, name }) => [id, `For ${name}`]),
  ];
  const keys = [["", "Any key"], ...Array.from(lists.attribute_keys, (key) => [key, `Key ${key}`])];

  /** @param {Attribute} attribute */
  const row = (attribute) => {
    const name = el("input", {
      type: "text",
      value: attribute.name,
      placeholder: "Name",
      "aria-label": "Attribute name",
      required: true,
      maxLength: 100,
    });
    const listed = attribute.choices.join(", ");
    const choices = el("input", {
      type: "text",
      value: listed,
      placeholder: "Yes or no. For a list: mild, severe",
      "aria-label": "Choices",
    });
    const type = select(types, { value: attribute.type ?? "", "aria-label": "Attribute's type" });
    const key = select(keys, { value: attribute.key, "aria-label": "Attribute's key" });
    const remove = el("button", { type: "button", onclick: () => node.remove() }, "Remove");
    const node = el(".attribute-row", name, choices, type, key, remove);
    node.read = () => ({
      name: name.value,
      // An imported choice may hold a comma.
      choices: choices.value === listed ? attribute.choices : choices.value.split(/[,;]/),
      type: type.value ? Number(type.value) : null,
      key: key.value,
    });
    return node;
  };

  const rows = el(".type-rows", project.attributes.map(row));
  const add = () =>
    rows.appendChild(row({ name: "", choices: [], type: null, key: "" })).firstChild.focus();
  return {
    nodes: [
      el("h2", "Attributes"),
      el("p.quiet", HELP),
      rows,
      el(".group", el("button", { type: "button", onclick: add }, "Add an attribute")),
    ],
    read: () => Array.from(rows.children, (/** @type {any} */ child) => child.read()),
  };
}
