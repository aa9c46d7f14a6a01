// @ts-check
// Where a long text is scrolled to. A place is a block and not a pixel count, because blocks that
// are off the screen have only a guessed height.

import { firstIndex } from "./code_points.js";

/**
 * @typedef {import("./paper_layout.js").DrawnText} DrawnText
 * @typedef {{ offset: number, below: number }} ScrollPlace
 *   The block at `offset` starts `below` pixels under the top edge.
 */

// Each frame lays out the blocks that have come into view, which moves the others.
const SETTLING_FRAMES = 3;
// A sliver of a block at the top edge is not what the reader is looking at.
const SLIVER_PX = 24;

/**
 * @param {DrawnText} text
 * @param {HTMLElement} scroller
 * @returns {ScrollPlace}
 */
export function scrollPlace({ blocks }, scroller) {
  const { top } = scroller.getBoundingClientRect();
  /** @param {number} index */
  const reachesView = (index) =>
    blocks[index].node.getBoundingClientRect().bottom > top + SLIVER_PX;
  const { start, node } =
    blocks[Math.min(firstIndex(blocks.length, reachesView), blocks.length - 1)];
  return { offset: start, below: node.getBoundingClientRect().top - top };
}

/** @type {WeakMap<HTMLElement, number>} */
const pendingFrames = new WeakMap();

/**
 * @param {DrawnText} text
 * @param {HTMLElement} scroller
 * @param {ScrollPlace} place
 */
export function scrollToPlace(text, scroller, { offset, below }) {
  const { node } = text.blocks[text.blockAt(offset)];
  /** @param {number} framesLeft */
  const settle = (framesLeft) => {
    if (!node.isConnected) return;
    scroller.scrollTop +=
      node.getBoundingClientRect().top - scroller.getBoundingClientRect().top - below;
    if (framesLeft)
      pendingFrames.set(
        scroller,
        requestAnimationFrame(() => settle(framesLeft - 1)),
      );
  };
  stopSettling(scroller);
  settle(SETTLING_FRAMES);
}

/**
 * For when something else is about to scroll it.
 * @param {HTMLElement} scroller
 */
export function stopSettling(scroller) {
  cancelAnimationFrame(pendingFrames.get(scroller) ?? 0);
}

/**
 * @param {Element} node
 * @param {HTMLElement} scroller
 */
export function isInView(node, scroller) {
  const [box, view] = [node.getBoundingClientRect(), scroller.getBoundingClientRect()];
  return box.bottom > view.top && box.top < view.bottom;
}
