// One open document's relations. A relation is known by its type and the spans of its two ends.

export const spanOf = ({ start, end }) => [start, end];
export const linkKey = ({ head, tail, type }) => `${head}>${tail}:${type}`;

export class Links {
  /** `imported` name their ends by origin, so they follow a mention that is resized. */
  constructor({ links, imported_links: imported, relation_phrases, sentences }) {
    this.phrases = relation_phrases;
    this.sentences = sentences;
    this.imported = imported;
    this.suggested = [];
    this.decisions = new Map(links.map(([link, status]) => [linkKey(link), { link, status }]));
  }

  statusOf(link) {
    return this.decisions.get(linkKey(link))?.status ?? null;
  }

  /**
   * What is shown, in the text's order. A relation is hidden while one of its ends is gone.
   * `concepts` has the `types` that join concepts, and their `places`.
   */
  list({ mentions, finished, sections }, concepts) {
    if (!this.imported.length && !this.suggested.length && !this.decisions.size) return [];
    const origins = new Map(mentions.map((own) => [own.origin, spanOf(own)]));
    const spans = new Set(mentions.map((own) => String(spanOf(own))));
    const pairOf = (link) => {
      if (concepts.types.has(link.type)) return concepts.places.pairOf(link);
      const isThere = spans.has(String(link.head)) && spans.has(String(link.tail));
      return isThere ? `${link.head}>${link.tail}` : null;
    };
    const identify = (link) => `${pairOf(link)}:${link.type}`;
    const imported = this.imported.flatMap((relation) => {
      const { head, tail, type, score } = relation;
      const ends =
        typeof head === "number"
          ? origins.has(head) && origins.has(tail) && { head: origins.get(head), tail: origins.get(tail) }
          : concepts.types.has(type) && concepts.places.anchors(head, tail);
      return ends ? [{ ...relation, ...ends, given: score === null }] : [];
    });
    const decided = Map.groupBy(this.decisions.values(), ({ status }) => status);
    const [accepted, rejected] = ["accepted", "rejected"].map((status) =>
      (decided.get(status) ?? []).map(({ link }) => link),
    );
    const refused = new Set(rejected.map(identify));
    const isOpen = (link) => !refused.has(identify(link));
    const settled = [...accepted, ...imported.filter(isOpen)];
    // A model does not second-guess a pair whose relation is settled.
    const taken = new Set(settled.map(pairOf));
    const suggested = finished
      ? []
      : this.suggested.filter(
          (link) =>
            isOpen(link) &&
            (link.by || !taken.has(pairOf(link))) &&
            !sections.isFinishedAt(link.head[0]),
        );
    const offered = new Map([...this.suggested, ...imported].map((link) => [identify(link), link]));
    const shown = new Map();
    for (const link of [...settled, ...suggested]) {
      const identity = identify(link);
      if (shown.has(identity) || !pairOf(link)) continue;
      const confirmed = this.statusOf(link) === "accepted" || Boolean(link.given);
      const { evidence } = offered.get(identity) ?? {};
      shown.set(identity, { evidence, ...link, key: linkKey(link), confirmed });
    }
    return [...shown.values()].sort(
      (a, b) => a.head[0] - b.head[0] || a.tail[0] - b.tail[0] || !a.given - !b.given,
    );
  }

  change({ head, tail, type }, after) {
    const link = { head, tail, type };
    return { link, before: this.statusOf(link), after };
  }

  /** The changes that take the decisions at one span to another. */
  moved(from, to) {
    const at = (span) => (String(span) === String(from) ? to : span);
    return Array.from(this.decisions.values()).flatMap(({ link, status }) => {
      const next = { ...link, head: at(link.head), tail: at(link.tail) };
      return linkKey(next) === linkKey(link)
        ? []
        : [this.change(link, null), this.change(next, status)];
    });
  }

  apply(changes) {
    for (const { link, after } of changes) {
      if (after) this.decisions.set(linkKey(link), { link, status: after });
      else this.decisions.delete(linkKey(link));
    }
  }

  /** The changes that undo or redo `changes`, less any that were changed since. */
  replayed(changes, undoing) {
    return changes
      .map(({ link, before, after }) =>
        undoing ? { link, before: after, after: before } : { link, before, after },
      )
      .filter(({ link, before }) => this.statusOf(link) === before);
  }
}
