// @ts-check
// The curator's place in each long document, kept in the browser so that a reload returns to it.

import { stored } from "../api.js";
import { takeAskedOffset } from "../explore/requests.js";
import { scrollPlace, scrollToPlace } from "../text_scrolling.js";

/**
 * @typedef {import("../text_scrolling.js").ScrollPlace} ScrollPlace
 * @typedef {{ document: number, cursor: number, key: string | null, scroll: ScrollPlace }} Bookmark
 * @typedef {object} Editor
 * @property {{ project: { id: string } }} app
 * @property {{ id: number, text: { length: number }, byKey: Map<string, object>,
 *   mentions: { start: number }[],
 *   sections: import("./sections.js").Sections }} sheet
 * @property {import("../paper_layout.js").DrawnText} marked
 * @property {HTMLElement} page
 * @property {number} cursor
 * @property {string | null} selectedKey
 * @property {(target: object | null, options?: { at?: number }) => void} select
 */

const LONG_TEXT_CHARS = 5000;
const KEPT_BOOKMARKS = 50;
const ASKED_MARGIN_PX = 40;
const TOP = { offset: 0, below: 0 };

export class Bookmarks {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    /** @type {ScrollPlace} */
    this.scroll = TOP;
    this.isRestoring = false;
    const { page } = editor;
    const onScroll = () => {
      if (!this.applies || this.isRestoring || !page.clientHeight) return;
      this.scroll = scrollPlace(editor.marked, page);
      this.save();
    };
    page.addEventListener("scroll", onScroll, { passive: true });
    // A document may open while the tab is hidden, and a hidden page cannot scroll.
    new ResizeObserver(() => this.finishRestoring()).observe(page);
  }

  get applies() {
    const { sheet } = this.editor;
    return Boolean(sheet && (sheet.sections.all.length || sheet.text.length > LONG_TEXT_CHARS));
  }

  get storageKey() {
    return `bookmarks:${this.editor.app.project.id}`;
  }

  /** @returns {Bookmark[]} */
  read() {
    return stored.get(this.storageKey) ?? [];
  }

  save() {
    if (!this.applies) return;
    const { sheet, cursor, selectedKey: key } = this.editor;
    const others = this.read().filter(({ document }) => document !== sheet.id);
    const bookmark = { document: sheet.id, cursor, key, scroll: this.scroll };
    stored.set(this.storageKey, [bookmark, ...others].slice(0, KEPT_BOOKMARKS));
  }

  /** For a document that has just opened. With no bookmark, it goes to the first open section. */
  restore() {
    const { editor } = this;
    const { id, byKey, sections } = editor.sheet;
    [this.scroll, this.isRestoring] = [TOP, false];
    if (this.goToAskedOffset() || !this.applies) return;
    const bookmark = this.read().find(({ document }) => document === id);
    if (bookmark) editor.select(byKey.get(bookmark.key ?? "") ?? null, { at: bookmark.cursor });
    const hasBegun = sections.all.some((section) => section.finished_types);
    const offset = (hasBegun && sections.open[0]?.start) || 0;
    if (!bookmark && !sections.areTogether(editor.cursor, offset))
      editor.select(null, { at: offset });
    this.scroll = bookmark?.scroll ?? { offset, below: 0 };
    this.isRestoring = Boolean(bookmark || offset);
  }

  /** To the mention whose sentence was clicked in Explore, if any. */
  goToAskedOffset() {
    const { editor } = this;
    const offset = takeAskedOffset(editor.app.project.id, editor.sheet.id);
    if (offset === null) return false;
    const mention = editor.sheet.mentions.find(({ start }) => start === offset);
    editor.select(mention ?? null, { at: offset });
    [this.scroll, this.isRestoring] = [{ offset, below: ASKED_MARGIN_PX }, true];
    return true;
  }

  /** Once the text is drawn and on the screen. */
  finishRestoring() {
    const { marked, page } = this.editor;
    if (!this.isRestoring || !page.clientHeight) return;
    this.isRestoring = false;
    scrollToPlace(marked, page, this.scroll);
  }
}
