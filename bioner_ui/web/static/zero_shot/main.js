// The Zero-shot tab: the bar of sets, the types on the left, and the preview or the score on the right.

import { stored } from "../api.js";
import { select } from "../dialog.js";
import { el, fill, messages } from "../dom.js";
import { Tab, viewButtons } from "../tab.js";
import { exportDialog, importDialog, newSetDialog, sendDialog, setDialog } from "./set_dialogs.js";
import { Preview } from "./preview.js";
import { Saver } from "./saver.js";
import { ScorePanel } from "./score.js";
import { TypeList } from "./types.js";

const TEMPORARY =
  "This is a public demo, and your types here are temporary. Export them to keep them.";

export function mount(root, gradio) {
  const app = new App(root, gradio);
  app.guarded(() => app.showSet(stored.get("type-set")));
}

class App extends Tab {
  constructor(root, gradio) {
    super(root, gradio);
    this.saver = new Saver(this);
    this.sets = el("");
    this.body = el("", el("p.quiet.none", "Loading…"));
    fill(root, this.bar, this.notices, this.saver.banner, this.body);
    const { call } = this;
    this.call = (name, values, options) =>
      call(name, values, options).catch((error) => {
        if (error.kind === "MissingSetError" && values.set_id === this.set?.id)
          this.saver.markDeleted();
        throw error;
      });
    // Projects and sets may have changed while another tab or window was in use.
    const catchUp = () => this.set && this.root.checkVisibility() && this.catchUp();
    this.onShown(catchUp);
    addEventListener("focus", catchUp);
  }

  /** A call about the open set, once every edit to it is saved. */
  async ask(name, values = {}) {
    await this.saver.flush();
    return this.call(name, { set_id: this.set.id, ...values });
  }

  /** A call that changes the open set. */
  async change(name, values) {
    await this.saver.settle();
    const result = await this.call(name, { set_id: this.set.id, ...values });
    await this.saver.reload();
    return result;
  }

  async catchUp() {
    try {
      await this.saver.reload();
      await this.refreshLists();
    } catch (error) {
      // Nobody asked for this, so a server that is away is not worth a message yet.
      if (!error.retry) this.showFailure(error);
    }
  }

  showFailure(error) {
    // The saver's banner says so, and what can be done.
    if (error.kind !== "MissingSetError") super.showFailure(error);
  }

  async refreshLists() {
    const lists = await this.call("list_sets");
    // Drawing a menu anew would close it.
    if (JSON.stringify(lists) === JSON.stringify(this.lists)) return;
    this.lists = lists;
    if (this.set) this.drawSets();
    for (const panel of Object.values(this.panels ?? {})) panel.drawSources();
  }

  async showSet(id) {
    await this.refreshLists();
    const [known] = this.lists.sets.find(([other]) => other === id) ?? this.lists.sets[0];
    const set = await this.call("open_set", { set_id: known });
    await this.saver.flush();
    this.set = set;
    stored.set("type-set", known);
    this.saver.open(this.set);
    fill(
      this.notices,
      messages("notice", this.lists.temporary ? [TEMPORARY] : []),
      messages("error", this.lists.notices),
    );
    this.types = new TypeList(this);
    this.panels?.Score.stop();
    this.panels = {
      Preview: this.panels?.Preview ?? new Preview(this),
      Score: new ScorePanel(this),
    };
    this.right = el(".card.trial");
    fill(this.body, el(".halves", this.types.node, this.right));
    this.drawBar();
    this.showPanel("Preview");
  }

  async restoreSet() {
    const { name, model, types } = this.set;
    await this.showSet(await this.call("restore_set", { name, model, types }));
  }

  /** The open set has changed, here or elsewhere. */
  drawSet() {
    this.types.draw();
    this.panel.refresh();
    if (this.sets.querySelector("option:checked").textContent !== this.set.name) this.drawSets();
  }

  showPanel(name) {
    this.panel = this.panels[name];
    const tabs = viewButtons(Object.keys(this.panels), name, (own) => this.showPanel(own));
    fill(this.right, tabs, this.panel.node);
    this.panel.refresh();
  }

  drawSets() {
    const { id, name } = this.set;
    const onchange = async ({ target }) => {
      await this.guarded(() => this.showSet(target.value));
      target.value = this.set.id;
    };
    // The open one may have been renamed or deleted since the list was read.
    const options = [...new Map(this.lists.sets).set(id, name)];
    fill(this.sets, select(options, { value: id, "aria-label": "Set of types", onchange }));
  }

  drawBar() {
    this.drawSets();
    const button = (label, open, selector = "button") =>
      el(selector, { onclick: () => open(this) }, label);
    fill(
      this.bar,
      el(".group", this.sets, button("New set", newSetDialog), button("Settings", setDialog)),
      el(
        ".group.end",
        this.saver.pill,
        button("Import", importDialog),
        button("Export", exportDialog),
        button("Send to a project", sendDialog, "button.primary"),
      ),
    );
  }
}
