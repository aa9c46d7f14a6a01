// One open document's relations. A relation is known by its type and the spans of its two ends.

export const spanOf = ({ start, end }) => [start, end];
export const linkKey = ({ head, tail, type }) => `${head}>${tail}:${type}`;

export class Links {
  /** `imported` name their ends by origin, so they follow a mention that is resized. */
  constructor({ links, imported_links: imported }) {
    this.imported = imported;
    this.suggested = [];
    this.decisions = new Map(links.map(([link, status]) => [linkKey(link), { link, status }]));
  }

  statusOf(link) {
    return this.decisions.get(linkKey(link))?.status ?? null;
  }

  /** What is shown, in the text's order. A relation is hidden while one of its ends is gone. */
  list({ mentions, finished, sections }) {
    if (!this.imported.length && !this.suggested.length && !this.decisions.size) return [];
    const origins = new Map(mentions.map((own) => [own.origin, spanOf(own)]));
    const spans = new Set(mentions.map((own) => String(spanOf(own))));
    const imported = this.imported.map(({ head, tail, type, score }) => {
      return {
        head: origins.get(head),
        tail: origins.get(tail),
        type,
        score,
        given: score === null,
      };
    });
    // A model does not second-guess a pair whose relation is settled.
    const settled = [...imported, ...Array.from(this.decisions.values(), ({ link }) => link)];
    const taken = new Set(
      settled
        .filter((own) => this.statusOf(own) !== "rejected")
        .map(({ head, tail }) => `${head}>${tail}`),
    );
    const suggested = finished
      ? []
      : this.suggested.filter(
          ({ head, tail, by }) =>
            (by || !taken.has(`${head}>${tail}`)) && !sections.isFinishedAt(head[0]),
        );
    const shown = new Map();
    for (const own of [...settled, ...suggested]) {
      const [key, status] = [linkKey(own), this.statusOf(own)];
      if (shown.has(key) || status === "rejected") continue;
      if (spans.has(String(own.head)) && spans.has(String(own.tail)))
        shown.set(key, { ...own, key, confirmed: status === "accepted" || Boolean(own.given) });
    }
    return [...shown.values()].sort((a, b) => a.head[0] - b.head[0] || a.tail[0] - b.tail[0]);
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
