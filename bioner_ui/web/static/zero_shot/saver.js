// Saving edits to types as they are typed, in order, and taking in what other windows have saved.
// An edit is to one field, and says what it replaces, so the server can tell a merge from a clash.

import { el, fill } from "../dom.js";

const PAUSE_MS = 300;
const RETRY_MS = 3000;
const PATIENCE_MS = 8000;
const FIELDS = ["name", "description", "enabled", "removed"];

export class Saver {
  constructor(app) {
    this.app = app;
    /** Fields that have changed, and those that the server would not take, by index and field. */
    [this.waiting, this.setAside] = [new Map(), new Map()];
    this.sending = Promise.resolve();
    this.pill = el("span.save-status", { role: "status" });
    this.banner = el(".unsaved");
    this.draw();
    addEventListener("beforeunload", (event) => this.state === "saved" || event.preventDefault());
  }

  /** Starts afresh, on a set as the server has it. */
  open(set) {
    /** Each type as it was last seen on the server. */
    this.seen = set.types.map((type) => ({ ...type }));
    this.waiting.clear();
    this.setAside.clear();
    this.unanswered = null;
    this.isDeleted = false;
    this.draw();
  }

  /** `keep`: the type's wording also joins its history. */
  changed(index, field, { keep = false, now = keep } = {}) {
    const key = `${index} ${field}`;
    this.waiting.set(key, { key, index, field, keep: keep || this.waiting.get(key)?.keep });
    this.draw();
    this.later(now ? 0 : PAUSE_MS);
  }

  later(milliseconds) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.settle(), milliseconds);
  }

  /** Resolves once all is saved, or as much as can be for now. */
  settle() {
    return this.inTurn(() => this.sendAll());
  }

  /** For work that must see what the page shows. */
  async flush() {
    await this.settle();
    if (this.isDeleted) return;
    if (this.unanswered) throw new Error(`An edit is not saved. ${this.unanswered.message}`);
    if (this.setAside.size)
      throw new Error("An edit is not saved. Settle it first, at the top of this tab.");
  }

  /** Takes in whatever has changed on the server. */
  async reload() {
    await this.settle();
    await this.inTurn(async () => {
      const latest = await this.app.call("open_set", { set_id: this.app.set.id });
      if (latest.revision !== this.app.set.revision) this.take(latest);
    });
  }

  /** One request at a time, so that no answer is older than the one before it. */
  inTurn(work) {
    return (this.sending = this.sending.catch(() => null).then(work));
  }

  async sendAll() {
    while (!this.isDeleted && (this.unanswered || this.waiting.size)) {
      // The server may have stored an edit that it did not answer, so that goes again unchanged.
      const edit = this.unanswered ?? this.nextEdit();
      try {
        await this.send(edit);
        this.unanswered = null;
      } catch (error) {
        const failed = { ...edit, message: error.message };
        this.unanswered = error.retry ? failed : null;
        if (error.retry) {
          this.later(RETRY_MS);
          break;
        }
        this.setAside.set(edit.key, failed);
      }
    }
    this.draw();
  }

  nextEdit() {
    const [edit] = this.waiting.values();
    this.waiting.delete(edit.key);
    return { ...edit, value: this.app.set.types[edit.index][edit.field] };
  }

  async send({ key, index, field, value, keep = false }) {
    const [changed, seen] = [{ [field]: value }, { [field]: this.seen[index][field] }];
    const { set: latest, conflicts } = await this.app.call(
      "change_type",
      { set_id: this.app.set.id, index, changed, seen, keep },
      { patience: PATIENCE_MS },
    );
    if (conflicts.length) {
      const theirs = latest.types[index][field];
      const message = `Another window has changed it to “${theirs}”`;
      this.setAside.set(key, { key, index, field, message, theirs });
    } else {
      this.seen[index][field] = value;
      this.setAside.delete(key);
      this.app.clearFailure();
    }
    this.take(latest);
  }

  /** A field that has been edited here stays as it is. Every other follows the server. */
  take({ types, ...settings }) {
    const { set } = this.app;
    if (settings.id !== set.id) return;
    Object.assign(set, settings);
    types.forEach((stored, index) => {
      const type = (set.types[index] ??= stored);
      const seen = (this.seen[index] ??= { ...stored });
      for (const field of FIELDS)
        if (type[field] === seen[field]) type[field] = seen[field] = stored[field];
      const { wordings, room, problem, colour } = stored;
      Object.assign(type, { wordings, room, problem, colour });
    });
    this.app.drawSet();
  }

  insist({ index, field, theirs }) {
    if (theirs !== undefined) this.seen[index][field] = theirs;
    this.changed(index, field, { keep: true });
  }

  discard({ key, index, field, theirs }) {
    const seen = this.seen[index];
    this.app.set.types[index][field] = seen[field] = theirs ?? seen[field];
    this.setAside.delete(key);
    this.app.clearFailure();
    this.app.drawSet();
    this.draw();
  }

  markDeleted() {
    this.isDeleted = true;
    this.draw();
  }

  draw() {
    const hasFailed = this.isDeleted || this.unanswered || this.setAside.size;
    this.state = hasFailed ? "not saved" : this.waiting.size ? "saving" : "saved";
    this.pill.dataset.state = this.state;
    this.pill.textContent = this.state[0].toUpperCase() + this.state.slice(1);
    const failures = this.failures();
    // Leaving a field saves it, and a button that was drawn anew just then would miss its click.
    const drawn = JSON.stringify(failures);
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    const button = ([label, onclick]) => el("button", { onclick }, label);
    const row = ([message, ...answers]) =>
      el(
        ".messages.error.row",
        { role: "alert" },
        el("span", message),
        el(".group", answers.map(button)),
      );
    fill(this.banner, failures.map(row));
  }

  /** Each is a message, then the answers to it as pairs of label and action. */
  failures() {
    const { app } = this;
    if (this.isDeleted)
      return [
        [
          `“${app.set.name}” has been deleted elsewhere. This window still has its types.`,
          ["Save it again", () => app.guarded(() => app.restoreSet())],
          ["Close it", () => app.guarded(() => app.showSet(null))],
        ],
      ];
    const rows = Array.from(this.setAside.values(), (edit) => {
      const isConflict = edit.theirs !== undefined;
      const type = this.seen[edit.index].name || "a new type";
      const subject = { name: "name for", description: "description of" }[edit.field];
      return [
        `Your ${subject ?? "change to"} ${type} is not saved. ${edit.message}`,
        [isConflict ? "Keep mine" : "Try again", () => this.insist(edit)],
        [isConflict ? "Keep the other" : "Discard this edit", () => this.discard(edit)],
      ];
    });
    if (this.unanswered)
      rows.push([
        `Your last edit is not saved, and will be sent again. ${this.unanswered.message}`,
      ]);
    return rows;
  }
}
