// @ts-check
// The panel beside every view: the sentences behind whichever count was chosen.

import { counted, el, fill } from "../dom.js";
import { MarkedText } from "../marked_text.js";
import {
  ANY_RELATION,
  conceptId,
  conceptName,
  figure,
  nothing,
  opener,
  outwardLink,
  relationLabel,
  relationLook,
  relationTitle,
  SHARED_SENTENCE,
} from "./parts.js";
import { openInEditor } from "./requests.js";
import { documentsIn, periodName, periodsOf } from "./years.js";

/**
 * @typedef {import("./parts.js").Subject} Subject
 * @typedef {import("../calls.js").EvidencePage} Page
 */

const MAX_BARS = 30;

export class EvidencePanel {
  /** @param {import("./parts.js").App} app */
  constructor(app) {
    this.app = app;
    /** @type {HTMLElement} */
    this.node = el("section.evidence.pane", { "aria-label": "Evidence", tabIndex: 0 });
    this.latest = {};
  }

  clear() {
    this.latest = {};
    fill(this.node, nothing("Evidence", "Click a count to read the sentences behind it."));
  }

  /** Gives false if it has no evidence under the present filters. @param {Subject} subject */
  async show(subject) {
    const request = (this.latest = {});
    const { filters } = this.app;
    /** @param {{ offset?: number, paper?: number }} place */
    const load = (place) => this.app.ask("show_evidence", { filters, subject, ...place });
    const page = await load({});
    if (request !== this.latest) return true;
    if (!page.documents) {
      this.clear();
      return false;
    }
    /** @param {import("../calls.js").PaperEvidence} paper */
    const article = (paper) =>
      this.article(paper, async () => (await load({ paper: paper.paper.number })).papers[0]);
    const papers = el(".papers", page.papers.map(article));
    const showMore = async () => {
      more.disabled = true;
      try {
        papers.append(...(await load({ offset: papers.children.length })).papers.map(article));
      } finally {
        more.disabled = false;
      }
      more.hidden = papers.children.length >= page.documents;
    };
    const more = el(
      "button.more",
      { hidden: page.papers.length >= page.documents, onclick: () => this.app.guarded(showMore) },
      "Show more documents",
    );
    const hadFocus = this.node.contains(document.activeElement);
    fill(this.node, this.header(subject, page), papers, more);
    this.node.scrollTop = 0;
    if (hadFocus) this.node.focus({ preventScroll: true });
    return true;
  }

  /** @param {Subject} subject @param {Page} page */
  header(subject, page) {
    const { app } = this;
    const [first, second] = page.concepts;
    const extent = [
      `${counted(page.sentences, "sentence")} in ${counted(page.documents, "document")}`,
      subject.years && ` of ${periodName(subject.years)}`,
      subject.negated && ", not counted",
    ];
    const links = second
      ? [conceptId(first), conceptId(second)]
      : [
          el("span.quiet", first.type),
          conceptId(first),
          el("button.link", { onclick: () => app.showPairsOf(first) }, "Its pairs"),
          el("button.link", { onclick: () => app.showNetwork(first.key) }, "Its network"),
        ];
    return el(
      "header",
      el(
        "h2",
        conceptName(app, first),
        second && [el("span.quiet", " and "), conceptName(app, second)],
      ),
      el(".ids", links),
      this.kinds(subject, page),
      el(".extent-row", el("span.quiet", { role: "status" }, extent), this.years(subject, page)),
    );
  }

  /** The kinds of evidence that the subject's concept or pair has. @param {Subject} subject @param {Page} page */
  kinds({ concept, other, relation = null, negated = false }, page) {
    /** @param {Partial<Subject>} kind @param {string} selector @param {...unknown} content */
    const choice = (kind, selector, ...content) => {
      const button = opener(this.app, { concept, other, ...kind }, selector, ...content);
      const wanted = kind.relation ?? null;
      const isChosen = relation === ANY_RELATION ? (wanted ?? 0) > 0 : wanted === relation;
      button.ariaPressed = String(isChosen && Boolean(kind.negated) === negated);
      return button;
    };
    const isCounted = page.shared > 0 || page.relations.length > 0;
    const shared = [
      el("span", other ? "Same sentence" : "Mentioned"),
      el("b", figure(page.shared)),
    ];
    const choices = [
      page.relations.length > 0 && choice({}, ".relation.neutral", "All"),
      page.relations.map((count) =>
        choice(
          { relation: count.relation },
          `.relation${relationLook(count)}`,
          { title: relationTitle(count) },
          relationLabel(count),
        ),
      ),
      page.shared > 0 &&
        choice(
          page.relations.length || relation === SHARED_SENTENCE
            ? { relation: SHARED_SENTENCE }
            : {},
          ".relation.neutral",
          shared,
        ),
      page.negated > 0 &&
        choice(
          { negated: true },
          ".relation.neutral",
          el("span", "Negated"),
          el("b", figure(page.negated)),
        ),
    ];
    const hasChoice = page.relations.length > 0 || (isCounted && page.negated > 0) || negated;
    return hasChoice && el(".kinds", { role: "group", "aria-label": "Kind of evidence" }, choices);
  }

