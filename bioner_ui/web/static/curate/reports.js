// The Consistency and Summary views.

import { counted, el, fill, messages, table } from "../dom.js";
import { attempt, select } from "../dialog.js";
import { conceptWords } from "./concepts.js";
import { leftAlone, previewEverywhere } from "./everywhere.js";

const MOST_ROWS = 200;

export async function consistencyView(app, outcome = "") {
  const values = { project_id: app.project.id };
  const [found, { conflicts, names }, lastMend] = await Promise.all(
    ["inconsistencies", "id_conflicts", "last_mend"].map((name) => app.call(name, values)),
  );
  const [mendBatch, mendLabel] = lastMend ?? [];
  const conceptNames = new Map(names);
  const types = new Map(app.project.types.map((type) => [type.id, type]));
  const problems = el("");
  const again = async (said) => node.replaceWith(await consistencyView(app, said));

  const treatment = ({ type, places, documents, example }, words = null) =>
    el(
      "button.type",
      {
        "--colour": types.get(type)?.colour ?? "#8892a0",
        title: `In ${counted(documents, "document")}. Open one.`,
        onclick: () => app.showDocument(example),
      },
      `${words ?? types.get(type)?.name ?? "Unmarked"} × ${places}`,
    );
  const mender = ({ text, treatments }) => {
    const options = [...app.project.types.map((type) => [type.id, type.name]), ["", "Unmarked"]];
    const choice = select(options, {
      value: treatments[0].type ?? "",
      "aria-label": `How to treat ${text}`,
    });
    const mend = async () => {
      const type = choice.value ? Number(choice.value) : null;
      const applied = await previewEverywhere(app, {
        text,
        type,
        status: type ? "accepted" : "rejected",
        overrule: true,
      });
      if (applied) await again();
    };
    return el(
      ".group",
      choice,
      el("button", { onclick: ({ target }) => attempt(target, problems, mend) }, "Mend…"),
    );
  };
  const conflictRow = ({ text, type, linkings }) => {
    const words = linkings.map((own) => conceptWords(own.concept_ids, conceptNames));
    const choice = select(Array.from(words.entries()), { "aria-label": `Concept for ${text}` });
    const mend = async () => {
      const { concept_ids } = linkings[choice.value];
      const rule = { text, type, concept_ids, status: "accepted", only_ids: true, overrule: true };
      const applied = await previewEverywhere(app, { ...rule, words: words[choice.value] });
      if (applied) await again();
    };
    return [
      el("strong", text),
      el(
        ".group",
        linkings.map((own, at) => treatment({ ...own, type }, words[at])),
      ),
      el(
        ".group",
        choice,
        el("button", { onclick: ({ target }) => attempt(target, problems, mend) }, "Mend…"),
      ),
    ];
  };
  const undo = async () => {
    const left = await app.call("revert_everywhere", { ...values, batch: mendBatch });
    await again(`Undone.${leftAlone(left)}`);
  };
  const node = el(
    ".card.view.consistency",
    el("h2", "Strings treated in more than one way"),
    el(
      "p.quiet",
      "Unmarked means rejected, or left bare in a finished document. Some differences are right, so look before you mend.",
    ),
    outcome && el("p", { role: "status" }, outcome),
    lastMend &&
      el(
        ".row.done",
        { role: "status" },
        `${mendLabel}.`,
        el("button", { onclick: ({ target }) => attempt(target, problems, undo) }, "Undo"),
      ),
    problems,
    found.length
      ? table(
          ["String", "Treated as", "Make them all"],
          found.slice(0, MOST_ROWS).map((item) => [
            el("strong", item.text),
            el(
              ".group",
              item.treatments.map((own) => treatment(own)),
            ),
            mender(item),
          ]),
        )
      : !conflicts.length && el("p.none", "Every string is treated the same way so far."),
    restNotice(found),
    conflicts.length > 0 && [
      el("h2", "Strings with more than one id"),
      table(
        ["String", "Linked to", "Link them all to"],
        conflicts.slice(0, MOST_ROWS).map(conflictRow),
      ),
      restNotice(conflicts),
    ],
  );
  return node;
}

function restNotice({ length }) {
  const notice = `These are the first ${MOST_ROWS} of ${length}. The rest appear as you mend them.`;
  return messages("notice", length > MOST_ROWS ? [notice] : []);
}

export async function summaryView(app) {
  const summary = await app.call("summary", { project_id: app.project.id });
  const { documents, finished, seconds_per_document: pace, hours_left: hours } = summary;
  const number = (value) => value.toLocaleString("en");
  const share = (part, whole) => (whole ? `${((100 * part) / whole).toFixed(1)}%` : "–");
  const figure = (value, label) => el(".figure", el("strong", value), el("span.quiet", label));
  const counts = new Map(Object.entries(summary.mentions));
  return fill(
    el(".card.view"),
    el("h2", "Progress"),
    el("progress", { value: finished, max: documents || 1, "aria-label": "Finished documents" }),
    el(
      ".figures",
      figure(`${number(finished)} of ${number(documents)}`, "documents finished"),
      figure(pace ? duration(pace) : "–", "a document (median)"),
      figure(hours ? duration(hours * 3600) : "–", "left at this pace"),
      figure(number(summary.doubts), `${summary.doubts === 1 ? "mention" : "mentions"} in doubt`),
    ),
    el("h2", "Confirmed mentions"),
    el(
      ".group",
      app.project.types.map(({ name, colour }) =>
        el("span.type", { "--colour": colour }, `${name} ${number(counts.get(name) ?? 0)}`),
      ),
    ),
    el("h2", "Suggestions in finished documents"),
    summary.models.length
      ? table(
          ["Model", "Suggested", "Kept", "Of those, in bulk", "Mentions it missed"],
          summary.models.map((m) => [
            m.model,
            number(m.suggested),
            share(m.kept, m.suggested),
            share(m.kept_in_bulk, m.kept),
            number(m.missed),
          ]),
        )
      : el("p.quiet", "Finish a document to see how often each model's suggestions are kept."),
  );
}

export function duration(seconds) {
  if (seconds < 90) return `${Math.max(1, Math.round(seconds))} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
