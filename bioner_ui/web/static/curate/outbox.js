// Edits on their way to the server: sent in order, one request at a time, until each is saved.
// They wait in the browser's storage, so they outlast a reload. The server ignores a repeat.

import { session, stored } from "../api.js";

const EDITS_AT_ONCE = 50;
const RETRY_MS = 1000;
const PATIENCE_MS = 8000;

export class Outbox extends EventTarget {
  /** Fires "change", and "saved" with the edit and its document's revision. */
  constructor(call) {
    super();
    this.call = call;
    this.items = [];
    /** Why the first edit is not saved: `message`, and `conflict` if the curator must choose. */
    this.trouble = null;
    /** Edits that the server could not take, each with a `message`. They hold up no others. */
    this.failed = [];
    this.isTyping = false;
    this.sending = null;
    this.lastTime = 0;
    addEventListener("beforeunload", (event) => this.items.length && event.preventDefault());
  }

  /** Takes up this person's waiting edits. Those of others who use this browser wait for them. */
  open({ person, is_administrator: isAdministrator }) {
    if (session.person) return;
    session.person = person;
    // An edit from before there were logins is an administrator's.
    const isOwn = (item) =>
      item?.person === person || (item && isAdministrator && (item.person ?? "owner") === "owner");
    this.items = stored.keys("edit:").sort().map(stored.get).filter(isOwn);
    this.changed();
    this.send();
  }

  add(project, edit) {
    this.lastTime = Math.max(Date.now(), this.lastTime + 1);
    const key = `edit:${this.lastTime}:${edit.name}`;
    const item = { key, project, edit, person: session.person };
    stored.set(item.key, item);
    this.items.push(item);
    this.changed();
    this.send();
  }

  waitingFor(project, documentId) {
    const own = [...this.failed, ...this.items].filter((item) => item.project === project);
    return own.map((item) => item.edit).filter((edit) => edit.document === documentId);
  }

  /** Resolves once all is saved, or as much as can be for now. Gives whether all is. */
  async settled() {
    await this.send();
    return !this.items.length && !this.failed.length;
  }

  /** Whether a field holds text that is no edit yet. */
  setTyping(isTyping) {
    if (isTyping === this.isTyping) return;
    this.isTyping = isTyping;
    this.changed();
  }

  /** The curator's answer about the edits that failed. */
  resolveFailed({ again }) {
    for (const item of this.failed.splice(0)) {
      if (again) this.items.push(item);
      else stored.remove(item.key);
    }
    this.changed();
    return this.send();
  }

  /** The curator's answer to a conflict. */
  resolve({ insist }) {
    if (insist) this.items[0].edit.insist = true;
    else stored.remove(this.items.shift().key);
    this.trouble = null;
    this.changed();
    return this.send();
  }

  send() {
    this.sending ??= this.sendAll().finally(() => {
      this.sending = null;
      if (this.items.length && !this.trouble) this.send();
    });
    return this.sending;
  }

  async sendAll() {
    clearTimeout(this.retryTimer);
    let size = EDITS_AT_ONCE;
    while (this.items.length && !this.trouble?.conflict) {
      const { project } = this.items[0];
      const others = this.items.findIndex((item) => item.project !== project);
      const edits = this.items
        .slice(0, Math.min(size, others < 0 ? size : others))
        .map((item) => item.edit);
      try {
        const answer = await this.call(
          "save",
          { project_id: project, edits },
          { patience: PATIENCE_MS },
        );
        this.trouble = answer.refusal?.conflict ? answer.refusal : null;
        for (const revision of answer.revisions) {
          const item = this.items.shift();
          stored.remove(item.key);
          this.dispatchEvent(new CustomEvent("saved", { detail: { ...item, revision } }));
        }
        if (answer.refusal && !this.trouble) this.setAside(answer.refusal.message);
      } catch (error) {
        if (error.retry) {
          this.trouble = { message: error.message };
          this.retryTimer = setTimeout(() => this.send(), RETRY_MS);
          break;
        }
        // One of them may be malformed. Singly, only that one is refused.
        if (edits.length > 1) size = 1;
        else this.setAside(error.message);
      } finally {
        this.changed();
      }
    }
  }

  setAside(message) {
    this.failed.push({ ...this.items.shift(), message });
    this.trouble = null;
  }

  changed() {
    this.dispatchEvent(new Event("change"));
  }
}
