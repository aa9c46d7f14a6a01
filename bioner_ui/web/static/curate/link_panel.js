// Under the text: the document's relations, and what the keys do while one is selected.

import { select } from "../dialog.js";
import { counted, el, fill, messages } from "../dom.js";
import { ConceptPlaces } from "./concept_links.js";
import { NO_ID } from "./concepts.js";
import { linkKey, spanOf } from "./links.js";
import { commandButton } from "./toolbar.js";

const SUGGESTING_PAUSE_MS = 250;
const NO_TYPES =
  "This project has no relation types. Add some, or a relation model, under Settings.";
const WHY_UNLISTED =
  "No mention has one of their ids, or their type is not set to join concepts, under Settings.";

export class LinkPanel {
  constructor(editor) {
    this.editor = editor;
    [this.list, this.actions, this.problems] = [el(".links"), el(".group"), el("")];
    this.node = el(
      "section.relations",
      { "aria-label": "Relations", hidden: true },
      el(".row", el("h3", "Relations"), this.actions),
      this.problems,
      this.list,
    );
    /** What these of the editor's commands do while a relation is selected. */
    this.commands = {
      accept: (link) => this.decide(link, "accepted"),
      reject: (link) => this.decide(link, "rejected"),
      nextMention: () => this.step(1),
      previousMention: () => this.step(-1),
      relate: (link) => this.replace(link, { head: link.tail, tail: link.head }, "Reversed"),
    };
  }

  get shown() {
    const { sheet } = this.editor;
    const types = this.conceptTypes;
    return sheet.links.list(sheet, { types, places: types.size ? this.places : null });
  }

  get conceptTypes() {
    const { relation_types } = this.editor.app.project;
    return new Set(relation_types.filter((type) => type.joins_concepts).map(({ name }) => name));
  }

  /** Its chosen ids, or else those that are suggested. */
  idsOf(mention) {
    return this.editor.concepts
      .details(mention)
      .map(({ id }) => id)
      .filter((id) => id !== NO_ID);
  }

  /** Made again only when the mentions or their suggested ids change. */
  get places() {
    const { sheet, concepts } = this.editor;
    if (this.placed?.mentions !== sheet.mentions || this.placed.answers !== concepts.answers) {
      const places = new ConceptPlaces(sheet.text, sheet.mentions, (each) => this.idsOf(each));
      this.placed = { mentions: sheet.mentions, answers: concepts.answers, places };
    }
    return this.placed.places;
  }

  /** What to mark in the text: the selected relation's mentions, and its evidence. */
  get marked() {
    const { selected, head } = this;
    if (!selected || !this.conceptTypes.has(selected.type))
      return { ends: [head && spanOf(head), selected?.head, selected?.tail], evidence: [] };
    return {
      ends: [selected.head, selected.tail].flatMap((span) => this.places.spansLike(span)),
      evidence: this.places.evidenceFor(selected, this.editor.sheet.links.sentences),
    };
  }

  get selected() {
    return (this.selectedKey && this.shown.find(({ key }) => key === this.selectedKey)) || null;
  }

  /** The project's, then any others that this document has. */
  get types() {
    const types = new Map(
      this.editor.app.project.relation_types.map((own) => [own.name, own.words || own.name]),
    );
    for (const { type } of this.shown) if (!types.has(type)) types.set(type, type);
    return types;
  }

  words({ head, tail, type }, types = this.types) {
    const { text } = this.editor.sheet;
    const phrase = this.phraseFor({ head, tail, type });
    const [from, to] = phrase?.starts_at_tail ? [tail, head] : [head, tail];
    return [text.slice(...from), phrase?.words ?? types.get(type) ?? type, text.slice(...to)];
  }

  /** Such as “treats or prevents”, where the words depend on the types of the two ends. */
  phraseFor({ head, tail, type }) {
    const phrases = this.editor.sheet.links.phrases.filter((phrase) => phrase.type === type);
    if (!phrases.length) return null;
    const [from, to] = [head, tail].map((span) => this.places.mentionAt(span)?.type);
    return phrases.find(({ head_type, tail_type }) => head_type === from && tail_type === to);
  }

