// @ts-check
// A full text's outline, for the editor and the Tag tab: a row for each section, with its state.

import { firstIndex } from "./code_points.js";
import { el, fill } from "./dom.js";

/**
 * @typedef {import("./calls.js").Subheading} Subheading
 * @typedef {{ start: number, end: number, title: string, subheadings: Subheading[] }} Section
 * @typedef {object} RowState
 * @property {string} text What the row shows after its title, such as a count.
 * @property {string} description The same in words.
 * @property {"" | "finished" | "passed-over"} look
 */

/**
 * @template {{ start: number }} T
 * @param {T[]} sections
 * @param {number} offset
 * @returns {T}
 */
export function sectionAt(sections, offset) {
  /** @param {number} index */
  const startsLater = (index) => sections[index].start > offset;
  return sections[Math.max(0, firstIndex(sections.length, startsLater) - 1)];
}

/**
 * How many of the sorted `offsets` lie in a range.
 * @param {number[]} offsets
 * @param {{ start: number, end: number }} range
 */
export function countIn(offsets, { start, end }) {
  /** @param {number} edge */
  const before = (edge) =>
    firstIndex(offsets.length, (/** @type {number} */ index) => offsets[index] >= edge);
  return before(end) - before(start);
}

/** @template {Section} T */
export class Outline {
  /** @param {(offset: number) => void} goTo */
  constructor(goTo) {
    this.goTo = goTo;
    /** @type {HTMLElement} */
    this.list = el("ol");
    /** @type {HTMLElement} */
    this.node = el("nav.outline", { "aria-label": "Outline" }, this.list);
    /** @type {{ section: T, button: HTMLElement, state: HTMLElement, nested: HTMLElement }[]} */
    this.rows = [];
    /** @type {T | null} */
    this.current = null;
  }

  /** @param {T[]} sections */
  setSections(sections) {
    this.rows = sections.map((section) => {
      const state = el("span.state");
      const nested = el(
        "ol",
        { hidden: true },
        section.subheadings.map((subheading) => el("li", this.button(subheading))),
      );
      return { section, state, nested, button: this.button(section, state) };
    });
    this.current = null;
    fill(
      this.list,
      this.rows.map(({ button, nested }) => el("li", button, nested.hasChildNodes() && nested)),
    );
  }

  /**
   * @param {Subheading} target
   * @param {HTMLElement} [state]
   */
  button({ start, title }, state) {
    const properties = { type: "button", title, onclick: () => this.goTo(start) };
    return el("button", properties, el("span.name", title), state);
  }

  /** @param {(section: T) => RowState} stateOf */
  drawStates(stateOf) {
    for (const { section, button, state } of this.rows) {
      const { text, description, look } = stateOf(section);
      const title = `${section.title}: ${description}`;
      if (button.title === title) continue;
      Object.assign(button, { title, ariaLabel: title, className: look });
      state.textContent = text;
    }
  }

  /**
   * Marks the section that is being read, and lists its subheadings.
   * @param {T} current
   */
  setCurrent(current) {
    if (current === this.current) return;
    this.current = current;
    for (const { section, button, nested } of this.rows) {
      button.ariaCurrent = String(section === current);
      nested.hidden = section !== current;
    }
    // Not `scrollIntoView`, which would also scroll the page around it.
    const row = this.rows.find(({ section }) => section === current)?.button;
    if (!row) return;
    const [box, view] = [row.getBoundingClientRect(), this.list.getBoundingClientRect()];
    this.list.scrollTop += Math.min(box.top - view.top, Math.max(0, box.bottom - view.bottom));
  }
}
