// @ts-check
// What passes between Explore and the other tabs: results to explore, and a place to edit.

import { projectChanged, stored } from "../api.js";

/** @typedef {import("../calls.js").FindingsSource} Source */

export const requests = {
  /** @type {Source | null} The Tag tab's results, unless they are only its opening example. */
  tagged: null,
  /** @type {Source | null} What Explore is to open when it is next shown. */
  source: null,
  /** @type {{ project: string, document: number, offset: number } | null} */
  place: null,
};

/** A narrow window keeps some tabs in a menu. @param {string} name */
function showTab(name) {
  const tabs = /** @type {NodeListOf<HTMLElement>} */ (
    document.querySelectorAll("[role=tab], .overflow-dropdown button")
  );
  Array.from(tabs)
    .findLast((tab) => tab.textContent?.trim() === name)
    ?.click();
}

/** @param {Source} source */
export function explore(source) {
  requests.source = source;
  showTab("Explore");
}

/**
 * The Curate tab remembers a place of its own in a team's gold.
 * @param {{ project: string, isTeamsGold: boolean, document: number, offset: number }} place
 */
export function openInEditor({ project, isTeamsGold, document, offset }) {
  const desk = isTeamsGold ? `${project}:gold` : project;
  requests.place = { project: desk, document, offset };
  stored.set(`document:${desk}`, document);
  stored.set(`view:${project}`, isTeamsGold ? "Settle" : "Documents");
  showTab("Curate");
  projectChanged(project);
}

/**
 * The offset that Explore asked the editor to go to in this document, once.
 * @param {string} project @param {number} document
 */
export function takeAskedOffset(project, document) {
  const { place } = requests;
  if (place?.project !== project || place.document !== document) return null;
  requests.place = null;
  return place.offset;
}
