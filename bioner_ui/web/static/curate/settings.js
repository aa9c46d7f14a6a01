// The Settings view, and creating, restoring and deleting projects.

import { el, messages } from "../dom.js";
import { attempt, dangerDialog, field, openDialog, select } from "../dialog.js";
import { attributeSettings } from "./attribute_settings.js";
import { relationSettings } from "./link_settings.js";
import { sectionSettings } from "./section_settings.js";
import { termSettings } from "./term_settings.js";
import { vocabularySettings } from "./vocabulary_settings.js";

export async function settingsView(app, { justSaved = false } = {}) {
  // A model may have been trained since.
  app.lists = await app.call("list_projects");
  const { project } = app;
  const values = { project_id: project.id };
  const name = el("input", { type: "text", value: project.name, required: true, maxLength: 100 });
  const guideline = el("textarea", { rows: 5, value: project.guideline });
  const model = el("input", {
    type: "text",
    value: project.model,
    list: "bioner-models",
    placeholder: "None",
  });
  const other = el("input", {
    type: "text",
    value: project.model,
    list: "bioner-models",
    "aria-label": "Model to tag again with",
  });
  const selectors = [...new Set([...app.lists.selectors, project.selector])].filter(Boolean);
  const selector = select([["", "Their own model"], ...selectors.map((own) => [own, own])], {
    value: project.selector,
  });
  const rows = el(
    ".type-rows",
    project.types.map((type) => typeRow(app, type)),
  );
  const described = project.types
    .filter(({ id }) => project.described.includes(id))
    .map(({ name }) => name);
  const [relations, vocabularies] = [relationSettings(app), await vocabularySettings(app)];
  const sections = sectionSettings(app);
  const attributes = attributeSettings(app);
  const [problems, otherProblems] = [el(""), el("")];
  const saved = el("span.quiet", { role: "status" }, justSaved && "Saved.");
  const saveButton = el("button.primary", "Save settings");

  const read = () => ({
    name: name.value,
    guideline: guideline.value,
    model: model.value,
    types: Array.from(rows.children, (row) => row.read()),
    ...relations.read(),
    selector: selector.value,
    vocabularies: vocabularies.read(),
    sections: sections.read(),
    attributes: attributes.read(),
  });
  const seen = read();
  const isChanged = () => JSON.stringify(read()) !== JSON.stringify(seen);
  const drawState = () => {
    saved.className = isChanged() ? "unsaved" : "quiet";
    saved.textContent = isChanged() ? "Not saved yet." : "";
  };
  const save = async () => {
    await app.allSaved();
    const send = (keep) => app.call("save_settings", { ...values, seen, wanted: read(), keep });
    try {
      await send(null);
    } catch (error) {
      if (error.kind !== "ConflictError") throw error;
      const keep = await conflictDialog(app, error.message);
      if (!keep) return;
      await send(keep);
    }
    // Drawn anew, as another window's changes may have been merged in.
    await app.loadProject(project.id);
    const merged = await settingsView(app, { justSaved: true });
    node.replaceWith(merged);
    merged.querySelector("button.primary").focus({ preventScroll: true });
  };
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(saveButton, problems, save);
  };
  const addType = () => {
    rows.append(typeRow(app, { id: null, name: "", description: "", colour: "", key: "" }));
    rows.lastChild.querySelector("input[type=text]").focus();
  };
  const action = (label, work, selector = "button") =>
    el(selector, { onclick: ({ target }) => attempt(target, otherProblems, work) }, label);
  const tagAgain = async () => {
    if (!(await app.mayLeave())) return;
    await app.call("tag_again", { ...values, model: other.value });
    await app.showProject(project.id);
  };
  const backUp = () => app.backUp();

  const models = `Stored here: ${app.lists.models.join(", ")}.`;

  const node = el(
    "",
    el(
      "form.card.view",
      { onsubmit, oninput: drawState, onchange: drawState, onclick: drawState },
      el(".two", field("Project name", name), field("Model for new documents", model, models)),
      el(
        "datalist",
        { id: "bioner-models" },
        app.lists.models.map((value) => el("option", { value })),
      ),
      selectors.length > 0 &&
        el(
          ".two",
          field(
            "New suggestions are scored by",
            selector,
            "The queue can put the least certain first.",
          ),
        ),
      field("Guideline", guideline, "In Markdown. Each change makes a new version. Press G in the editor to read it."),
      el("h2", "Entity types"),
      rows,
      described.length > 0 &&
        el(
          "p.quiet",
          `Suggested from their descriptions: ${described.join(", ")}. Empty a description to stop that.`,
        ),
      el(".group", el("button", { type: "button", onclick: addType }, "Add a type")),
      attributes.nodes,
      vocabularies.nodes,
      relations.nodes,
      sections.nodes,
      problems,
      el(".buttons.group", saved, saveButton),
    ),
    el(
      ".card.view",
      termSettings(app),
      el("h2", "Tag every document again"),
      el("p.quiet", "Your decisions stay, and nothing that you rejected comes back."),
      el(".group", other, action("Tag again", tagAgain)),
      el("h2", "The whole project"),
      el(
        ".group",
        action("Download a backup", backUp),
        app.lists.is_administrator &&
          action("Restore a backup…", async () => (await app.mayLeave()) && restoreDialog(app)),
        action("Delete…", () => deleteDialog(app), "button.danger"),
      ),
      otherProblems,
    ),
  );
  return Object.assign(node, { isChanged });
}

