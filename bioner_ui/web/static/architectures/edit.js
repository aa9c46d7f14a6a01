// Changing an architecture's 19 decisions, and taking it away to be trained.

import { select } from "../dialog.js";
import { el, fill } from "../dom.js";
import { diagram } from "./diagram.js";
import { CHOICES, decisionName, differences, features } from "./words.js";

const GROUPS = {
  Input: /^(identification|positions)$/,
  Poolers: /^pool_/,
  Features: /^use_/,
  Interactions: /^e\d_/,
};

export class EditView {
  constructor(app) {
    this.app = app;
    [this.form, this.picture] = [el(".card.stack"), el(".card.stack.sticky")];
    this.node = el(".halves", this.form, this.picture);
    const [model] = app.lists.models;
    this.load(model?.architecture ?? app.lists.baselines["r-bert"], model?.use ?? "directed");
  }

  refresh() {}

  /** `use` is what it classifies, which it keeps on its way to the Train tab. */
  load(architecture, use) {
    this.use = use;
    [this.first, this.architecture] = [architecture, { ...architecture }];
    const control = ([name, choices]) => {
      const onchange = ({ target }) => {
        this.architecture[name] = choices[target.selectedIndex];
        this.draw();
      };
      const options = choices.map((choice) => [choice, CHOICES[choice]]);
      return el(
        "label",
        el("span", decisionName(name)),
        select(options, { value: architecture[name], onchange }),
      );
    };
    const fixed = use === "spans" ? this.app.lists.not_for_spans : [];
    const decisions = Object.entries(this.app.lists.decisions).filter(
      ([name]) => !fixed.includes(name),
    );
    fill(
      this.form,
      Object.entries(GROUPS).map(([title, pattern]) =>
        el(
          "section.settings",
          el("h3", title),
          decisions.filter(([name]) => pattern.test(name)).map(control),
        ),
      ),
    );
    this.draw();
  }

  draw() {
    const { app, architecture } = this;
    const disabled = !features(architecture).length;
    const { title, recipe, changes } = app.lists.uses[this.use];
    const train = () => app.train(recipe, { ...changes, architecture });
    fill(
      this.picture,
      el(
        ".row",
        el("h2", "Your architecture", el("span.quiet", ` · for ${title}`)),
        el(
          ".group",
          el("button", { disabled, onclick: () => this.export() }, "Export as JSON"),
          app.lists.may_train &&
            el("button.primary", { disabled, onclick: train }, "Send to Train…"),
        ),
      ),
      diagram(architecture, {
        changed: differences(this.first, architecture),
        oneEntity: this.use === "spans",
      }),
    );
  }

  export() {
    const content = { format_version: this.app.lists.format_version, ...this.architecture };
    const href = URL.createObjectURL(new Blob([`${JSON.stringify(content, null, 2)}\n`]));
    el("a", { href, download: "architecture.json" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
