// The Curate tab: the bar of projects and views, and whichever view is chosen.

import { download, el, fill, messages } from "../dom.js";
import { whileShown } from "../polling.js";
import { joinedProject } from "../open_tab.js";
import { Tab, viewButtons } from "../tab.js";
import { CallError, PROJECT_CHANGED, stored } from "../api.js";
import { SaveStatus, TaggingStatus } from "./banners.js";
import { attempt, dangerDialog, select } from "../dialog.js";
import { Editor } from "./editor.js";
import { Outbox } from "./outbox.js";
import { QueuePanel } from "./queue.js";
import { consistencyView, summaryView } from "./reports.js";
import { newProjectDialog, restoreDialog, settingsView } from "./settings.js";
import { agreementPage } from "./team/agreement.js";
import { deskBadge, editorView, emptyDesk, firstView, idForView, viewsOf } from "./team/desks.js";
import { teamView } from "./team/view.js";
import { addDocumentsDialog, exportDialog } from "./transfer.js";

const VIEWS = {
  Documents: null,
  Settle: null,
  Consistency: consistencyView,
  Summary: summaryView,
  Agreement: agreementPage,
  Team: teamView,
  Settings: settingsView,
};
const ALL = { search: "", status: "any", type: null, doubted: false, order: "file" };
const TEMPORARY = "This project is temporary. Its backup restores in any BioNER Workbench.";
const QUEUE_PAUSE_MS = 400;
// These keep the arrows, Enter and Space. A letter there is still a command.
const QUEUE_CHOICES = ".queue :is(select, [type=checkbox])";

export function mount(root, gradio) {
  const app = new App(root, gradio);
  app.guarded(() => app.start());
}

class App extends Tab {
  constructor(root, gradio) {
    super(root, gradio);
    this.outbox = new Outbox(this.call);
    this.saveStatus = new SaveStatus(this);
    this.tagging = new TaggingStatus(this);
    this.body = el(".body");
    fill(root, this.bar, this.saveStatus.banner, this.tagging.banner, this.notices, this.body);
    this.outbox.addEventListener("saved", ({ detail }) => {
      this.clearFailure();
      this.editor?.saved(detail);
      clearTimeout(this.queueTimer);
      this.queueTimer = setTimeout(() => this.queue?.reload(), QUEUE_PAUSE_MS);
    });
    addEventListener("keydown", (event) => {
      if (!this.isForEditor(event)) return;
      if (event.target.closest(QUEUE_CHOICES)) this.editor.focus();
      if (this.editor.press(event)) event.preventDefault();
    });
    // On coming back from another tab, whose button would otherwise keep the keys.
    this.onShown(() => document.activeElement?.role === "tab" && this.editor?.focus());
    addEventListener("focus", () => this.editor?.refresh());
    addEventListener("pagehide", () => this.editor?.inspector.saveTyping());
    addEventListener(PROJECT_CHANGED, () => this.guarded(() => this.start()));
  }

  /** Keys reach the editor wherever the focus is, unless a field or a button has a use for them. */
  isForEditor({ target, key, defaultPrevented }) {
    if (
      defaultPrevented ||
      !key ||
      !this.editor?.node.checkVisibility() ||
      this.root.querySelector("dialog[open]")
    )
      return false;
    if (target.closest(QUEUE_CHOICES)) return key.length === 1 && key !== " ";
    if (target.closest("input, textarea, select, [contenteditable]")) return false;
    return !(target.closest("button, a, summary") && ["Enter", " "].includes(key));
  }

  async allSaved() {
    if (!(await this.outbox.settled()))
      throw new CallError("Some edits are not saved yet, so this must wait.", true);
  }

  async start() {
    await this.loadProject(null);
    this.outbox.open(this.lists);
    const { projects } = this.lists;
    const wanted = joinedProject() ?? stored.get("project");
    const last = projects.find(({ id }) => id === wanted) ?? projects[0];
    if (last) await this.showProject(last.id);
    else fill(this.body, this.welcome());
  }

  async loadProject(id) {
    const asked = [this.call("list_projects"), id && this.call("open_project", { project_id: id })];
    [this.lists, this.project] = await Promise.all(asked);
    this.editor = this.queue = null;
    fill(
      this.notices,
      id && this.lists.temporary && messages("notice", [[TEMPORARY, " ", this.backupButton()]]),
      messages("error", this.lists.notices),
    );
    this.drawBar();
  }

  /** Another window may have changed them. */
  async readSettings() {
    const project = await this.call("open_project", { project_id: this.project.id });
    if (project.id === this.project?.id) this.project = project;
  }

  async showProject(id) {
    await this.openDesk(id);
    await this.show(firstView(this.project));
  }

  async openDesk(id) {
    await this.loadProject(id);
    stored.set("project", this.project.bare_id);
    const status = this.project.desk === "gold" ? "unsettled" : ALL.status;
    this.filter = { ...ALL, status, ...stored.get(`filter:${this.project.id}`) };
    if (!this.project.types.some((type) => type.id === this.filter.type)) this.filter.type = null;
  }

