// @ts-check
// The part of Settings for the project's own terms. Each change is saved at once.

import { attempt, dangerDialog } from "../dialog.js";
import { counted, el, fill, messages } from "../dom.js";

/**
 * @typedef {object} TermsApp
 * @property {import("../calls.js").OpenProject} project
 * @property {import("../calls.js").Call<import("../calls.js").CurateCalls>} call
 * @property {(file: File) => Promise<string>} upload
 * @property {() => Promise<boolean>} mayLeave
 * @property {(view: string) => Promise<void>} show
 * @property {string[]} [termNotices]
 */

const HELP =
  "A CSV or Excel file with the columns term, type and perhaps id. Each term is suggested " +
  "wherever it occurs, and the type none means never. Your decisions stay as they are.";

/**
 * @param {TermsApp} app
 * @returns {HTMLElement[]}
 */
export function termSettings(app) {
  const { id, terms } = app.project;
  const problems = el("", messages("notice", app.termNotices ?? []));
  app.termNotices = [];

  /** @param {string} upload Empty, to remove the terms. */
  const save = async (upload) => {
    /** @param {string | null} seen */
    const send = (seen) => app.call("save_terms", { project_id: id, upload, seen });
    try {
      app.termNotices = await send(terms.revision);
    } catch (error) {
      const { kind, message } = /** @type {Error & { kind?: string }} */ (error);
      if (kind !== "ConflictError") throw error;
      const verb = upload ? "Replace" : "Remove";
      if (!(await dangerDialog(app, `${verb} the newer terms?`, message, verb))) return;
      app.termNotices = await send(null);
    }
    // The terms may have brought types with them.
    await app.show("Settings");
  };
  const file = el("input", { type: "file", hidden: true, "aria-label": "Terms file" });
  const choose = el("button", terms.count ? "Replace the file…" : "Choose a file…");
  choose.onclick = async () => (await app.mayLeave()) && file.click();
  file.onchange = async () => {
    await attempt(choose, problems, async () => save(await app.upload(file.files[0])));
    file.value = "";
  };
  const remove = el("button", "Remove the terms");
  remove.onclick = async () => {
    fill(problems);
    const warning = "To use them again, you will need their file.";
    if ((await app.mayLeave()) && (await dangerDialog(app, "Remove the terms?", warning, "Remove")))
      await attempt(remove, problems, () => save(""));
  };
  const inUse = el("span", { role: "status" }, `${counted(terms.count, "term")} in use.`);
  return [
    el("h2", "Your own terms"),
    el("p.quiet", HELP),
    el(".group", file, choose, terms.count > 0 && [remove, inUse]),
    problems,
  ];
}
