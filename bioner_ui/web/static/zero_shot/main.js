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
    this.body = el("", el("p.quiet.none", "Loading…"));
    fill(root, this.bar, this.notices, this.saver.banner, this.body);
    // Projects may have come or gone while another tab was open.
    this.onShown(() => this.set && this.guarded(() => this.refreshLists()));
  }

  /** A call about the open set, once every edit to it is saved. */
  async ask(name, values = {}) {
    await this.saver.flush();
    return this.call(name, { set_id: this.set.id, ...values });
  }

  async refreshLists() {
    this.lists = await this.call("list_sets");
    for (const panel of Object.values(this.panels ?? {})) panel.drawSources();
  }

  async showSet(id) {
    await this.saver.flush();
    await this.refreshLists();
    const [known] = this.lists.sets.find(([other]) => other === id) ?? this.lists.sets[0];
    this.set = await this.call("open_set", { set_id: known });
    stored.set("type-set", known);
    this.saver.know(this.set);
    fill(
      this.notices,
      messages("notice", this.lists.temporary ? [TEMPORARY] : []),
      messages("error", this.lists.notices),
    );
    this.types = new TypeList(this);
    this.panels = {
      Preview: this.panels?.Preview ?? new Preview(this),
      Score: new ScorePanel(this),
    };
    this.right = el(".card.trial");
    fill(this.body, el(".halves", this.types.node, this.right));
    this.drawBar();
    this.showPanel("Preview");
  }

  /** Takes a set to which the server has added types. */
  replaceSet(set) {
    this.saver.know((this.set = set));
    this.types.draw();
    this.panel.refresh();
  }

  /** The server has stored an edit. */
  saved() {
    this.types.update();
    this.panel.refresh();
  }

  showPanel(name) {
    this.panel = this.panels[name];
    const tabs = viewButtons(Object.keys(this.panels), name, (own) => this.showPanel(own));
    fill(this.right, tabs, this.panel.node);
    this.panel.refresh();
  }

  drawBar() {
    const onchange = ({ target }) => this.guarded(() => this.showSet(target.value));
    const button = (label, open, selector = "button") =>
      el(selector, { onclick: () => open(this) }, label);
    fill(
      this.bar,
      el(
        ".group",
        select(this.lists.sets, { value: this.set.id, "aria-label": "Set of types", onchange }),
        button("New set", newSetDialog),
        button("Settings", setDialog),
      ),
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
