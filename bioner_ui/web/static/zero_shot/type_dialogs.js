// Dialogs about one type: the library, drafting a description, and its earlier wordings.

import { stored } from "../api.js";
import { attempt, checkbox, field, openDialog, select } from "../dialog.js";
import { el } from "../dom.js";

const WRITERS = [
  ["", "No language model"],
  ["served", "A server that is compatible with OpenAI's"],
  ["local", "A model on this computer"],
];

export function libraryDialog(app) {
  const have = new Set(
    app.set.types.filter((type) => !type.removed).map((type) => type.name.toLowerCase()),
  );
  const rows = [];
  const row = (type) => {
    const label = el("span", el("strong", type.name), el("span.quiet", type.description));
    const isInSet = have.has(type.name.toLowerCase());
    const [box, node] = checkbox(label, { disabled: isInSet, checked: isInSet });
    rows.push({ type, box, node });
    return node;
  };
  const sections = Object.entries(app.lists.library).map(([subject, types]) =>
    el("section", el("h3", subject), types.map(row)),
  );
  const oninput = ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    for (const { node } of rows) node.hidden = !node.textContent.toLowerCase().includes(wanted);
  };
  const run = async () => {
    const types = rows.filter(({ box }) => box.checked && !box.disabled).map(({ type }) => type);
    if (!types.length) throw new Error("Tick the types to add.");
    await app.change("add_types", { types });
    return true;
  };
  const search = el("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search",
    autofocus: true,
    oninput,
  });
  const content = [search, el(".library", sections)];
  openDialog(app, "Add from the library", content, { label: "Add", run }).node.classList.add(
    "wide",
  );
}

export function draftDialog(app, index) {
  const type = app.set.types[index];
  const examples = el("textarea", {
    rows: 5,
    autofocus: true,
    placeholder: "ELISA\nWe confirmed it by ###western blot###.",
  });
  const result = el("textarea", { rows: 4 });
  const resultField = field(
    "The draft",
    result,
    "Change it as you like. The present wording stays in the history.",
  );
  const writer = new Writer();
  const problems = el("");
  const write = async () => {
    const values = { name: type.name, examples: examples.value.toWellFormed(), ...writer.read() };
    result.value = await app.call("draft", values);
    resultField.hidden = submit.disabled = false;
  };
  const run = async () => {
    await app.types.reword(index, result.value.toWellFormed());
    return true;
  };
  const hint = "One on each line: a mention alone, or a sentence with ### around its mention.";
  const onclick = ({ target }) => attempt(target, problems, write);
  const content = [
    field("Five examples", examples, hint),
    app.lists.any_model && writer.node,
    el(".group", el("button", { type: "button", onclick }, "Write a draft")),
    problems,
    resultField,
  ];
  const { submit } = openDialog(
    app,
    `Draft a description of ${type.name || "this type"}`,
    content,
    { label: "Use this draft", run },
  );
  resultField.hidden = submit.disabled = true;
}

/** The choice of a language model. All of it but the key is remembered. */
class Writer {
  constructor() {
    const last = stored.get("writer") ?? {};
    const input = (name, placeholder) =>
      el("input", { type: "text", value: last[name] ?? "", placeholder });
    this.kind = select(WRITERS, { value: last.kind ?? "", onchange: () => this.show() });
    this.address = input("address", "http://localhost:11434/v1");
    this.model = input("model", "llama3.1");
    this.local = input("local", "hf:ORG/NAME, or a folder");
    this.key = el("input", { type: "password", autocomplete: "off" });
    this.parts = {
      served: el(
        ".two",
        field("Address", this.address, "The name and the examples are sent there."),
        field("Model", this.model),
        field("Key, if it needs one", this.key),
      ),
      local: field(
        "Chat model",
        this.local,
        "It is downloaded at first use, which may take minutes.",
      ),
    };
    this.node = el("", field("Written by", this.kind), Object.values(this.parts));
    this.show();
  }

  show() {
    for (const [kind, node] of Object.entries(this.parts)) node.hidden = kind !== this.kind.value;
  }

  read() {
    const [kind, address, model, local] = [this.kind, this.address, this.model, this.local].map(
      ({ value }) => value.trim(),
    );
    stored.set("writer", { kind, address, model, local });
    if (kind === "served" && !(model && /^https?:\/\//.test(address)))
      throw new Error(
        "Give the model's name, and an address that begins with http:// or https://.",
      );
    if (kind === "local" && !local) throw new Error("Name the chat model.");
    return kind === "served"
      ? { writer: `${model}@${address}`, key: this.key.value }
      : { writer: kind && local };
  }
}

export async function historyDialog(app, index) {
  await app.saver.settle();
  const type = app.set.types[index];
  const row = ({ text, at }) => {
    const restore = async () => {
      await app.guarded(() => app.types.reword(index, text));
      node.close();
    };
    const when = new Date(at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
    const action =
      text === type.description.trim()
        ? el("span.badge", "In use")
        : el("button", { type: "button", onclick: restore }, "Restore");
    return el("tr", el("td.quiet.when", when), el("td.wording", text), el("td.action", action));
  };
  const content = type.wordings.length
    ? el("table.history", type.wordings.toReversed().map(row))
    : el("p.quiet", "No wording has been kept yet.");
  const { node } = openDialog(app, `Wordings of ${type.name || "this type"}`, content);
}
