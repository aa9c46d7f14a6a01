// @ts-check
// The small pieces that Explore's views share.

import { counted, el } from "../dom.js";

/**
 * @typedef {import("../calls.js").NamedConcept} Concept
 * @typedef {import("../calls.js").RelationCount} Relation
 * @typedef {import("../calls.js").Subject} Subject
 * @typedef {import("./main.js").ExploreTab} App
 */

// A subject's `relation` is one of a pair's relations, or one of these.
export const SHARED_SENTENCE = 0;
export const ANY_RELATION = -1;

/** @param {number} count */
export const figure = (count) => count.toLocaleString("en");

/** For a small space: 1200 is `1.2K`. @param {number} count */
export const brief = (count) => count.toLocaleString("en", { notation: "compact" });

/** The same for two subjects that have the same evidence. @param {Subject} subject */
export function subjectKey({ concept, other = "", relation = null, negated = false, years }) {
  return JSON.stringify([[concept, other].sort(), relation, negated, years ?? null]);
}

/** The same for all the subjects of one concept or pair. @param {Subject} subject */
export const rowKey = ({ concept, other }) => subjectKey({ concept, other });

/**
 * A button that opens a count's evidence.
 * @param {App} app @param {Subject} subject @param {string} selector @param {...unknown} content
 * @returns {HTMLButtonElement}
 */
export function opener(app, subject, selector, ...content) {
  const button = el(`button${selector}`, ...content);
  button.dataset.subject = subjectKey(subject);
  button.onclick = (/** @type {Event} */ event) => {
    event.stopPropagation();
    app.choose(subject);
  };
  return button;
}

/** A name, after a dot in its type's colour. @param {App} app @param {Concept} concept */
export function conceptName(app, { name, type, id }) {
  const title = `${name} · ${type} · ${id || "no id"}`;
  return el("span.concept", { "--colour": app.colourOf(type), title }, el("span", name));
}

/** @param {Concept} concept */
export function conceptId({ id, address }) {
  return address ? outwardLink(id, address) : el("span.quiet", id || "no id");
}

/** @param {string} text @param {string} href */
export function outwardLink(text, href) {
  const onclick = (/** @type {Event} */ event) => event.stopPropagation();
  return el("a", { href, target: "_blank", rel: "noreferrer", onclick }, text);
}

/**
 * A number of documents or mentions, beside a bar of its share of `most`.
 * @param {App} app @param {Subject} subject
 * @param {{ count: number, most: number, label: string }} measure
 */
export function countButton(app, subject, { count, most, label }) {
  if (!count) return el("span.count.quiet", "–");
  const properties = { "--share": Math.min(1, count / most), "aria-label": `${count} ${label}` };
  return opener(app, subject, ".count", properties, el("span", figure(count)));
}

/** Solid for what people gave, and dashed for what is only a guess. @param {Relation} relation */
export function relationLook({ curated, imported }) {
  return curated ? ".curated" : imported ? ".imported" : ".model";
}

/** Its words and its count, with those that a curator decided. @param {Relation} relation */
export function relationLabel({ words, is_reversed: isReversed, documents, curated }) {
  const decided = curated === documents ? "✓" : `✓${figure(curated)} of`;
  return [
    el("span", isReversed ? `← ${words}` : words),
    el("b", curated > 0 && `${decided} `, figure(documents)),
  ];
}

/** @param {Relation} relation */
export function relationTitle({ documents, curated, imported, model, best_score: score, types }) {
  const parts = [
    curated && `${figure(curated)} curated`,
    imported && `${figure(imported)} imported`,
    model && `${figure(model)} found by a model, with a best score of ${score?.toFixed(2)}`,
  ];
  return `${counted(documents, "document")}: ${parts.filter(Boolean).join(", ")} (${types})`;
}

/** @param {string} heading @param {...unknown} advice */
export function nothing(heading, ...advice) {
  return el(".nothing", el("h2", heading), el("p.quiet", ...advice));
}

/**
 * Makes a table one stop for the Tab key, with the arrows moving among its buttons.
 * @param {HTMLTableElement} table
 */
export function withArrowKeys(table) {
  const [body] = table.tBodies;
  /** @param {Element} parent @returns {HTMLElement[]} */
  const stops = (parent) => Array.from(parent.querySelectorAll("button, a"));
  /** @param {HTMLElement | undefined} current */
  const makeTheStop = (current) => {
    for (const stop of stops(body)) stop.tabIndex = stop === current ? 0 : -1;
  };
  /** @param {HTMLElement} from @param {string} key */
  const neighbour = (from, key) => {
    /** @type {Element | null} */
    let row = from.closest("tr");
    const inRow = row ? stops(row) : [];
    if (key === "ArrowLeft") return inRow[inRow.indexOf(from) - 1];
    if (key === "ArrowRight") return inRow[inRow.indexOf(from) + 1];
    const step = key === "ArrowUp" ? "previousElementSibling" : "nextElementSibling";
    do row = row?.[step] ?? null;
    while (row && !stops(row).length);
    /** @param {HTMLElement} stop */
    const distance = (stop) =>
      Math.abs(stop.getBoundingClientRect().left - from.getBoundingClientRect().left);
    return row ? stops(row).sort((a, b) => distance(a) - distance(b))[0] : undefined;
  };
  body.onkeydown = (event) => {
    if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = neighbour(/** @type {HTMLElement} */ (event.target), event.key);
    if (!next) return;
    makeTheStop(next);
    next.focus();
  };
  makeTheStop(stops(body)[0]);
  return table;
}
