// @ts-check
// What the editor does differently in a team's gold: taking sides, and going from dispute to dispute.

import { openDialog } from "../../dialog.js";
import { counted, el } from "../../dom.js";
import { COMMANDS } from "../commands.js";
import { linkKey } from "../links.js";
import { Disputes } from "./disputes.js";
import { SettlingPanel, SIDE_KEYS } from "./settling_panel.js";
import { listed } from "./wording.js";

/**
 * @typedef {import("./disputes.js").Dispute} Dispute
 * @typedef {import("./disputes.js").DisputedLink} DisputedLink
 * @typedef {{ curators: string[], reading: unknown, isTaken: boolean, take: () => void }} Choice
 */

export const SETTLING_KEYS = [
  [["[", "]"], "Take the first or second side"],
  [["\\", "'"], "Take the third or fourth"],
  [["A"], "Settle all like it in this document"],
  [["P"], "Settle all like it in the project…"],
  [["Shift", "C"], "Comment"],
];
const ALL_SETTLED = "Nothing is left to settle here. F makes it gold.";

export class Settling {
  /** @param {any} editor */
  constructor(editor) {
    this.editor = editor;
    /** @type {import("../../calls.js").Settlement | null} */
    this.settlement = null;
    /** @type {Disputes | null} Null unless the open document is merged work in the gold. */
    this.disputes = null;
    /** @type {number | null} Where the dispute starts that the last edit was in. */
    this.lastStart = null;
    this.panel = new SettlingPanel(this);
  }

  /** @param {import("../../calls.js").DocumentView} view */
  adopt({ settlement }) {
    this.settlement = settlement;
    this.disputes = settlement && new Disputes(this.editor.sheet, settlement);
  }

  /** A document has just opened, perhaps from a list of disagreements. */
  opened() {
    const { editor } = this;
    const { wantedPlace } = editor.app;
    editor.app.wantedPlace = this.lastStart = null;
    if (wantedPlace?.[1]) {
      const [mention] = editor.sheet.overlapping({ start: wantedPlace[0], end: wantedPlace[1] });
      editor.select(mention ?? wantedPlace);
      editor.bookmarks.isRestoring = false;
    } else if (this.disputes && !editor.sheet.finished && !this.disputes.at(editor.mention ?? {})) {
      this.goOn(0);
    }
    editor.wantsScroll = Boolean(wantedPlace || this.disputes);
  }

  /** The disputed relations take the place of a model's suggestions. */
  updateLinks() {
    if (this.disputes) this.editor.sheet.links.suggested = this.disputes.links;
  }

  /** @returns {DisputedLink[]} */
  get openLinks() {
    this.updateLinks();
    return this.editor.links.shown.filter((/** @type {any} */ link) => link.by && !link.confirmed);
  }

  get openCount() {
    return (this.disputes?.open.length ?? 0) + this.openLinks.length;
  }

  /** The selected mention or words, or else the place where the last one was. */
  get place() {
    const { mention, range, cursor } = this.editor;
    return mention ?? { start: range?.[0] ?? cursor, end: range?.[1] ?? cursor + 1 };
  }

  /** The dispute that the last edit has settled, if it settled one. */
  get lastSettled() {
    const last = this.disputes?.all.find(({ start }) => start === this.lastStart);
    return last && !this.disputes?.isOpen(last) ? last : null;
  }

  /** How many more the key A would settle. Null where that key has its usual meaning. */
  get alikeCount() {
    if (this.lastStart === null) return null;
    return (this.lastSettled && this.disputes?.like(this.lastSettled).length) ?? 0;
  }

  /** @param {{ kind: string, changes: import("../../calls.js").Change[] }} edit */
  committed({ kind, changes }) {
    const touched = changes.map(({ before, after }) =>
      this.disputes?.at(before ?? after ?? this.place),
    );
    this.lastStart = (kind === "do" ? touched.find(Boolean)?.start : null) ?? null;
  }

