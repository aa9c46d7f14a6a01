// @ts-check
// One type against another, as a table whose cells are shaded by their documents.

import { counted, el } from "../dom.js";
import { noPairs } from "./pairs.js";
import { brief, conceptName, figure, opener, subjectKey, withArrowKeys } from "./parts.js";

const SHADES = 5;

/** @param {import("./parts.js").App} app @returns {Promise<import("./listing.js").Drawn>} */
export async function drawHeatMap(app) {
  const { filters } = app;
  if (filters.types?.length !== 2) return { node: noPairs(app) };
  const { rows, columns, cells, pairs } = await app.ask("show_heat_map", { filters });
  if (!cells.length) return { node: noPairs(app) };
  const byPlace = new Map(cells.map((cell) => [`${cell.first} ${cell.second}`, cell]));
  const strongest = cells.reduce((best, cell) => (cell.documents > best.documents ? cell : best));
  const most = strongest.documents;
  /** @param {import("../calls.js").Tie} cell */
  const subjectOf = ({ first, second }) => ({
    concept: rows[first].key,
    other: columns[second].key,
  });

  /** @param {import("../calls.js").Tie} cell */
  const square = (cell) => {
    const { documents, related, words, is_guess: isGuess } = cell;
    // By logarithm, or one common pair would leave all the others pale.
    const shade = most > 1 ? Math.round(((SHADES - 1) * Math.log(documents)) / Math.log(most)) : 1;
    const title =
      `${rows[cell.first].name} and ${columns[cell.second].name}: ${counted(documents, "document")}` +
      (related
        ? `, ${figure(related)} with ${isGuess ? "a model's" : "a"} relation (${words.join("; ")})`
        : "");
    const properties = { title, "aria-label": title, "data-shade": shade };
    return opener(
      app,
      subjectOf(cell),
      related ? ".square.related" : ".square",
      properties,
      brief(documents),
    );
  };
  const headings = columns.map((concept) =>
    el(
      "th",
      { scope: "col" },
      opener(app, { concept: concept.key }, ".plain", { tabIndex: -1 }, conceptName(app, concept)),
    ),
  );
  const lines = rows.map((concept, row) =>
    el(
      "tr",
      el(
        "th",
        { scope: "row" },
        opener(app, { concept: concept.key }, ".plain", conceptName(app, concept)),
      ),
      columns.map((_, column) => {
        const cell = byPlace.get(`${row} ${column}`);
        return el("td", cell && square(cell));
      }),
    ),
  );
  const table = el(
    "table.heat-map",
    { "aria-label": `Documents for each ${filters.types.join(" and ")}` },
    el("thead", el("tr", el("td"), headings)),
    el("tbody", lines),
  );
  const shown = new Set(cells.map((cell) => subjectKey(subjectOf(cell)))).size;
  const shades = Array.from({ length: SHADES }, (_, shade) =>
    el("i.square", { "data-shade": shade }),
  );
  return {
    node: withArrowKeys(table),
    footer: [
      el("span.extent", shown < pairs && `${figure(shown)} of `, counted(pairs, "pair")),
      el(
        "span.legend",
        most > 1 && el("span.scale", "1", shades, counted(most, "document")),
        cells.some((cell) => cell.related) &&
          el("span.scale", el("i.square.related", { "data-shade": 0 }), "has a relation"),
      ),
    ],
    first: subjectOf(strongest),
  };
}