  /** A small bar for each year. One that is chosen again gives all years. @param {Subject} subject @param {Page} page */
  years(subject, page) {
    if (page.years.length < 2) return null;
    const periods = periodsOf(this.app.contents.years, MAX_BARS);
    const counts = periods.map((period) => documentsIn(page.years, period));
    const most = Math.max(...counts);
    const bars = periods.map((period, index) => {
      if (!counts[index]) return el("span.tick");
      const isChosen = String(period) === String(subject.years);
      const title = `${periodName(period)}: ${counted(counts[index], "document")}`;
      const properties = {
        "--share": counts[index] / most,
        title,
        "aria-label": title,
        "aria-pressed": isChosen,
      };
      return opener(this.app, { ...subject, years: isChosen ? null : period }, ".tick", properties);
    });
    return el(
      ".year-strip",
      { role: "group", "aria-label": "Documents by year" },
      el("small", periods[0][0]),
      el(".ticks", bars),
      el("small", periods[periods.length - 1][1]),
    );
  }

  /**
   * @param {import("../calls.js").PaperEvidence} evidence
   * @param {() => Promise<import("../calls.js").PaperEvidence>} loadAll
   */
  article({ paper, addresses, sentences, quotations }, loadAll) {
    const quoted = el(
      "",
      quotations.map((quotation) => this.quotation(quotation)),
    );
    const showAll = async () => {
      const all = (await loadAll()).quotations;
      fill(
        quoted,
        all.map((quotation) => this.quotation(quotation)),
        all.length < sentences &&
          el("p.quiet", `These are the first ${all.length} of ${figure(sentences)}.`),
      );
      more.remove();
    };
    const more = el(
      "button.link",
      { onclick: () => this.app.guarded(showAll) },
      `Show all ${counted(sentences, "sentence")}`,
    );
    const details = [paper.authors, paper.year, paper.journal].filter(Boolean);
    const links = Object.entries(addresses).map(([name, address]) => outwardLink(name, address));
    return el(
      "article",
      el("h3", { title: `Document ${paper.name}` }, paper.title || `Document ${paper.name}`),
      el(
        ".citation",
        details.map((detail) => el("span", detail)),
        links,
      ),
      quoted,
      quotations.length < sentences && more,
    );
  }

  /** @param {import("../calls.js").Quotation} quotation */
  quotation({ text, mentions, relations, section, page, part, offset }) {
    const { app } = this;
    const marked = new MarkedText({ text, blocks: [{ start: 0, label: "" }] });
    marked.draw(
      mentions.map(
        ({ start, end, type, score, is_negated: isNegated, is_uncertain: isUncertain }) => ({
          ranges: [[start, end]],
          colour: app.colourOf(type),
          label: isNegated ? "negated" : isUncertain ? "uncertain" : "",
          classes: score === null ? "" : "guess",
          title:
            score === null ? type : `${type}, a model's guess with a score of ${score.toFixed(2)}`,
        }),
      ),
    );
    const { kind, name: project = "" } = app.source;
    const edit = () =>
      openInEditor({ project, isTeamsGold: app.isTeamsGold, document: Number(part), offset });
    return el(
      "blockquote",
      marked.node,
      el(
        ".remarks",
        relations.map(({ words, basis, score }) =>
          el(
            `span.relation.${basis}`,
            el("span", words),
            el(
              "b",
              basis === "model"
                ? `model ${score?.toFixed(2)}`
                : basis === "curated"
                  ? "✓ curated"
                  : basis,
            ),
          ),
        ),
        el("span.place", [section, page && `page ${page}`].filter(Boolean).join(", ")),
        kind === "project" && el("button.link", { onclick: edit }, "Open in the editor"),
      ),
    );
  }
}
