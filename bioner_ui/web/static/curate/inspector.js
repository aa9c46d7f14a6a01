// Below the text: the selected mention with its fields and commands, and what just happened.

import { el, fill } from "../dom.js";
import { annotate } from "./commands.js";
import { commandButton } from "./toolbar.js";

const TYPING_PAUSE_MS = 1000;

export class Inspector {
  constructor(editor) {
    this.editor = editor;
    this.subject = el(".subject");
    this.message = el(".message", { role: "status" });
    this.fields = {
      ids: this.field("Concept ids", (text) => ({ concept_ids: splitIds(text) })),
      note: this.field("Note (C)", (text) => ({ note: text.trim() })),
      find: el("input", {
        type: "text",
        hidden: true,
        placeholder: "Find in this document",
        "aria-label": "Find in this document",
      }),
    };
    this.watchFind(this.fields.find);
    const button = (name, label, withKey = true) => commandButton(editor, name, label, { withKey });
    this.doubt = button("doubt", "Doubt");
    this.mentionCommands = el(
      "fieldset.row",
      el(".group", button("accept", "Accept"), button("reject", "Reject"), this.doubt),
      editor.attributes.node,
      el(
        ".group.joined",
        button("growStart", "←[", false),
        button("shrinkStart", "[→", false),
        button("shrinkEnd", "←]", false),
        button("growEnd", "]→", false),
      ),
      this.fields.ids,
      this.fields.note,
    );
    this.concept = el(".subject");
    this.acceptConcept = button("concept", "Link");
    this.conceptRow = el(
      "fieldset.row",
      this.concept,
      el(".group", this.acceptConcept, button("ids", "Search…"), button("noId", "No id")),
    );
    this.repeats = el(
      "fieldset.group",
      button("repeat", "Same in document"),
      button("project", "Same in project…"),
    );
    this.node = el(
      ".inspector",
      el(".row", this.subject, this.fields.find, this.repeats),
      this.mentionCommands,
      this.conceptRow,
      this.message,
    );
  }

  /** A pause in typing saves it, as do Enter and leaving the field. Escape puts back what it had. */
  field(label, toValues) {
    const { editor } = this;
    const input = el("input", {
      type: "text",
      placeholder: label,
      "aria-label": label,
      maxLength: 10000,
    });
    let [owner, atFocus, timer] = [null, "", 0];
    input.save = () => {
      clearTimeout(timer);
      const [place, text] = [owner, input.value.toWellFormed()];
      const changed = text !== input.dataset.saved;
      input.dataset.saved = text;
      editor.perform(() => {
        const mention = place?.sheet === editor.sheet.id && editor.sheet.byKey.get(place.key);
        if (mention && changed) annotate(editor, mention, toValues(text));
      });
      editor.app.outbox.setTyping(false);
    };
    input.onfocus = () => {
      owner = { sheet: editor.sheet.id, key: editor.mention?.key };
      atFocus = input.value;
    };
    input.oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(input.save, TYPING_PAUSE_MS);
      editor.app.outbox.setTyping(true);
    };
    input.onblur = input.save;
    input.onkeydown = (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      if (event.key === "Escape") input.value = atFocus;
      editor.focus();
    };
    return input;
  }

  /** The page is closing, and no field will hear of it. */
  saveTyping() {
    for (const input of [this.fields.ids, this.fields.note])
      if (document.activeElement === input) input.save();
  }

  /** Typing selects the next match; ↓ and ↑ take another; Enter goes back to the text. */
  watchFind(input) {
    const { editor } = this;
    const jump = (pick) =>
      editor.perform(() => {
        const typed = input.value.trim();
        const { words } = editor.sheet;
        const match =
          typed &&
          pick(
            words
              .search(typed)
              .map((range) => words.snapped(...range))
              .filter(Boolean),
          );
        if (match) editor.select(match);
        editor.say(
          typed && !match
            ? `“${typed}” is not in this document.`
            : "↓ and ↑ take another match. Enter keeps it.",
        );
      });
    const from = (start) => (all) => all.find((range) => range[0] >= start) ?? all[0];
    input.onfocus = () => (this.findFrom = editor.cursor);
    input.oninput = () => jump(from(this.findFrom));
    input.onblur = () => Object.assign(input, { hidden: true, value: "" });
    input.onkeydown = (event) => {
      if (event.key === "ArrowDown") jump(from(editor.cursor + 1));
      else if (event.key === "ArrowUp")
        jump((all) => all.findLast((range) => range[0] < editor.cursor) ?? all.at(-1));
      else if (["Enter", "Escape"].includes(event.key) && !event.isComposing) editor.focus();
      else return;
      event.preventDefault();
    };
  }

  edit(name) {
    this.fields[name].hidden = false;
    this.fields[name].focus();
  }

  say(message) {
    this.message.textContent = message;
  }

  draw() {
    const { sheet, mention, range, lastRule } = this.editor;
    if (mention) {
      const { name, colour } = sheet.types.get(mention.type);
      const score = mention.score == null ? "" : `, score ${mention.score.toFixed(2)}`;
      const state = mention.confirmed
        ? `Confirmed${mention.how === "bulk" ? " in bulk" : ""}`
        : this.editor.settling.disputes
          ? "In dispute"
          : `Suggested by ${mention.model ?? "a model"}${score}`;
      fill(
        this.subject,
        el("strong", sheet.textOf(mention)),
        el("span.type", { "--colour": colour }, name),
        el("span.quiet", state),
      );
    } else if (range) {
      fill(
        this.subject,
        el("strong", sheet.text.slice(...range)),
        el("span.quiet", "Press a type's key to mark this."),
      );
    } else {
      fill(this.subject, el("span.quiet", "Click a mention or press J. Select words to add one."));
    }
    this.drawConcept();
    this.mentionCommands.disabled = !mention;
    this.repeats.disabled = !mention && !lastRule && !this.editor.settling.lastSettled;
    this.doubt.setAttribute("aria-pressed", Boolean(mention?.doubt));
    for (const [name, value] of [
      ["ids", mention?.concept_ids.join(", ")],
      ["note", mention?.note],
    ]) {
      const input = this.fields[name];
      if (document.activeElement === input) continue;
      input.value = value ?? "";
      input.dataset.saved = input.value;
    }
  }

  drawConcept() {
    const { app, concepts, mention } = this.editor;
    this.conceptRow.hidden = !Object.keys(app.project.vocabularies).length;
    this.conceptRow.disabled = !mention;
    const [chosen, suggested] = mention
      ? [concepts.chosenIds(mention), concepts.suggestedIds(mention)]
      : [[], []];
    const ids = chosen.length ? chosen : suggested;
    this.acceptConcept.disabled = !suggested.length || !concepts.serves(mention);
    const lack = !mention
      ? ""
      : concepts.serves(mention)
        ? "No concept is suggested."
        : "This type has no vocabulary.";
    const details = (mention ? concepts.details(mention) : []).filter(({ name }) => name);
    const named = details.map(({ id, score }) => (score ? `${id}, ${score}` : id));
    const isDoubtful = suggested.length > 0 && !concepts.likelyIds(mention).length;
    fill(
      this.concept,
      ids.length
        ? [
            el("span.quiet", chosen.length ? "Linked to" : "Suggested concept"),
            el("strong", concepts.words(ids)),
            el("span.quiet", named.join("; ")),
            isDoubtful && el("span.unsaved", "Finish leaves it open"),
          ]
        : el("span.quiet", lack),
    );
  }
}

function splitIds(text) {
  return [...new Set(text.split(/[\s,;]+/).filter(Boolean))];
}