  /**
   * The types that finishing signs for. Settling checks none that the curators did not look for.
   * @param {number[] | null} shown
   */
  signedTypes(shown) {
    const checked = this.settlement?.comparison.sign_off?.types;
    const wasReopened = this.editor.sheet.done.some(
      (/** @type {{ finished: boolean | null }} */ edit) => edit.finished === false,
    );
    return shown && checked && !wasReopened ? shown.filter((id) => checked.includes(id)) : shown;
  }

  /**
   * The sides of the selected dispute, in the order of their keys.
   * @returns {Choice[]}
   */
  get choices() {
    const { disputes, editor } = this;
    if (!disputes) return [];
    if (editor.links.selected) return this.linkChoices(editor.links.selected);
    const dispute = disputes.at(this.place);
    return (
      dispute?.sides.map((side) => ({
        curators: side.curators,
        reading: this.panel.mentionsReading(side, dispute),
        isTaken: disputes.isTaken(dispute, side),
        take: () => {
          const words = editor.sheet.text.slice(dispute.start, dispute.end);
          const label = `Took the side of ${listed(side.curators)} on “${words}”`;
          this.settle(dispute, label, disputes.takingSide(dispute, side));
        },
      })) ?? []
    );
  }

  /**
   * @param {import("../../calls.js").RelationKey & { confirmed: boolean }} selected
   * @returns {Choice[]}
   */
  linkChoices(selected) {
    const { links } = this.editor;
    const by = this.disputes?.links.find((link) => linkKey(link) === linkKey(selected))?.by;
    if (!by) return [];
    const everyone = this.settlement?.comparison.curators ?? [];
    const choice = (/** @type {boolean} */ hasIt) => ({
      curators: everyone.filter((name) => by.includes(name) === hasIt),
      reading: hasIt ? links.words(selected).join(" ") : el("span.quiet", "no relation"),
      isTaken: hasIt && selected.confirmed,
      take: () => links.decide(selected, hasIt ? "accepted" : "rejected"),
    });
    const rank = (/** @type {Choice} */ { curators }) =>
      everyone.indexOf(curators[0]) - curators.length * everyone.length;
    return [choice(true), choice(false)]
      .filter(({ curators }) => curators.length)
      .sort((one, other) => rank(one) - rank(other));
  }

  /**
   * @param {Dispute} dispute
   * @param {string} label
   * @param {unknown[]} changes
   */
  settle(dispute, label, changes) {
    this.editor.commit({ label, changes });
    this.lastStart = dispute.start;
    const alike = this.alikeCount;
    const hint = alike ? ` Press A to settle ${moreDisputes(alike)} like it.` : "";
    this.goOn(dispute.start, `${label}.${hint}`);
  }

  /**
   * Selects the next open dispute from this offset, round to the start. Relations come last.
   * @param {number} from
   * @param {string} [said]
   */
  goOn(from, said = "") {
    const { editor, disputes } = this;
    const open = disputes?.open ?? [];
    const next = open.find(({ start }) => start >= from) ?? open[0];
    const [link] = next ? [] : this.openLinks;
    if (next)
      editor.select(editor.sheet.byKey.get(next.keys.find((key) => disputes?.isUndecided(key))));
    else if (link) editor.links.choose(link);
    else editor.select(null, { at: from });
    editor.say(
      [said, !next && !link && !editor.sheet.finished && ALL_SETTLED].filter(Boolean).join(" "),
    );
  }

  /**
   * Returns whether the key is one that only settling has.
   * @param {KeyboardEvent} event
   */
  press(event) {
    if (!this.disputes || event.metaKey || (event.ctrlKey && !event.altKey)) return false;
    if (event.key === "C" && event.shiftKey) {
      this.editor.perform(() => this.panel.focusComment());
      return true;
    }
    // Many keyboards need Alt or AltGr for a bracket.
    const index = SIDE_KEYS.indexOf(event.key);
    if (index >= 0 && !event.repeat) this.editor.perform(() => this.take(index));
    return index >= 0;
  }

