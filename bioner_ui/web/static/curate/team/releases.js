// @ts-check
// The Releases page: freezing the gold under a name, and downloading it.

import { attempt, checkbox, dangerDialog, field, openDialog, select } from "../../dialog.js";
import { counted, download, el, fill, messages, table } from "../../dom.js";
import { markdown } from "../guideline.js";
import { day, number } from "./wording.js";

/**
 * @typedef {import("./desks.js").App} App
 * @typedef {import("../../calls.js").Release} Release
 */

const INTRODUCTION =
  "A release freezes the gold under a name, with splits and a dataset card. A document keeps " +
  "its split in every later release, so scores stay comparable as the project grows.";

/** @param {App} app */
export async function releasesPage(app) {
  const values = { project_id: app.project.id };
  const releases = await app.call("list_releases", values);
  const problems = el("");
  const reload = () => app.guarded(() => app.show("Team"));
  /**
   * @param {string} label
   * @param {() => unknown} work
   */
  const action = (label, work, selector = "button.link") => {
    const button = el(selector, { onclick: () => attempt(button, problems, work) }, label);
    return button;
  };

  /** @param {Release} release */
  const row = (release) => {
    const { name, at, documents } = release;
    const showCard = async () => {
      const card = markdown(await app.call("release_card", { ...values, name }));
      const { node } = openDialog(app, "Dataset card", card);
      node.classList.add("wide");
      node.scrollTop = 0;
    };
    const remove = async () => {
      const warning =
        "It cannot be made again, once the gold has changed. Splits stay as they are.";
      const run = () => app.call("delete_release", { ...values, name }).then(() => true);
      if (await dangerDialog(app, `Delete ${name}?`, warning, "Delete", /** @type {any} */ (run)))
        await reload();
    };
    return [
      el("strong", name),
      day(at),
      ...Object.values(documents).map(number),
      el(
        ".group.actions",
        action("Card", showCard),
        action("Download…", () => downloadDialog(app, release)),
        action("Delete…", remove),
      ),
    ];
  };
  const make = async () => (await releaseDialog(app, releases[0])) && reload();
  return el(
    ".card.view",
    el(".row", el("h2", "Releases"), action("New release…", make, "button.primary")),
    el("p.quiet", INTRODUCTION),
    problems,
    releases.length > 0 &&
      table(["Release", "Date", "Train", "Development", "Test", "Actions"], releases.map(row)),
  );
}

/**
 * @param {App} app
 * @param {Release | undefined} last
 */
function releaseDialog(app, last) {
  const plan = last?.plan ?? { dev: 0.1, test: 0.1, seed: 0 };
  const name = el("input", {
    type: "text",
    required: true,
    autofocus: true,
    maxLength: 60,
    value: last ? "" : "1.0",
  });
  const [dev, test] = [plan.dev, plan.test].map((share) =>
    el("input", {
      type: "number",
      min: 0,
      max: 100,
      required: true,
      value: Math.round(100 * share),
    }),
  );
  const seed = el("input", { type: "number", required: true, value: plan.seed });
  const run = async () => {
    await app.allSaved();
    const wanted = { dev: dev.value / 100, test: test.value / 100, seed: +seed.value };
    return app.call("make_release", { project_id: app.project.id, name: name.value, plan: wanted });
  };
  const content = [
    field("Name", name, last && `The last was ${last.name}.`),
    el(".three", field("Development, in %", dev), field("Test, in %", test), field("Seed", seed)),
    el("p.quiet", "These apply to documents that no release has had. The rest are for training."),
  ];
  const action = /** @type {any} */ ({ label: "Release", run });
  return openDialog(app, "New release", content, action).closed;
}

/**
 * @param {App} app
 * @param {Release} release
 */
function downloadDialog(app, { name, curators }) {
  const format = select(app.lists.writable, { autofocus: true });
  const [withCurators, withCuratorsRow] = checkbox("Add each curator's own layer");
  const outcome = el("");
  const run = async () => {
    fill(outcome);
    const exported = await app.call("download_release", {
      project_id: app.project.id,
      name,
      format: format.value,
      with_curators: withCurators.checked,
    });
    download(exported.download);
    fill(
      outcome,
      el("p", { role: "status" }, `Exported ${counted(exported.documents, "document")}.`),
      messages("notice", exported.notices),
    );
    dialog.cancel.textContent = "Close";
  };
  const hint = "A zip with a file for each split, the dataset card and the guideline.";
  const content = [field("Format", format, hint), curators.length > 0 && withCuratorsRow, outcome];
  const action = /** @type {any} */ ({ label: "Download", run });
  const dialog = openDialog(app, `Download ${name}`, content, action);
}
