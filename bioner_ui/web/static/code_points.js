// The server counts Unicode code points, and JavaScript counts UTF-16 units. They meet only here.

/** The index of the first item for which `isPast` holds, in a sorted range of `length` items. */
export function firstIndex(length, isPast) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export class CodePoints {
  constructor(text) {
    this.text = text;
    this.pairs = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), (match) => match.index);
    this.length = text.length - this.pairs.length;
  }

  toUnit(point) {
    return point + firstIndex(this.pairs.length, (index) => this.pairs[index] - index >= point);
  }

  toPoint(unit) {
    return unit - firstIndex(this.pairs.length, (index) => this.pairs[index] >= unit);
  }

  slice(start, end) {
    return this.text.slice(this.toUnit(start), this.toUnit(end));
  }
}
