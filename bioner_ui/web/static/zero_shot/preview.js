// The live preview, on the user's text or a project's documents.

import { select } from "../dialog.js";
import { el, fill, messages } from "../dom.js";
import { MarkedText } from "../marked_text.js";

const PAUSE_MS = 400;
const FIRST_EXAMPLE = "Drug safety";

export class Preview {
  constructor(app) {
    this.app = app;
    this.projectId = "";
    this.position = 0;
    const oninput = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.refresh(), PAUSE_MS);
    };
    const value = app.lists.examples[FIRST_EXAMPLE];
    this.text = el("textarea", {
      rows: 4,
      value,
      placeholder: "Paste an abstract…",
      "aria-label": "Text",
      oninput,
    });
    [this.sources, this.controls, this.problems] = [el(".group"), el(".group"), el("")];
    this.result = el(".preview");
    this.node = el(
      ".panel",
      el(".row", this.sources, this.controls),
      this.text,
      this.problems,
      this.result,
    );
    this.drawSources();
  }

  drawSources() {
    const { projects } = this.app.lists;
    if (!projects.some(({ id }) => id === this.projectId)) this.projectId = "";
    const onchange = ({ target }) => {
      [this.projectId, this.position] = [target.value, 0];
      this.drawControls();
      this.refresh();
    };
    const options = [
      ["", "Your own text"],
      ...projects.map(({ id, name }) => [id, `Project: ${name}`]),
    ];
    fill(
      this.sources,
      select(options, { value: this.projectId, "aria-label": "Preview on", onchange }),
    );
    this.drawControls();
  }

  drawControls() {
    this.text.hidden = Boolean(this.projectId);
    const button = (label, change, disabled = false) =>
      el("button.plain", { disabled, onclick: () => (change(), this.refresh()) }, label);
    const example = ([name, text]) => button(name, () => (this.text.value = text));
    const { position = 0, total = 0 } = this.shown ?? {};
    fill(
      this.controls,
      this.projectId
        ? [
            button("Previous", () => (this.position = position - 1), position < 1),
            total > 0 && el("span.quiet", `${position + 1} of ${total.toLocaleString("en")}`),
            button("Next", () => (this.position = position + 1), position + 1 >= total),
          ]
        : [
            el("span.quiet", "Invented examples:"),
            Object.entries(this.app.lists.examples).map(example),
          ],
    );
  }

  /** One request at a time. Whatever changes meanwhile makes one more. */
  async refresh() {
    this.stale = true;
    if (this.busy) return;
    this.result.ariaBusy = this.busy = true;
    while (this.stale) {
      this.stale = false;
      const { set } = this.app;
      const source = this.projectId
        ? { project_id: this.projectId, position: this.position }
        : { text: this.text.value.toWellFormed() };
      try {
        this.shown = await this.app.call("preview", { set_id: set.id, ...source });
        if (set === this.app.set) this.draw();
      } catch (error) {
        this.shown = null;
        fill(this.problems, messages("error", [error.message]));
        fill(this.result);
      }
      if (this.projectId) this.drawControls();
    }
    this.result.ariaBusy = this.busy = false;
  }

  draw() {
    const { types } = this.app.set;
    const { mentions, notices } = this.shown;
    const text = new MarkedText(this.shown);
    text.draw(
      // Another page may have added a type that this one does not have.
      mentions
        .filter(({ index }) => types[index])
        .map(({ ranges, index, score }) => {
          const { name, colour } = types[index];
          return {
            ranges,
            colour,
            label: name,
            classes: "",
            title: `${name} · score ${score.toFixed(2)}`,
          };
        }),
    );
    const tally = (type, index) =>
      type.enabled &&
      !type.removed &&
      !type.problem &&
      el(
        "span.type",
        { "--colour": type.colour },
        `${type.name} ${mentions.filter((m) => m.index === index).length}`,
      );
    fill(this.problems, messages("notice", notices));
    fill(this.result, this.shown.text.trim() && [el(".group", types.map(tally)), text.node]);
  }
}
