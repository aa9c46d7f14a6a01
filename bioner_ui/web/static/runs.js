// Choosing one of a method's recorded runs, and following it while it trains.

import { select } from "./dialog.js";
import { el, fill } from "./dom.js";

const POLL_MS = 4000;
const KINDS = { bundled: "Recorded", finished: "Yours", unfinished: "Yours, unfinished" };

const label = ({ kind, name }) => `${KINDS[kind]}: ${name}`;

export class RunChooser {
  /** `app.lists.runs` are the runs. `onRun` gets the chosen one, and again each time it grows. */
  constructor(app, onRun) {
    Object.assign(this, { app, onRun });
    this.node = el(".group");
  }

  async refresh() {
    const { runs } = this.app.lists;
    if (!runs.some(({ id }) => id === this.id)) this.id = runs[0].id;
    const onchange = ({ target }) => {
      this.id = target.value;
      this.app.guarded(() => this.load());
    };
    const options = runs.map((run) => [run.id, label(run)]);
    fill(this.node, select(options, { value: this.id, "aria-label": "Run", onchange }));
    if (this.run?.id !== this.id || this.run.kind === "unfinished") await this.load();
  }

  async load() {
    clearTimeout(this.timer);
    const { id } = this;
    const run = await this.app.call("open_run", { run_id: id });
    if (id !== this.id) return;
    const isNew = this.run?.id !== id;
    const hasGrown = isNew || run.progress !== this.run.progress || run.kind !== this.run.kind;
    this.run = run;
    this.node.querySelector("option:checked").textContent = label(run);
    if (hasGrown) await this.onRun(run, isNew);
    const again = () => this.node.checkVisibility() && this.app.guarded(() => this.load());
    if (run.kind === "unfinished") this.timer = setTimeout(again, POLL_MS);
  }
}
