// @ts-check
// The part of Settings that chooses which sections of a full text are curated.

import { checkbox } from "../dialog.js";
import { el } from "../dom.js";

const HELP =
  "These get suggestions, and are what finishing a paper covers. The others stay unlabelled. " +
  "A change tags the project's papers again.";

/**
 * @param {{ lists: import("../calls.js").CurateOverview,
 *   project: import("../calls.js").OpenProject }} app
 * @returns {{ nodes: HTMLElement[], read: () => string[] }}
 */
export function sectionSettings({ lists, project }) {
  const boxes = lists.sections.map((name) => {
    const [input, label] = checkbox(name[0].toUpperCase() + name.slice(1), {
      checked: project.sections.includes(name),
    });
    return { name, input, label };
  });
  const labels = boxes.map(({ label }) => label);
  return {
    nodes: [
      el("h2", "Sections of a full text"),
      el("p.quiet", HELP),
      el("fieldset.group.section-choices", { "aria-label": "Sections of a full text" }, labels),
    ],
    read: () => boxes.filter(({ input }) => input.checked).map(({ name }) => name),
  };
}
