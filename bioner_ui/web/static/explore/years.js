// @ts-check
// Documents by year: a row of bars for each of the commonest concepts.

import { counted, el } from "../dom.js";
import { noConcepts } from "./concepts.js";
import { brief, conceptName, nothing, opener, rowKey, withArrowKeys } from "./parts.js";

/**
 * @typedef {[number, number]} Period Its first and last year.
 * @typedef {[number, number][]} Counts Each year that has any documents, with their number.
 */

/**
 * Single years, or else as many together as make `most` bars or fewer.
 * @param {number[]} years In order. @param {number} most @returns {Period[]}
 */
export function periodsOf(years, most) {
  const [first, last] = [years[0], years[years.length - 1]];
  /** @param {number} size */
  const count = (size) => Math.floor(last / size) - Math.floor(first / size) + 1;
  const size = [1, 2, 5, 10, 20, 50].find((candidate) => count(candidate) <= most) ?? 100;
  return Array.from({ length: count(size) }, (_, index) => {
    const start = (Math.floor(first / size) + index) * size;
    return [Math.max(first, start), Math.min(last, start + size - 1)];
  });
}

/** @param {Counts} counts @param {Period} period */
export function documentsIn(counts, [first, last]) {
  return counts.reduce(
    (sum, [year, count]) => sum + (first <= year && year <= last ? count : 0),
    0,
  );
}

/** @param {Period} period */
export const periodName = ([first, last]) => (first === last ? `${first}` : `${first}–${last}`);

const MAX_BARS = 14;

/** @param {import("./parts.js").App} app @returns {Promise<import("./listing.js").Drawn>} */
export async function drawYears(app) {
  if (!app.contents.years.length)
    return {
      node: nothing(
        "These documents have no years",
        "A year comes with a record from PubMed or a reference manager, or from a table's column “year”.",
      ),
    };
  const { documents, undated, concepts } = await app.ask("show_years", { filters: app.filters });
  if (!concepts.length) return { node: noConcepts(app) };
  const periods = periodsOf(
    documents.map(([year]) => year),
    MAX_BARS,
  );
  /** @param {Counts} counts */
  const binned = (counts) => periods.map((period) => documentsIn(counts, period));
  const most = Math.max(...concepts.flatMap((row) => binned(row.documents)));
  const totals = binned(documents);

  /** @param {import("../calls.js").ConceptYears} row */
  const line = ({ concept, documents: counts }) => {
    const subject = { concept: concept.key };
    const bars = binned(counts).map((count, index) => {
      const title = `${concept.name}, ${periodName(periods[index])}: ${count} of ${counted(totals[index], "document")}`;
      const properties = { "--share": count / most, title, "aria-label": title };
      const years = periods[index];
      return el(
        "td",
        count > 0 && opener(app, { ...subject, years }, ".column", properties, brief(count)),
      );
    });
    return el(
      "tr",
      { "--colour": app.colourOf(concept.type), "data-row": rowKey(subject) },
      el("th", { scope: "row" }, opener(app, subject, ".plain", conceptName(app, concept))),
      bars,
    );
  };
  /** @param {Period} period */
  const heading = ([first, last]) =>
    el("th", { scope: "col" }, first, last > first && el("small", `–${last}`));
  const table = el(
    "table.years",
    el(
      "thead",
      el("tr", el("td"), periods.map(heading)),
      el(
        "tr.totals",
        el("th", { scope: "row" }, "All documents"),
        totals.map((total) => el("td", brief(total))),
      ),
    ),
    el("tbody", concepts.map(line)),
  );
  return {
    node: withArrowKeys(table),
    footer: [
      el("span.extent", "Documents that mention each of the commonest concepts"),
      undated > 0 && el("span", `${counted(undated, "document")} without a year`),
    ],
    first: { concept: concepts[0].concept.key },
  };
}
