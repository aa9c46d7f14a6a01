// @ts-check
// The list of disagreements behind one figure. Each opens its document at that place.

import { stored } from "../../api.js";
import { attempt, openDialog } from "../../dialog.js";
import { counted, el, fill } from "../../dom.js";
import { goldId } from "./desks.js";
import { number } from "./wording.js";

/**
 * @param {import("./desks.js").App} app
 * @param {string} subject
 * @param {import("../../calls.js").DisagreementFilter} behind
 * @param {boolean} withModel
 */
export async function disagreementsDialog(app, subject, behind, withModel) {
  const [body, problems] = [el(".stack"), el("")];

  /** @param {import("../../calls.js").ShownDisagreement} shown */
  const row = ({
    document,
    name,
    is_merged: isMerged,
    start,
    end,
    curators,
    readings,
    ...words
  }) => {
    const open = () => {
      dialog.node.close();
      stored.set(`document:${goldId(app.project.bare_id)}`, document);
      app.wantedPlace = [start, end];
      app.guarded(() => app.show("Settle"));
    };
    return el(
      "li.disagreement",
      isMerged
        ? el("button.link", { type: "button", onclick: open, title: "Open it here" }, name)
        : el("span.quiet", { title: "A curator is still at work on it." }, name),
      el("span", `…${words.before}`, el("strong.highlight", words.text), `${words.after}…`),
      el(
        "span.readings",
        curators.map((curator, side) =>
          el("span", el("span.quiet", `${curator}: `), readings[side].join(", ") || "nothing"),
        ),
      ),
    );
  };

  /** @param {number} page */
  const show = async (page) => {
    const values = { project_id: app.project.id, behind, with_model: withModel, page };
    const { total, size, disagreements } = await app.call("disagreements", values);
    const turn = (/** @type {string} */ label, /** @type {number} */ to) => {
      const onclick = () => attempt(button, problems, () => show(to));
      const button = el("button", { type: "button", onclick }, label);
      return to >= 0 && to * size < total && button;
    };
    const range = `${number(page * size + 1)}–${number(page * size + disagreements.length)} of `;
    fill(
      body,
      el(
        ".row",
        el(
          "p",
          total ? (total > size ? range : "") + counted(total, "disagreement") : "They agree.",
        ),
        el(".group", turn("Previous", page - 1), turn("Next", page + 1)),
      ),
      el("ol", disagreements.map(row)),
    );
  };

  await show(0);
  const dialog = openDialog(app, subject, [problems, body]);
  dialog.node.classList.add("wide");
  dialog.node.scrollTop = 0;
}
