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

  async guarded(work) {
    try {
      await work();
    } catch (error) {
      fill(this.notices, messages("error", [error.message]));
      if (!(error instanceof CallError)) reportError(error);
    }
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

/** A row of buttons, of which the one for `current` is pressed. */
export function viewButtons(names, current, choose) {
  const button = (name) =>
    el("button", { "aria-pressed": name === current, onclick: () => choose(name) }, name);
  return el("nav.group.joined", { "aria-label": "Views" }, names.map(button));
}
