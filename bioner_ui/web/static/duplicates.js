// @ts-check
// The papers that came more than once, and what became of each.

import { counted, el, table } from "./dom.js";

/** @typedef {import("./calls.js").ImportedDuplicate} DuplicateRow */

const MAX_ROWS = 1000;

/**
 * @param {DuplicateRow[]} rows
 * @param {{ open?: boolean }} options
 */
export function duplicateList(rows, { open = false } = {}) {
  if (!rows.length) return null;
  const leftOut = rows.filter((row) => row.outcome === "left out").length;
  const share =
    leftOut === rows.length ? "" : leftOut ? `${leftOut.toLocaleString("en")} ` : "none ";
  return el(
    "details.duplicates",
    { open },
    el("summary", `${counted(rows.length, "duplicate")}, ${share}left out`),
    table(["Paper", "Same as", "Matched by", "Outcome"], rows.slice(0, MAX_ROWS).map(cells)),
    rows.length > MAX_ROWS &&
      el(
        "p.quiet",
        `These are the first ${MAX_ROWS.toLocaleString("en")}. `,
        el("code", "bioner duplicates"),
        " lists all.",
      ),
  );
}

/** @param {DuplicateRow} row */
function cells(row) {
  /** @param {string} text */
  const below = (text) => text && el("small.quiet", text);
  return [
    [row.opening, below([row.id, row.source].filter(Boolean).join(" in "))],
    [row.original_id, below(`in ${row.original_source}`)],
    row.matched_by,
    [row.outcome[0].toUpperCase() + row.outcome.slice(1), below(row.reason)],
  ];
}
