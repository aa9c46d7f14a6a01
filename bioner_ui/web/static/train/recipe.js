// Launching any recipe. The server says which settings it has, so none is named here but the base.

import { attempt, checkbox, field, openDialog, select } from "../dialog.js";
import { el, fill, messages } from "../dom.js";
import { dataCheck } from "./improve.js";
import { hubToken, quoted, RentChooser } from "./renting.js";

const UPLOADED = "";
const WAYS = [
  ["full", "Full fine-tuning"],
  ["lora", "LoRA"],
  ["qlora", "QLoRA"],
];
const USUAL_RANK = 16;

export class RecipePanel {
  constructor(app) {
    this.app = app;
    const recipes = [
      ...app.lists.recipes.map(([name]) => [name, name]),
      [UPLOADED, "A recipe file of your own…"],
    ];
    this.recipe = select(recipes, { value: "fine-tune", onchange: () => this.load() });
    this.recipeFile = el("input", {
      type: "file",
      accept: ".toml",
      "aria-label": "Recipe file",
      onchange: () => this.load(),
    });
    this.renting = new RentChooser(app, (isRented) => (this.local.hidden = isRented));
    this.local = el("");
    this.files = el("input", { type: "file", multiple: true, "aria-label": "Labelled files" });
    [this.about, this.sources, this.fields, this.problems] = [
      el("p.quiet"),
      el(""),
      el(".stack"),
      el(""),
    ];
    const onsubmit = (event) => {
      event.preventDefault();
      attempt(event.submitter, this.problems, () => this.check());
    };
    this.node = el(
      "form.card.stack",
      { onsubmit },
      field("Recipe", this.recipe),
      this.recipeFile,
      this.about,
      this.fields,
      this.problems,
    );
  }

  async refresh() {
    if (this.form) this.drawSources();
    else await this.load();
  }

  /** The form is read afresh at the next `refresh`, and then gets these changes. */
  start({ recipe, changes }) {
    Object.assign(this, { form: null, changes });
    this.recipe.value = recipe;
  }

  async load() {
    const { app, recipe, recipeFile, changes = {} } = this;
    this.changes = {};
    const request = (this.request = {});
    recipeFile.hidden = recipe.value !== UPLOADED;
    this.about.textContent = changes.architecture
      ? "Trains the architecture that you sent, with this recipe's other settings."
      : (new Map(app.lists.recipes).get(recipe.value) ?? "");
    this.form = this.source = null;
    fill(this.problems);
    fill(this.fields);
    if (!recipeFile.hidden && !recipeFile.files.length) return;
    try {
      fill(this.fields, el("p.quiet", "Reading the recipe…"));
      const chosen = recipeFile.hidden
        ? { recipe: recipe.value }
        : { recipe_upload: await app.upload(recipeFile.files[0]) };
      const form = await app.call("recipe_form", { launch: chosen });
      if (request !== this.request) return;
      Object.assign(this, { chosen, form });
      this.draw();
      for (const [key, value] of Object.entries(changes)) {
        const control = this.controls.get(key);
        control.write(value);
        control.input.closest("details").open = true;
      }
    } catch (error) {
      fill(this.fields);
      fill(this.problems, messages("error", [error.message]));
    }
  }

  drawSources() {
    const { projects, corpora } = this.app.lists;
    const own = this.form.own_data;
    const group = (label, kind, options) =>
      options.length > 0 &&
      el(
        "optgroup",
        { label },
        options.map(([value, text]) => el("option", { value: `${kind}:${value}` }, text)),
      );
    const before = this.source?.value;
    const onchange = () => {
      this.files.hidden = this.source.value !== "uploads";
      // What a recipe says of its own data does not hold for other data.
      const [kind] = this.source.value.split(":");
      const values = { own: {}, corpus: this.form.for_corpus }[kind] ?? this.form.for_files;
      for (const [key, control] of this.controls)
        control.rebase(key in values ? values[key] : control.value);
    };
    this.source = el(
      "select",
      { onchange },
      own.length > 0 && el("option", { value: "own" }, `The recipe's own: ${own.join(", ")}`),
      el("option", { value: "uploads" }, "Labelled files of your own"),
      group(
        "Finished documents of a project",
        "project_id",
        projects.map(({ id, name }) => [id, name]),
      ),
      group("Known corpora", "corpus", corpora),
    );
    if (Array.from(this.source.options).some(({ value }) => value === before))
      this.source.value = before;
    fill(this.sources, field("Data", this.source));
    onchange();
  }

