// Saving edits to types as they are typed, in order, and again after a failure.

import { el, fill, messages } from "../dom.js";

const PAUSE_MS = 300;
const RETRY_MS = 3000;

export class Saver {
  constructor(app) {
    this.app = app;
    /** By a type's index: whether its wording is also to be kept in the history. */
    this.waiting = new Map();
    this.sending = Promise.resolve();
    this.pill = el("span.save-status", { role: "status" });
    this.banner = el("");
    this.show("saved");
    addEventListener("beforeunload", (event) => this.state === "saved" || event.preventDefault());
  }

  know(set) {
    this.descriptions = set.types.map((type) => type.description);
  }

  changed(index, { keep = false, now = keep } = {}) {
    this.waiting.set(index, keep || (this.waiting.get(index) ?? false));
    if (this.state === "saved") this.show("saving");
    this.later(now ? 0 : PAUSE_MS);
  }

  later(milliseconds) {
    clearTimeout(this.timer);
    // A failure is in the banner already.
    this.timer = setTimeout(() => this.flush().catch(() => null), milliseconds);
  }

  flush() {
    return (this.sending = this.sending.catch(() => null).then(() => this.send()));
  }

  async send() {
    if (!this.waiting.size) return;
    const { call, set } = this.app;
    for (const [index, keep] of this.waiting) {
      this.waiting.delete(index);
      const { name, description, enabled, removed } = set.types[index];
      const changed = {
        name: name.toWellFormed(),
        description: description.toWellFormed(),
        enabled,
        removed,
      };
      try {
        const replaces = this.descriptions[index];
        const saved = await call("change_type", { set_id: set.id, index, changed, keep, replaces });
        this.descriptions[index] = changed.description;
        // What is being typed stays as it is. Only what the server works out is taken.
        set.types.forEach((type, each) => {
          const { wordings, room, problem, colour } = saved.types[each];
          Object.assign(type, { wordings, room, problem, colour });
        });
      } catch (error) {
        this.waiting.set(index, keep || (this.waiting.get(index) ?? false));
        this.show("not saved", error.message);
        if (error.retry) this.later(RETRY_MS);
        throw error;
      }
    }
    this.show("saved");
    this.app.saved();
  }

  show(state, problem = "") {
    this.state = this.pill.dataset.state = state;
    this.pill.textContent = state[0].toUpperCase() + state.slice(1);
    fill(
      this.banner,
      messages("error", problem ? [`Your last edit is not saved. ${problem}`] : []),
    );
  }
}
