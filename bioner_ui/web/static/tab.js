// What the tabs that scripts draw have in common.

import { CallError, connect } from "./api.js";
import { el, fill, messages } from "./dom.js";

export class Tab {
  /** A subclass keeps the server's `upload_bytes` in `lists`. */
  constructor(root, { server, upload }) {
    Object.assign(this, { root, call: connect(server), uploadFile: upload });
    this.bar = el(".row.bar");
    this.notices = el("");
  }

  /** Shows any error of `work`, until the next work begins. */
  async guarded(work) {
    this.clearFailure();
    try {
      await work();
    } catch (error) {
      this.showFailure(error);
      if (!(error instanceof CallError)) reportError(error);
    }
  }

  showFailure(error) {
    this.clearFailure();
    this.notices.append((this.failure = messages("error", [error.message])));
  }

  clearFailure() {
    this.failure?.remove();
  }

  /** Gives the file's path on the server. */
  async upload(file) {
    const { upload_bytes: most } = this.lists;
    if (file.size > most)
      throw new Error(`${file.name} is over the limit of ${most.toLocaleString("en")} bytes.`);
    const uploaded = await this.uploadFile(file).catch(() => null);
    if (!uploaded?.path) throw new Error(`${file.name} could not be uploaded.`);
    return uploaded.path;
  }

  /** Each time that the tab comes into view. */
  onShown(listener) {
    const observer = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && listener());
    observer.observe(this.root);
  }
}

/** A tab of several views, each a class with a `node` and a `refresh`. The first is shown first. */
export class ViewsTab extends Tab {
  constructor(root, gradio, classes, purpose) {
    super(root, gradio);
    Object.assign(this, { classes, views: {}, view: Object.keys(classes)[0] });
    this.body = el("", el("p.quiet.none", "Loading…"));
    fill(root, el("p.quiet.purpose", purpose), this.bar, this.notices, this.body);
    this.onShown(() => this.guarded(() => this.show(this.view)));
  }

  /** Runs, models and projects change in other tabs, so the lists are read each time. */
  async show(name) {
    this.view = name;
    const choose = (other) => this.guarded(() => this.show(other));
    fill(this.bar, viewButtons(Object.keys(this.classes), name, choose));
    fill(this.notices);
    this.lists = await this.call("overview");
    if (name !== this.view) return;
    const view = (this.views[name] ??= new this.classes[name](this));
    if (!view.node.isConnected) fill(this.body, view.node);
    await view.refresh();
  }
}

/** A row of buttons, of which the one for `current` is pressed. */
export function viewButtons(names, current, choose, label = "Views") {
  const onclick = async ({ target }) => {
    const root = target.closest(".bioner");
    await choose(target.textContent);
    // The row is drawn anew, which would send a keyboard back to the top of the page.
    if (document.activeElement === document.body)
      root
        .querySelector(`[aria-label="${label}"] [aria-pressed="true"]`)
        ?.focus({ preventScroll: true });
  };
  const button = (name) => el("button", { "aria-pressed": name === current, onclick }, name);
  return el("nav.group.joined", { "aria-label": label }, names.map(button));
}
