// @ts-check
// Beside a full text in the editor: its outline, and moving, finishing and reopening by section.

import { counted, el } from "../dom.js";
import { countIn, Outline } from "../outline.js";
import { greyOut } from "../paper_layout.js";
import { isInView, scrollPlace, scrollToPlace } from "../text_scrolling.js";
import { sectionChange } from "./sections.js";

/**
 * @typedef {import("./sections.js").Section} Section
 * @typedef {{ key: string, start: number, confirmed: boolean }} Mention
 * @typedef {object} Sheet
 * @property {import("./sections.js").Sections} sections
 * @property {Mention[]} mentions
 * @property {boolean} finished
 * @property {number[] | null} labelledTypes
 * @typedef {object} Editor
 * @property {Sheet} sheet
 * @property {import("../paper_layout.js").DrawnText} marked
 * @property {HTMLElement} page
 * @property {number} cursor
 * @property {boolean} wantsScroll
 * @property {{ drawSectionButtons: () => void }} toolbar
 * @property {() => void} focus
 * @property {(action: () => void) => void} perform
 * @property {(target: Mention | null, options?: { at?: number }) => void} select
 * @property {(message: string) => void} say
 * @property {(edit: object) => void} commit
 */

const TOP_MARGIN_PX = 8;

export class SectionPanel {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    /** @type {Outline<Section>} */
    this.outline = new Outline((offset) => {
      editor.focus();
      editor.perform(() => this.goTo(offset));
    });
    /** @type {HTMLElement} */
    this.progress = el("p.quiet");
    this.node = this.outline.node;
    this.node.prepend(this.progress);
    this.node.hidden = true;
    /** A place in the section that is being read. */
    this.readingAt = 0;
    /** @type {Section[]} */
    this.drawnSections = [];
    this.drawnPassedOver = "";
    this.pausedBefore = "";
    editor.page.addEventListener("scroll", () => this.followScrolling(), { passive: true });
  }

  /** The section that Finish acts on. Undefined unless the document is a full text. */
  get current() {
    return this.editor.sheet.sections.at(this.readingAt);
  }

  /** @param {Section} section */
  isFinished(section) {
    return Boolean(section.finished_types) || (this.editor.sheet.finished && !section.passed_over);
  }

  /** The selection's section is the current one, until the curator scrolls away from it. */
  followScrolling() {
    const { sheet, marked, page, cursor } = this.editor;
    if (!sheet?.sections.all.length || !page.clientHeight) return;
    const selection =
      page.querySelector(".selected, .highlight") ?? marked.blocks[marked.blockAt(cursor)].node;
    const before = this.current;
    this.readingAt = isInView(selection, page) ? cursor : scrollPlace(marked, page).offset;
    if (this.current === before) return;
    this.draw();
    this.editor.toolbar.drawSectionButtons();
  }

  /**
   * Shows a heading at the top, and selects its section's next suggestion if that is in view.
   * @param {number} offset
   */
  goTo(offset) {
    const { editor } = this;
    const { mentions, sections } = editor.sheet;
    scrollToPlace(editor.marked, editor.page, { offset, below: TOP_MARGIN_PX });
    const next = mentions.find(({ start, confirmed }) => start >= offset && !confirmed);
    const mark = next && editor.page.querySelector(`mark[data-key="${next.key}"]`);
    const isShown = mark && sections.areTogether(next.start, offset) && isInView(mark, editor.page);
    editor.select(isShown ? next : null, { at: offset });
    editor.wantsScroll = false;
  }

  /**
   * Whether stepping to this mention pauses first, as it would leave a section that is still open.
   * F would then finish the next section, and not the one that was just read.
   * @param {Mention} next
   */
  pausesBefore(next) {
    const { sheet, cursor } = this.editor;
    const section = sheet.sections.at(cursor);
    const isOpen = section && !section.passed_over && !this.isFinished(section);
    const pauses = isOpen && next.start >= section.end && this.pausedBefore !== next.key;
    this.pausedBefore = pauses ? next.key : "";
    if (pauses) this.editor.say(`“${section.title}” has no more. F finishes it, and J goes on.`);
    return pauses;
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const { all } = this.editor.sheet.sections;
    const next = this.current && all[all.indexOf(this.current) + direction];
    if (next) this.goTo(next.start);
    else this.editor.say(`There is no ${direction > 0 ? "later" : "earlier"} section.`);
  }

  /** Goes to the next section that is still open, or round to the first. */
  goToOpen() {
    const { open } = this.editor.sheet.sections;
    const next = open.find(({ start }) => start > this.readingAt) ?? open[0];
    if (next) this.goTo(next.start);
  }

  /** In a finished document, the other sections stay finished, each now by itself. */
  reopenCurrent() {
    const { editor, current } = this;
    const { sections, finished, labelledTypes } = editor.sheet;
    if (!current) return;
    const reopensDocument = finished && !current.passed_over;
    const staying = reopensDocument ? sections.open.filter((section) => section !== current) : [];
    const label = `Reopened “${current.title}”`;
    editor.commit({
      label,
      changes: [],
      sections: [
        sectionChange(current, null),
        ...staying.map((section) => sectionChange(section, labelledTypes)),
      ],
      finished: reopensDocument ? false : null,
    });
    editor.say(`${label}.`);
  }

  draw() {
    const { sheet, marked } = this.editor;
    const { all } = sheet.sections;
    this.node.hidden = !all.length;
    if (all !== this.drawnSections) {
      this.outline.setSections(all);
      [this.drawnSections, this.drawnPassedOver] = [all, "not yet"];
    }
    if (!this.current) return;
    const passedOver = all.filter((section) => section.passed_over && !section.finished_types);
    const passedOverStarts = String(passedOver.map(({ start }) => start));
    if (passedOverStarts !== this.drawnPassedOver) greyOut(marked, passedOver, "Passed over");
    this.drawnPassedOver = passedOverStarts;
    const suggested = sheet.mentions
      .filter(({ confirmed }) => !confirmed)
      .map(({ start }) => start);
    this.outline.drawStates((section) => {
      if (this.isFinished(section)) return { text: "✓", description: "finished", look: "finished" };
      if (section.passed_over) {
        const description = "passed over. It stays unlabelled unless you finish it";
        return { text: "passed over", description, look: "passed-over" };
      }
      const left = countIn(suggested, section);
      const description = `${counted(left, "suggestion")} left`;
      return { text: `${left.toLocaleString("en")} left`, description, look: "" };
    });
    this.outline.setCurrent(this.current);
    const finished = all.filter((section) => this.isFinished(section)).length;
    const progress = `${finished} of ${counted(all.length - passedOver.length, "section")} finished`;
    if (this.progress.textContent !== progress) this.progress.textContent = progress;
  }
}
