// What the server is up to: whether the curator's edits are saved, and how tagging is going.

import { counted, el, fill } from "../dom.js";

const POLL_MS = 1500;

export class SaveStatus {
  constructor(app) {
    this.app = app;
    this.pill = el("span.save-status", { role: "status" });
    this.banner = el("");
    app.outbox.addEventListener("change", () => this.draw());
    this.draw();
  }

  draw() {
    const { outbox } = this.app;
    const { items, trouble, failed, isTyping } = outbox;
    const isBusy = items.length > 0 || isTyping;
    const state = trouble || failed.length ? "not saved" : isBusy ? "saving" : "saved";
    this.pill.dataset.state = state;
    this.pill.textContent = { saved: "Saved", saving: "Saving…", "not saved": "Not saved" }[state];
    const answer = (label, resolve) => el("button", { onclick: () => this.answer(resolve) }, label);
    const banner = (text, ...answers) =>
      el(
        ".messages.error.row",
        { role: "alert" },
        el("span", text),
        answers.length > 0 && el(".group", answers),
      );
    const waiting = `${counted(items.length, "edit")} kept in this browser will be sent again.`;
    const others = failed.length > 1 ? `, and ${counted(failed.length - 1, "other edit")}` : "";
    fill(
      this.banner,
      failed.length > 0 &&
        banner(
          `${failed[0].message} Not saved: ${failed[0].edit.label}${others}.`,
          answer("Try again", () => outbox.resolveFailed({ again: true })),
          answer(others ? "Discard them" : "Discard it", () => outbox.resolveFailed({})),
        ),
      trouble?.conflict &&
        banner(
          `${trouble.message} Not saved: ${items[0].edit.label}.`,
          answer("Keep mine", () => outbox.resolve({ insist: true })),
          answer("Keep the other", () => outbox.resolve({ insist: false })),
        ),
      trouble && !trouble.conflict && banner(`${trouble.message} ${waiting}`),
    );
  }

  async answer(resolve) {
    const { editor } = this.app;
    editor?.focus();
    await resolve();
    editor?.refresh();
  }
}

export class TaggingStatus {
  constructor(app) {
    this.app = app;
    this.node = el(".tagging");
    this.banner = el("");
  }

  /** Asks the server until no document waits. Gives the number of documents. */
  async poll() {
    clearTimeout(this.timer);
    const { call, project } = this.app;
    const values = { project_id: project?.id };
    const activity = project && (await call("activity", values).catch(() => null));
    const { waiting = 0, failure = "" } = activity ?? {};
    const stop = async () => {
      await call("stop_tagging", values);
      await this.poll();
    };
    const stopButton = (label) =>
      project.role === "manager" && el("button", { onclick: stop }, label);
    fill(
      this.node,
      waiting > 0 &&
        !failure && [
          el("span.quiet", `Tagging: ${waiting.toLocaleString("en")} to go`),
          stopButton("Stop"),
        ],
    );
    fill(
      this.banner,
      waiting > 0 &&
        failure &&
        el(
          ".messages.error.row",
          { role: "alert" },
          el("span", `Tagging stopped. ${failure}`),
          stopButton("Go on without suggestions"),
        ),
    );
    if (waiting && !failure) this.timer = setTimeout(() => this.poll(), POLL_MS);
    else if (this.wasWaiting) this.app.queue?.reload();
    this.wasWaiting = waiting > 0;
    return activity?.documents;
  }
}
