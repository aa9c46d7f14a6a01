// Scoring a type's wording against gold, beside its earlier wordings.

import { field, select } from "../dialog.js";
import { counted, el, fill, messages } from "../dom.js";
import { drive } from "../long_work.js";

const SIZES = [
  ["50", "The first 50"],
  ["200", "The first 200"],
  ["0", "All"],
];
const INTRODUCTION =
  "See whether a new wording is better, on documents whose answers you know: a labelled file, or those that you have finished in a project.";

const percent = (share) => (100 * share).toFixed(1);

export class ScorePanel {
  constructor(app) {
    this.app = app;
    this.projectId = "";
    this.uploads = [];
    /** The latest result for each type's index, with the inputs that gave it. */
    this.results = new Map();
    this.goldTypeOf = new Map();
    this.file = el("input", {
      type: "file",
      multiple: true,
      "aria-label": "Labelled file",
      onchange: () => this.loadGold(),
    });
    this.size = select(SIZES, { onchange: () => this.refresh() });
    [this.sources, this.choices, this.problems] = [el(""), el(".choices"), el("")];
    [this.progress, this.failure, this.outcome] = [el(".status-line"), el(""), el(".outcome")];
    this.start = el("button.primary", { onclick: () => this.run() }, "Score this wording");
    this.lacking = el("span");
    this.actions = el(".status-line", this.start, this.lacking);
    this.node = el(
      ".panel",
      el("p.quiet", INTRODUCTION),
      this.sources,
      this.file,
      this.choices,
      this.actions,
      this.progress,
      this.problems,
      this.failure,
      this.outcome,
    );
    this.drawSources();
  }

  get source() {
    return this.projectId ? { project_id: this.projectId } : { uploads: this.uploads };
  }

  /** All that a result depends on but the wording, which it holds itself. */
  get inputs() {
    const { index, source, goldType } = this;
    const most = Number(this.size.value);
    return { index, source, gold_type: goldType, most_documents: most };
  }

  get inputsKey() {
    return JSON.stringify([this.inputs, this.app.set.model]);
  }

  drawSources() {
    const { projects } = this.app.lists;
    if (this.projectId && !projects.some(({ id }) => id === this.projectId)) {
      this.projectId = "";
      this.loadGold();
    }
    const options = projects.map(({ id, name, finished }) => [
      id,
      `Project: ${name} (${finished} finished)`,
    ]);
    const onchange = ({ target }) => {
      this.projectId = target.value;
      this.loadGold();
    };
    fill(
      this.sources,
      field(
        "Gold",
        select([["", "A labelled file"], ...options], { value: this.projectId, onchange }),
      ),
    );
  }

  async loadGold() {
    const request = (this.request = {});
    this.gold = null;
    this.results.clear();
    this.goldTypeOf.clear();
    fill(this.problems);
    this.refresh();
    if (!this.projectId && !this.file.files.length) return;
    try {
      const files = this.projectId ? [] : [...this.file.files];
      const uploads = await Promise.all(files.map((file) => this.app.upload(file)));
      if (request !== this.request) return;
      this.uploads = uploads;
      const names = this.app.set.types.map((type) => type.name);
      const gold = await this.app.call("gold_types", { source: this.source, names });
      if (request !== this.request) return;
      const project = this.app.lists.projects.find(({ id }) => id === this.projectId);
      this.gold = { ...gold, name: project?.name ?? files.map(({ name }) => name).join(", ") };
      fill(this.problems, messages("notice", gold.notices));
    } catch (error) {
      if (request === this.request) fill(this.problems, messages("error", [error.message]));
    }
    this.refresh();
  }

  refresh() {
    const types = this.app.set.types.flatMap((type, index) =>
      type.removed ? [] : [[index, type.name]],
    );
    if (!types.some(([index]) => index === this.index)) this.index = types[0]?.[0];
    const type = this.app.set.types[this.index];
    const matched = new Map(this.gold?.matches).get(type?.name) ?? "";
    this.goldType = this.goldTypeOf.get(this.index) ?? matched;
    const chooseType = ({ target }) => {
      this.index = Number(target.value);
      this.refresh();
    };
    const chooseGoldType = ({ target }) => {
      this.goldTypeOf.set(this.index, target.value);
      this.refresh();
    };
    const goldTypes = [["", "Choose…"], ...(this.gold?.types ?? []).map((name) => [name, name])];
    this.file.hidden = Boolean(this.projectId);
    fill(
      this.choices,
      field("Type", select(types, { value: this.index, onchange: chooseType })),
      field(
        "Its name in the gold",
        select(goldTypes, { value: this.goldType, disabled: !this.gold, onchange: chooseGoldType }),
      ),
      field("Documents", this.size),
    );
    if (this.running?.key !== this.inputsKey) this.stop();
    if (this.failed !== this.inputsKey + type?.description) fill(this.failure);
    this.actions.hidden = Boolean(this.running);
    this.progress.hidden = !this.running;
    this.start.disabled = !(type && this.gold && this.goldType);
    this.lacking.textContent = !type
      ? "Add a type first."
      : !this.gold
        ? "Choose a labelled file or a project."
        : this.goldType
          ? ""
          : "Choose its name in the gold.";
    this.drawOutcome();
  }

