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
    const { items, trouble } = this.app.outbox;
    const state = trouble ? "not saved" : items.length ? "saving" : "saved";
    this.pill.dataset.state = state;
    this.pill.textContent = { saved: "Saved", saving: "Saving…", "not saved": "Not saved" }[state];
    if (!trouble) return fill(this.banner);
    const answer = (label, insist) => el("button", { onclick: () => this.answer(insist) }, label);
    const waiting = `${counted(items.length, "edit")} kept in this browser will be sent again.`;
    fill(
      this.banner,
      el(
        ".messages.error.row",
        { role: "alert" },
        el(
          "span",
          `${trouble.message} ${trouble.refused ? `Not saved: ${items[0].edit.label}.` : waiting}`,
        ),
        trouble.conflict &&
          el(".group", answer("Keep mine", true), answer("Keep the other", false)),
        trouble.refused &&
          !trouble.conflict &&
          el(".group", answer("Try again", true), answer("Discard this edit", false)),
      ),
    );
  }

  async answer(insist) {
    const { outbox, editor } = this.app;
    editor?.focus();
    await outbox.resolve({ insist });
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
    const stopButton = (label) => el("button", { onclick: stop }, label);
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
