// @ts-check
/// <reference path="../node.d.ts" />
// The editor's side of `shared_rules.json`. `test_shared_rules.py` is the engine's.

import { deepEqual } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { keyOf, Sheet, Step } from "../../bioner_ui/web/static/curate/sheet.js";

/**
 * @typedef {[string: string, occurrence: number]} Place
 * @typedef {[...Place, type: string, state?: string]} Mention
 * @typedef {Record<string, any>} Case
 */

/** @type {Record<string, Case[]>} */
const CASES = JSON.parse(readFileSync(new URL("shared_rules.json", import.meta.url), "utf8"));
const TYPES = ["Chemical", "Disease", "Gene"];

/**
 * @param {string} group
 * @param {(given: Case) => void} check
 */
function forEach(group, check) {
  for (const given of CASES[group]) test(`${group}: ${given.name}`, () => check(given));
}

/**
 * In code points, as the server counts.
 * @param {string} text
 * @param {number} start In UTF-16 units.
 * @param {string} string
 */
function spanAt(text, start, string) {
  return [start, start + string.length].map((unit) => [...text.slice(0, unit)].length);
}

/**
 * @param {string} text
 * @param {Place} place
 */
function spanOf(text, [string, occurrence]) {
  return spanAt(text, text.split(string, occurrence).join(string).length, string);
}

/**
 * @param {string} text
 * @param {Mention} mention
 */
function mentionOf(text, [string, occurrence, type]) {
  const [start, end] = spanOf(text, [string, occurrence]);
  return { start, end, type: TYPES.indexOf(type), fragments: [], concept_ids: [] };
}

/**
 * @param {Case} given
 * @param {Mention[]} mentions
 */
function sheetOf({ text, words = text }, mentions = []) {
  const edges = [];
  let position = 0;
  for (const word of words.split(" ")) {
    position = text.indexOf(word, position);
    edges.push(...spanAt(text, position, word));
    position += word.length;
  }
  const suggested = mentions.filter(([, , , state]) => state === "suggested");
  const sheet = new Sheet({
    text,
    word_edges: edges,
    types: TYPES.map((name, id) => ({ id, name })),
    suggestions: suggested.map((mention) => mentionOf(text, mention)),
    decisions: [],
    links: [],
    imported_links: [],
    sections: [],
    done: [],
    undone: [],
  });
  decide(sheet, text, mentions);
  return sheet;
}

/**
 * @param {Sheet} sheet
 * @param {string} text
 * @param {Mention[]} mentions
 */
function decide(sheet, text, mentions) {
  const step = new Step(sheet);
  for (const mention of mentions) {
    const [, , , status] = mention;
    if (status !== "suggested") step.decide(mentionOf(text, mention), { status });
  }
  if (step.changes().length) commit(sheet, step);
}

/**
 * @param {Sheet} sheet
 * @param {Step} step
 */
function commit(sheet, step) {
  const edit = { kind: "do", changes: step.changes(), sections: [], finished: null };
  sheet.apply(edit);
  return edit;
}

/** @param {Case} given */
function repeat(given) {
  const sheet = sheetOf(given, given.before);
  const step = new Step(sheet, "repeated");
  const [text, type, status] = given.rule;
  const changed = step.repeat({ text, type: TYPES.indexOf(type), status, concept_ids: [] }, 0);
  return { sheet, changed, edit: commit(sheet, step) };
}

/**
 * @param {Sheet} sheet
 * @param {Case} given
 */
function checkShown({ mentions = [] }, { text, after }) {
  const shown = mentions.map(({ key, confirmed }) => [key, confirmed ? "accepted" : "suggested"]);
  /** @param {Mention} mention */
  const expected = (mention) => [keyOf(mentionOf(text, mention)), mention[3]];
  deepEqual(Object.fromEntries(shown), Object.fromEntries(after.map(expected)));
}

forEach("rivals", (given) => {
  const [string, occurrence, type] = given.suggested;
  const step = new Step(sheetOf(given, [[string, occurrence, type, "suggested"]]));
  step.add(mentionOf(given.text, given.confirmed));
  const isRejected = step.changes().some(({ after }) => after.status === "rejected");
  deepEqual(isRejected, given.are_rivals);
});

forEach("spellings", (given) => {
  const expected = given.places.map((/** @type {Place} */ place) => spanOf(given.text, place));
  deepEqual(sheetOf(given).words.occurrences(given.string), expected);
});

forEach("repeating", (given) => {
  const { sheet, changed } = repeat(given);
  deepEqual(changed, given.changed);
  checkShown(sheet, given);
});

forEach("undo_history", (given) => {
  /** @type {Sheet & { done?: { label: string }[] }} */
  const sheet = sheetOf({ text: "gout" });
  for (const label of given.steps)
    sheet.apply({ kind: ["undo", "redo"].includes(label) ? label : "do", label, changes: [] });
  const labels = [sheet.done, sheet.undone].map((edits) => edits?.map(({ label }) => label));
  deepEqual(labels, [given.done, given.undone]);
});

forEach("undoing", (given) => {
  const { sheet, edit } = repeat(given);
  decide(sheet, given.text, given.since);
  sheet.apply(sheet.replayed(edit, "undo"));
  checkShown(sheet, given);
});
