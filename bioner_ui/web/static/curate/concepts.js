// The open document's concepts: what is suggested for each mention, and choosing one for a name.

import { counted, el, fill, messages } from "../dom.js";
import { searchConcepts } from "./concept_search.js";
import { ruleOf, Step } from "./sheet.js";

/** In place of ids: the curator has decided that there is none. */
export const NO_ID = "-";
const LABEL_CHARS = 28;
const NO_VOCABULARY =
  "This type has no vocabulary. Give it one under Settings, or press I to type ids.";

export function conceptWords(ids, names) {
  return ids.map((id) => (id === NO_ID ? "no id" : names.get(id) || id)).join(" + ");
}

export class Concepts {
  constructor(editor) {
    this.editor = editor;
    this.names = new Map();
    this.problems = el("");
    /** How often the suggested ids have changed. */
    this.answers = 0;
    this.forget();
  }

  forget() {
    [this.suggested, this.askedFor, this.asking] = [new Map(), null, null];
    this.answers++;
    fill(this.problems);
  }

  /** The server answers again. */
  recover() {
    if (this.wasCutOff) this.askedFor = null;
    this.wasCutOff = false;
  }

  serves({ type }) {
    return type in this.editor.app.project.vocabularies;
  }

  /** Its ids came with its suggestion, from a file or a term, and nobody has confirmed them. */
  hasCarriedIds({ key, confirmed, concept_ids }) {
    const carried = this.editor.sheet.suggestions.get(key)?.concept_ids ?? [];
    return !confirmed && carried.length > 0 && String(carried) === String(concept_ids);
  }

  chosenIds(mention) {
    return this.hasCarriedIds(mention) ? [] : mention.concept_ids;
  }

  /** Only for a mention that has no chosen ids yet. */
  suggestedIds(mention) {
    if (this.hasCarriedIds(mention)) return mention.concept_ids;
    return mention.concept_ids.length ? [] : (this.suggested.get(mention.key)?.ids ?? []);
  }

  /** The suggested ids that finishing accepts. The rest wait for the curator. */
  likelyIds(mention) {
    const isLikely = this.hasCarriedIds(mention) || this.suggested.get(mention.key)?.likely;
    return isLikely ? this.suggestedIds(mention) : [];
  }

  /** Each of its ids, chosen or suggested, with any name and score. */
  details(mention) {
    const chosen = mention.concept_ids;
    const scores = chosen.length ? [] : (this.suggested.get(mention.key)?.scores ?? []);
    return (chosen.length ? chosen : this.suggestedIds(mention)).map((id, at) => ({
      id,
      name: this.names.get(id),
      score: scores[at] == null ? "" : `score ${scores[at].toFixed(2)}`,
    }));
  }

  words(ids) {
    return conceptWords(ids, this.names);
  }

  /** What follows the type in the text. A name that only repeats the mention is left out. */
  label(mention) {
    const chosen = this.chosenIds(mention);
    if (!this.serves(mention)) return mention.concept_ids.length ? " #" : "";
    const ids = chosen.length ? chosen : this.suggestedIds(mention);
    if (!ids.length) return this.suggested.has(mention.key) ? " ?" : "";
    const sign = chosen.length ? "=" : this.likelyIds(mention).length ? "≈" : "≈?";
    const words = Array.from(this.words(ids));
    if (words.join("").toLowerCase() === this.editor.sheet.textOf(mention).toLowerCase())
      return ` ${sign}`;
    return ` ${sign} ${words.slice(0, LABEL_CHARS).join("")}${words.length > LABEL_CHARS ? "…" : ""}`;
  }

  /** Asks again if a mention or an id is new. Gives a promise while it is asking. */
  suggest() {
    const { sheet, app } = this.editor;
    const served = sheet.mentions.filter((mention) => this.serves(mention));
    const isKnown = ({ key, concept_ids }) =>
      this.suggested.has(key) && concept_ids.every((id) => id === NO_ID || this.names.has(id));
    if (served.every(isKnown)) return null;
    const mentions = served.map((m) => [[m.start, m.end, m.type, m.fragments], m.concept_ids]);
    const state = JSON.stringify([sheet.id, mentions]);
    if (this.askedFor === state) return this.asking;
    this.askedFor = state;
    const values = { project_id: app.project.id, document: sheet.id, mentions };
    const failed = ({ message, retry }) => {
      this.wasCutOff = retry;
      return { suggested: [], names: [], notices: [message] };
    };
    const take = ({ suggested, names, notices }) => {
      if (this.askedFor !== state) return;
      suggested.forEach((own, at) => own && this.suggested.set(served[at].key, own));
      for (const [id, name] of names) this.names.set(id, name);
      this.asking = null;
      this.answers++;
      fill(this.problems, messages("notice", notices));
      this.editor.draw();
    };
    // The server suggests what was chosen before, so it must first hear what has been undone.
    const ask = () => app.call("suggest_concepts", values);
    return (this.asking = app.outbox.settled().then(ask).catch(failed).then(take));
  }

  async accept(mention, { mouse }) {
    await this.suggest();
    if (!this.serves(mention)) return this.editor.say(NO_VOCABULARY);
    const ids = mention.concept_ids.length ? mention.concept_ids : this.suggestedIds(mention);
    if (ids.length) return this.choose(mention, ids, { mouse });
    this.editor.say("No concept is suggested. I searches for one, and - says that there is none.");
  }

  async search(mention, { mouse }) {
    if (!this.serves(mention)) return this.editor.inspector.edit("ids");
    await this.suggest();
    const found = await searchConcepts(this, mention);
    if (found) await this.choose(mention, found, { mouse });
  }

  /** Confirms the mention. The ids spread to its name and abbreviation, unless they have others. */
  async choose(mention, ids, { mouse } = {}) {
    await this.suggest();
    const { editor } = this;
    const { sheet } = editor;
    const groupOf = (own) => this.suggested.get(own.key)?.group || sheet.textOf(own);
    const follows = (own) =>
      own.key !== mention.key &&
      own.type === mention.type &&
      groupOf(own) === groupOf(mention) &&
      ["", String(mention.concept_ids)].includes(String(own.concept_ids));
    const [step, others] = [new Step(sheet), sheet.mentions.filter(follows)];
    const how = mention.confirmed && mention.how !== "imported" ? mention.how : "direct";
    const decision = step.decide(mention, { concept_ids: ids, status: "accepted", how });
    for (const other of others) step.decide(other, { concept_ids: ids });
    const subject = `“${sheet.textOf(mention)}”`;
    const label =
      ids[0] === NO_ID ? `Gave ${subject} no id` : `Linked ${subject} to ${this.words(ids)}`;
    editor.commit({ label, changes: step.changes() });
    const later = sheet.mentions.slice(sheet.mentions.findIndex(({ key }) => key === mention.key));
    const isNext = (other) =>
      this.lacksId(other) &&
      (sheet.finished || sheet.sections.areTogether(other.start, mention.start));
    editor.select((!mouse && later.find(isNext)) || later[0]);
    editor.lastRule = ruleOf(sheet, decision);
    editor.say(
      `${label}${others.length ? `, here and in ${counted(others.length, "other place")}` : ""}.`,
    );
  }

  lacksId(mention) {
    return this.serves(mention) && !mention.concept_ids.length;
  }
}
