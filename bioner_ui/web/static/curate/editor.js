// The editor: opens documents, takes keys and clicks in order, and draws each edit at once.

import { counted, el, fill, messages } from "../dom.js";
import { MarkedText } from "../marked_text.js";
import { stored } from "../api.js";
import { stopSettling } from "../text_scrolling.js";
import { AttributeControls } from "./attributes.js";
import { Bookmarks } from "./bookmarks.js";
import { COMMANDS, giveType } from "./commands.js";
import { Concepts } from "./concepts.js";
import { leftAlone, previewEverywhere } from "./everywhere.js";
import { guidelineDialog, helpDialog } from "./help.js";
import { Inspector } from "./inspector.js";
import { LinkPanel } from "./link_panel.js";
import { Marks } from "./marks.js";
import { watchMouse } from "./mouse.js";
import { SectionPanel } from "./section_panel.js";
import { keyOf, Sheet } from "./sheet.js";
import { Settling } from "./team/settling.js";
import { Toolbar } from "./toolbar.js";

const WAITING_POLL_MS = 400;
const OPEN_PATIENCE_MS = 20000;

function replayKey(field, key) {
  if (key.length === 1) document.execCommand("insertText", false, key);
  else if (key === "Backspace") document.execCommand("delete");
  else field.dispatchEvent(new KeyboardEvent("keydown", { key }));
}

export class Editor {
  /** `app` gives `call`, `outbox`, `project`, `filter` and `documentChanged`. */
  constructor(app) {
    this.app = app;
    this.sheet = null;
    this.visited = [];
    this.pending = [];
    this.typedAhead = null;
    this.toolbar = new Toolbar(this);
    this.attributes = new AttributeControls(this);
    this.inspector = new Inspector(this);
    this.links = new LinkPanel(this);
    this.concepts = new Concepts(this);
    this.settling = new Settling(this);
    this.marks = new Marks(this);
    this.notices = el("");
    this.page = el(".page", {
      tabIndex: 0,
      role: "group",
      "aria-label": "The document. Press ? for keys.",
    });
    this.outline = new SectionPanel(this);
    this.bookmarks = new Bookmarks(this);
    this.node = el(
      ".editor",
      this.toolbar.node,
      this.notices,
      this.settling.panel.banner,
      this.concepts.problems,
      el(".reading", this.page, this.outline.node),
      this.links.node,
      this.settling.panel.node,
      this.inspector.node,
    );
    watchMouse(this);
  }

  get mention() {
    return this.sheet.byKey.get(this.selectedKey) ?? null;
  }

  focus() {
    this.page.focus({ preventScroll: true });
  }

