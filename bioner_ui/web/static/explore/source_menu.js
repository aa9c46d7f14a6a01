// @ts-check
// Choosing what to explore: the sample, the Tag tab's results, a project, files or a folder.

import { projectChanged, stored } from "../api.js";
import { field, openDialog } from "../dialog.js";
import { el } from "../dom.js";
import { requests } from "./requests.js";

/** @typedef {import("./requests.js").Source} Source */

/** @type {Source} */
export const SAMPLE = { kind: "sample" };

/** @param {Source} source */
export const sourceKey = ({ kind, name = "", model = "", uploads = [] }) =>
  JSON.stringify([kind, name, model, uploads]);

/** @param {import("./parts.js").App} app */
export function sourceMenu(app) {
  const { projects } = app.lists;
  /** @type {[Source, string][]} */
  const others = [[SAMPLE, "A sample of invented abstracts"]];
  if (requests.tagged) others.push([requests.tagged, "The Tag tab's results"]);
  /** @type {[Source, string][]} */
  const ofProjects = projects.map(([name, title]) => [{ kind: "project", name }, title]);
  const isShown = (/** @type {[Source, string]} */ [source]) =>
    sourceKey(source) === sourceKey(app.source);
  if (![...others, ...ofProjects].some(isShown)) {
    const isOutdated = app.source.kind === "tagged";
    others.push([app.source, isOutdated ? "The Tag tab's earlier results" : app.title]);
  }
  /** @param {[Source, string]} choice */
  const option = ([source, title]) => el("option", { value: sourceKey(source) }, title);
  const menu = el(
    "select",
    { "aria-label": "Documents to explore", value: sourceKey(app.source) },
    others.map(option),
    projects.length > 0 && el("optgroup", { label: "Projects" }, ofProjects.map(option)),
  );
  menu.onchange = () => {
    const chosen = [...others, ...ofProjects].find(([source]) => sourceKey(source) === menu.value);
    if (chosen) app.guarded(() => app.open(chosen[0]));
  };
  return el(".group", menu, el("button", { onclick: () => chooseFiles(app) }, "Open…"));
}

/** Only a project can be corrected. @param {import("./parts.js").App} app */
export function keepButton(app) {
  const { source } = app;
  const onclick = async () => {
    const name = el("input", { type: "text", required: true, autofocus: true });
    const hint =
      "The documents are kept there. Each sentence of evidence then opens in the editor.";
    const run = () => app.call("keep_as_project", { source, name: name.value });
    const content = field("Name of the new project", name, hint);
    const id = await ask(app, "Correct in a project", content, { label: "Create", run });
    if (!id) return;
    await app.guarded(async () => {
      app.lists = await app.call("list_sources");
      await app.open({ kind: "project", name: id });
    });
    projectChanged(id);
  };
  const canKeep = source.kind === "tagged" || source.kind === "files";
  return canKeep && el("button", { onclick }, "Correct in a project…");
}

/** @param {import("./parts.js").App} app */
async function chooseFiles(app) {
  const files = el("input", { type: "file", multiple: true });
  const folder = el("input", { type: "text", value: stored.get("explored-folder") ?? "" });
  files.onchange = () => (folder.value = "");
  folder.oninput = () => (files.value = "");
  const content = [
    field(
      "Files that have mentions",
      files,
      "Such as PubTator, BioC or JSON Lines. Their relations are kept. To start from papers, use the Tag tab.",
    ),
    app.lists.may_open_folders &&
      field(
        "Or the path of a large run's folder",
        folder,
        "It is indexed once. After that, only new or changed files are read.",
      ),
  ];
  /** @returns {Promise<Source>} */
  const run = async () => {
    const uploads = [];
    for (const file of files.files) uploads.push(await app.upload(file));
    if (uploads.length) return { kind: "files", uploads };
    if (!folder.isConnected || !folder.value.trim()) throw new Error("Choose something to open.");
    stored.set("explored-folder", folder.value);
    return { kind: "folder", name: folder.value };
  };
  const source = await ask(app, "Explore tagged documents", content, { label: "Open", run });
  if (source) await app.guarded(() => app.open(source));
}

/**
 * What the dialog's action gave, or null if it was cancelled.
 * @template Answer
 * @param {import("./parts.js").App} app @param {string} title @param {unknown} content
 * @param {{ label: string, run: () => Promise<Answer> }} action
 * @returns {Promise<Answer | null>}
 */
function ask(app, title, content, action) {
  return openDialog(app, title, content, /** @type {any} */ (action)).closed;
}
