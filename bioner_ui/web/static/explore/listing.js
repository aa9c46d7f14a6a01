// @ts-check
// A table of findings that can be sorted, and that grows a page at a time.

import { counted, el, fill } from "../dom.js";
import { figure, rowKey, withArrowKeys } from "./parts.js";

/**
 * @typedef {import("./parts.js").App} App
 * @typedef {import("./parts.js").Subject} Subject
 * @typedef {{ node: HTMLElement, footer?: unknown, first?: Subject }} Drawn
 *   A view's table or chart, the line below it, and the subject whose evidence it opens with.
 */

/**
 * @template Row, Order
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} kind A class, for its width and alignment.
 * @property {string} [hint]
 * @property {Order} [order]
 * @property {(row: Row) => unknown} cell
 */

/**
 * @template Row, Order
 * @param {App} app
 * @param {object} listing
 * @param {string} listing.noun
 * @param {Row[]} listing.rows The first page.
 * @param {number} listing.total
 * @param {Column<Row, Order>[]} listing.columns
 * @param {Order} listing.order
 * @param {(order: Order) => void} listing.onOrder
 * @param {(row: Row) => Subject} listing.subjectOf
 * @param {(offset: number) => Promise<Row[]>} listing.load
 * @param {unknown} listing.legend
 * @returns {Drawn}
 */
export function drawListing(app, { noun, rows, total, columns, subjectOf, load, legend, ...sort }) {
  /** @param {Column<Row, Order>} column */
  const header = ({ heading, kind, hint = "", order }) => {
    const direction = order === "name" ? "ascending" : "descending";
    const properties = {
      scope: "col",
      title: hint,
      ...(order === sort.order && { "aria-sort": direction }),
    };
    const onclick = () => order && sort.onOrder(order);
    return el(`th.${kind}`, properties, order ? el("button.sort", { onclick }, heading) : heading);
  };
  /** @param {Row} row */
  const line = (row) =>
    el(
      "tr",
      { "data-row": rowKey(subjectOf(row)), onclick: () => app.choose(subjectOf(row)) },
      columns.map(({ kind, cell }) => el(`td.${kind}`, cell(row))),
    );
  const body = el("tbody", rows.map(line));
  const table = el("table.listing", el("thead", el("tr", columns.map(header))), body);
  const extent = el("span.extent", { role: "status" });
  const showMore = async () => {
    more.disabled = true;
    try {
      body.append(...(await load(body.rows.length)).map(line));
    } finally {
      more.disabled = false;
    }
    update();
  };
  const more = el("button.more", { onclick: () => app.guarded(showMore) }, "Show more");
  const update = () => {
    more.hidden = body.rows.length >= total;
    fill(extent, !more.hidden && `${figure(body.rows.length)} of `, counted(total, noun));
    withArrowKeys(table);
  };
  update();
  return { node: el("", table, more), footer: [extent, legend], first: subjectOf(rows[0]) };
}
