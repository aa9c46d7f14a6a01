// @ts-check
// The table of pairs.

import { counted, el } from "../dom.js";
import { drawListing } from "./listing.js";
import {
  ANY_RELATION,
  conceptName,
  countButton,
  nothing,
  opener,
  relationLabel,
  relationLook,
  relationTitle,
  SHARED_SENTENCE,
} from "./parts.js";

/**
 * @typedef {import("../calls.js").PairCount} Pair
 * @typedef {import("../calls.js").ExploreCalls["list_pairs"]["values"]["order"]} Order
 * @typedef {import("./listing.js").Column<Pair, Order>} Column
 */

/** @param {Pair} pair */
const subjectOf = ({ first, second }) => ({ concept: first.key, other: second.key });

/** @param {import("./parts.js").App} app @returns {Promise<import("./listing.js").Drawn>} */
export async function drawPairs(app) {
  const { filters } = app;
  const load = (offset = 0) => app.ask("list_pairs", { filters, order: app.pairOrder, offset });
  const { pairs, total } = await load();
  if (!total) return { node: noPairs(app) };
  // In the usual order, pairs with a relation come first, so the first page tells if there are any.
  const hasRelations =
    app.pairOrder === "related"
      ? pairs.some((pair) => pair.related)
      : app.contents.relations.length > 0;
  const most = Math.max(...pairs.map((pair) => pair.documents));
  const [firstType, secondType] = filters.types?.length === 2 ? filters.types : [];

  /** @param {Pair} pair */
  const chips = (pair) =>
    pair.relations.map((relation) =>
      opener(
        app,
        { ...subjectOf(pair), relation: relation.relation },
        `.relation${relationLook(relation)}`,
        { title: relationTitle(relation) },
        relationLabel(relation),
      ),
    );
  /** @param {"first" | "second"} end @param {string | undefined} heading @returns {Column} */
  const conceptColumn = (end, heading) => ({
    heading: heading ?? "Concept",
    kind: "name",
    cell: (pair) => opener(app, { concept: pair[end].key }, ".plain", conceptName(app, pair[end])),
  });
  /** @type {(Column | false)[]} */
  const columns = [
    conceptColumn("first", firstType),
    hasRelations && { heading: "Relation", kind: "relations", cell: chips },
    conceptColumn("second", secondType),
    hasRelations && {
      heading: "Related",
      kind: "counts",
      hint: "Documents with a relation between the two",
      order: "related",
      cell: (pair) =>
        countButton(
          app,
          { ...subjectOf(pair), relation: ANY_RELATION },
          { count: pair.related, most, label: "with a relation" },
        ),
    },
    {
      heading: "Same sentence",
      kind: "counts.shared",
      hint: "Documents in which the two share a sentence",
      order: hasRelations ? "shared" : "related",
      cell: (pair) =>
        countButton(
          app,
          { ...subjectOf(pair), relation: SHARED_SENTENCE },
          { count: pair.shared, most, label: "in the same sentence" },
        ),
    },
    {
      heading: "× chance",
      kind: "ratio",
      hint: "The pair's documents, divided by the number that would mention both by chance",
      order: "chance",
      cell: chance,
    },
  ];
  return drawListing(app, {
    noun: "pair",
    rows: pairs,
    total,
    columns: columns.filter((column) => column !== false),
    order: app.pairOrder,
    onOrder: (order) => app.change(() => (app.pairOrder = order)),
    subjectOf,
    load: async (offset) => (await load(offset)).pairs,
    legend: hasRelations ? relationLegend() : el("span", NO_RELATION),
  });
}

const NO_RELATION =
  "These only share sentences, which proves no relation. Counts are of documents.";

function relationLegend() {
  return el(
    "span.legend",
    el("span.relation.curated", "✓ curated"),
    el("span.relation.imported", "imported"),
    el("span.relation.model", "a model's guess"),
  );
}

/** @param {Pair} pair */
function chance({ documents, expected, is_beyond_chance: isBeyond }) {
  const ratio = documents / expected;
  const rounded = (/** @type {number} */ value) =>
    value.toLocaleString("en", { minimumSignificantDigits: 2, maximumSignificantDigits: 2 });
  const verdict = isBeyond ? "That is clearly more." : "Chance could explain that.";
  const title = `${counted(documents, "document")}, where chance would give ${rounded(expected)}. ${verdict}`;
  return el(isBeyond ? "strong" : "span.quiet", { title }, `${rounded(ratio)}×`);
}

/** @param {import("./parts.js").App} app */
export function noPairs(app) {
  return nothing(
    "No pairs",
    "No two such concepts have a relation or share a sentence. ",
    app.clearButton(),
  );
}
