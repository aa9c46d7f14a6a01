// @ts-check
// One merged document's disputes, and how far the reviewer's decisions have settled them.

import { linkKey } from "../links.js";
import { keyOf, Step } from "../sheet.js";

/**
 * @typedef {import("../../calls.js").Decision} Decision
 * @typedef {import("../../calls.js").Side} Side
 * @typedef {import("../../calls.js").RelationKey} Link
 * @typedef {import("../../calls.js").Dispute & { keys: string[], kind: number }} Dispute
 * @typedef {Link & { by: string[] }} DisputedLink
 * @typedef {{ start: number, end: number }} Place
 */

/**
 * @param {Place} one
 * @param {Place} other
 */
export function overlap(one, other) {
  return one.start < other.end && other.start < one.end;
}

export class Disputes {
  /**
   * @param {any} sheet
   * @param {import("../../calls.js").Settlement} settlement
   */
  constructor(sheet, { comparison, kinds }) {
    this.sheet = sheet;
    this.comparison = comparison;
    /** @type {Dispute[]} */
    this.all = comparison.disputes.map((dispute, index) => ({
      ...dispute,
      keys: [...new Set(dispute.sides.flatMap((side) => side.mentions.map(keyOf)))],
      kind: kinds[index],
    }));
    this.byKey = new Map(this.all.flatMap((dispute) => dispute.keys.map((key) => [key, dispute])));
  }

  /** @param {string} key */
  isUndecided(key) {
    return this.sheet.byKey.get(key)?.confirmed === false;
  }

  /** @param {Dispute} dispute */
  isOpen(dispute) {
    return dispute.keys.some((key) => this.isUndecided(key));
  }

  get open() {
    return this.all.filter((dispute) => this.isOpen(dispute));
  }

  /** @param {Place & { key?: string }} place */
  at(place) {
    return this.byKey.get(place.key ?? "") ?? this.all.find((each) => overlap(each, place)) ?? null;
  }

  /**
   * The others of its kind that the reviewer has not touched.
   * @param {Dispute} dispute
   */
  like(dispute) {
    const isUntouched = (/** @type {Dispute} */ { keys }) =>
      keys.every((key) => this.isUndecided(key));
    return this.all.filter((other) => other.kind === dispute.kind && isUntouched(other));
  }

  /**
   * The curators who have this mention, or null if it was not in dispute.
   * @param {string} key
   */
  holders(key) {
    const sides = this.byKey.get(key)?.sides.filter((side) => hasKey(side, key));
    return sides?.flatMap((side) => side.curators) ?? null;
  }

  /**
   * Whether the gold now says just what this side does.
   * @param {Dispute} dispute
   * @param {Side} side
   */
  isTaken(dispute, side) {
    return !this.isOpen(dispute) && !this.takingSide(dispute, side).length;
  }

  /**
   * The changes that confirm a side's mentions, and reject the dispute's others.
   * @param {Dispute} dispute
   * @param {Side} side
   */
  takingSide(dispute, side) {
    const step = new Step(this.sheet);
    for (const key of dispute.keys) {
      const present = this.sheet.decisions.get(key);
      const wanted = side.mentions.find((mention) => keyOf(mention) === key);
      if (!wanted) step.reject(present);
      else step.accept({ ...wanted, note: present.note, doubt: present.doubt });
    }
    return step.changes();
  }

  /**
   * The changes that confirm one reading, and reject its rivals. Those that one curator has
   * together, such as two types on one span, are no rivals.
   * @param {Decision & { key: string }} mention
   */
  accepting(mention) {
    const together = this.at(mention)?.sides.filter((side) => hasKey(side, mention.key)) ?? [];
    const step = new Step(this.sheet);
    step.add(mention);
    for (const key of step.wanted.keys())
      if (key !== mention.key && together.some((side) => hasKey(side, key)))
        step.wanted.delete(key);
    return step.changes();
  }

  /**
   * The disputed relations, each moved to the mentions that now stand at its ends.
   * @returns {DisputedLink[]}
   */
  get links() {
    /** @type {Map<string, DisputedLink>} */
    const moved = new Map();
    for (const { link, curators } of this.comparison.relation_disputes) {
      const here = { ...link, head: this.followed(link.head), tail: this.followed(link.tail) };
      const earlier = moved.get(linkKey(here))?.by ?? [];
      moved.set(linkKey(here), { ...here, by: [...new Set([...earlier, ...curators])] });
    }
    return [...moved.values()];
  }

  /**
   * @param {[number, number]} span
   * @returns {[number, number]}
   */
  followed([start, end]) {
    /** @type {(Decision & { confirmed: boolean })[]} */
    const here = this.sheet.overlapping({ start, end });
    if (here.some((mention) => mention.start === start && mention.end === end)) return [start, end];
    const heirs = here.filter((mention) => mention.confirmed);
    return heirs.length === 1 ? [heirs[0].start, heirs[0].end] : [start, end];
  }
}

/**
 * @param {Side} side
 * @param {string} key
 */
function hasKey(side, key) {
  return side.mentions.some((mention) => keyOf(mention) === key);
}
