// @ts-check
// A mention's attributes in the editor: its label, and the keys and buttons that set them.
// A decision comes first, then what was imported, then a guess, as in curation/attributes.py.

import { el, fill } from "../dom.js";
import { annotate } from "./commands.js";

/**
 * @typedef {import("../calls.js").Attribute} Attribute
 * @typedef {Record<string, boolean | string>} Values
 * @typedef {{ type: number, attributes?: Values, offered: Values, guessed: Values }} ShownMention
 */

/** @param {ShownMention} mention */
function valuesOf({ offered, attributes }) {
  return new Map(Object.entries({ ...offered, ...attributes }));
}

/**
 * Such as `negated?`, which is only a guess, and `severity: mild`.
 * @param {ShownMention} mention
 * @param {string} name
 */
function wording(mention, name) {
  const value = valuesOf(mention).get(name);
  const isGuess =
    Object.hasOwn(mention.guessed, name) && !Object.hasOwn(mention.attributes ?? {}, name);
  return `${typeof value === "string" ? `${name}: ${value}` : name}${isGuess ? "?" : ""}`;
}

/** @param {ShownMention} mention */
export function attributesLabel(mention) {
  const shown = [...valuesOf(mention)].filter(([, value]) => value);
  return shown.length ? ` · ${shown.map(([name]) => wording(mention, name)).join(", ")}` : "";
}

export class AttributeControls {
  /** @param {any} editor */
  constructor(editor) {
    this.editor = editor;
    this.node = el("fieldset.group.attributes", { "aria-label": "Attributes" });
    this.drawn = "";
  }

  /** @returns {Attribute[]} */
  get all() {
    return this.editor.app.project.attributes;
  }

  /**
   * Returns whether the key is an attribute's.
   * @param {string} key
   */
  press(key) {
    const attribute = this.all.find((other) => other.key === key);
    if (attribute) this.editor.perform(() => this.step(attribute));
    return Boolean(attribute);
  }

  /**
   * Gives the selected mention the attribute's next value. After the last comes none.
   * @param {Attribute} attribute
   */
  step({ name, choices, type }) {
    const { editor } = this;
    const { mention, sheet } = editor;
    if (!mention) return editor.say("Select a mention first.");
    if (type !== null && type !== mention.type)
      return editor.say(`“${name}” is for another type. Settings can change that.`);
    const current = valuesOf(mention).get(name);
    const next = choices.length ? choices[choices.indexOf(String(current)) + 1] : !current;
    const attributes = { ...mention.attributes, [name]: next ?? false };
    // A “no” is kept only where it overrules something.
    if (!next && !Object.hasOwn(mention.offered, name)) delete attributes[name];
    annotate(editor, mention, { attributes });
    const done = next ? `Set ${wording(editor.mention, name)}` : `Cleared ${name}`;
    editor.say(`${done} on “${sheet.textOf(mention)}”.`);
  }

  draw() {
    const { editor } = this;
    const { mention } = editor;
    const buttons = this.all
      .filter(({ type }) => type === null || type === mention?.type)
      .map((attribute) => {
        const isSet = Boolean(mention && valuesOf(mention).get(attribute.name));
        return {
          attribute,
          isSet,
          label: isSet ? wording(mention, attribute.name) : attribute.name,
        };
      });
    this.node.disabled = !mention;
    this.node.hidden = !buttons.length;
    const state = JSON.stringify(buttons);
    if (state === this.drawn) return;
    this.drawn = state;
    fill(
      this.node,
      buttons.map(({ attribute, isSet, label }) => {
        const onclick = () => {
          editor.focus();
          editor.perform(() => this.step(attribute));
        };
        const title = attribute.choices.length
          ? `Step through: ${attribute.choices.join(", ")}`
          : "Set or clear it. Accepting a mention confirms a suggested one, marked ?";
        const key = attribute.key && el("kbd", attribute.key);
        return el("button", { onclick, title, "aria-pressed": isSet }, label, key);
      }),
    );
  }
}
