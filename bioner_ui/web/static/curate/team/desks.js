// @ts-check
// Which views a person has in a project, and whose work each shows: their own, or the gold.
// The server decides what they may see. This only keeps the page from offering anything else.

import { stored } from "../../api.js";
import { el } from "../../dom.js";

/**
 * @typedef {import("../../calls.js").OpenProject} Project
 * @typedef {object} App The Curate tab, as the team's views use it.
 * @property {Project} project
 * @property {import("../../calls.js").CurateOverview} lists
 * @property {import("../../calls.js").Call<import("../../calls.js").CurateCalls>} call
 * @property {(file: File) => Promise<string>} upload
 * @property {(view: string) => Promise<void>} show
 * @property {(id: string) => Promise<void>} showProject
 * @property {(work: () => unknown) => Promise<void>} guarded
 * @property {() => Promise<void>} allSaved
 * @property {string} [teamPage] The part of the Team view that was last shown.
 * @property {[number, number] | null} [wantedPlace] Where the next document is to open.
 */

const GOLD_SUFFIX = ":gold";

/** @param {Project} project */
export function viewsOf({ role, desk, has_own_work: hasOwnWork }) {
  if (desk === "whole") return ["Documents", "Consistency", "Summary", "Team", "Settings"];
  if (role === "curator") return ["Documents", "Consistency", "Summary"];
  const views = [...(hasOwnWork ? ["Documents"] : []), "Settle", "Consistency", "Summary"];
  return [...views, ...(role === "manager" ? ["Team", "Settings"] : ["Agreement"])];
}

/**
 * The view that a project opens with.
 * @param {Project} project
 */
export function firstView(project) {
  const wanted = [stored.get(`view:${project.bare_id}`), "Documents", "Team", "Settle"];
  return /** @type {string} */ (wanted.find((view) => viewsOf(project).includes(view)));
}

/**
 * The id to open the project with for a view. A report is on whichever work was open last.
 * @param {Project} project
 * @param {string} view
 */
export function idForView(project, view) {
  if (project.desk === "whole" || view === "Documents") return project.bare_id;
  const isOnGold = view === "Settle" || !viewsOf(project).includes("Documents");
  return isOnGold ? goldId(project.bare_id) : project.id;
}

/** @param {string} bareId */
export function goldId(bareId) {
  return bareId + GOLD_SUFFIX;
}

/**
 * The view that has the editor, for the work that is open.
 * @param {Project} project
 */
export function editorView(project) {
  return project.desk === "gold" ? "Settle" : "Documents";
}

/**
 * Says whose work a report is on, where it could be either.
 * @param {Project} project
 */
export function deskBadge({ desk, role }) {
  if (desk === "whole" || role === "curator") return null;
  return el("span.badge", desk === "gold" ? "In the gold" : "In your own work");
}

/**
 * The queue's filters that only some projects have, each as its value and label.
 * @param {Project} project
 */
export function extraStatuses({ desk, guideline_version: guidelineVersion }) {
  const forGold = [
    ["unsettled", "To settle"],
    ["changed", "Changed since merged"],
  ];
  return [
    ...(desk === "gold" ? forGold : []),
    ...(guidelineVersion > 1 ? [["outdated", "Earlier guideline"]] : []),
  ];
}

/**
 * In place of the editor, where a member of a team has no documents.
 * @param {Project} project
 */
export function emptyDesk({ desk }) {
  const [heading, advice] =
    desk === "own"
      ? ["Nothing is assigned to you yet", "Your documents appear here once they are shared out."]
      : ["Nothing to settle yet", "A document appears here once all of its curators finish it."];
  return el(".card.empty", el("h2", heading), el("p.quiet", advice));
}
