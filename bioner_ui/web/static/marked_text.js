// Draws a text with its mentions. The text appears once, unchanged; labels are generated content.

import { CodePoints, firstIndex } from "./code_points.js";
import { el, fill } from "./dom.js";
import { blockElement, withTables } from "./paper_layout.js";

const DEEPEST_PADDING = 3;
const MARK_LOOKS = ["colour", "label", "classes", "title"];

function looksSame(state, drawn) {
  const isSame = ({ start, end, mark }, at) => {
    const old = drawn.pieces[at];
    const isSameMark = mark === old.mark || MARK_LOOKS.every((name) => mark[name] === old.mark[name]);
    return start === old.start && end === old.end && isSameMark;
  };
  const isSameSize = state.pieces.length === drawn.pieces.length;
  return state.lit === drawn.lit && isSameSize && state.pieces.every(isSame);
}

export class MarkedText {
  /** `drawable` has `text` and `blocks`. */
  constructor(drawable) {
    this.text = new CodePoints(drawable.text);
    this.blocks = drawable.blocks.map((block, index, all) => ({
      start: block.start,
      end: all[index + 1]?.start ?? this.text.length,
      node: blockElement(block, all[index + 1]?.start ?? this.text.length),
      drawn: null,
    }));
    this.node = el(
      drawable.is_paper ? ".marked-text.paper" : ".marked-text",
      withTables(
        drawable.blocks,
        this.blocks.map((block) => block.node),
      ),
    );
  }

  /**
   * A mark has `ranges`, `colour`, `label`, `title`, `classes` and `key`. `highlights` are ranges.
   * Only the blocks that differ from last time are drawn again.
   */
  draw(marks, highlights = []) {
    const pieces = this.blocks.map(() => []);
    for (const mark of marks) {
      for (const [start, end] of mark.ranges) {
        for (let index = this.blockAt(start); this.blocks[index]?.start < end; index++) {
          const block = this.blocks[index];
          const [from, to] = [Math.max(start, block.start), Math.min(end, block.end)];
          pieces[index].push({ start: from, end: to, mark });
        }
      }
    }
    this.blocks.forEach((block, index) => {
      const lit = highlights.filter(([start, end]) => start < block.end && end > block.start);
      const state = { lit: String(lit), pieces: pieces[index] };
      if (!block.drawn || !looksSame(state, block.drawn)) this.drawBlock(block, state.pieces, lit);
      block.drawn = state;
    });
  }

  /** Nested marks. Where two mentions cross, the inner mark is closed and opened again. */
  drawBlock(block, pieces, highlights) {
    const opening = Map.groupBy(pieces, (piece) => piece.start);
    const inside = (edge) => edge > block.start && edge < block.end;
    const edges = new Set([block.start, block.end, ...highlights.flat().filter(inside)]);
    for (const piece of pieces) edges.add(piece.start).add(piece.end);
    const stack = [{ node: document.createDocumentFragment(), height: 0 }];
    let position = block.start;
    for (const edge of [...edges].sort((a, b) => a - b)) {
      if (edge > position) {
        const text = this.text.slice(position, edge);
        const lit = highlights.some(([start, end]) => position >= start && edge <= end);
        stack.at(-1).node.append(lit ? el("span.highlight", text) : text);
      }
      position = edge;
      const reopened = [];
      while (stack.some((open) => open.piece?.end === edge)) {
        const { node, piece, height } = stack.pop();
        node.style.setProperty("--height", Math.min(height, DEEPEST_PADDING));
        stack.at(-1).height = Math.max(stack.at(-1).height, height + 1);
        if (piece.end === edge) node.dataset.label = piece.mark.label;
        else reopened.push(piece);
      }
      for (const piece of [...reopened, ...(opening.get(edge) ?? [])].sort(
        (a, b) => b.end - a.end,
      )) {
        const { colour, title, classes, key = "" } = piece.mark;
        const node = el("mark", { className: classes, title, "--colour": colour, "data-key": key });
        stack.at(-1).node.append(node);
        stack.push({ node, piece, height: 0 });
      }
    }
    fill(block.node, stack[0].node);
  }

  blockAt(point) {
    return Math.max(
      0,
      firstIndex(this.blocks.length, (index) => this.blocks[index].start > point) - 1,
    );
  }

  /** The offset of a place in the page. A place outside the text gives its nearer end. */
  offsetOf(container, offset) {
    const range = document.createRange();
    const index = firstIndex(this.blocks.length, (each) => {
      range.selectNodeContents(this.blocks[each].node);
      return range.comparePoint(container, offset) <= 0;
    });
    const block = this.blocks[index];
    if (!block) return this.text.length;
    range.selectNodeContents(block.node);
    if (range.comparePoint(container, offset) < 0) return block.start;
    range.setEnd(container, offset);
    return this.text.toPoint(this.text.toUnit(block.start) + range.toString().length);
  }
}
