// The editor for a set's types: a card for each.

import { oncePerDoubleClick } from "../clicks.js";
import { counted, el, fill } from "../dom.js";
import { draftDialog, historyDialog, libraryDialog } from "./type_dialogs.js";

const LITTLE_ROOM = 15;

export class TypeList {
  constructor(app) {
    this.app = app;
    this.count = el("span.quiet");
    this.list = el(".cards");
    this.removed = el("");
    /** By a type's index. */
    this.cards = new Map();
    this.none = el("p.quiet.none", "No types yet. Add one, or take some from the library.");
    const add = async () => {
      await app.change("add_types", { types: [{ name: "", description: "" }] });
      this.list.lastChild.querySelector(".name").focus();
    };
    const buttons = el(
      ".group",
      el("button", { onclick: () => app.guarded(add) }, "Add a type"),
      el("button", { onclick: () => libraryDialog(app) }, "From the library"),
    );
    const heading = el(".row", el(".group", el("h2", "Types"), this.count), buttons);
    this.node = el(".types", heading, this.list, this.none, this.removed);
    this.draw();
  }

  /** A card is drawn once, so that the one being typed in keeps the focus. */
  draw() {
    const { types, most_types: most } = this.app.set;
    let next = this.list.firstChild;
    types.forEach((type, index) => {
      if (!this.cards.has(index)) this.cards.set(index, new Card(this.app, index));
      const card = this.cards.get(index);
      card.update();
      if (card.node === next) next = next.nextSibling;
      else if (!type.removed) this.list.insertBefore(card.node, next);
      if (type.removed) card.node.remove();
    });
    this.none.hidden = this.list.hasChildNodes();
    const on = types.filter((type) => type.enabled && !type.removed).length;
    this.count.textContent = `${on} switched on, of at most ${most}`;
    this.count.classList.toggle("over", on > most);
    this.drawRemoved();
  }

  drawRemoved() {
    const removed = this.app.set.types
      .map((type, index) => ({ type, index }))
      .filter(({ type }) => type.removed && (type.name || type.description));
    const drawn = JSON.stringify(removed.map(({ type, index }) => [type.name, index]));
    if (drawn === this.drawnRemoved) return;
    this.drawnRemoved = drawn;
    const bringBack = ({ type, index }) =>
      el(
        "button",
        { onclick: oncePerDoubleClick(() => this.setRemoved(index, false)) },
        `Bring back ${type.name}`,
      );
    fill(
      this.removed,
      removed.length > 0 &&
        el(
          "details",
          el("summary.quiet", counted(removed.length, "removed type")),
          el(".group", removed.map(bringBack)),
        ),
    );
  }

  setRemoved(index, removed) {
    this.app.set.types[index].removed = removed;
    this.app.saver.changed(index, "removed", { keep: true });
    this.draw();
  }

  /** Changes a description from outside its card. The wording that it had stays in its history. */
  async reword(index, description) {
    const { saver, set } = this.app;
    saver.changed(index, "description", { keep: true });
    await saver.flush();
    set.types[index].description = description;
    saver.changed(index, "description", { keep: true });
    this.draw();
    await saver.settle();
  }
}

class Card {
  constructor(app, index) {
    const type = (this.type = app.set.types[index]);
    /** What the controls were last given, or gave. */
    this.shown = {};
    const edited =
      (key, options) =>
      ({ target }) => {
        const value = target.type === "checkbox" ? target.checked : target.value.toWellFormed();
        type[key] = this.shown[key] = value;
        app.saver.changed(index, key, options);
      };
    const button = (label, onclick) => el("button.plain", { onclick }, label);
    const score = () => {
      app.panels.Score.index = index;
      app.showPanel("Score");
      // In a narrow window it is below every type.
      app.right.scrollIntoView({ block: "nearest" });
    };
    this.room = el("span.quiet", {
      title: "In sub-words: a common word takes one, a rare name several.",
    });
    this.problem = el("p.problem", { role: "alert" });
    this.controls = {
      enabled: el("input", {
        type: "checkbox",
        "aria-label": "Switched on",
        onchange: edited("enabled", { now: true }),
      }),
      name: el("input.name", {
        type: "text",
        placeholder: "Name",
        maxLength: app.lists.longest_name,
        "aria-label": "Type name",
        oninput: edited("name"),
      }),
      description: el("textarea", {
        rows: 3,
        placeholder:
          "Say what to mark, and give a few examples. The model reads this, not the name.",
        "aria-label": "Description",
        // A page that was closed mid-edit left a wording that is not in the history yet.
        onfocus: () => {
          const text = type.description.trim();
          if (text && !type.wordings.some((own) => own.text === text))
            app.saver.changed(index, "description", { keep: true });
        },
        oninput: edited("description"),
        onchange: edited("description", { keep: true }),
      }),
    };
    const remove = oncePerDoubleClick(() => app.types.setRemoved(index, true));
    this.node = el(
      ".type-card",
      el(".heading", this.controls.enabled, this.controls.name, button("Remove", remove)),
      this.controls.description,
      this.problem,
      el(
        ".row",
        this.room,
        el(
          ".group",
          button("Draft from examples", () => draftDialog(app, index)),
          button("History", () => historyDialog(app, index)),
          button("Score", score),
        ),
      ),
    );
  }

  update() {
    const { room, problem, colour, enabled } = this.type;
    for (const [key, control] of Object.entries(this.controls))
      if (this.shown[key] !== this.type[key])
        control[key === "enabled" ? "checked" : "value"] = this.shown[key] = this.type[key];
    this.node.style.setProperty("--colour", colour);
    this.node.classList.toggle("off", !enabled);
    this.problem.textContent = problem ?? "";
    this.room.textContent =
      room == null ? "" : room < 0 ? `${-room} over` : `Room for ${room} more`;
    this.room.classList.toggle("over", room != null && room < LITTLE_ROOM);
  }
}
