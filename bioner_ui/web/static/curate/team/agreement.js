// @ts-check
// The Agreement page. Every figure is a button, which lists the disagreements behind it.

import { attempt, checkbox, select } from "../../dialog.js";
import { counted, el, fill, messages, table } from "../../dom.js";
import { disagreementsDialog } from "./disagreements.js";
import { listed, NOTHING, number, percent } from "./wording.js";

/**
 * @typedef {import("./desks.js").App} App
 * @typedef {import("../../calls.js").PairAgreement} Pair
 * @typedef {import("../../calls.js").DisagreementFilter} Filter
 * @typedef {{ label: string, figure: Filter["figure"], text: (pair: Pair) => string }} Figure
 */

const LISTED_ROWS = 12;
/** @type {Figure[]} */
const FIGURES = [
  { label: "F1", figure: "exact", text: (pair) => percent(pair.f1) },
  { label: "Overlap F1", figure: "overlap", text: (pair) => percent(pair.overlap_f1) },
  { label: "Cohen's κ", figure: "exact", text: (pair) => pair.kappa?.toFixed(2) ?? NOTHING },
  { label: "Same ids, in %", figure: "ids", text: (pair) => percent(pair.same_ids) },
  { label: "Relation F1", figure: "relations", text: (pair) => percent(pair.relation_f1) },
];
const EXPLANATION =
  "F1 needs the same span and type, and overlap F1 only spans that overlap. κ corrects for " +
  "chance, character by character. Choose any figure to see the disagreements behind it.";

/**
 * @param {App} app
 * @returns {Promise<HTMLElement>}
 */
export async function agreementPage(app) {
  const page = new AgreementPage(app);
  await page.load();
  return page.node;
}

