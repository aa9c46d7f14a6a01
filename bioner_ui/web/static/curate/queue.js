// The list of documents beside the editor, with its search, filters and order.

import { counted, el, fill, messages } from "../dom.js";
import { checkbox, dangerDialog, select } from "../dialog.js";
import { editorView, extraStatuses } from "./team/desks.js";

const STATUSES = [
  ["any", "Any status"],
  ["unfinished", "Unfinished"],
  ["new", "Not started"],
  ["started", "Started"],
  ["finished", "Finished"],
  ["unlinked", "Lacking ids"],
  ["hard", "Sent as hard"],
];
const ORDERS = [
  ["file", "In file order"],
  ["uncertain", "Least certain first"],
  ["disagreement", "Most disagreement first"],
  ["hard", "Hardest first"],
];
const SIGNS = {
  new: "",
  started: "Started",
  finished: "✓ Finished",
  unsettled: "To settle",
  changed: "Changed",
};
const TYPING_PAUSE_MS = 250;

export class QueuePanel {
  constructor(app) {
    this.app = app;
    this.list = el("ol.entries");
    this.footer = el(".row.footer");
    const { filter, project } = app;
    const change = (values) => {
      app.setFilter(values);
      this.load({ page: 0 });
    };
    // Arrow keys change a list at each step, so only a click gives the keys back to the text.
    let byPointer = false;
    const choice = (name, label, options, parse = String) =>
      select(options, {
        value: filter[name] ?? "",
        "aria-label": label,
        onpointerdown: () => (byPointer = true),
        onkeydown: () => void (byPointer = false),
        onchange: ({ target }) => {
          change({ [name]: parse(target.value) });
          if (byPointer) app.editor.focus();
        },
      });
    const oninput = ({ target }) => {
      clearTimeout(this.typingTimer);
      this.typingTimer = setTimeout(
        () => change({ search: target.value.toWellFormed() }),
        TYPING_PAUSE_MS,
      );
    };
    const types = [["", "Any type"], ...project.types.map((type) => [type.id, type.name])];
    const [, doubted] = checkbox("In doubt", {
      checked: filter.doubted,
      onchange: ({ target }) => change({ doubted: target.checked }),
    });
    this.node = el(
      "aside.queue",
      { "aria-label": "Queue" },
      el(
        ".filters",
        el("input", {
          type: "search",
          value: filter.search,
          placeholder: "Search text or id",
          "aria-label": "Search",
          maxLength: 1000,
          oninput,
        }),
        choice("status", "Status", [...STATUSES, ...extraStatuses(project)]),
        choice("type", "Type", types, (value) => (value ? Number(value) : null)),
        el(".order", choice("order", "Order", ORDERS), doubted),
      ),
      this.list,
      this.footer,
    );
  }

  /** A page of the queue; by default the one with the open document. */
  async load({ page = null } = {}) {
    const { call, project, filter, editor } = this.app;
    const request = (this.request = call("queue_page", {
      project_id: project.id,
      chosen: filter,
      page,
      around: editor.sheet?.id ?? null,
    }));
    try {
      const answer = await request;
      if (request === this.request && this === this.app.queue) this.draw(answer);
    } catch (error) {
      if (!error.retry) fill(this.footer, messages("error", [error.message]));
    }
  }

  reload() {
    return this.load({ page: this.page });
  }

  draw({ entries, total, offset, size }) {
    const scrolled = this.page === offset / size ? this.list.scrollTop : 0;
    this.page = offset / size;
    // Most entries are as they were, and making them again would delay the curator's next key.
    const made = this.made ?? new Map();
    this.made = new Map(
      entries.map((entry) => {
        const state = JSON.stringify([entry, entry.id === this.app.editor.sheet?.id]);
        return [state, made.get(state) ?? this.entry(entry)];
      }),
    );
    fill(this.list, [...this.made.values()], !total && el("li.quiet.none", "No document matches."));
    this.list.scrollTop = scrolled;
    const current = this.list.querySelector("[aria-current=true]");
    if (current !== null && this.shownId !== this.app.editor.sheet.id) {
      this.list.scrollTop = current.offsetTop - this.list.offsetTop - this.list.clientHeight / 3;
      this.shownId = this.app.editor.sheet.id;
    }
    const turn = (label, name, step, disabled) =>
      el(
        "button",
        { disabled, "aria-label": name, onclick: () => this.load({ page: this.page + step }) },
        label,
      );
    const shown =
      total > size
        ? `${(offset + 1).toLocaleString("en")}–${(offset + entries.length).toLocaleString("en")} of `
        : "";
    fill(
      this.footer,
      el("span.quiet", shown + counted(total, "document")),
      this.app.editor.sheet &&
        this.app.project.role === "manager" &&
        el(
          "button.remove",
          { onclick: () => this.remove(), title: "Remove the open document" },
          "Remove…",
        ),
      total > size &&
        el(
          ".group",
          turn("‹", "Previous page", -1, !offset),
          turn("›", "Next page", 1, offset + size >= total),
        ),
    );
  }

  remove() {
    const { app } = this;
    const { id, name } = app.editor.sheet;
    const run = async () => {
      await app.allSaved();
      await app.call("remove_document", { project_id: app.project.id, document: id });
      await app.show(editorView(app.project));
      return true;
    };
    const whose = app.project.desk === "whole" ? "your" : "every curator's";
    const warning = `Its suggestions and ${whose} decisions in it go too. This cannot be undone.`;
    dangerDialog(app, `Remove “${name}”?`, warning, "Remove", run);
  }

  entry({ id, name, opening, status, doubted }) {
    const { editor } = this.app;
    const onclick = () => {
      editor.focus();
      editor.perform(() => editor.open({ document: id }), { needsDocument: false });
    };
    const state = el(
      `span.state.${status}`,
      doubted && el("span.flag", { title: "In doubt" }, "⚑ "),
      SIGNS[status],
    );
    const properties = { onclick, "aria-current": id === editor.sheet?.id };
    return el(
      "li",
      el(
        "button.entry",
        properties,
        el("span.top", el("strong", name), state),
        el("span.opening", opening),
      ),
    );
  }
}
