// One open document: its suggestions and decisions, and the edits that change them.
// An edit is a list of changes, each a mention's decision before and after, as the server takes it.

import { CodePoints, firstIndex } from "../code_points.js";
import { Links } from "./links.js";
import { offeredAttributes } from "./offered_attributes.js";
import { reversed, Sections } from "./sections.js";
import { Words } from "./words.js";

export function keyOf({ start, end, type, fragments }) {
  return `${start}-${end}:${type}${fragments.length ? `:${fragments.join(";")}` : ""}`;
}

const overlap = (a, b) => a.start < b.end && b.start < a.end;
const sameSpan = (a, b) => a.start === b.start && a.end === b.end;
const within = (inner, outer) => inner.start >= outer.start && inner.end <= outer.end;
/** Rival readings: one span with two types, or one type with two spans. */
const clash = (a, b) =>
  keyOf(a) !== keyOf(b) && overlap(a, b) && (sameSpan(a, b) || a.type === b.type);

export class Sheet {
  constructor(view) {
    const { id, name, finished, revision, done, undone, notices, waiting } = view;
    Object.assign(this, { id, name, finished, revision, done, undone, notices, waiting });
    this.labelledTypes = view.labelled_types;
    this.guidelineVersion = view.guideline_version;
    this.isUnaided = view.is_unaided;
    this.text = new CodePoints(view.text);
    this.words = new Words(view.word_edges, this.text);
    this.types = new Map(view.types.map((type) => [type.id, type]));
    this.suggestions = new Map(view.suggestions.map((item) => [keyOf(item), item]));
    this.decisions = new Map(view.decisions.map((item) => [keyOf(item), item]));
    this.importedAttributes = view.imported_attributes ?? {};
    this.links = new Links(view);
    this.sections = new Sections(view.sections);
    this.byKey = new Map();
    this.listMentions();
  }

  /** What is shown: a confirmed mention, or a suggestion while its document and section are unfinished. */
  shownMention(key) {
    const [suggestion, decision] = [this.suggestions.get(key), this.decisions.get(key)];
    if (!suggestion && !decision) return null;
    const confirmed = decision?.status === "accepted";
    const isOpen = !this.finished && !this.sections.isFinishedAt((decision ?? suggestion).start);
    const suggested = isOpen && decision?.status !== "rejected";
    const mention = Object.assign({ note: "", doubt: false, key, confirmed }, suggestion, decision);
    const guessScores = isOpen ? suggestion?.attribute_scores : {};
    Object.assign(mention, offeredAttributes(guessScores, this.importedAttributes[mention.origin]));
    return (confirmed || suggested) && this.types.has(mention.type) ? mention : null;
  }

  /** The mentions of other keys stay the same objects, by which the editor knows not to redraw them. */
  listMentions(keys = new Set([...this.suggestions.keys(), ...this.decisions.keys()])) {
    for (const key of keys) {
      const mention = this.shownMention(key);
      if (mention) this.byKey.set(key, mention);
      else this.byKey.delete(key);
    }
    this.mentions = [...this.byKey.values()].sort(
      (a, b) => a.start - b.start || b.end - a.end || a.type - b.type,
    );
    this.longest = this.mentions.reduce((most, { start, end }) => Math.max(most, end - start), 0);
  }

  overlapping(place) {
    const past = (point) =>
      firstIndex(this.mentions.length, (index) => this.mentions[index].start >= point);
    const near = this.mentions.slice(past(place.start - this.longest), past(place.end));
    return near.filter((other) => overlap(other, place));
  }

  textOf({ start, end, fragments }) {
    const ranges = fragments?.length ? fragments : [[start, end]];
    return ranges.map((range) => this.text.slice(...range)).join(" … ");
  }

  /** Carry out an edit, and keep the undo history as the server does. */
  apply(edit) {
    for (const { before, after } of edit.changes) {
      if (after) this.decisions.set(keyOf(after), after);
      else this.decisions.delete(keyOf(before));
    }
    this.links.apply(edit.links ?? []);
    this.sections.apply(edit.sections ?? []);
    this.finished = edit.finished ?? this.finished;
    if (edit.finished && edit.kind === "do") this.guidelineVersion = 0;
    if (edit.finished) this.labelledTypes = edit.types ?? this.labelledTypes;
    // So that undoing a Reopen shows the types that the document was finished with.
    else if (edit.finished === false) edit.types ??= this.labelledTypes;
    if (edit.kind === "do") {
      this.done.push(edit);
      this.undone = [];
    } else {
      const [from, to] = edit.kind === "undo" ? [this.done, this.undone] : [this.undone, this.done];
      to.push(...from.splice(-1));
    }
    this.listMentions(edit.changes.map(({ before, after }) => keyOf(after ?? before)));
    if (edit.sections?.length || typeof edit.finished === "boolean") this.listMentions();
  }

