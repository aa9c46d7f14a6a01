// @ts-check
// A concept in the middle, with its strongest partners in a column on either side.
// Columns keep every name level and legible, which a force layout does not.

import { counted, el } from "../dom.js";
import { noConcepts } from "./concepts.js";
import { brief, figure, nothing, opener, rowKey } from "./parts.js";

/**
 * @typedef {import("../calls.js").Tie} Tie
 * @typedef {{ x: number, y: number }} Point In percent of the drawing's width and height.
 */

const CENTRE = { x: 50, y: 50 };
const MAX_ROW_GAP = 17;

/** @param {import("./parts.js").App} app @returns {Promise<import("./listing.js").Drawn>} */
export async function drawNetwork(app) {
  const { filters } = app;
  const { concepts, ties, partners } = await app.ask("show_network", {
    filters,
    centre: app.centre,
  });
  const [centre] = concepts;
  if (!centre) return { node: noConcepts(app) };
  if (!partners)
    return {
      node: nothing(`${centre.name} is in no such pair`, app.clearButton()),
      first: { concept: centre.key },
    };
  const points = layOut(concepts.map((concept) => app.contents.types.indexOf(concept.type)));
  const spokes = ties.filter(({ first, second }) => first === 0 || second === 0);
  const most = Math.max(...ties.map((tie) => tie.documents));
  /** @param {Tie} tie */
  const subjectOf = ({ first, second }) => ({
    concept: concepts[Math.min(first, second)].key,
    other: concepts[Math.max(first, second)].key,
  });

  const paths = ties.map((tie) => {
    const [near, far] = [Math.min(tie.first, tie.second), Math.max(tie.first, tie.second)];
    const path = svg("path", {
      d: curve(points[near], points[far]),
      class: [
        near ? "among" : "spoke",
        tie.related ? "related" : "shared",
        tie.is_guess ? "guess" : "",
      ].join(" "),
      "stroke-width": 1 + 4 * Math.sqrt(tie.documents / most) * (most > 1 ? 1 : 0.2),
      "data-row": rowKey(subjectOf(tie)),
    });
    path.style.setProperty("--colour", app.colourOf(concepts[far].type));
    return path;
  });
  /** Shows a partner's own ties to the other partners. @param {number | null} position */
  const light = (position) =>
    ties.forEach(({ first, second }, index) =>
      paths[index].classList.toggle("lit", position === first || position === second),
    );

  /** @param {Tie} tie */
  const partner = (tie) => {
    const position = tie.first + tie.second;
    const [concept, { x, y }] = [concepts[position], points[position]];
    const label = `${centre.name} and ${concept.name}: ${counted(tie.documents, "document")}`;
    const recentre = {
      title: `Put ${concept.name} in the middle`,
      onclick: () => app.showNetwork(concept.key),
    };
    const node = el(
      x < CENTRE.x ? ".partner.left" : ".partner.right",
      { "--x": `${x}%`, "--y": `${y}%`, "--colour": app.colourOf(concept.type) },
      opener(
        app,
        subjectOf(tie),
        ".knot",
        { "aria-label": label, title: label },
        brief(tie.documents),
      ),
      el(
        "button.plain",
        recentre,
        el("span", concept.name),
        tie.related > 0 && el("small", tie.words.join(", ")),
      ),
    );
    node.onpointerenter = () => light(position);
    node.onpointerleave = () => light(null);
    node.addEventListener("focusin", () => light(position));
    node.addEventListener("focusout", () => light(null));
    return node;
  };
  const drawing = svg("svg", {
    viewBox: "0 0 100 100",
    preserveAspectRatio: "none",
    "aria-hidden": "true",
  });
  drawing.append(...paths);
  /** @param {Tie} tie */
  const place = (tie) => {
    const { x, y } = points[tie.first + tie.second];
    return y + (x < CENTRE.x ? 0 : 100);
  };
  const types = [...new Set(concepts.map((concept) => concept.type))];
  return {
    node: el(
      ".network",
      drawing,
      opener(
        app,
        { concept: centre.key },
        ".centre",
        { "--colour": app.colourOf(centre.type) },
        centre.name,
      ),
      spokes.toSorted((a, b) => place(a) - place(b)).map(partner),
    ),
    footer: [
      el(
        "span.extent",
        spokes.length < partners && `${figure(spokes.length)} of `,
        counted(partners, "partner"),
      ),
      el(
        "span.legend",
        types.map((type) => el("span.concept", { "--colour": app.colourOf(type) }, type)),
        spokes.some((tie) => tie.related && !tie.is_guess) && el("span.line.related", "relation"),
        spokes.some((tie) => tie.is_guess) && el("span.line.related.guess", "a model's relation"),
        el("span.line", "same sentence"),
      ),
    ],
    first: subjectOf(spokes.find(({ first, second }) => first + second === 1) ?? spokes[0]),
  };
}

/**
 * The centre's place, and then each partner's. Those of one type stay together, strongest first.
 * @param {number[]} typeRanks
 * @returns {Point[]}
 */
function layOut(typeRanks) {
  const positions = [...typeRanks.keys()].slice(1).sort((a, b) => typeRanks[a] - typeRanks[b]);
  const half = Math.ceil(positions.length / 2);
  const points = [CENTRE];
  for (const [side, column] of /** @type {const} */ ([
    [1, positions.slice(0, half)],
    [-1, positions.slice(half)],
  ])) {
    const gap = Math.min(MAX_ROW_GAP, 84 / Math.max(1, column.length - 1));
    column.forEach((position, row) => {
      const drop = (row - (column.length - 1) / 2) * gap;
      const reach = 17 + 8 * Math.sqrt(1 - (drop / 46) ** 2);
      points[position] = { x: CENTRE.x + side * reach, y: CENTRE.y + drop };
    });
  }
  return points;
}

/** @param {Point} from @param {Point} to */
function curve(from, to) {
  const isOneSide = (from.x - CENTRE.x) * (to.x - CENTRE.x) > 0;
  const bend = isOneSide ? (from.x + to.x + 2 * CENTRE.x) / 4 : (from.x + to.x) / 2;
  return `M ${from.x} ${from.y} C ${bend} ${from.y}, ${bend} ${to.y}, ${to.x} ${to.y}`;
}

/** @param {"svg" | "path"} tag @param {Record<string, string | number>} attributes */
function svg(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return node;
}
