// @ts-check
// How the open document's mentions look in the text. A full text has thousands, and an edit
// changes few, so each one's mark is kept until something that it shows has changed.

import { attributesLabel } from "./attributes.js";

/**
 * @typedef {[number, number]} Range
 * @typedef {import("./attributes.js").ShownMention & { key: string, start: number, end: number,
 *   fragments: Range[], confirmed: boolean, doubt: boolean, note: string }} Mention
 * @typedef {{ key: string, colour: string, ranges: Range[], label: string, title: string,
 *   classes: string }} Mark
 */

export class Marks {
  /** @param {any} editor */
  constructor(editor) {
    this.editor = editor;
    /** @type {WeakMap<Mention, Mark>} */
    this.kept = new WeakMap();
    /** @type {unknown[]} */
    this.keptFor = [];
  }

  /**
   * @param {Range[]} relatedEnds of the selected relation
   * @returns {Mark[]}
   */
  all(relatedEnds) {
    const { app, sheet, concepts, settling, selectedKey } = this.editor;
    const shared = [app.project.vocabularies, concepts.answers];
    // While settling, a comment or a decision changes the labels of other mentions too.
    if (settling.settlement || shared.some((value, at) => value !== this.keptFor[at]))
      [this.kept, this.keptFor] = [new WeakMap(), shared];
    return sheet.mentions.map((/** @type {Mention} */ mention) => {
      const mark = this.kept.get(mention) ?? this.plainMark(mention);
      const isRelated = relatedEnds.some(
        ([start, end]) => start === mention.start && end === mention.end,
      );
      const emphasis =
        (mention.key === selectedKey ? " selected" : "") + (isRelated ? " related" : "");
      return emphasis ? { ...mark, classes: mark.classes + emphasis } : mark;
    });
  }

  /**
   * @param {Mention} mention
   * @returns {Mark}
   */
  plainMark(mention) {
    const { sheet, concepts, settling } = this.editor;
    const { key, start, end, fragments, type, confirmed, doubt, note } = mention;
    /** @type {{ id: string, name?: string, score: string }[]} */
    const details = concepts.details(mention);
    const ids = details.map(({ id, name, score }) => [id, name, score].filter(Boolean).join(" "));
    const { name, colour } = sheet.types.get(type);
    const open = settling.disputes ? "In dispute" : "Suggested";
    const label = [
      fragments.length ? `… ${name}` : name,
      attributesLabel(mention),
      settling.label(mention),
      concepts.label(mention),
      note ? " ✎" : "",
      doubt ? " ⚑" : "",
    ];
    /** @type {Mark} */
    const mark = {
      key,
      colour,
      ranges: fragments.length ? fragments : [[start, end]],
      label: label.join(""),
      title: [confirmed ? "Confirmed" : open, ...ids, note].filter(Boolean).join(" · "),
      classes: confirmed ? "confirmed" : "suggested",
    };
    this.kept.set(mention, mark);
    return mark;
  }
}
