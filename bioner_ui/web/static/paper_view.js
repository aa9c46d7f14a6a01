// @ts-check
// A full text in the Tag tab: its outline, beside a scrolling column for each model.

import { counted, el } from "./dom.js";
import { countIn, Outline, sectionAt } from "./outline.js";
import { greyOut } from "./paper_layout.js";
import { scrollPlace, scrollToPlace } from "./text_scrolling.js";

/**
 * @typedef {import("./outline.js").Section & { passed_over: boolean }} Section
 * @typedef {import("./paper_layout.js").DrawnText & { node: HTMLElement }} DrawnText
 * @typedef {import("./text_scrolling.js").ScrollPlace} ScrollPlace
 * @typedef {{ ranges: number[][] }} Mention
 */

const TOP_MARGIN_PX = 8;

export class PaperView {
  /**
   * @param {Section[]} sections
   * @param {Mention[][]} mentions Each model's.
   */
  constructor(sections, mentions) {
    this.sections = sections;
    /** @type {{ text: DrawnText, scroller: HTMLElement }[]} */
    this.columns = [];
    /** @type {ScrollPlace | null} */
    this.place = null;
    /** @type {Outline<Section>} */
    this.outline = new Outline((offset) => this.goTo({ offset, below: TOP_MARGIN_PX }));
    this.outline.setSections(sections);
    const starts = mentions.map((found) =>
      found.map(({ ranges }) => ranges[0][0]).sort((first, second) => first - second),
    );
    this.outline.drawStates((section) => {
      if (section.passed_over)
        return { text: "not tagged", description: "not tagged", look: "passed-over" };
      const counts = starts.map((offsets) => countIn(offsets, section));
      const description = counts.map((count) => counted(count, "mention")).join(", ");
      return { text: counts.join(" · "), description, look: "" };
    });
    this.outline.setCurrent(sections[0]);
  }

  /**
   * Gives the scrolling box that holds one model's text.
   * @param {DrawnText} text
   */
  column(text) {
    const passedOver = this.sections.filter((section) => section.passed_over);
    greyOut(text, passedOver, "Not tagged");
    const properties = { tabIndex: 0, role: "group", "aria-label": "The paper" };
    const scroller = el(".paper-scroller", properties, text.node);
    scroller.onscroll = () => {
      this.place = scrollPlace(text, scroller);
      // The last sections may be too short to reach the top, and one of them may have been chosen.
      const isAtEnd = scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 1;
      if (!isAtEnd) this.outline.setCurrent(sectionAt(this.sections, this.place.offset));
    };
    this.columns.push({ text, scroller });
    return scroller;
  }

  /** @param {ScrollPlace} place */
  goTo(place) {
    for (const { text, scroller } of this.columns) scrollToPlace(text, scroller, place);
    this.outline.setCurrent(sectionAt(this.sections, place.offset));
  }
}
