// @ts-check
// The search and the filters. Each view shows those that apply to it.

import { checkbox, select } from "../dialog.js";
import { el, fill } from "../dom.js";

/**
 * @typedef {import("../calls.js").Contents} Contents
 * @typedef {import("../calls.js").Filters} Filters
 * @typedef {"Pairs" | "Concepts" | "Heat map" | "Network" | "Years"} View
 */

const SEARCH_PAUSE_MS = 250;
const MAX_SEARCH_CHARS = 300;
// A menu's value that no relation's words can be.
const ANY_RELATION = " ";
const NO_GUESSES = "none";
const SCORES = [
  ["0", "Any score"],
  ["0.7", "Score 0.7 or more"],
  ["0.9", "Score 0.9 or more"],
  ["0.99", "Score 0.99 or more"],
  [NO_GUESSES, "No model's guesses"],
];

export class FilterBar {
  /** @param {(hasSearched: boolean) => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    /** @type {HTMLElement} */
    this.node = el(".group.filter-bar", { role: "search" });
    /** @type {HTMLInputElement} */
    this.search = el("input", {
      type: "search",
      maxLength: MAX_SEARCH_CHARS,
      placeholder: "Search by name or id",
      "aria-label": "Search by name or id",
    });
    let timer = 0;
    this.search.oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(() => onChange(true), SEARCH_PAUSE_MS);
    };
    this.menus = el("span.menus");
    fill(this.node, this.search, this.menus);
    this.chosen = unfiltered();
    addEventListener("click", ({ target }) => {
      const open = this.node.querySelector("details[open]");
      if (open && !open.contains(/** @type {Node} */ (target))) open.removeAttribute("open");
    });
  }

  /** @param {string[]} pairTypes */
  reset(pairTypes = []) {
    this.search.value = "";
    this.chosen = { ...unfiltered(), pairTypes: [pairTypes[0] ?? "", pairTypes[1] ?? ""] };
  }

  /** Drops whatever was chosen that the documents no longer have. @param {Contents} contents */
  fit({ types, relations, years }) {
    const { chosen } = this;
    const known = (/** @type {string} */ type) => (types.includes(type) ? type : "");
    chosen.pairTypes = chosen.pairTypes.map(known);
    chosen.type = known(chosen.type);
    chosen.partnerType = known(chosen.partnerType);
    if (!relations.length || ![ANY_RELATION, ...relations].includes(chosen.relation))
      chosen.relation = "";
    if (!years.includes(Number(chosen.firstYear))) chosen.firstYear = "";
    if (!years.includes(Number(chosen.lastYear))) chosen.lastYear = "";
  }

  /** @param {View} view @param {Contents} contents @returns {Filters} */
  read(view, contents) {
    const { relation, score, firstYear, lastYear, leftOut } = this.chosen;
    const isOfPairs = view !== "Concepts" && view !== "Years";
    return {
      search: this.search.value.replace(/\p{Surrogate}/gu, ""),
      types: this.types(view, contents).filter(Boolean),
      relation: isOfPairs ? relation.trim() : "",
      only_related: isOfPairs && relation === ANY_RELATION,
      // Left out, the server takes all but the references.
      ...(String([...leftOut]) !== String([...unfiltered().leftOut]) && {
        sections: contents.sections.filter((section) => !leftOut.has(section)),
      }),
      first_year: firstYear ? Number(firstYear) : null,
      last_year: lastYear ? Number(lastYear) : null,
      lowest_score: Number(score) || 0,
      no_guesses: score === NO_GUESSES,
    };
  }

  /** "" stands for any type, which a heat map cannot have. @param {View} view @param {Contents} contents */
  types(view, { usual_types: usual }) {
    const { pairTypes, type, partnerType } = this.chosen;
    if (view === "Pairs") return pairTypes;
    if (view === "Heat map") return pairTypes.map((chosen, end) => chosen || (usual[end] ?? ""));
    return [view === "Network" ? partnerType : type];
  }

  /** @param {View} view @param {Contents} contents */
  draw(view, contents) {
    const { chosen } = this;
    /** @param {string} label @param {string[][]} options @param {string} value @param {(value: string) => void} set */
    const menu = (label, options, value, set) => {
      const node = select(options, { value, "aria-label": label });
      node.onchange = () => {
        set(node.value);
        this.onChange(false);
      };
      return node;
    };
    /** @param {string} any @param {(string | number)[]} names */
    const options = (any, names) => [
      ...(any ? [["", any]] : []),
      ...names.map((name) => [`${name}`, `${name}`]),
    ];
    const types = this.types(view, contents);
    const anyName = view === "Network" ? "Partners of any type" : "Any type";
    const anyType = view === "Heat map" ? "" : anyName;
    /** @param {string} label @param {(value: string) => void} set @param {number} end */
    const typeMenu = (label, set, end = 0) =>
      menu(label, options(anyType, contents.types), types[end], set);
    const typeMenus =
      types.length === 2
        ? el(
            "span.group",
            typeMenu("First type", (type) => (chosen.pairTypes[0] = type)),
            el("span.quiet", "with"),
            typeMenu("Second type", (type) => (chosen.pairTypes[1] = type), 1),
          )
        : typeMenu("Type", (type) => (chosen[view === "Network" ? "partnerType" : "type"] = type));
    const relations = [
      ["", "Related or in one sentence"],
      [ANY_RELATION, "With any relation"],
      ...options("", contents.relations),
    ];
    const isOfPairs = view !== "Concepts" && view !== "Years";
    fill(
      this.menus,
      contents.types.length > 0 && typeMenus,
      isOfPairs &&
        contents.relations.length > 0 &&
        menu("Relation", relations, chosen.relation, (words) => (chosen.relation = words)),
      contents.sections.some((section) => section !== "other") &&
        this.sectionMenu(contents.sections),
      contents.years.length > 1 &&
        el(
          "span.group",
          menu(
            "First year",
            options("From any year", contents.years),
            chosen.firstYear,
            (year) => (chosen.firstYear = year),
          ),
          el("span.quiet", "to"),
          menu(
            "Last year",
            options("any year", contents.years),
            chosen.lastYear,
            (year) => (chosen.lastYear = year),
          ),
        ),
      menu("Lowest score", SCORES, chosen.score, (score) => (chosen.score = score)),
    );
  }

  /** @param {string[]} sections */
  sectionMenu(sections) {
    const { leftOut } = this.chosen;
    const summary = el("summary");
    const summarise = () => {
      const kept = sections.filter((section) => !leftOut.has(section));
      const some =
        kept.length === 1 ? `Only the ${kept[0]}` : `${kept.length} of ${sections.length} sections`;
      summary.textContent = kept.length === sections.length ? "All sections" : some;
    };
    const boxes = sections.map((section) => {
      const onchange = () => {
        if (!leftOut.delete(section)) leftOut.add(section);
        summarise();
        this.onChange(false);
      };
      return checkbox(section, { checked: !leftOut.has(section), onchange })[1];
    });
    summarise();
    const node = el("details.menu", summary, el(".choices", boxes));
    node.onkeydown = (/** @type {KeyboardEvent} */ { key }) => {
      if (key !== "Escape") return;
      node.open = false;
      summary.focus();
    };
    return node;
  }
}

function unfiltered() {
  return {
    pairTypes: ["", ""],
    type: "",
    partnerType: "",
    relation: "",
    leftOut: new Set(["references"]),
    firstYear: "",
    lastYear: "",
    score: "0",
  };
}