  /** The edit that undoes or redoes `edit`. Mentions that were changed since are left so. */
  replayed(edit, kind) {
    const undoing = kind === "undo";
    const changes = edit.changes
      .map(({ before, after }) => (undoing ? { before: after, after: before } : { before, after }))
      .filter(({ before, after }) => same(this.decisions.get(keyOf(before ?? after)), before))
      .map(({ before, after }) => ({ before: before && this.decisions.get(keyOf(before)), after }));
    const finished = edit.finished === null ? null : edit.finished !== undoing;
    const links = this.links.replayed(edit.links ?? [], undoing);
    const types = edit.sign_off?.types ?? edit.types ?? null;
    const sections = undoing ? reversed(edit.sections ?? []) : edit.sections;
    return { kind, label: edit.label, changes, links, sections, finished, types };
  }

  /** The project's types that it gained after this document, or a section of it, was finished. */
  uncheckedTypes() {
    const signOffs = this.sections.all.map((section) => section.finished_types);
    if (this.finished) signOffs.push(this.labelledTypes);
    const isUnchecked = ({ id }) => signOffs.some((types) => types && !types.includes(id));
    return [...this.types.values()].filter(isUnchecked);
  }

  /** What was decided about a mention that stood at this span, and is rejected. Its own type first. */
  rejectedAt(place) {
    const own = this.decisions.get(keyOf(place));
    if (own?.status === "rejected") return own;
    const isThere = (other) => other.status === "rejected" && sameSpan(other, place);
    return [...this.decisions.values()].find(isThere);
  }

  /** The changes by which suggestions under `place` were rejected only to make way for a rival. */
  displacedAt(place) {
    const displaced = [];
    for (const [key, decision] of this.decisions) {
      if (decision.status !== "rejected" || !overlap(decision, place)) continue;
      const isOfIt = ({ after }) => after && keyOf(after) === key;
      const { changes = [] } = this.done.findLast((edit) => edit.changes.some(isOfIt)) ?? {};
      const change = changes.find(isOfIt);
      const isRival = ({ after }) => after?.status === "accepted" && clash(after, decision);
      if (change && (change.before?.status ?? "open") === "open" && changes.some(isRival))
        displaced.push(change);
    }
    return displaced;
  }
}

function same(a, b) {
  const fields = (decision) =>
    decision && ["status", "note", "doubt", "concept_ids", "attributes"].map((name) => decision[name] ?? {});
  return JSON.stringify(fields(a) ?? null) === JSON.stringify(fields(b) ?? null);
}

/** A decision, as one to repeat wherever its text occurs. */
export function ruleOf(sheet, { start, end, type, fragments, status, concept_ids }) {
  if (fragments.length) return null;
  return {
    text: sheet.text.slice(start, end),
    type,
    status: status === "rejected" ? status : "accepted",
    concept_ids,
  };
}

/** Gathers the changes of one undoable step. */
export class Step {
  constructor(sheet, how = "direct") {
    this.sheet = sheet;
    this.how = how;
    this.wanted = new Map();
    this.links = [];
    this.differences = 0;
    /** Places that `repeat` left alone, as the curator had decided otherwise there. */
    this.contrary = 0;
    /** And those in a finished section. */
    this.inFinished = 0;
  }

  decide(mention, values) {
    const {
      start,
      end,
      type,
      fragments = [],
      note = "",
      doubt = false,
      concept_ids = [],
      attributes = {},
      origin = null,
    } = mention;
    const { status = "open", how = this.how } = mention;
    const decision = {
      start,
      end,
      type,
      fragments,
      status,
      how,
      note,
      doubt,
      concept_ids,
      attributes,
      origin,
      ...values,
    };
    this.wanted.set(keyOf(decision), decision);
    this.differences += !same(this.sheet.decisions.get(keyOf(decision)), decision);
    return decision;
  }

