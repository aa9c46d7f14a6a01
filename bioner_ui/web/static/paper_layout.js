// @ts-check
// The elements of a text's blocks: headings, captions, tables and paragraphs, in the text's order.

import { el } from "./dom.js";

/**
 * @typedef {import("./calls.js").Cell} Cell
 * @typedef {import("./calls.js").Block} Block
 * @typedef {{ start: number, end: number, node: HTMLElement }} DrawnBlock
 * @typedef {{ blocks: DrawnBlock[], blockAt: (offset: number) => number }} DrawnText
 */

// For guessing the height of what is off the screen, and not laid out yet.
const LINE_CHARS = 85;
// The page's own headings take the levels above.
const TOP_HEADING_LEVEL = 3;

/**
 * The element that holds a block's text.
 * @param {Block} block
 * @param {number} end
 * @returns {HTMLElement}
 */
export function blockElement({ start, label, kind, level = 1, cell }, end) {
  if (cell)
    return el(cell.header ? "th" : "td", { rowSpan: cell.row_span, colSpan: cell.column_span });
  return el(kind ? `.passage.passage-${kind}` : ".passage", {
    "data-section": label,
    "--lines": Math.ceil((end - start) / LINE_CHARS),
    ...(kind === "heading" && {
      role: "heading",
      "aria-level": TOP_HEADING_LEVEL + level - 1,
      "data-level": level,
    }),
  });
}

/**
 * The blocks' elements, with the cells gathered into tables.
 * @param {Block[]} blocks
 * @param {HTMLElement[]} elements
 * @returns {HTMLElement[]}
 */
export function withTables(blocks, elements) {
  /** @type {HTMLElement[]} */
  const arranged = [];
  /** @type {HTMLElement | null} */
  let body = null;
  blocks.forEach(({ cell }, index) => {
    if (!cell) {
      body = null;
      arranged.push(elements[index]);
      return;
    }
    if (cell.opens_table || !body) {
      body = /** @type {HTMLElement} */ (el("tbody"));
      arranged.push(el(".passage.passage-table", { tabIndex: 0 }, el("table", body)));
    }
    if (cell.opens_row || !body.lastElementChild) {
      body.append(el("tr"));
      arranged.at(-1)?.style.setProperty("--lines", String(body.childElementCount));
    }
    if (cell.empty_before) body.lastElementChild?.append(el("td", { colSpan: cell.empty_before }));
    body.lastElementChild?.append(elements[index]);
  });
  return arranged;
}

/**
 * Greys the sections that were passed over, and says so above each.
 * @param {DrawnText} text
 * @param {{ start: number, end: number }[]} sections
 * @param {string} remark
 */
export function greyOut(text, sections, remark) {
  for (const { node } of text.blocks) {
    node.classList.remove("passed-over");
    delete node.dataset.remark;
  }
  for (const { start, end } of sections) {
    const inside = text.blocks.slice(text.blockAt(start), text.blockAt(end - 1) + 1);
    for (const { node } of inside) node.classList.add("passed-over");
    inside[0].node.dataset.remark = remark;
  }
}
