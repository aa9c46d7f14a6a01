// Above the text: the document's name and state, its types, and its own commands.

import { oncePerDoubleClick } from "../clicks.js";
import { counted, el, fill } from "../dom.js";
import { COMMANDS, giveType } from "./commands.js";

const KEY_NAMES = {
  " ": "Space",
  arrowdown: "↓",
  arrowup: "↑",
  arrowleft: "←",
  arrowright: "→",
  escape: "Esc",
};

export function keyName(key) {
  return KEY_NAMES[key] ?? key[0].toUpperCase() + key.slice(1);
}

/** A button that hands the focus back to the text, so that keys go on working. */
function editorButton(editor, selector, properties, action, ...content) {
  const onclick = (event) => {
    editor.focus();
    action(event);
  };
  return el(selector, { ...properties, onclick }, content);
}

export function commandButton(editor, name, label, { withKey = false, selector = "button" } = {}) {
  const { help, keys } = COMMANDS.find((command) => command.name === name);
  const key = keyName(keys[0]);
  const properties = { title: `${help} (${key})`, "data-command": name };
  if (label.length < 3) properties["aria-label"] = help;
  const action = (event) => editor.run(name, { mouse: true, shift: event.shiftKey });
  return editorButton(editor, selector, properties, action, label, withKey && el("kbd", key));
}

export function typeButtons(editor, { withKeys }) {
  return Array.from(editor.sheet.types.values(), (type) =>
    editorButton(
      editor,
      "button.type",
      { "--colour": type.colour, title: type.description },
      () => editor.perform(() => giveType(editor, type)),
      type.name,
      withKeys && type.key && el("kbd", keyName(type.key)),
    ),
  );
}

export class Toolbar {
  constructor(editor) {
    this.editor = editor;
    this.heading = el(".heading");
    this.types = el(".group");
    this.undo = commandButton(editor, "undo", "Undo");
    this.redo = commandButton(editor, "redo", "Redo");
    this.finish = commandButton(editor, "finish", "Finish", {
      withKey: true,
      selector: "button.primary",
    });
    const reopen = () =>
      editor.perform(() =>
        editor.commit({
          label: "Reopened the document",
          changes: [],
          sections: editor.sheet.sections.reopenAll(),
          finished: false,
        }),
      );
    this.reopen = editorButton(editor, "button", { hidden: true }, reopen, "Reopen");
    this.reopenSection = editorButton(
      editor,
      "button",
      { hidden: true },
      () => editor.perform(() => editor.outline.reopenCurrent()),
      "Reopen section",
    );
    this.finishAll = editorButton(
      editor,
      "button",
      { hidden: true, title: "Accept what is left in every section, and finish (Shift F)" },
      () => editor.run("finish", { shift: true }),
      "Finish all",
    );
    this.finishTitle = this.finish.title;
    // By the second click, the button may be the next document's, or the other of the two.
    for (const button of [this.finish, this.reopen, this.finishAll, this.reopenSection])
      button.onclick = oncePerDoubleClick(button.onclick);
    this.node = el(
      ".toolbar",
      el(
        ".row",
        this.heading,
        el(
          ".group",
          commandButton(editor, "back", "Back"),
          commandButton(editor, "next", "Next"),
          this.reopen,
          this.finishAll,
          this.reopenSection,
          this.finish,
        ),
      ),
      el(
        ".row",
        this.types,
        el(
          ".group",
          this.undo,
          this.redo,
          commandButton(editor, "guideline", "Guideline"),
          commandButton(editor, "help", "Keys", { withKey: true }),
        ),
      ),
    );
  }

  draw() {
    const { sheet, settling, app } = this.editor;
    const open = sheet.mentions.filter((mention) => !mention.confirmed).length;
    const counts = [
      `${sheet.mentions.length - open} confirmed`,
      settling.disputes
        ? settling.openCount > 0 && counted(settling.openCount, "dispute")
        : open > 0 && counted(open, "suggestion"),
      sheet.isUnaided && "no suggestions in this one",
      sheet.finished &&
        sheet.guidelineVersion > 0 &&
        sheet.guidelineVersion < app.project.guideline_version &&
        `guideline version ${sheet.guidelineVersion}`,
    ];
    const unchecked = sheet.uncheckedTypes().map(({ name }) => name);
    const notChecked = `Not checked for ${unchecked.join(", ")}`;
    const advice = "To make it gold for that too, reopen it, check it and finish it again.";
    fill(
      this.heading,
      el("h2", { title: sheet.name }, sheet.name),
      sheet.finished && el("span.badge.finished", app.project.desk === "gold" ? "Gold" : "Finished"),
      sheet.waiting && !sheet.finished && el("span.badge", "Tagging…"),
      el("span.quiet", counts.filter(Boolean).join(" · ")),
      unchecked.length > 0 && el("span.quiet", { title: `${notChecked}. ${advice}` }, notChecked),
    );
    if (this.drawnTypes !== sheet.types)
      fill(this.types, typeButtons(this.editor, { withKeys: true }));
    this.drawnTypes = sheet.types;
    this.undo.disabled = !sheet.done.length;
    this.redo.disabled = !sheet.undone.length;
    this.drawSectionButtons();
  }

  /** In a full text, Finish is for the section that is being read. */
  drawSectionButtons() {
    const { sheet, outline } = this.editor;
    const section = outline.current;
    const isFinished = section ? outline.isFinished(section) : sheet.finished;
    this.finish.hidden = isFinished;
    this.finish.firstChild.textContent = section ? "Finish section" : "Finish";
    this.finish.title = section ? `Finish “${section.title}” (F)` : this.finishTitle;
    this.finishAll.hidden = !section || sheet.finished;
    this.reopenSection.hidden = !section || !isFinished;
    this.reopen.hidden = !sheet.finished;
    this.reopen.textContent = section ? "Reopen all" : "Reopen";
  }
}