/** Resolves to which side's changes to keep, or to null. */
function conflictDialog(app, message) {
  let keep = "mine";
  const content = [el("p", message), el("p.quiet", "All other changes are kept either way.")];
  const dialog = openDialog(app, "Which changes should stay?", content, {
    label: "Keep mine",
    run: () => keep,
  });
  dialog.submit.before(el("button", { onclick: () => (keep = "theirs") }, "Keep the other"));
  dialog.cancel.focus();
  return dialog.closed;
}

function typeRow(app, type) {
  const colour = el("input", {
    type: "color",
    value: type.colour || "#8892a0",
    "aria-label": "Colour",
  });
  const name = el("input", {
    type: "text",
    value: type.name,
    placeholder: "Name",
    "aria-label": "Type name",
    required: true,
  });
  const description = el("input", {
    type: "text",
    value: type.description,
    placeholder: "Description",
    "aria-label": "Description",
  });
  const keys = [
    ["", "Any key"],
    ...Array.from(app.lists.type_keys, (key) => [key, `Key ${key.toUpperCase()}`]),
  ];
  const key = select(keys, { value: type.key, "aria-label": "Key" });
  const row = el(
    ".type-row",
    colour,
    name,
    description,
    key,
    el("button", { type: "button", onclick: () => row.remove() }, "Remove"),
  );
  // The server chooses the colour of a new type, unless the curator has.
  let chosenColour = type.colour;
  colour.oninput = () => (chosenColour = colour.value);
  row.read = () => ({
    id: type.id,
    name: name.value,
    description: description.value,
    colour: chosenColour,
    key: key.value,
  });
  return row;
}

export function newProjectDialog(app) {
  const name = el("input", { type: "text", autofocus: true, required: true, maxLength: 100 });
  const run = async () => {
    await app.showProject(await app.call("create_project", { name: name.value }));
    return true;
  };
  const hint = "It starts with the six common types. Change them under Settings.";
  openDialog(app, "New project", field("Name", name, hint), { label: "Create", run });
}

export function restoreDialog(app) {
  const file = el("input", { type: "file", required: true, autofocus: true });
  const run = async () => {
    const upload = await app.upload(file.files[0]);
    const { id, notices } = await app.call("restore_project", { upload });
    await app.showProject(id);
    if (notices.length) openDialog(app, "Restored", messages("notice", notices));
    return true;
  };
  openDialog(
    app,
    "Restore a backup",
    field("Backup file", file, "It becomes a new project. Nothing is replaced."),
    { label: "Restore", run },
  );
}

function deleteDialog(app) {
  const run = async () => {
    await app.call("delete_project", { project_id: app.project.id });
    await app.start();
    return true;
  };
  const warning =
    "Its documents and every decision go for good. Only a backup can bring them back.";
  dangerDialog(app, `Delete “${app.project.name}”?`, warning, "Delete", run);
}
