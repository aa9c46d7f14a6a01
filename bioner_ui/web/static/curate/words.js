// A document's words, as the server cut them: snapping, stepping and finding.

import { firstIndex } from "../code_points.js";

const PLAIN_WORD = /^[A-Za-z][a-z]{3,}(?![\p{L}\p{N}])/u;

export class Words {
  /** `edges` has each word's start and end, in order. `text` is a `CodePoints`. */
  constructor(edges, text) {
    this.text = text;
    this.starts = edges.filter((_, index) => index % 2 === 0);
    this.ends = edges.filter((_, index) => index % 2 === 1);
  }

  at(index) {
    return index >= 0 && index < this.starts.length ? [this.starts[index], this.ends[index]] : null;
  }

  /** The index of the first word that ends after `point`. */
  after(point) {
    return firstIndex(this.ends.length, (index) => this.ends[index] > point);
  }

  /** The index of the last word that starts before `point`. */
  before(point) {
    return firstIndex(this.starts.length, (index) => this.starts[index] >= point) - 1;
  }

  /** The whole words that a range touches, or null. */
  snapped(start, end) {
    const [first, last] = [this.after(start), this.before(end)];
    return first <= last ? [this.starts[first], this.ends[last]] : null;
  }

  /** A range without the white space at its edges, or null. */
  trimmed(start, end) {
    const whole = this.snapped(start, end);
    return whole && start < end ? [Math.max(start, whole[0]), Math.min(end, whole[1])] : null;
  }

  /** A start or an end, moved by one word or character in a direction (1 or -1). */
  moved(point, { isStart, direction, byCharacter }) {
    if (isStart) {
      const word = this.at(
        direction < 0 ? this.before(point) : this.after(point + byCharacter) + !byCharacter,
      );
      if (!word) return point;
      return byCharacter ? Math.max(word[0], Math.min(point + direction, word[1] - 1)) : word[0];
    }
    const word = this.at(
      direction > 0 ? this.after(point) : this.before(point - byCharacter) - !byCharacter,
    );
    if (!word) return point;
    return byCharacter ? Math.min(word[1], Math.max(point + direction, word[0] + 1)) : word[1];
  }

  cutsWord(point) {
    return this.starts[this.after(point)] < point;
  }

  /** Where `string` stands without cutting a word. A capital may only begin a sentence. */
  occurrences(string) {
    const [first, rest] = [string[0], string.slice(1)];
    const forms = PLAIN_WORD.test(string)
      ? [first.toLowerCase() + rest, first.toUpperCase() + rest]
      : [string];
    return this.matches(new RegExp(forms.map(escaped).join("|"), "g")).filter(
      (range) => !range.some((point) => this.cutsWord(point)),
    );
  }

  /** Where `typed` occurs, in any letter case. */
  search(typed) {
    return this.matches(new RegExp(escaped(typed), "gi"));
  }

  matches(pattern) {
    return Array.from(this.text.text.matchAll(pattern), (match) =>
      [match.index, match.index + match[0].length].map((unit) => this.text.toPoint(unit)),
    );
  }
}

function escaped(string) {
  return string.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