  /** Settings are saved by a button, unlike every other edit here. */
  async mayLeave() {
    if (!this.body.firstChild?.isChanged?.()) return true;
    const warning = "To keep them, cancel and press Save settings.";
    return dangerDialog(this, "Discard your changes to the settings?", warning, "Discard");
  }

  /** Does `work`, which replaces the view, unless the curator would rather stay. */
  leave(work) {
    return this.guarded(async () => (await this.mayLeave()) && work());
  }

  showDocument(id) {
    stored.set(`document:${this.project.id}`, id);
    this.guarded(() => this.show(editorView(this.project)));
  }

  async show(view) {
    const request = (this.request = {});
    this.view = view;
    this.editor = this.queue = null;
    this.drawBar();
    fill(this.body, el("p.quiet.none", "Loading…"));
    await this.outbox.settled();
    if (VIEWS[view]) await this.readSettings();
    const id = idForView(this.project, view);
    if (id !== this.project.id) await this.openDesk(id);
    if (request !== this.request) return;
    if (!VIEWS[view]) stored.set(`view:${this.project.bare_id}`, view);
    this.drawBar();
    const documents = await this.tagging.poll();
    const node = await VIEWS[view]?.(this);
    if (request !== this.request) return;
    if (node) fill(this.body, node);
    else if (documents === 0) fill(this.body, this.emptyProject());
    else this.showEditor();
  }

  showEditor() {
    const editor = (this.editor = new Editor(this));
    this.queue = new QueuePanel(this);
    fill(this.body, el(".workbench", this.queue.node, editor.node));
    const open = async () => {
      const last = stored.get(`document:${this.project.id}`);
      // It may have been removed since.
      if (last) await editor.open({ document: last }).catch(() => null);
      if (!editor.sheet) await editor.open({ move: "unfinished" });
      if (!editor.sheet) await editor.open({});
      if (!editor.sheet) await this.queue.load();
      if (!editor.sheet && this.filter.status === "unsettled")
        editor.say("Nothing waits to be settled. To see the gold, set the queue to Any status.");
    };
    editor.perform(open, { needsDocument: false });
    if (!this.root.querySelector("dialog[open]")) editor.focus();
  }

  setFilter(values) {
    Object.assign(this.filter, values);
    stored.set(`filter:${this.project.id}`, { ...this.filter, search: "" });
  }

  documentChanged() {
    this.queue?.load();
  }

  drawBar() {
    if (!this.project) return fill(this.bar);
    const onchange = ({ target }) => {
      const chosen = target.value;
      target.value = this.project.bare_id;
      this.leave(() => this.showProject(chosen));
    };
    const projects = this.lists.projects.map(({ id, name }) => [id, name]);
    fill(
      this.bar,
      el(
        ".group",
        select(projects, { value: this.project.bare_id, "aria-label": "Project", onchange }),
        this.lists.is_administrator && this.button("New project", newProjectDialog),
      ),
      viewButtons(viewsOf(this.project), this.view, (view) => this.leave(() => this.show(view))),
      ["Consistency", "Summary"].includes(this.view) && deskBadge(this.project),
      el(
        ".group.end",
        this.tagging.node,
        this.saveStatus.pill,
        this.project.role === "manager" && [
          this.button("Add documents", addDocumentsDialog),
          el("button", { onclick: () => exportDialog(this) }, "Export"),
        ],
      ),
    );
  }

  button(label, openDialog, selector = "button") {
    return el(selector, { onclick: () => this.leave(() => openDialog(this)) }, label);
  }

  backupButton() {
    return el("button.link", { onclick: () => this.guarded(() => this.backUp()) }, "Download it");
  }

  async backUp() {
    await this.allSaved();
    download(await this.call("back_up_project", { project_id: this.project.id }));
  }

  welcome() {
    if (!this.lists.is_administrator)
      return el(
        ".card.empty",
        el("h2", "You are in no project"),
        el("p.quiet", "To join one, ask its manager for a link."),
      );
    const problems = el("");
    const tryExamples = async () =>
      this.showProject(
        await this.call("create_project", { name: "Examples", with_examples: true }),
      );
    return el(
      ".card.empty",
      el("h2", "Turn suggestions into checked annotations"),
      el(
        "p.quiet",
        "A project holds your documents, a model's suggestions and your decisions. Every edit is saved as you make it.",
      ),
      el(
        ".group",
        this.button("New project", newProjectDialog, "button.primary"),
        el(
          "button",
          { onclick: ({ target }) => attempt(target, problems, tryExamples) },
          "Try it on examples",
        ),
        this.button("Restore a backup", restoreDialog),
      ),
      problems,
    );
  }

  emptyProject() {
    if (this.project.desk !== "whole")
      return whileShown(emptyDesk(this.project), async () => {
        const { request } = this;
        if ((await this.tagging.poll()) && request === this.request) this.showEditor();
      });
    return el(
      ".card.empty",
      el("h2", "No documents yet"),
      el(
        "p.quiet",
        "Paste text, upload files or search PubMed. They are tagged in the background while you start.",
      ),
      el(".group", this.button("Add your first documents", addDocumentsDialog, "button.primary")),
    );
  }
}
