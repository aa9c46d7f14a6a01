// @ts-check
// Under the text, in a team's gold: who said what at the selected place, and its thread.

import { el, fill } from "../../dom.js";
import { overlap } from "./disputes.js";
import { listed, moment } from "./wording.js";

export const SIDE_KEYS = ["[", "]", "\\", "'"];

export class SettlingPanel {
  /** @param {import("./settling.js").Settling} settling */
  constructor(settling) {
    this.settling = settling;
    this.editor = settling.editor;
    this.banner = el("");
    this.sides = el(".sides");
    this.thread = el("ol.thread", { "aria-label": "Thread", tabIndex: 0 });
    this.comment = el("input", {
      type: "text",
      placeholder: "Comment (Shift C)",
      "aria-label": "Comment",
      maxLength: 10000,
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.typed(event),
    });
    this.node = el(
      "section.settling",
      { "aria-label": "Who said what", hidden: true },
      el(".row", this.sides, this.comment),
      this.thread,
    );
  }

  /** @param {() => unknown} action */
  perform(action) {
    this.editor.focus();
    this.editor.perform(action);
  }

  focusComment() {
    if (this.editor.mention || this.editor.range) this.comment.focus();
    else this.editor.say("Select a mention or some words first.");
  }

  /** @param {KeyboardEvent} event */
  typed({ key, isComposing }) {
    if (isComposing || !["Enter", "Escape"].includes(key)) return;
    const text = this.comment.value.toWellFormed().trim();
    const { start, end } = this.settling.place;
    this.perform(async () => {
      const { app, sheet } = this.editor;
      if (key === "Enter" && text) {
        const values = { project_id: app.project.id, document: sheet.id, start, end, text };
        const comments = await app.call("add_comment", values);
        if (this.settling.settlement) this.settling.settlement.comments = comments;
      }
      // Only now, so that a comment which could not be sent is still there to send again.
      this.comment.value = "";
    });
  }

  /**
   * One side's mentions, with whatever else tells them from another side's.
   * @param {import("../../calls.js").Side} side
   * @param {import("./disputes.js").Dispute} dispute
   */
  mentionsReading(side, dispute) {
    const { sheet } = this.editor;
    const all = dispute.sides.flatMap(({ mentions }) => mentions);
    return side.mentions.length
      ? side.mentions.map((mention) => {
          const type = sheet.types.get(mention.type);
          const isShared = all.some(
            (other) =>
              other !== mention &&
              ["start", "end", "type"].every(
                (name) => Reflect.get(other, name) === Reflect.get(mention, name),
              ),
          );
          return el(
            "span.reading-part",
            el("span.clipped", sheet.textOf(mention)),
            el("span.type", { "--colour": type?.colour ?? "#8892a0" }, type?.name ?? "?"),
            isShared && el("span.quiet", details(mention)),
          );
        })
      : el("span.quiet", "nothing");
  }

  draw() {
    const { settlement, choices } = this.settling;
    const { mention, range, links } = this.editor;
    this.drawBanner();
    this.node.hidden = !settlement?.comparison.curators.length;
    if (!settlement) return;
    const button = (
      /** @type {import("./settling.js").Choice} */ choice,
      /** @type {number} */ index,
    ) =>
      el(
        "button.side",
        { "aria-pressed": choice.isTaken, onclick: () => this.perform(choice.take) },
        SIDE_KEYS[index] && el("kbd", SIDE_KEYS[index]),
        el("strong", listed(choice.curators)),
        choice.reading,
      );
    const everyone = listed(settlement.comparison.curators);
    const isSelected = mention || links.selected;
    const calm = `${isSelected ? "Not in dispute. " : ""}Merged from the work of ${everyone}.`;
    fill(this.sides, choices.length ? choices.map(button) : el("span.quiet", calm));
    this.comment.disabled = !mention && !range;
    this.drawThread(settlement);
  }

  /** @param {import("../../calls.js").Settlement} settlement */
  drawThread({ comparison, comments }) {
    const { place, disputes } = this.settling;
    const here = disputes?.at(place) ?? place;
    const isHere = (/** @type {{ start: number, end: number }} */ said) =>
      overlap(said, here) || overlap(said, place);
    const lines = [
      ...comparison.remarks
        .filter(isHere)
        .map(({ curator, note, doubt }) =>
          el("li", el("strong", curator), doubt && el("span.flag", " ⚑ in doubt"), ` ${note}`),
        ),
      ...comments
        .filter(isHere)
        .map(({ author, text, at }) =>
          el("li", el("strong", author), ` ${text} `, el("span.quiet", moment(at))),
        ),
    ];
    fill(this.thread, lines).hidden = !lines.length;
    this.thread.scrollTop = this.thread.scrollHeight;
  }

  drawBanner() {
    const changedBy = this.settling.settlement?.changed_by ?? [];
    const { app, sheet } = this.editor;
    const answer = (/** @type {string} */ label, /** @type {boolean} */ merge) => {
      const send = async () => {
        await app.allSaved();
        await app.call("answer_change", { project_id: app.project.id, document: sheet.id, merge });
        await this.editor.open({ document: sheet.id });
      };
      return el("button", { onclick: () => this.perform(send) }, label);
    };
    const said = `${listed(changedBy)} reopened or changed their work after it was merged.`;
    fill(
      this.banner,
      changedBy.length > 0 &&
        el(
          ".messages.row",
          { role: "status" },
          el("span", said, sheet.finished && " The gold stands."),
          el(".group", answer("Merge again", true), answer("Leave it as it is", false)),
        ),
    );
  }
}

/** @param {import("../../calls.js").Decision} mention */
function details(mention) {
  const ids = mention.concept_ids.map((id) => (id === "-" ? "no id" : id));
  const attributes = Object.entries(Reflect.get(mention, "attributes") ?? {})
    .filter(([, value]) => value)
    .map(([name, value]) => (value === true ? name : `${name}: ${value}`));
  return [...ids, ...attributes].join(", ");
}
