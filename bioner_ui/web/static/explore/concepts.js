// @ts-check
// The table of concepts.

import { el } from "../dom.js";
import { drawListing } from "./listing.js";
import { conceptId, conceptName, countButton, nothing, opener } from "./parts.js";

/**
 * @typedef {import("../calls.js").ConceptCount} Count
 * @typedef {import("../calls.js").ExploreCalls["list_concepts"]["values"]["order"]} Order
 * @typedef {import("./listing.js").Column<Count, Order>} Column
 */

/** @param {Count} count */
const subjectOf = ({ concept, mentions }) => ({ concept: concept.key, negated: !mentions });

/** @param {import("./parts.js").App} app @returns {Promise<import("./listing.js").Drawn>} */
export async function drawConcepts(app) {
  const { filters, conceptOrder: order } = app;
  const load = (offset = 0) => app.ask("list_concepts", { filters, order, offset });
  const { concepts, total } = await load();
  if (!total) return { node: noConcepts(app) };
  /** @param {string} heading @param {"documents" | "mentions" | "negated"} field @returns {Column} */
  const countColumn = (heading, field) => {
    const scale = field === "documents" ? field : "mentions";
    const most = Math.max(1, ...concepts.map((count) => count[scale]));
    const negated = field === "negated";
    return {
      heading,
      kind: negated ? "counts.shared" : "counts",
      hint: negated ? "Such as “no evidence of pneumonia”. They are in no other count." : "",
      order: field,
      cell: (count) =>
        countButton(
          app,
          { concept: count.concept.key, negated },
          { count: count[field], most, label: field },
        ),
    };
  };
  /** @param {Count} count */
  const named = (count) => {
    const { name } = count.concept;
    const seen = new Set([name.toLowerCase()]);
    const isNew = (/** @type {string} */ text) =>
      !seen.has(text.toLowerCase()) && seen.add(text.toLowerCase());
    const others = count.spellings.filter(isNew).join(", ");
    return [
      opener(app, subjectOf(count), ".plain", conceptName(app, count.concept)),
      others && el("span.spellings", { title: others }, others),
    ];
  };
  return drawListing(app, {
    noun: "concept",
    rows: concepts,
    total,
    columns: [
      { heading: "Concept", kind: "name", order: "name", cell: named },
      { heading: "Type", kind: "kind", cell: ({ concept }) => concept.type },
      { heading: "Id", kind: "id", cell: ({ concept }) => conceptId(concept) },
      countColumn("Documents", "documents"),
      countColumn("Mentions", "mentions"),
      countColumn("Negated", "negated"),
    ],
    order,
    onOrder: (chosen) => app.change(() => (app.conceptOrder = /** @type {Order} */ (chosen))),
    subjectOf,
    load: async (offset) => (await load(offset)).concepts,
    legend: el("span", "Names with the same id are merged."),
  });
}

/** @param {import("./parts.js").App} app */
export function noConcepts(app) {
  return nothing("No concepts", "None passes the search and the filters. ", app.clearButton());
}
