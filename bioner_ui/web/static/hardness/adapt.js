// From a few labelled sentences to a model, as a job.

import { attempt, checkbox, field } from "../dialog.js";
import { counted, el, fill, messages } from "../dom.js";
import { JobsPanel } from "../train/jobs.js";
import { Marker } from "./marker.js";
import { SourceChooser } from "./source.js";

const HERE = ":here";
const INTRODUCTION =
  "Give 5 to 50 sentences in which every mention of the type is marked. You get a model that every tab can use.";
const STARTS = {
  "few-shot": "HGDA. It finds only the new types.",
  "zero-shot": "It also reads a description, and is slower to tag.",
  default: "It goes on finding the six common types too.",
};

export class AdaptView {
  constructor(app) {
    this.app = app;
    if (!app.lists.may_train) {
      const why =
        "Adapting trains a model. That is for this server's users, or your own copy of the app. Or describe the type in the Zero-shot tab.";
      this.node = el(".card.none", el("h2", "Visitors cannot train here"), el("p.quiet", why));
      return;
    }
    const check = () => this.check();
    /** The examples' types, and those of them that are not to be learnt. */
    [this.types, this.unticked] = [[], new Set()];
    const changeExamples = () => {
      this.types = [];
      this.unticked.clear();
      check();
    };
    this.chooser = new SourceChooser(app, "Examples", changeExamples, [
      [HERE, "Sentences that I mark here"],
    ]);
    this.marker = new Marker(app, check);
    this.jobs = new JobsPanel(app);
    [this.found, this.problems] = [el(".stack"), el("")];
    this.name = el("input", { placeholder: "anatomy", maxLength: 80 });
    [[this.start]] = app.lists.starts;
    const onclick = ({ target }) => attempt(target, this.problems, () => this.adapt());
    this.node = el(
      ".halves",
      el(
        ".card.stack",
        el("h2", "Teach a new type from a few sentences"),
        el("p.quiet", INTRODUCTION),
        this.chooser.node,
        this.marker.inputs,
        this.found,
        el(
          "fieldset.starts",
          el("legend", "Start from"),
          app.lists.starts.map((own, index) => this.option(own, index)),
          el("small.quiet", "F1 is from our benchmark, with 20 sentences for each of three unfamiliar types."),
        ),
        field("The model's name", this.name),
        el(".group", el("button.primary", { onclick }, "Adapt")),
        this.problems,
      ),
      el(".stack", this.marker.node, this.jobs.node),
    );
  }

  option([name, f1], index) {
    const input = {
      type: "radio",
      name: "start",
      checked: !index,
      onchange: () => (this.start = name),
    };
    return el(
      "label.check",
      el("input", input),
      el(
        "span",
        el("strong", name),
        ` · F1 ${f1.toFixed(1)} `,
        !index && el("span.badge.finished", "Recommended"),
        el("small.quiet", STARTS[name]),
      ),
    );
  }

  async refresh() {
    if (!this.chooser) return;
    this.chooser.refresh();
    this.jobs.watch();
    await this.check();
  }

  async request() {
    const source = await this.chooser.source();
    return source ? { source } : this.marker.request;
  }

  /** Says what the examples hold, or what they still need. */
  async check() {
    const isHere = this.chooser.value === HERE;
    const asked = (this.asked = {});
    this.marker.inputs.hidden = !isHere;
    this.marker.node.hidden = !isHere || !this.marker.sentences.length;
    fill(this.problems);
    if (isHere ? this.marker.node.hidden : this.chooser.isEmpty) return fill(this.found);
    try {
      const found = await this.app.call("check_examples", { request: await this.request() });
      if (asked !== this.asked) return;
      const labels = found.mentions.map(([name, count]) => `${name}: ${counted(count, "mention")}`);
      this.types = found.mentions.map(([name]) => name);
      const box = (name, index) => {
        const onchange = ({ target }) => this.unticked[target.checked ? "delete" : "add"](name);
        return checkbox(labels[index], { checked: !this.unticked.has(name), onchange })[1];
      };
      const hasChoice = this.types.length > 1;
      fill(
        this.found,
        el(
          "p",
          { role: "status" },
          `${counted(found.sentences, "sentence")}. `,
          !hasChoice && `${labels[0]}.`,
        ),
        hasChoice && el("", this.types.map(box)),
        messages("notice", found.notices),
      );
    } catch (error) {
      if (asked === this.asked) fill(this.found, messages("notice", [error.message]));
    }
  }

  async adapt() {
    const ticked = this.types.filter((name) => !this.unticked.has(name));
    if (this.types.length > 1 && !ticked.length) throw new Error("Tick a type to learn.");
    const types = this.types.length > 1 ? ticked : null;
    const request = { ...(await this.request()), types };
    this.jobs.show(
      await this.app.call("adapt", { request, name: this.name.value, start: this.start }),
    );
    this.jobs.node.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
}
