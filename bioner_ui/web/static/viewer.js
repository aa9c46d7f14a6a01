// The Tag tab's page of documents, with a column for each model.

import { counted, el, fill, messages, table } from "./dom.js";
import { showTopOf } from "./in_view.js";
import { MarkedText } from "./marked_text.js";
import { PaperView } from "./paper_view.js";
import { drawRelated } from "./relations.js";

export function mount(root, { props, watch }) {
  let last = null;
  let papers = [];
  const draw = () => {
    const view = props.value;
    if (!view) return;
    colourTypeBoxes(new Map(view.colours));
    const places = view.run === last?.run && view.page === last.page ? papers : [];
    papers = view.documents.map(
      ({ sections, mentions }) => sections.length > 0 && new PaperView(sections, mentions),
    );
    fill(
      root,
      view.documents.map((shown, index) => article(shown, view, papers[index])),
    );
    // A filter redraws the page, and must not lose the reader's place in a paper.
    places.forEach(({ place }, index) => place && papers[index].goTo(place));
    if (view.run === last?.run && view.page !== last.page) showTopOf(root);
    last = { run: view.run, page: view.page };
  };
  watch("value", draw);
  draw();
}

/** Gradio draws these, and has no way to colour one. */
function colourTypeBoxes(colours) {
  for (const box of document.querySelectorAll("#tag-types input")) {
    box.style.setProperty("--colour", colours.get(box.name) ?? null);
  }
}

function article(shown, { models, colours, named }, paper) {
  const columns = models.map((model, index) => {
    const mentions = shown.mentions[index];
    const disputed = mentions.filter((mention) => mention.disputed).length;
    const heading =
      models.length > 1 &&
      el(
        "h4",
        model,
        el("span.quiet", counted(mentions.length, "mention")),
        disputed > 0 && el("span.disputed-key", `${disputed} disputed`),
      );
    const empty = !mentions.length && el("p.quiet", "No mentions.");
    return el(
      "section",
      heading,
      drawn(shown, index, new Map(colours), paper),
      empty,
      removals(shown.removed[index]),
    );
  });
  return el(
    "article.card",
    named && el("h3", `Document ${shown.name}`),
    messages("notice", shown.notices),
    paper
      ? el(".with-outline", paper.outline.node, el(".columns", columns))
      : el(".columns", columns),
  );
}

function removals(removed) {
  if (!removed) return null;
  if (!removed.length) return el("p.quiet", "The selector removed nothing.");
  const rows = removed.map(({ text, type, score, why }) => [text, type, score.toFixed(2), why]);
  return el(
    ".relation-table.removals",
    table(["Removed by the selector", "Type", "Score", "Why"], rows),
  );
}

function conceptText({ id, name, score }) {
  return `${name} (${id}${score === null ? "" : `, id score ${score.toFixed(2)}`})`;
}

function drawn(shown, index, colours, paper) {
  const text = new MarkedText(shown);
  const marks = shown.mentions[index].map(
    ({ ranges, type, score, attributes, concepts, corpora, disputed }) => ({
      ranges,
      label: attributes ? `${type} · ${attributes}` : type,
      colour: colours.get(type),
      classes: disputed ? "disputed" : "",
      title: [
        type,
        score !== null && `score ${score.toFixed(2)}`,
        ...concepts.map(conceptText),
        corpora.length && `as in ${corpora.join(", ")}`,
        disputed && "the models disagree",
      ]
        .filter(Boolean)
        .join(" · "),
    }),
  );
  for (const { ranges, type, why } of shown.removed[index] ?? [])
    marks.push({
      ranges,
      label: type,
      colour: colours.get(type),
      classes: "removed",
      title: `Removed. ${why}`,
    });
  const node = paper ? paper.column(text) : text.node;
  if (shown.relations) return [node, drawRelated(text, marks, shown.relations[index])];
  text.draw(marks);
  return node;
}
