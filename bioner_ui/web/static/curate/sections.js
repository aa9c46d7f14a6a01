// @ts-check
// One open document's sections: which are finished, and which are passed over.

import { sectionAt } from "../outline.js";

/**
 * @typedef {import("../calls.js").SectionState} Section
 * @typedef {import("../calls.js").SectionChange} Change
 */

export class Sections {
  /** @param {Section[]} all Empty, unless the document is a full text. */
  constructor(all) {
    this.all = all;
  }

  /**
   * @param {number} offset
   * @returns {Section | undefined}
   */
  at(offset) {
    return sectionAt(this.all, offset);
  }

  /**
   * Whether the section there was finished by itself, whatever the state of its document.
   * @param {number} offset
   */
  isFinishedAt(offset) {
    return Boolean(this.at(offset)?.finished_types);
  }

  /**
   * Also true of any two places in a document that has no sections.
   * @param {number} offset
   * @param {number} otherOffset
   */
  areTogether(offset, otherOffset) {
    return this.at(offset) === this.at(otherOffset);
  }

  /** Those that must still be finished before the document is. */
  get open() {
    return this.all.filter((section) => !section.passed_over && !section.finished_types);
  }

  get passedOverRanges() {
    return this.all.filter((section) => section.passed_over).map(({ start, end }) => [start, end]);
  }

  /** The changes that reopen every finished section. */
  reopenAll() {
    const finished = this.all.filter((section) => section.finished_types);
    return finished.map((section) => sectionChange(section, null));
  }

  /** @param {Change[]} changes */
  apply(changes) {
    for (const { start, end, after } of changes)
      for (const section of this.all)
        if (start <= section.start && section.start < end) section.finished_types = after;
  }
}

/**
 * @param {Section} section
 * @param {Section["finished_types"]} after
 * @returns {Change}
 */
export function sectionChange({ start, end, finished_types: before }, after) {
  return { start, end, before, after };
}

/**
 * The changes that undo these.
 * @param {Change[]} changes
 */
export function reversed(changes) {
  return changes.map((change) => ({ ...change, before: change.after, after: change.before }));
}
