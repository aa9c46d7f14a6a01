// The preview of a decision applied to the whole project.

import { counted, el, fill } from "../dom.js";
import { checkbox, openDialog } from "../dialog.js";

/** Resolves to `{batch, places}` once applied, or to null. */
export async function previewEverywhere(app, rule, home = null) {
  await app.allSaved();
  const types = new Map(app.project.types.map((type) => [type.id, type]));
  const type = types.get(rule.type);
  const [overrule, overruleRow] = checkbox("", { checked: Boolean(rule.overrule) });
  const [overruleText, preview] = [el("span"), el(".stack")];
  overruleRow.append(overruleText);
  const values = () => ({
    project_id: app.project.id,
    rule: { ...rule, overrule: overrule.checked },
  });
  const first = await app.call("preview_everywhere", values());

  const title = rule.only_ids
    ? `Link every “${rule.text}” to ${rule.words}`
    : rule.status === "rejected"
      ? `Reject every “${rule.text}”${type ? ` as ${type.name}` : ""}`
      : `Mark every “${rule.text}” as ${type.name}`;
  const run = () => app.call("apply_everywhere", { ...values(), home });
  const { submit, closed } = openDialog(app, title, [preview, overruleRow], {
    label: "Apply",
    run,
  });
  const show = (plan) => {
    const more = plan.places - plan.preview.length;
    fill(
      preview,
      el(
        "p",
        plan.places
          ? `This changes ${counted(plan.places, "place")}${inFinished(plan)}.`
          : plan.protected && !overrule.checked
            ? "Nothing changes unless you tick the box."
            : "There is no place to change.",
      ),
      plan.places > 0 &&
        el(
          ".places",
          { tabIndex: 0 },
          plan.preview.map((place) => placeRow(place, types)),
          more > 0 && el("p.quiet", `And ${more.toLocaleString("en")} more.`),
        ),
      plan.inside_longer > 0 &&
        el(
          "p.quiet",
          `Left alone, as part of a longer mention: ${counted(plan.inside_longer, "place")}.`,
        ),
      plan.other_ids > 0 &&
        el(
          "p.quiet",
          `Left for you to check, as a model gave other ids: ${counted(plan.other_ids, "place")}.`,
        ),
      plan.relation_count > 0 && relationList(plan),
    );
    submit.disabled = !plan.places;
  };
  overruleRow.hidden = !first.protected;
  overruleText.textContent = `Also change ${counted(first.protected, "place")} in finished documents, or where I decided otherwise`;
  overrule.onchange = async () => show(await app.call("preview_everywhere", values()));
  show(first);
  return closed;
}

/** What an undo or a redo did not take back. */
export function leftAlone({ changed_since: mentions, finished_since: documents }) {
  const left = [
    mentions && `${counted(mentions, "mention")} changed`,
    documents && `${counted(documents, "document")} finished`,
  ].filter(Boolean);
  return left.length ? ` Left alone: ${left.join(" and ")} since then.` : "";
}

function inFinished({ places, in_finished: count }) {
  if (!count) return "";
  if (places === 1) return ", in a finished document";
  return `, ${count === places ? "all" : count.toLocaleString("en")} of them in finished documents`;
}

function relationList({ relations, relation_count: count, lost_relations: lost }) {
  const row = ({ document, head, type, tail, loses_end: losesEnd }) =>
    el(
      ".place",
      el("span.quiet", document),
      el("span", `${head} `, el("strong", type), ` ${tail}`),
      losesEnd ? el("span.unsaved", "loses an end") : el("span.quiet", "stays"),
    );
  const losing = lost ? ` Left without an end: ${lost.toLocaleString("en")}.` : "";
  const more = count - relations.length;
  return [
    el("p", `It touches ${counted(count, "relation")}.${losing}`),
    el(
      ".places",
      { tabIndex: 0 },
      relations.map(row),
      more > 0 && el("p.quiet", `And ${more.toLocaleString("en")} more.`),
    ),
  ];
}

function placeRow({ name, before, text, after, was, finished }, types) {
  const now = was.map((id) => types.get(id)?.name).join(", ") || "unmarked";
  return el(
    ".place",
    el("span.quiet", name, finished && el("small.finished", "✓ Finished")),
    el("span", `…${before}`, el("strong", text), `${after}…`),
    el("span.quiet", now),
  );
}