  choose(link) {
    this.editor.select(null, { at: link?.head[0] });
    this.selectedKey = link && linkKey(link);
    this.wantsScroll = true;
  }

  step(direction) {
    const { shown } = this;
    const place = shown.findIndex(({ key }) => key === this.selectedKey);
    const next =
      place < 0
        ? (shown.find((own) => !own.confirmed) ?? shown[0])
        : shown.at((place + direction) % shown.length);
    if (next) this.choose(next);
    else this.editor.say("This document has no relations.");
  }

  /** The first call takes the selected mention as the head, and the second as the tail. */
  relate(mention) {
    const { editor, head, types } = this;
    if (!types.size) return editor.say(NO_TYPES);
    this.head = head ? null : mention;
    if (!head)
      return editor.say(
        `From “${editor.sheet.textOf(mention)}”: select the other mention, and press . again.`,
      );
    const ends = { head: spanOf(head), tail: spanOf(mention) };
    if (String(ends.head) === String(ends.tail)) return editor.say("No relation was added.");
    const type = [this.lastType, ...types.keys()].find(
      (name) => types.has(name) && !this.isConfirmed({ ...ends, type: name }),
    );
    if (!type) return editor.say("These two have a relation of every type already.");
    const link = { ...ends, type };
    this.commit("Added", link, [[link, "accepted"]], link);
    editor.say(`Added “${this.words(link).join(" ")}”. A number gives it another type.`);
  }

  /** The first mention may be resized, retyped or rejected before the second is chosen. */
  followHead() {
    if (!this.head) return;
    const { key, type, start, end } = this.head;
    const here = this.editor.sheet.overlapping(this.head);
    this.head =
      here.find((other) => other.key === key) ??
      here.find((other) => other.start === start && other.end === end) ??
      here.find((other) => other.type === type) ??
      null;
  }

  /** `replaced` is a relation that this one is about to take the place of. */
  isConfirmed(link, replaced = null) {
    const pair = this.conceptTypes.has(link.type) && this.places.pairOf(link);
    const isSame = (other) =>
      pair
        ? other.type === link.type && this.places.pairOf(other) === pair
        : other.key === linkKey(link);
    return this.shown.some((other) => other.confirmed && other.key !== replaced?.key && isSame(other));
  }

  decide(link, status) {
    const later = this.shown.slice(this.shown.findIndex(({ key }) => key === link.key) + 1);
    const next = later.find((own) => !own.confirmed) ?? (status === "accepted" ? link : null);
    this.commit(status === "accepted" ? "Accepted" : "Removed", link, [[link, status]], next);
  }

  retype(link, type) {
    if (!type) return this.editor.say("No relation type has that key.");
    this.lastType = type;
    if (type === link.type) return this.decide(link, "accepted");
    this.replace(link, { type }, "Retyped as");
  }

  replace(link, values, verb) {
    const next = { ...link, ...values };
    if (this.isConfirmed(next, link))
      return this.editor.say(
        `“${this.words(next).join(" ")}” is there already. X removes this one.`,
      );
    this.commit(
      verb,
      next,
      [
        [link, "rejected"],
        [next, "accepted"],
      ],
      next,
    );
  }

  commit(verb, subject, wanted, next) {
    const { editor } = this;
    const label = `${verb} “${this.words(subject).join(" ")}”`;
    const links = wanted.map(([link, status]) => editor.sheet.links.change(link, status));
    editor.commit({
      label,
      changes: [],
      links: links.filter(({ before, after }) => before !== after),
    });
    this.choose(next);
    editor.say(`${label}.`);
  }

  /** The server answers again. */
  recover() {
    if (this.wasCutOff) this.editor.sheet.links.askedFor = null;
    this.wasCutOff = false;
  }

