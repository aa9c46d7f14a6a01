// Choosing labelled data: a file, a project, or whatever else a view offers.

import { field, select } from "../dialog.js";
import { el, fill } from "../dom.js";

const FILE = ":file";

export class SourceChooser {
  /** `others` are more options, as pairs of value and label. They come first. */
  constructor(app, label, onChange, others = []) {
    Object.assign(this, { app, label, onChange, others });
    this.choice = el("");
    this.file = el("input", { type: "file", multiple: true, "aria-label": "Labelled file" });
    this.file.onchange = () => ((this.uploads = null), onChange());
    this.node = el(".stack", this.choice, this.file);
  }

  refresh() {
    const projects = this.app.lists.projects.map(({ id, name, finished }) => [
      id,
      `Project: ${name} (${finished.toLocaleString("en")} finished)`,
    ]);
    const options = [...this.others, [FILE, "A labelled file"], ...projects];
    const isGone = this.value && !options.some(([value]) => value === this.value);
    if (!this.value || isGone) [[this.value]] = options;
    const onchange = ({ target }) => {
      this.value = target.value;
      this.file.hidden = this.value !== FILE;
      this.onChange();
    };
    fill(this.choice, field(this.label, select(options, { value: this.value, onchange })));
    this.file.hidden = this.value !== FILE;
    if (isGone) this.onChange();
  }

  /** Of the chosen project or files. */
  get name() {
    const project = this.app.lists.projects.find(({ id }) => id === this.value);
    return project?.name ?? Array.from(this.file.files, ({ name }) => name).join(", ");
  }

  get isEmpty() {
    return this.value === FILE && !this.file.files.length;
  }

  /** What the server calls it, or null for one of `others`. */
  async source() {
    if (this.others.some(([value]) => value === this.value)) return null;
    if (this.value !== FILE) return { project_id: this.value };
    // The promise is what is kept: other files may be chosen before it is fulfilled.
    this.uploads ??= Promise.all(Array.from(this.file.files, (own) => this.app.upload(own)));
    try {
      return { uploads: await this.uploads };
    } catch (error) {
      this.uploads = null;
      throw error;
    }
  }
}
