// The Train tab: a way to start a job on the left and the jobs on the right, or else the models.

import { stored } from "../api.js";
import { el, fill } from "../dom.js";
import { Tab, viewButtons } from "../tab.js";
import { ImprovePanel } from "./improve.js";
import { JobsPanel } from "./jobs.js";
import { modelsView } from "./models.js";
import { RecipePanel } from "./recipe.js";
import { showRecorded } from "./recorded.js";

const [IMPROVE, RECIPE, MODELS] = ["Improve from a project", "Any recipe", "Models"];
const RECORDED = "A recorded run";

export function mount(root, gradio) {
  const app = new App(root, gradio);
  app.onShown(() => app.guarded(() => app.refresh()));
}

class App extends Tab {
  constructor(root, gradio) {
    super(root, gradio);
    this.view = IMPROVE;
    this.body = el("", el("p.quiet.none", "Loading…"));
    fill(root, this.bar, this.notices, this.body);
  }

  /** Projects and models change in other tabs. */
  async refresh() {
    this.lists = await this.call("overview");
    if (this.lists.may_improve) {
      this.jobs ??= new JobsPanel(this);
      this.panels ??= { [IMPROVE]: new ImprovePanel(this) };
      if (this.lists.may_train) this.panels[RECIPE] ??= new RecipePanel(this);
    }
    // Another tab may have sent a recipe here.
    const draft = this.panels?.[RECIPE] && stored.get("train-draft");
    stored.remove("train-draft");
    if (draft) this.panels[RECIPE].start(draft);
    await this.show(draft ? RECIPE : this.view);
  }

  async show(view) {
    const { devices, may_train: mayTrain, may_improve: mayImprove } = this.lists;
    const views = mayTrain ? [IMPROVE, RECIPE, MODELS] : [mayImprove ? IMPROVE : RECORDED, MODELS];
    this.view = view = views.includes(view) ? view : views[0];
    const found = devices.map(([, words]) => words).join(" · ");
    fill(this.notices);
    fill(
      this.bar,
      viewButtons(views, view, (name) => this.guarded(() => this.show(name))),
      mayTrain &&
        el(
          "span.quiet.end",
          devices.length > 1 ? found : `No GPU found, so jobs run on the ${found}`,
        ),
    );
    if (view === MODELS) {
      const node = await modelsView(this);
      return this.view === MODELS && fill(this.body, node);
    }
    if (!mayImprove) return showRecorded(this);
    fill(this.body, el(".halves", this.panels[view].node, this.jobs.node));
    this.jobs.watch();
    await this.panels[view].refresh();
  }
}
