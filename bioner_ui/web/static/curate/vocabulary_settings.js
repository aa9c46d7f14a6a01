// The part of Settings for vocabularies: which one each type has, and adding one.

import { checkbox, field, openDialog, select } from "../dialog.js";
import { counted, el, fill, messages } from "../dom.js";
import { drive } from "../long_work.js";

export async function vocabularySettings(app) {
  const { stored, known, may_add: mayAdd } = await app.call("list_vocabularies");
  const [choices, outcome] = [new Map(), el("")];
  const optionOf = ({ name, title, concepts }) => [
    name,
    title ? `${title} (bundled)` : `${name} (${counted(concepts, "concept")})`,
  ];
  const sources = stored.flatMap((vocabulary) => vocabulary.credits ?? []);
  const credits = Array.from(
    new Map(sources.map((credit) => [credit.source, credit])).values(),
    ({ source, version, owner, terms }) =>
      el("p.quiet.small", el("strong", source), ` ${version} · ${owner} · ${terms}`),
  );
  const fields = app.project.types.map(({ id, name }) => {
    const own = app.project.vocabularies[id] ?? "";
    const missing =
      own && !stored.some((each) => each.name === own) ? [[own, `${own} (not here)`]] : [];
    choices.set(id, select([["", "None"], ...stored.map(optionOf), ...missing]));
    choices.get(id).value = own;
    return field(`Vocabulary for ${name}`, choices.get(id));
  });
  const add = async () => {
    const result = await addDialog(app, known);
    if (!result) return;
    const { added, notices } = result;
    const [value, label] = optionOf(added);
    for (const { id, name } of app.project.types) {
      const choice = choices.get(id);
      const option = [...choice.options].find((own) => own.value === value);
      (option ?? choice.appendChild(el("option", { value }))).textContent = label;
      if (!choice.value && added.types.includes(name)) choice.value = value;
    }
    const done = `Added ${label}, of ${added.version}. Give it to a type, and save the settings.`;
    fill(outcome, el("p", { role: "status" }, done), messages("notice", notices));
    outcome.dispatchEvent(new Event("input", { bubbles: true }));
  };
  return {
    nodes: [
      el("h2", "Concept ids"),
      el(
        "p.quiet",
        "With a vocabulary, a type's mentions are offered concept ids. Press I in the editor to search it.",
      ),
      el(".vocabularies", fields),
      credits.length > 0 &&
        el("details", el("summary", "Sources of the bundled vocabularies"), el(".stack", credits)),
      mayAdd
        ? el(".group", el("button", { type: "button", onclick: add }, "Add a vocabulary…"))
        : el("p.quiet", "Sign in, or install the app, to add a vocabulary."),
      outcome,
    ],
    read: () => Object.fromEntries(Array.from(choices, ([id, { value }]) => [id, value])),
  };
}

function addDialog(app, known) {
  const [replacing, replacingRow] = checkbox("Replace it, in every project that uses it");
  // The question is about one name, and so is its answer.
  const askAfresh = () => {
    replacing.checked = false;
    replacingRow.hidden = true;
  };
  const file = el("input", { type: "file", onchange: askAfresh });
  const newName = el("input", {
    type: "text",
    placeholder: "That of the file",
    oninput: askAfresh,
  });
  const [details, progress] = [el(".stack"), el(".status-line")];
  const formats =
    "A CSV or spreadsheet with the columns id, name and synonyms; or OBO, MeSH XML, CTD, gene_info or names.dmp.";
  const onchange = () => {
    const chosen = known.find(({ name }) => name === source.value);
    file.required = !chosen;
    askAfresh();
    fill(
      details,
      chosen
        ? el("p", `It is downloaded from its publisher. Its terms: ${chosen.terms}`)
        : [field("File", file, formats), field("Name", newName), replacingRow],
    );
  };
  const options = [...known.map(({ name, title }) => [name, title]), ["", "A file of my own"]];
  const source = select(options, { onchange, autofocus: true });
  const run = async () => {
    const upload = source.value ? "" : await app.upload(file.files[0]);
    const values = { name: source.value || newName.value, upload, replacing: replacing.checked };
    try {
      return await drive(app.call, () => app.call("add_vocabulary", values), progress, "Working…");
    } catch (error) {
      if (error.kind === "NameTakenError") replacingRow.hidden = false;
      throw error;
    }
  };
  onchange();
  const content = el(".stack", field("Vocabulary", source), details, progress);
  const { closed } = openDialog(app, "Add a vocabulary", content, { label: "Add", run });
  return closed.finally(() => progress.querySelector("button")?.click());
}
