// Score my data: the user's sentences and episodes, hardest first, and sending them to Curate.

import { projectChanged, stored } from "../api.js";
import { goldId } from "../curate/team/desks.js";
import { attempt } from "../dialog.js";
import { counted, el, fill, messages } from "../dom.js";
import { drive } from "../long_work.js";
import { viewButtons } from "../tab.js";
import { comparedSentence } from "./compared.js";
import { pager } from "./pager.js";
import { SourceChooser } from "./source.js";

const INTRODUCTION =
  "A model learns from the rest of your data, then tags each sentence. Where it disagrees most firmly with the labels, the labels are often wrong.";
const SCALE = "The mean sentence has a hardness of 1. An episode is five sentences in a row.";
const PAGES = { Sentences: 10, Episodes: 2 };

export class ScoreView {
  constructor(app) {
    this.app = app;
    this.chooser = new SourceChooser(app, "Data", () => this.clear());
    [this.problems, this.progress, this.sending] = [el(""), el(".status-line"), el(".stack")];
    const onclick = ({ target }) => attempt(target, this.problems, () => this.score());
    this.list = el(".card.stack");
    this.clear();
    this.node = el(
      ".halves",
      el(
        ".card.stack",
        el("h2", "Find the labels that may be wrong"),
        el("p.quiet", INTRODUCTION),
        this.chooser.node,
        el(".group", el("button.primary", { onclick }, "Score it")),
        this.progress,
        this.problems,
        this.sending,
      ),
      this.list,
    );
  }

  refresh() {
    this.chooser.refresh();
  }

  /** A result, and any that is on its way, goes with the data that it is about. */
  clear() {
    this.scoring?.abort();
    fill(this.problems);
    fill(this.sending);
    fill(this.list, el("p.quiet.none", "The hardest sentences will be listed here."));
  }

  async score() {
    const { call } = this.app;
    if (this.chooser.isEmpty) throw new Error("Choose a labelled file or a project.");
    this.clear();
    const { signal } = (this.scoring = new AbortController());
    const [name, chosen] = [this.chooser.name, this.chooser.source()];
    const begin = async () => call("score", { source: await chosen });
    const result = await drive(call, begin, this.progress, "Scoring…", signal);
    if (!result) return;
    const source = await chosen;
    Object.assign(this, { result: { ...result, name, source }, unit: "Sentences", page: 0 });
    fill(this.problems, messages("notice", result.notices));
    this.drawSending();
    this.drawList();
  }

  drawSending() {
    const { result } = this;
    const { sentences, counts } = result;
    const value = Math.min(sentences.length, Math.ceil(counts.sentences / 10));
    const count = el("input.count", {
      type: "number",
      min: 1,
      max: sentences.length,
      value,
      required: true,
    });
    const outcome = el("");
    const send = async () => {
      if (!count.reportValidity()) return;
      const places = sentences.slice(0, count.valueAsNumber).map(({ place }) => place);
      const sent = await this.app.call("send_to_curate", { source: result.source, places });
      // A file is a project from now on, so sending again does not make another.
      result.source = { project_id: sent.id };
      for (const id of [sent.id, goldId(sent.id)]) {
        stored.set(`filter:${id}`, { status: "hard", order: "hard" });
        stored.set(`document:${id}`, sent.first);
      }
      stored.set(`view:${sent.id}`, "Settle");
      projectChanged(sent.id);
      const where = `The Curate tab now opens on “${sent.name}”, with ${counted(sent.documents, "document")} to check, hardest first.`;
      fill(outcome, el("p.finished", { role: "status" }, where), messages("notice", sent.notices));
    };
    const onclick = ({ target }) => attempt(target, outcome, send);
    fill(
      this.sending,
      el("hr"),
      el(
        ".group",
        el("label.check", "The hardest", count, "sentences"),
        el("button", { onclick }, "Send to Curate"),
      ),
      outcome,
    );
  }

  drawList() {
    const { result, unit, page } = this;
    const [key, size, colours] = [unit.toLowerCase(), PAGES[unit], new Map(result.colours)];
    const [items, all] = [result[key], result.counts[key]];
    const sentence = ({ name, text, gold, found, place }) =>
      el(
        ".scored",
        el(
          "span",
          el("strong", place.hardness.toFixed(1)),
          el("small.quiet", { title: name }, name),
        ),
        comparedSentence(text, gold, found, (type) => colours.get(type)),
      );
    const episode = ({ hardness, sentences }) =>
      el(
        "section",
        el("h3", `An episode of hardness ${hardness.toFixed(1)}`),
        sentences.map(sentence),
      );
    const change = (values) => (Object.assign(this, values), this.drawList());
    const heading =
      items.length < all
        ? `The hardest ${items.length} of ${all.toLocaleString("en")}`
        : "Hardest first";
    fill(
      this.list,
      el(
        ".row",
        el("h2", heading),
        viewButtons(Object.keys(PAGES), unit, (name) => change({ unit: name, page: 0 }), "Unit"),
      ),
      el("p.quiet.small", `From “${result.name}”. ${SCALE}`),
      el(
        "",
        items.slice(page * size, (page + 1) * size).map(unit === "Episodes" ? episode : sentence),
      ),
      pager({ page, size, total: items.length, noun: key.slice(0, -1) }, (to) =>
        change({ page: to }),
      ),
    );
  }
}