  accept(mention) {
    // The curator has not looked at the places that a decision is repeated in.
    const seen = this.how === "repeated" ? {} : mention.guessed;
    return this.decide(mention, {
      status: "accepted",
      attributes: { ...seen, ...mention.attributes },
      how: mention.confirmed ? mention.how : this.how,
    });
  }

  reject(mention) {
    return this.decide(mention, { status: "rejected", how: this.how });
  }

  /** Confirm a mention, and reject the suggestions that it makes wrong. */
  add(mention) {
    const fresh = { fragments: [], ...mention, confirmed: false };
    for (const other of this.sheet.mentions)
      if (!other.confirmed && clash(other, fresh)) this.reject(other);
    const existing = this.sheet.byKey.get(keyOf(fresh));
    if (existing?.confirmed || (existing && !mention.key)) return this.accept(existing);
    return this.accept(mention.key ? fresh : this.revived(fresh));
  }

  /** A new mention takes over from one that stood at its span, and so gets its imported relations. */
  revived(place) {
    const rival = this.sheet.overlapping(place).find((m) => !m.confirmed && sameSpan(m, place));
    const former = rival ?? this.sheet.rejectedAt(place);
    if (!former) return place;
    const { note, doubt, origin, concept_ids, attributes, guessed } = former;
    const isHeld = this.sheet.mentions.some((other) => other !== rival && other.origin === origin);
    const ids = former.type === place.type ? concept_ids : [];
    return { note, doubt, origin: isHeld ? null : origin, concept_ids: ids, attributes, guessed, ...place };
  }

  /** Another type or span. The note, the doubt and the relations go with it, but not the ids. */
  replace(mention, values) {
    this.reject(mention);
    const next = { ...mention, ...values };
    next.concept_ids = this.sheet.decisions.get(keyOf(next))?.concept_ids ?? [];
    for (const { before, after } of this.sheet.displacedAt(mention)) {
      const hasRival = (other) => other !== mention && other.confirmed && clash(other, after);
      if (!overlap(after, next) && !this.sheet.overlapping(after).some(hasRival))
        this.wanted.set(keyOf(after), before);
    }
    this.links.push(
      ...this.sheet.links.moved([mention.start, mention.end], [next.start, next.end]),
    );
    return this.add(next);
  }

  /**
   * Give every occurrence of a string one decision. Returns how many places that changes. It leaves
   * sections that are finished or passed over, except the one at the offset `from`.
   */
  repeat({ text, type, status, concept_ids }, from) {
    const { sections, finished } = this.sheet;
    const isChosen = (decision, wanted) => decision?.how === "direct" && decision.status === wanted;
    let changed = 0;
    for (const [start, end] of this.sheet.words.occurrences(text)) {
      const place = { start, end, type, fragments: [] };
      const here = this.sheet.overlapping(place);
      const section = sections.areTogether(start, from) ? null : sections.at(start);
      if (section?.passed_over && !section.finished_types && !here.length) continue;
      if (section?.finished_types && !finished) {
        const isMarked = here.some((other) => sameSpan(other, place) && other.type === type);
        this.inFinished += isMarked === (status === "rejected");
        continue;
      }
      const exact = here.filter((other) => sameSpan(other, place) && !other.fragments.length);
      if (!exact.length && here.some((other) => !within(other, place))) continue;
      const own = exact.find((other) => other.type === type);
      const rivals = here.filter((other) => within(other, place) && clash(other, place));
      const isContrary =
        status === "rejected"
          ? isChosen(own, "accepted")
          : isChosen(this.sheet.decisions.get(keyOf(place)), "rejected") ||
            rivals.some((other) => isChosen(other, "accepted"));
      const before = this.differences;
      if (isContrary) this.contrary++;
      else if (status === "rejected") {
        if (own) this.reject(own);
      } else {
        const like = own ?? exact[0] ?? this.sheet.decisions.get(keyOf(place));
        for (const other of rivals) this.reject(other);
        const ids = own?.concept_ids.length ? own.concept_ids : concept_ids;
        this.accept({ ...like, ...place, concept_ids: ids, confirmed: own?.confirmed });
      }
      changed += this.differences > before;
    }
    return changed;
  }

  changes() {
    const changes = Array.from(this.wanted, ([key, after]) => ({
      before: this.sheet.decisions.get(key) ?? null,
      after,
    }));
    return changes.filter(({ before, after }) => !same(before, after));
  }
}
