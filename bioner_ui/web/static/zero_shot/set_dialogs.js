// Dialogs about a whole set of types.

import { projectChanged } from "../api.js";
import { checkbox, dangerDialog, field, openDialog, select } from "../dialog.js";
import { counted, download, el, messages } from "../dom.js";

function nameInput(app, value = "") {
  return el("input", {
    type: "text",
    value,
    autofocus: true,
    required: true,
    maxLength: app.lists.longest_name,
  });
}

export function newSetDialog(app) {
  const name = nameInput(app);
  const [copy, copyRow] = checkbox(`Start from a copy of “${app.set.name}”`);
  const run = async () => {
    await app.saver.flush();
    await app.showSet(
      await app.call("create_set", { name: name.value, copy_of: copy.checked ? app.set.id : "" }),
    );
    return true;
  };
  openDialog(app, "New set of types", [field("Name", name), copyRow], { label: "Create", run });
}

export function setDialog(app) {
  const name = nameInput(app, app.set.name);
  const model = el("input", {
    type: "text",
    value: app.set.model,
    list: "describing-models",
    required: true,
  });
  const seen = { name: app.set.name, model: app.set.model };
  const run = async () => {
    const changed = { name: name.value.toWellFormed(), model: model.value.trim().toWellFormed() };
    const conflicts = await app.change("change_set", { changed, seen });
    Object.assign(seen, conflicts);
    const theirs = Object.entries(conflicts).map(([key, value]) => `the ${key} to “${value}”`);
    if (!theirs.length) return true;
    throw new Error(
      `Another window has changed ${theirs.join(" and ")}. Save again to keep yours.`,
    );
  };
  const onclick = () => {
    node.close();
    deleteDialog(app);
  };
  const others = "zero-shot, one that you fine-tuned, or an OpenBioNER checkpoint as hf:ORG/NAME.";
  const content = [
    field("Name", name),
    field("Model", model, app.lists.any_model && others),
    el(
      "datalist",
      { id: "describing-models" },
      app.lists.models.map((value) => el("option", { value })),
    ),
    el(".group", el("button.danger", { type: "button", onclick }, "Delete this set…")),
  ];
  const { node } = openDialog(app, "Settings of this set", content, { label: "Save", run });
}

function deleteDialog(app) {
  const run = async () => {
    await app.saver.settle();
    try {
      await app.call("delete_set", { set_id: app.set.id, revision: app.set.revision });
    } catch (error) {
      await app.saver.reload();
      throw error;
    }
    app.saver.open(app.set);
    await app.showSet(null);
    return true;
  };
  const warning =
    "Its types, wordings and scores go for good. Projects keep the types that were sent to them.";
  dangerDialog(app, `Delete “${app.set.name}”?`, warning, "Delete", run);
}

export function importDialog(app) {
  const file = el("input", { type: "file", required: true, autofocus: true });
  const run = async () => {
    const notices = await app.change("import_types", { upload: await app.upload(file.files[0]) });
    if (notices.length) openDialog(app, "Imported", messages("notice", notices));
    return true;
  };
  const hint =
    "JSON, CSV or Excel, with “name” and “description”. A type that is here gets the new wording, and keeps its earlier ones.";
  openDialog(app, "Import types", field("Types file", file, hint), { label: "Import", run });
}

export function exportDialog(app) {
  const format = select(
    [
      ["json", "JSON"],
      ["csv", "CSV"],
    ],
    { autofocus: true },
  );
  const run = async () => {
    download(await app.ask("export_types", { format: format.value }));
    return true;
  };
  const hint = "It holds the types that are switched on, and works with bioner tag --types.";
  openDialog(app, "Export types", field("Format", format, hint), { label: "Download", run });
}

export function sendDialog(app) {
  const { projects } = app.lists;
  const title = "Send the types to a project";
  if (!projects.length)
    return openDialog(app, title, el("p", "There is no project yet. Make one in the Curate tab."));
  const project = select(
    projects.map(({ id, name }) => [id, name]),
    { autofocus: true },
  );
  const run = async () => {
    const documents = await app.ask("send", { project_id: project.value });
    projectChanged(project.value);
    const done = `Tagging has begun on ${counted(documents, "document")}. The suggestions appear in the Curate tab.`;
    openDialog(app, "Sent", el("p", done));
    return true;
  };
  const hint =
    "The types that are on are suggested beside the project's own, in its documents and in new ones. They replace any that were sent before. A finished document must be reopened to show them.";
  openDialog(app, title, field("Project", project, hint), { label: "Send", run });
}