  stop() {
    this.running?.controller.abort();
  }

  async run(against = null) {
    if (this.running) return;
    const { app, inputs, inputsKey: key } = this;
    const { controller } = (this.running = { key, controller: new AbortController() });
    this.failed = null;
    this.refresh();
    try {
      const begin = () => app.ask("score", { ...inputs, against });
      const result = await drive(app.call, begin, this.progress, "Scoring…", controller.signal);
      // The scores are stored with the wordings.
      if (result) await app.saver.reload();
      if (result) this.results.set(inputs.index, { ...result, inputsKey: key });
    } catch (error) {
      this.failed = key + app.set.types[inputs.index]?.description;
      fill(this.failure, messages("error", [error.message]));
    }
    this.running = null;
    this.refresh();
  }

  drawOutcome() {
    const result = this.results.get(this.index);
    if (result?.inputsKey !== this.inputsKey) return fill(this.outcome);
    const { documents, of_documents: all, mentions, against } = result;
    const share =
      documents < all
        ? `the first ${documents} of ${counted(all, "document")}`
        : counted(documents, "document");
    const isCurrent = result.wording === this.app.set.types[this.index].description.trim();
    fill(
      this.outcome,
      isCurrent && this.verdict(result),
      el(".scrolling", { tabIndex: 0 }, this.table(result)),
      el(
        "p.quiet",
        `By ${result.model}, against ${counted(mentions, "mention")} of “${this.goldType}” in ${share} of “${this.gold.name}”. `,
        "Spans must be exact. A wording is scored without the other types.",
      ),
      isCurrent &&
        against !== null && [
          places("Gained", result.gained, true),
          places("Lost", result.lost, true),
        ],
      isCurrent && [places("Still missed", result.missed), places("Found in error", result.wrong)],
    );
  }

  verdict({ wording, against, key }) {
    const { wordings } = this.app.set.types[this.index];
    const [now, then] = [wording, against].map(
      (text) => wordings.find((own) => own.text === text)?.scores[key].f1,
    );
    const change = then === undefined ? 0 : Number(percent(now)) - Number(percent(then));
    const words = `${change > 0 ? "up" : "down"} ${Math.abs(change).toFixed(1)} on the wording marked below`;
    return el(
      "p.verdict",
      { role: "status" },
      el("strong", `F1 ${percent(now)}`),
      then !== undefined &&
        el(
          change > 0 ? "span.right" : change < 0 ? "span.wrong" : "span.quiet",
          change ? words : "the same as the wording marked below",
        ),
    );
  }

  table({ key, against }) {
    const { index } = this;
    const type = this.app.set.types[index];
    const row = ({ text, scores: { [key]: score } }, position) => {
      const restore = () => this.app.guarded(() => this.app.types.reword(index, text));
      const actions =
        text === type.description.trim()
          ? el("span.badge", "In use")
          : [
              text === against
                ? el("span.badge", "Compared")
                : el("button.plain", { onclick: () => this.run(position) }, "Compare"),
              el("button.plain", { onclick: restore }, "Restore"),
            ];
      const interval =
        score &&
        el("small.quiet", score.f1_interval.map((edge) => Math.round(100 * edge)).join("–"));
      return el(
        "tr",
        el("td.wording", text),
        el("td.number", score ? [el("strong", percent(score.f1)), interval] : "–"),
        ["precision", "recall"].map((name) => el("td.number", score ? percent(score[name]) : "–")),
        el("td.action", actions),
      );
    };
    const header = [
      el("th", "Wording"),
      el("th.number", { title: "With its 95% interval" }, "F1"),
      el("th.number", "Precision"),
      el("th.number", "Recall"),
      el("th"),
    ];
    return el("table", el("tr", header), type.wordings.map(row).toReversed());
  }
}

/** A fold-out of mentions in their context. `judged` says of each whether the gold has it. */
function places(title, { count, correct, places: listed }, judged = false) {
  const row = ({ document, before, text, after, correct: right }) =>
    el(
      ".place",
      el("span.quiet", document),
      el("span", before, el("mark", text), after),
      judged && el(right ? "span.right" : "span.wrong", right ? "In the gold" : "Not in it"),
    );
  return el(
    "details",
    { open: judged && count > 0 },
    el(
      "summary",
      el("strong", `${title}: ${count.toLocaleString("en")}`),
      judged && count > 0 && el("span.quiet", ` (${correct} in the gold)`),
    ),
    el(
      ".places",
      { tabIndex: 0 },
      listed.map(row),
      count > listed.length && el("p.quiet", `And ${count - listed.length} more.`),
    ),
  );
}