  /** Returns whether the key is one of the editor's. */
  press(event) {
    if (this.typedAhead) {
      this.typedAhead.push(event.key);
      if (["Enter", "Escape"].includes(event.key)) this.typedAhead = null;
      return true;
    }
    if (this.settling.press(event)) return true;
    let key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey) {
      key = { z: event.shiftKey ? "y" : "u", y: "y" }[key];
    } else if (event.altKey && !(event.shiftKey && key.startsWith("arrow"))) {
      return false;
    }
    const command = COMMANDS.find(({ keys }) => keys.includes(key));
    const type = [...(this.sheet?.types.values() ?? [])].find((each) => each.key === key);
    // A held key must not finish document after document.
    if (command?.name === "finish" && event.repeat) return true;
    const held = { shift: event.shiftKey, alt: event.altKey };
    if (command?.opensField) this.runThenType(command.name, held);
    else if (command) this.run(command.name, held);
    else if (type || (Number(key) && this.links.selectedKey))
      this.perform(() => this.typeKey(key, type));
    return Boolean(command || type || (this.sheet && this.attributes.press(key)));
  }

  /** While a relation is selected, the numbers are its types. */
  typeKey(key, type) {
    const { selected, types } = this.links;
    if (selected) this.links.retype(selected, [...types.keys()][key - 1]);
    else if (type) giveType(this, type);
  }

  run(name, held = {}) {
    this.perform(() => this.carryOut(name, held));
  }

  carryOut(name, held) {
    const command = COMMANDS.find((each) => each.name === name);
    const { selected, commands } = this.links;
    if (selected && commands[name]) return commands[name](selected);
    const whileSettling = this.settling.command(name, held);
    if (whileSettling) return whileSettling();
    if (command.needs && !this.mention) return this.say("Select a mention first.");
    return command.run(this, this.mention, held);
  }

  /** What is typed while a field waits to open is its text. As commands, it could do anything. */
  runThenType(name, held) {
    const typed = (this.typedAhead = []);
    const stopHolding = () => {
      if (this.typedAhead === typed) this.typedAhead = null;
      removeEventListener("focusin", handOver);
    };
    const handOver = ({ target: field }) => {
      if (!(field instanceof HTMLInputElement)) return;
      stopHolding();
      for (const key of typed) replayKey(field, key);
    };
    const open = () => {
      addEventListener("focusin", handOver);
      const result = this.sheet && this.carryOut(name, held);
      return result instanceof Promise ? result.finally(stopHolding) : stopHolding();
    };
    this.perform(open, { needsDocument: false });
  }

  /** Actions wait for one that needs the server, so keys typed meanwhile arrive in order. */
  perform(action, { needsDocument = true } = {}) {
    this.pending.push(() => (this.sheet || !needsDocument) && action());
    if (!this.busy) this.drain();
  }

  async drain() {
    this.busy = true;
    while (this.pending.length) {
      try {
        const result = this.pending.shift()();
        this.draw();
        if (result instanceof Promise) await result.finally(() => this.draw());
      } catch (error) {
        // What was typed ahead was meant for a document that did not open.
        const dropped = this.pending.splice(0).length + (this.typedAhead?.length ?? 0);
        this.typedAhead = null;
        this.say(
          `${error.message}${dropped ? ` ${counted(dropped, "later key")} had no effect.` : ""}`,
        );
        this.saysCutOff = Boolean(error.retry);
        if (error.retry === undefined) reportError(error);
      }
    }
    this.busy = false;
  }

  /** `{document}` opens that one; `{move}` goes through the queue from the open one. */
  async open({ document = this.sheet?.id ?? null, move = "stay", remember = true }) {
    const view = await this.fetch(document, move);
    if (!view) {
      const none =
        move === "unfinished"
          ? "Every document in this queue is finished."
          : "The queue has no more.";
      return this.say(none);
    }
    if (this.sheet && remember && this.sheet.id !== view.id) this.visited.push(this.sheet.id);
    this.links.head = null;
    this.marked = new MarkedText(view);
    fill(this.page, this.marked.node).scrollTop = 0;
    if (this.sheet && this.node.getBoundingClientRect().top < 0) this.node.scrollIntoView();
    this.adopt(view);
    this.concepts.forget();
    const { mentions } = this.sheet;
    const unlinked = mentions.find((mention) => this.concepts.lacksId(mention));
    this.select(mentions.find((mention) => !mention.confirmed) ?? unlinked ?? null, { at: 0 });
    this.bookmarks.restore();
    this.wantsScroll = false;
    this.lastActionAt = performance.now();
    this.say("");
    this.settling.opened();
    stored.set(`document:${this.app.project.id}`, view.id);
    this.app.documentChanged();
  }

  back() {
    const document = this.visited.pop();
    return this.open(
      document ? { document, remember: false } : { move: "previous", remember: false },
    );
  }

  async fetch(document, move) {
    const { call, outbox, project, filter } = this.app;
    await outbox.settled();
    const view = await call(
      "open_document",
      { project_id: project.id, chosen: filter, document, move },
      { patience: OPEN_PATIENCE_MS },
    );
    if (view && view.settings_revision !== project.revision) await this.app.readSettings();
    return view;
  }

  adopt(view) {
    const suggested = this.sheet?.id === view.id ? this.sheet.links.suggested : [];
    this.sheet = new Sheet(view);
    this.sheet.links.suggested = suggested;
    for (const edit of this.app.outbox.waitingFor(this.app.project.id, view.id))
      this.sheet.apply(edit);
    this.settling.adopt(view);
    fill(this.notices, messages("notice", view.notices), this.hardSentences(view.hard));
    clearTimeout(this.pollTimer);
    if (view.waiting) this.pollTimer = setTimeout(() => this.refresh(), WAITING_POLL_MS);
  }

  /** Those that the Hardness tab sent here. Choosing one goes to it. */
  hardSentences(places) {
    const line = ([start, end, hardness]) => {
      const onclick = () => (this.focus(), this.perform(() => this.select([start, end])));
      const text = this.sheet.text.slice(start, end);
      return el(
        "button.hard",
        { onclick },
        el("strong", `Hard (${hardness.toFixed(1)})`),
        el("span", text),
      );
    };
    return places.length > 0 && el(".messages", places.map(line));
  }

  /** Read the document again, without holding up the curator's keys. */
  async refresh() {
    const { sheet, commits } = this;
    if (!sheet || !this.node.isConnected) return;
    const view = await this.fetch(sheet.id, "stay").catch(() => null);
    if (sheet !== this.sheet) return;
    if (!view || commits !== this.commits || this.busy) {
      clearTimeout(this.pollTimer);
      if (view || sheet.waiting) this.pollTimer = setTimeout(() => this.refresh(), WAITING_POLL_MS);
      return;
    }
    this.adopt(view);
    if (view.revision !== sheet.revision)
      this.say("This document was changed elsewhere. It is up to date now.");
    if (sheet.waiting && !this.range && !this.mention) {
      this.selectedKey = this.sheet.mentions.find((mention) => !mention.confirmed)?.key;
    }
    this.draw();
  }

  /** Hears of each saved edit. A revision that skips shows that another tab has edited too. */
  saved({ project, edit, revision }) {
    this.recover();
    if (project !== this.app.project.id || edit.document !== this.sheet?.id) return;
    if (revision === this.sheet.revision + 1) this.sheet.revision = revision;
    else if (revision > this.sheet.revision) this.refresh();
  }

  /** The server answers again, so what was said of its silence no longer holds. */
  recover() {
    if (this.saysCutOff) this.say("");
    if (!this.concepts.wasCutOff && !this.links.wasCutOff) return;
    this.concepts.recover();
    this.links.recover();
    this.draw();
  }

  commit({ kind = "do", label, changes, links = [], sections = [], finished = null, types = null }) {
    const isEmpty = !changes.length && !links.length && !sections.length && finished === null;
    if (kind === "do" && isEmpty) return;
    const now = performance.now();
    const name = crypto.getRandomValues(new BigUint64Array(2)).join("-");
    const seconds = (now - this.lastActionAt) / 1000;
    const shortLabel = Array.from(label).slice(0, 200).join("");
    const edit = {
      name,
      document: this.sheet.id,
      kind,
      label: shortLabel,
      changes,
      links,
      sections,
      finished,
      types: finished && kind === "do" ? this.settling.signedTypes(types) : types,
      passed_over: finished ? this.sheet.sections.passedOverRanges : null,
      seconds,
    };
    this.lastActionAt = now;
    this.commits = (this.commits ?? 0) + 1;
    this.sheet.apply(edit);
    this.settling.committed(edit);
    this.app.outbox.add(this.app.project.id, edit);
  }

  replay(kind) {
    const edit = (kind === "undo" ? this.sheet.done : this.sheet.undone).at(-1);
    const done = `${kind === "undo" ? "Undone" : "Redone"}: ${edit?.label}.`;
    if (!edit) return this.say(`There is nothing to ${kind} in this document.`);
    if (edit.batch) return this.replayBatch(edit.batch, kind, done);
    const replayed = this.sheet.replayed(edit, kind);
    this.commit(replayed);
    const idsOf = (decision) => String(decision?.concept_ids ?? []);
    // What is suggested may rest on the very choice that is taken back.
    if (replayed.changes.some(({ before, after }) => idsOf(before) !== idsOf(after)))
      this.concepts.forget();
    const keys = replayed.changes.map(({ before, after }) => keyOf(before ?? after));
    const touched = keys.map((key) => this.sheet.byKey.get(key)).find(Boolean);
    this.select(edit.finished === null ? (touched ?? null) : null);
    if (edit.sections?.length) this.outline.goTo(edit.sections[0].start);
    this.say(done + leftAlone({ changed_since: edit.changes.length - replayed.changes.length }));
  }

  async replayBatch(batch, kind, done) {
    const values = {
      project_id: this.app.project.id,
      batch,
      home: this.sheet.id,
      redo: kind === "redo",
    };
    await this.app.allSaved();
    const left = await this.app.call("revert_everywhere", values);
    this.adopt(await this.fetch(this.sheet.id, "stay"));
    this.say(done + leftAlone(left));
  }

  async applyInProject(rule) {
    const applied = await previewEverywhere(this.app, rule, this.sheet.id);
    if (!applied) return;
    this.adopt(await this.fetch(this.sheet.id, "stay"));
    this.say(`Changed ${counted(applied.places, "place")} in the project. U takes them all back.`);
  }

  showHelp() {
    helpDialog(this.app, [...this.sheet.types.values()]);
  }

  showGuideline() {
    guidelineDialog(this.app, [...this.sheet.types.values()]);
  }

  /** A mention, a range of characters, or null. `at` is where to go on from if it is null. */
  select(target, { at = this.cursor } = {}) {
    this.range = Array.isArray(target) ? target : null;
    this.selectedKey = target?.key ?? null;
    this.links.selectedKey = null;
    this.cursor = this.range?.[0] ?? target?.start ?? at;
    this.outline.readingAt = this.cursor;
    this.say("");
    this.lastRule = null;
    this.growingLeft = false;
    this.wantsScroll = true;
  }

  say(message) {
    this.saysCutOff = false;
    this.inspector.say(message);
  }

  draw() {
    // An answer may arrive after its project has been closed.
    if (!this.sheet || !this.app.project) return;
    this.concepts.suggest();
    this.settling.updateLinks();
    this.links.followHead();
    const related = this.links.marked;
    this.marked.draw(this.marks.all(related.ends.filter(Boolean)), this.range ? [this.range] : related.evidence);
    this.outline.draw();
    this.toolbar.draw();
    this.links.draw();
    this.attributes.draw();
    this.settling.panel.draw();
    this.inspector.draw();
    this.bookmarks.finishRestoring();
    this.bookmarks.save();
    if (this.wantsScroll) stopSettling(this.page);
    if (this.wantsScroll)
      (
        this.page.querySelector(".selected, .highlight") ?? this.page.querySelector(".related")
      )?.scrollIntoView({ block: "nearest" });
    this.wantsScroll = false;
  }
}