  /** Asks the model again if the mentions have changed. Gives a promise while it is asking. */
  suggest() {
    const { sheet, app } = this.editor;
    if (!app.project.relation_model || sheet.finished || this.editor.settling.disputes) return null;
    const mentions = sheet.mentions.map(({ start, end, type }) => [
      start,
      end,
      sheet.types.get(type).name,
    ]);
    const concept_ids = this.conceptTypes.size ? sheet.mentions.map((each) => this.idsOf(each)) : [];
    const state = JSON.stringify([mentions, concept_ids]);
    if (sheet.links.askedFor === state) return this.asking;
    sheet.links.askedFor = state;
    const isWanted = () =>
      app.editor === this.editor && sheet === this.editor.sheet && sheet.links.askedFor === state;
    const ask = async () => {
      await new Promise((resolve) => setTimeout(resolve, SUGGESTING_PAUSE_MS));
      if (!isWanted()) return;
      const values = { project_id: app.project.id, document: sheet.id, mentions, concept_ids };
      const [found, notices] = await app
        .call("suggest_links", values)
        .catch(({ message, retry }) => {
          this.wasCutOff = retry;
          return [[], [message]];
        });
      if (!isWanted()) return;
      [sheet.links.suggested, this.asking] = [found, null];
      fill(this.problems, messages("notice", notices));
      this.editor.draw();
    };
    return (this.asking = ask());
  }

  /** How many imported relations between concepts have no place in the text. */
  unlistedCount() {
    const types = this.conceptTypes;
    const hasNoPlace = ({ head, tail, type }) =>
      typeof head === "string" && !(types.has(type) && this.places.anchors(head, tail));
    return this.editor.sheet.links.imported.filter(hasNoPlace).length;
  }

  draw() {
    const { editor, shown, selected, types } = this;
    this.node.hidden = !types.size;
    if (this.node.hidden) return;
    const none = this.suggest()
      ? "Looking for relations…"
      : "None yet. To add one, select its first mention and press From this mention.";
    const unlisted = this.unlistedCount();
    const state = JSON.stringify([
      editor.sheet.id,
      shown,
      this.selectedKey,
      none,
      Boolean(this.head),
      [...types],
      shown.map((link) => this.words(link, types)),
      unlisted,
    ]);
    if (state === this.drawn) return;
    this.drawn = state;
    const act = (action) => (editor.focus(), editor.perform(action));
    const chip = (link) => {
      const [head, words, tail] = this.words(link, types);
      const properties = {
        "aria-pressed": link.key === selected?.key,
        title: link.confirmed
          ? "Confirmed"
          : link.by
            ? `In dispute. It is from ${link.by.join(", ")}.`
            : `Suggested, score ${link.score.toFixed(2)}`,
        onclick: () => act(() => this.choose(link)),
      };
      return el(
        `button.link.${link.confirmed ? "confirmed" : "suggested"}`,
        properties,
        el("span", head),
        el("strong", words),
        el("span", tail),
      );
    };
    const aside = `Not listed, and exported as imported: ${counted(unlisted, "relation")}.`;
    fill(
      this.list,
      shown.length ? shown.map(chip) : !unlisted && el("span.quiet", none),
      unlisted > 0 && el("span.quiet", { title: WHY_UNLISTED }, aside),
    );
    const options = Array.from(types, ([name, words], index) => [
      name,
      ((selected && this.phraseFor({ ...selected, type: name })?.words) || words) +
        (index < 9 ? ` (key ${index + 1})` : ""),
    ]);
    const onchange = ({ target }) =>
      act(() => this.selected && this.retype(this.selected, target.value));
    fill(
      this.actions,
      selected && [
        select(options, { value: selected.type, "aria-label": "Relation type", onchange }),
        commandButton(editor, "accept", "Accept"),
        commandButton(editor, "reject", "Remove"),
      ],
      commandButton(
        editor,
        "relate",
        selected ? "Reverse" : this.head ? "To this mention" : "From this mention",
      ),
      !selected && commandButton(editor, "relations", "Go through"),
    );
    if (this.wantsScroll)
      this.list.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
    this.wantsScroll = false;
  }
}
