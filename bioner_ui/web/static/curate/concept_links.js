// @ts-check
// Relations between concepts. Each is held between a mention of either concept, and counts for all
// of their mentions. curation/concept_links.py has the same rule.

/**
 * @typedef {[number, number]} Span
 * @typedef {{ head: Span, tail: Span, type: string, evidence?: Span[] }} Link
 * @typedef {{ start: number, end: number, origin?: number | null }} Mention
 */

const MAX_EVIDENCE_SENTENCES = 3;

/** @param {string} name */
const nameKey = (name) => name.trim().replace(/\s+/g, " ").toLowerCase();

/**
 * The same for `MESH:D001241` and `D001241`.
 * @param {string} id
 */
const bareId = (id) =>
  id
    .trim()
    .toLowerCase()
    .replace(/^(?:mesh|msh|ncbi_?gene|ncbi_?taxon|taxon|cellosaurus|do|dbsnp):(?=.)/, "")
    .replace("cvcl:", "cvcl_");

/**
 * @param {Mention} mention
 * @returns {Span}
 */
const spanOf = ({ start, end }) => [start, end];

export class ConceptPlaces {
  /**
   * @param {{ slice: (start: number, end: number) => string }} text
   * @param {Mention[]} mentions
   * @param {(mention: any) => string[]} idsOf
   */
  constructor(text, mentions, idsOf) {
    this.text = text;
    this.idsOf = idsOf;
    this.bySpan = new Map(mentions.toReversed().map((each) => [String(spanOf(each)), each]));
    /** @type {Map<string, Mention[]>} */
    this.byName = new Map();
    /** @type {Map<string, Mention[]>} */
    this.byConcept = new Map();
    for (const mention of mentions) {
      addTo(this.byName, this.nameAt(spanOf(mention)), mention);
      for (const id of idsOf(mention)) addTo(this.byConcept, bareId(id), mention);
    }
  }

  /** @param {Span} span */
  nameAt(span) {
    return nameKey(this.text.slice(...span));
  }

  /**
   * If that one has been rejected, another with its words stands in.
   * @param {Span} span
   */
  mentionAt(span) {
    return this.bySpan.get(String(span)) ?? this.byName.get(this.nameAt(span))?.[0];
  }

  /**
   * The ids of the concepts that are mentioned there, or else the mention's name.
   * @param {Span} span
   */
  keysAt(span) {
    const mention = this.mentionAt(span);
    const ids = mention ? this.idsOf(mention).map(bareId) : [];
    return ids.length || !mention ? ids : [this.nameAt(span)];
  }

  /**
   * The same for all links between two concepts, in either direction. Null if one is not mentioned.
   * @param {Link} link
   */
  pairOf({ head, tail }) {
    const ends = [head, tail].map((span) => this.keysAt(span).sort().join(" "));
    return ends.every(Boolean) ? JSON.stringify(ends.sort()) : null;
  }

  /**
   * @param {string} end A concept id, or a name.
   * @returns {Mention[]}
   */
  mentionsNamed(end) {
    return this.byConcept.get(bareId(end)) ?? this.byName.get(nameKey(end)) ?? [];
  }

  /**
   * Every mention of the concept that is mentioned there.
   * @param {Span} span
   */
  spansLike(span) {
    return this.keysAt(span).flatMap((key) => this.mentionsNamed(key).map(spanOf));
  }

  /**
   * The closest mentions of two ends, or null if one has none. A mention of several concepts is a
   * last resort, as a decision there is about them all.
   * @param {string} headEnd
   * @param {string} tailEnd
   */
  anchors(headEnd, tailEnd) {
    const [heads, tails] = [headEnd, tailEnd].map((end) => {
      const named = this.mentionsNamed(end);
      const single = named.filter((mention) => this.idsOf(mention).length < 2);
      return (single.length ? single : named).map(spanOf);
    });
    let [closest, leastGap] = [/** @type {{ head: Span, tail: Span } | null} */ (null), Infinity];
    for (const head of heads) {
      for (const tail of tails) {
        const gap = Math.abs(head[0] - tail[0]);
        if (gap < leastGap && String(head) !== String(tail))
          [closest, leastGap] = [{ head, tail }, gap];
      }
    }
    return closest;
  }

  /**
   * The sentences that a model or a file gave, or the first that mention both concepts, or else
   * those of the link's two mentions.
   * @param {Link} link
   * @param {Span[]} sentences
   */
  evidenceFor(link, sentences) {
    if (link.evidence?.length) return link.evidence;
    const holding = (/** @type {Span[]} */ spans) =>
      sentences.filter(([start, end]) => spans.some(([point]) => start <= point && point < end));
    const withTail = holding(this.spansLike(link.tail));
    const shared = holding(this.spansLike(link.head)).filter((each) => withTail.includes(each));
    return shared.length
      ? shared.slice(0, MAX_EVIDENCE_SENTENCES)
      : holding([link.head, link.tail]);
  }
}

/**
 * @param {Map<string, Mention[]>} lists
 * @param {string} key
 * @param {Mention} mention
 */
function addTo(lists, key, mention) {
  if (!lists.get(key)?.push(mention)) lists.set(key, [mention]);
}