class AgreementPage {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    const [withModel, withModelRow] = checkbox("Let the model stand as one more curator", {
      onchange: () => attempt(withModel, problems, () => this.load()),
    });
    const problems = el("");
    this.withModel = withModel;
    this.body = el(".stack");
    const heading = el(".row", el("h2", "Agreement before settling"), withModelRow);
    this.node = el(".card.view.agreement", heading, problems, this.body);
  }

  async load() {
    const values = { project_id: this.app.project.id, with_model: this.withModel.checked };
    const { agreement, sway, withheld } = await this.app.call("agreement", values);
    const { pooled } = agreement;
    const pairs = agreement.pairs.filter(({ documents }) => documents);
    const blind = `Left out until you have marked them yourself: ${counted(withheld, "document")}.`;
    const why = pooled.documents
      ? pooled.remark
      : "No document has been finished by two curators yet. Give some to two, under Share out.";
    fill(
      this.body,
      withheld > 0 && messages("notice", [blind]),
      pooled.f1 === null ? el("p.none", why) : [this.headline(pooled), el("p.quiet", EXPLANATION)],
      pairs.length > 0 && [el("h2", "Each pair"), this.pairTable(pairs)],
      pairs.some(({ types }) => types.length) && this.typeTable(pooled, pairs),
      el(".two.apart", this.confusions(agreement.confusions), this.strings(agreement.disputed)),
      sway.length > 0 && swayTable(sway),
    );
  }

  /**
   * @param {string} text
   * @param {string} subject What the figure is, for the list's title.
   * @param {Filter} behind
   */
  opener(text, subject, behind) {
    if (text === NOTHING) return text;
    const onclick = () =>
      this.app.guarded(() =>
        disagreementsDialog(this.app, subject, behind, this.withModel.checked),
      );
    return el("button.link", { onclick, "aria-label": `${subject}: ${text}` }, text);
  }

  /** @param {Pair} pooled */
  headline(pooled) {
    const measured = FIGURES.filter(({ text }) => text(pooled) !== NOTHING);
    return el(
      ".figures",
      measured.map(({ label, figure, text }) =>
        el(
          ".figure",
          el("strong", this.opener(text(pooled), `${label} of all pairs`, { figure })),
          el("span.quiet", label),
        ),
      ),
      el(".figure", el("strong", number(pooled.documents)), el("span.quiet", "Shared documents")),
    );
  }

  /** @param {Pair[]} pairs */
  pairTable(pairs) {
    const measured = FIGURES.filter(({ text }) => pairs.some((pair) => text(pair) !== NOTHING));
    return table(
      ["Curators", "Documents", ...measured.map(({ label }) => label)],
      pairs.map((pair) => [
        el("strong", { title: pair.remark }, listed(pair.curators)),
        number(pair.documents),
        ...measured.map(({ label, figure, text }) =>
          this.opener(text(pair), `${label} of ${listed(pair.curators)}`, {
            figure,
            curators: namesOf(pair),
          }),
        ),
      ]),
    );
  }

  /**
   * @param {Pair} pooled
   * @param {Pair[]} pairs
   */
  typeTable(pooled, pairs) {
    const choices = pooled.types.length && pairs.length > 1 ? [pooled, ...pairs] : pairs;
    const nameOf = (/** @type {Pair} */ pair) =>
      pair === pooled ? "all pairs" : listed(pair.curators);
    const rows = el("");
    const draw = () => {
      const pair = choices[menu.value];
      const curators = pair === pooled ? null : namesOf(pair);
      const cells = pair.types.map(({ type, mentions, f1, overlap_f1: overlapF1 }) => {
        const subject = `F1 for ${type}, of ${nameOf(pair)}`;
        return [
          this.typeChip(type),
          number(mentions),
          this.opener(percent(f1), subject, { type, curators }),
          this.opener(percent(overlapF1), `Overlap ${subject}`, {
            type,
            curators,
            figure: "overlap",
          }),
        ];
      });
      fill(rows, table(["Type", "Mentions of both", "F1", "Overlap F1"], cells));
    };
    const menu = select(
      choices.map((pair, index) => [index, `For ${nameOf(pair)}`]),
      { "aria-label": "Pair", onchange: draw, hidden: choices.length < 2 },
    );
    draw();
    return [el(".row.heading-row", el("h2", "Each type"), menu), rows];
  }

  /** @param {string} name Empty, for a curator who marked nothing. */
  typeChip(name) {
    if (!name) return el("span.quiet", "nothing");
    const colour = this.app.project.types.find((type) => type.name === name)?.colour;
    return el("span.type", { "--colour": colour ?? "#8892a0" }, name);
  }

  /** @param {import("../../calls.js").Confusion[]} confusions */
  confusions(confusions) {
    const rows = confusions.map(({ types, count }) => [
      this.typeChip(types[1]),
      this.typeChip(types[0]),
      this.opener(number(count), `${types[1]} against ${types[0] || "nothing"}`, {
        confusion: types,
      }),
    ]);
    return longTable("Confused types", ["One marked", "The other", "Times"], rows);
  }

  /** @param {import("../../calls.js").DisputedString[]} strings */
  strings(strings) {
    const rows = strings.map(({ text, count, documents }) => [
      el("strong.clipped", { title: text }, text),
      number(documents),
      this.opener(number(count), `“${text}”`, { text }),
    ]);
    return longTable("Disputed most", ["String", "Documents", "Times"], rows);
  }
}

/** @param {Pair} pair */
function namesOf({ curators }) {
  return /** @type {[string, string]} */ (curators);
}

/**
 * Its first rows, and a button for the rest.
 * @param {string} title
 * @param {string[]} headings
 * @param {unknown[][]} rows
 */
function longTable(title, headings, rows) {
  const showAll = () => fill(node, el("h2", title), table(headings, rows));
  const node = el(
    ".stack",
    el("h2", title),
    table(headings, rows.slice(0, LISTED_ROWS)),
    rows.length > LISTED_ROWS &&
      el(".group", el("button", { onclick: showAll }, `Show all ${number(rows.length)}`)),
  );
  return rows.length > 0 && node;
}

/** @param {import("../../calls.js").Sway[]} sway */
function swayTable(sway) {
  return [
    el("h2", "How far suggestions sway people"),
    el("p.quiet", "If F1 with the model is much higher where it was shown, curators follow it."),
    table(
      ["Suggestions", "Documents", "F1 with the model", "F1 between curators"],
      sway.map((row) => [
        row.suggestions_shown ? "Shown" : "Hidden",
        number(row.documents),
        percent(row.with_model),
        percent(row.between_curators),
      ]),
    ),
  ];
}
