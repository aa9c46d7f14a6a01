// One episode: what it was weighed against, and its sentences.

import { attempt } from "../dialog.js";
import { counted, el, fill } from "../dom.js";
import { comparedSentence } from "./compared.js";
import { percent } from "./episode_table.js";

export class EpisodeDetail {
  constructor(view) {
    this.view = view;
    this.node = el(".card.stack.episode", el("p.quiet", "Reading its sentences…"));
  }

  async load(row, fetch = false) {
    const { app, run } = this.view;
    const values = row && { run_id: run.id, step: row.step, place: row.place, fetch };
    const episode = row && (await app.call("open_episode", values));
    if (row !== this.view.opened) return;
    this.episode = episode;
    this.draw();
  }

  draw() {
    const { episode, view } = this;
    if (!episode) return fill(this.node, el("p.quiet", "The first episodes are on their way."));
    fill(
      this.node,
      el("h2", `Step ${episode.step}: ${episode.domain}, from ${episode.source}`),
      el("h3", "Weighed against", el("span.quiet", " the other episodes of its step")),
      el(
        ".rivals",
        { role: "group", "aria-label": "The episodes of this step" },
        view.run.rows.filter(({ step }) => step === episode.step).map((row) => this.rival(row)),
      ),
      episode.missing_corpus
        ? this.missing()
        : [
            this.sentences("Query", "tagged after learning from the support", episode.query),
            this.sentences("Support", "tagged before that", episode.support),
          ],
    );
  }

  rival(row) {
    const { view } = this;
    const share = row.weights[view.weight];
    return el(
      "button",
      {
        "aria-pressed": row.place === view.opened.place,
        "--colour": view.colourOf(row.domain),
        "--share": share,
        onclick: () => view.open(row),
      },
      el("span", row.domain),
      el("span.share"),
      el("strong", percent(share)),
    );
  }

  sentences(title, when, sentences) {
    const { domain } = this.episode;
    const typed = (spans) => spans.map((span) => [...span, domain]);
    const show = ({ text, gold, found }) =>
      text
        ? comparedSentence(text, typed(gold), typed(found), (name) => this.view.colourOf(name))
        : el("p.sentence.quiet", "This sentence is not in your copy of the corpus.");
    return (
      sentences.length > 0 &&
      el("section", el("h3", title, el("span.quiet", `, ${when}`)), sentences.map(show))
    );
  }

  missing() {
    const { app, opened, chooser } = this.view;
    const problems = el("");
    const fetch = ({ target }) => attempt(target, problems, () => this.load(opened, true));
    const complete = app.lists.runs.find(({ name }) => name === "invented");
    const showComplete = () => ((chooser.id = complete.id), app.guarded(() => chooser.refresh()));
    const count = (key) => this.episode.query.reduce((sum, own) => sum + own[key].length, 0);
    return [
      el(
        "p",
        `Its query holds ${counted(count("gold"), "gold mention")}, and the model marked ${count("found")}.`,
      ),
      el(
        "p.quiet",
        `The sentences belong to ${this.episode.missing_corpus}, which does not come with the app.`,
      ),
      el(
        ".group",
        app.lists.may_train && el("button", { onclick: fetch }, "Download the corpus"),
        complete && el("button", { onclick: showComplete }, "See a run that has its sentences"),
      ),
      problems,
    ];
  }
}