  /** @param {number} index */
  take(index) {
    const { choices } = this;
    if (choices[index]) choices[index].take();
    else this.editor.say(choices.length ? "It has no such side." : "Select a dispute first.");
  }

  /**
   * What one of the editor's commands does here, if that differs from what it usually does.
   * @param {string} name
   * @param {{ shift?: boolean }} held
   * @returns {(() => unknown) | null}
   */
  command(name, held) {
    const { disputes, editor } = this;
    if (!disputes) return null;
    const { mention } = editor;
    const dispute = mention && !mention.confirmed && disputes.byKey.get(mention.key);
    if (name === "accept" && dispute) {
      const label = `Accepted “${editor.sheet.textOf(mention)}”`;
      return () => this.settle(dispute, label, disputes.accepting(mention));
    }
    if (["repeat", "project"].includes(name) && this.lastStart !== null)
      return () => this.settleAlike(name === "project");
    return name === "finish" ? () => this.finish(held) : null;
  }

  /**
   * Finishing accepts whatever is open, so it must wait for every dispute that it covers.
   * @param {{ shift?: boolean }} held
   */
  finish(held) {
    const { editor } = this;
    const section = held.shift ? null : editor.outline.current;
    const starts = [
      ...(this.disputes?.open ?? []).map(({ start }) => start),
      ...this.openLinks.map(({ head }) => head[0]),
    ].filter((start) => !section || editor.sheet.sections.areTogether(start, section.start));
    if (starts.length)
      return this.goOn(starts[0], `First settle the ${counted(starts.length, "open dispute")}.`);
    const usual = /** @type {any} */ (COMMANDS.find(({ name }) => name === "finish"));
    return usual.run(editor, editor.mention, held);
  }

  /** @param {boolean} inProject */
  async settleAlike(inProject) {
    const { editor, lastSettled } = this;
    const { app, sheet } = editor;
    if (!lastSettled) return editor.say("Settle all of this dispute first.");
    const values = {
      project_id: app.project.id,
      document: sheet.id,
      start: lastSettled.start,
      whole_project: inProject,
    };
    await app.allSaved();
    const words = sheet.text.slice(lastSettled.start, lastSettled.end);
    if (inProject && !(await this.confirmInProject(words, values))) return undefined;
    const { places } = await app.call("settle_alike", values);
    editor.adopt(await editor.fetch(sheet.id, "stay"));
    const said = places
      ? `Settled ${moreDisputes(places)} like “${words}”. U takes them back.`
      : `No other open dispute is like “${words}”.`;
    return this.goOn(lastSettled.start, said);
  }

  /**
   * @param {string} words
   * @param {object} values
   */
  async confirmInProject(words, values) {
    const { app } = this.editor;
    const { places, documents } = await app.call("settle_alike", { ...values, dry_run: true });
    if (!places) return true;
    const question = el(
      "p",
      `${counted(places, "open dispute")} in ${counted(documents, "document")}: the same words, ` +
        "with the same readings. Each is settled as this one was.",
    );
    const action = /** @type {any} */ ({ label: "Settle them", run: () => true });
    return openDialog(app, `Settle all like “${words}”`, question, action).closed;
  }

  /**
   * For a mention's label in the text: who has it while it is open, and a sign for a thread.
   * @param {{ key: string, confirmed: boolean, start: number, end: number }} mention
   */
  label(mention) {
    const holders = !mention.confirmed && this.disputes?.holders(mention.key);
    const isDiscussed = this.settlement?.comments.some(
      ({ start, end }) => start < mention.end && mention.start < end,
    );
    return `${holders ? ` · ${holders.join(", ")}` : ""}${isDiscussed ? " ❝" : ""}`;
  }
}

/** @param {number} count */
function moreDisputes(count) {
  return counted(count, "more dispute");
}