  draw() {
    const { app, form } = this;
    this.controls = new Map(
      [...form.training, ...form.method].map((own) => [own.key, new Control(own)]),
    );
    const [base, rank, qlora] = ["base", "lora_rank", "qlora"].map(
      (key) => this.controls.get(key).input,
    );
    base.setAttribute("list", "base-models");
    const way = () => (qlora.checked ? "qlora" : Number(rank.value) > 0 ? "lora" : "full");
    const onchange = ({ target }) => {
      rank.value = target.value === "full" ? 0 : Number(rank.value) || USUAL_RANK;
      qlora.checked = target.value === "qlora";
      if (target.value === "full") this.controls.get("store_adapter").input.checked = false;
    };
    const ways = select(WAYS, { value: way(), onchange });
    rank.oninput = qlora.oninput = () => (ways.value = way());
    this.name = el("input", { type: "text", value: form.name, required: true });
    this.devices = app.lists.devices.map(([value, words], index) =>
      checkbox(words, { value, checked: index === 0 }),
    );
    const folded = (title, fields) =>
      el(
        "details",
        el("summary", title),
        el(
          ".settings",
          fields.filter(({ key }) => key !== "base").map(({ key }) => this.controls.get(key).row()),
        ),
      );
    this.drawSources();
    fill(
      this.fields,
      this.sources,
      this.files,
      field("Base model", base, "A stored model, a folder, or ORG/NAME on the Hugging Face Hub."),
      el(
        "datalist",
        { id: "base-models" },
        app.lists.models.map((value) => el("option", { value })),
      ),
      el(".pair", field("New model's name", this.name), field("What is trained", ways)),
      this.renting.node,
      fill(
        this.local,
        this.devices.length > 1 &&
          el(
            ".field",
            el("span", "Devices"),
            this.devices.map(([, row]) => row),
          ),
      ),
      folded("Training settings", form.training),
      folded("The method's settings", form.method),
      el(".group", el("button.primary", "Check the data and start…")),
    );
  }

  async check() {
    const { app } = this;
    const [kind, value] = this.source.value.split(/:(.*)/);
    const changed = Array.from(this.controls.values()).filter((control) => control.changed);
    const launch = {
      ...this.chosen,
      name: this.name.value,
      changes: Object.fromEntries(changed.map((control) => [control.key, control.read()])),
      devices: this.devices.filter(([box]) => box.checked).map(([box]) => box.value),
      ...this.renting.chosen(),
      ...(value && { [kind]: value }),
    };
    if (kind === "uploads") {
      if (!this.files.files.length) throw new Error("Choose a labelled file.");
      launch.uploads = await Promise.all(Array.from(this.files.files, (file) => app.upload(file)));
    }
    const checked = await app.call("check", { launch });
    const values = { launch, token: hubToken.value };
    const quote = launch.hardware && (await app.call("quote", values));
    const run = async () => {
      const agreed = quote && { agreed_usd: quote.rental.most_usd };
      app.jobs.show(await app.call("start", { ...values, ...agreed }));
      this.name.value = (await app.call("recipe_form", { launch: this.chosen })).name;
      return true;
    };
    const content = [quote && quoted(quote), dataCheck(checked)];
    const title = `${quote ? "Rent hardware" : "The data"} for ${launch.name}`;
    const dialog = openDialog(app, title, content, { label: quote ? "Rent it" : "Start", run });
    if (quote) dialog.cancel.focus({ preventScroll: true });
  }
}

/** The input for one setting. */
class Control {
  constructor(setting) {
    const { kind, value, choices, optional } = Object.assign(this, setting);
    if (kind === "boolean") this.input = el("input", { type: "checkbox" });
    else if (choices.length)
      this.input = select([...(optional ? [""] : []), ...choices].map((own) => [own, own]));
    else {
      const isNumber = kind === "integer" || kind === "number";
      this.input = el("input", { type: isNumber ? "number" : "text", step: "any" });
    }
    this.write(value);
    this.first = this.state;
  }

  write(value) {
    if (this.kind === "boolean") this.input.checked = value;
    else
      this.input.value = value === null ? "" : this.kind === "json" ? JSON.stringify(value) : value;
  }

  /** Shows another value as the recipe's own, unless the user has typed one. */
  rebase(value) {
    if (this.changed) return;
    this.write(value);
    this.first = this.state;
  }

  get state() {
    return this.kind === "boolean" ? this.input.checked : this.input.value;
  }

  get changed() {
    return this.state !== this.first;
  }

  read() {
    const { state, kind } = this;
    if (kind === "boolean") return state;
    if (!state.trim()) return this.optional ? null : Array.isArray(this.value) ? [] : "";
    try {
      return kind === "string" ? state : JSON.parse(state);
    } catch {
      // A bare word serves for a list of one, and the server names anything that it cannot use.
      return state;
    }
  }

  row() {
    return el(
      "label",
      el(
        "span",
        el("code", this.key),
        this.help && el("small.quiet", this.help.replace(/`(.*?)`/g, "“$1”")),
      ),
      this.input,
    );
  }
}
