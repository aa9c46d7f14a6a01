// @ts-check
// The People page's dialogs. Each resolves once it closes: to null, if nothing was changed.

import { checkbox, field, openDialog, select } from "../../dialog.js";
import { copyField } from "../../copy_field.js";
import { counted, download, el, fill, messages } from "../../dom.js";
import { number } from "./wording.js";

/**
 * @typedef {import("./desks.js").App} App
 * @typedef {import("../../calls.js").MemberProgress} Member
 * @typedef {import("../../calls.js").SharedOut} SharedOut
 */

export const ROLES = [
  ["curator", "Curator"],
  ["reviewer", "Reviewer"],
  ["manager", "Manager"],
];
const ROLES_HINT =
  "A curator marks their own documents. A reviewer also settles. A manager runs the project.";
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];
const ONLY_HERE =
  "This address works only on this computer. For colleagues elsewhere, put the server's own " +
  "name in its place.";

/**
 * A dialog that stays open to show what its action did.
 * @param {App} app
 * @param {string} title
 * @param {unknown[]} fields
 * @param {string} label
 * @param {() => Promise<unknown>} act Resolves to what is shown in place of the fields.
 */
async function reportingDialog(app, title, fields, label, act) {
  const body = el("", fields);
  let hasActed = false;
  const run = async () => {
    fill(body, await act());
    hasActed = true;
    dialog.node.querySelector("button.primary")?.remove();
    dialog.cancel.textContent = "Close";
    (body.querySelector("button") ?? dialog.cancel).focus();
  };
  const dialog = openDialog(app, title, body, /** @type {any} */ ({ label, run }));
  await dialog.closed;
  return hasActed || null;
}

/** @param {App} app */
export function inviteDialog(app) {
  const role = select(ROLES, { autofocus: true });
  const places = el("input", { type: "number", min: 1, max: 100, value: 1, required: true });
  const makeLink = async () => {
    const values = { project_id: app.project.id, role: role.value, places: +places.value };
    const address = new URL(await app.call("invite", values), document.baseURI);
    const hint = `It admits ${counted(values.places, role.value)} within a week, and is shown only once.`;
    return [
      field("Send this link", copyField(address.href), hint),
      LOOPBACK.includes(address.hostname) && messages("notice", [ONLY_HERE]),
    ];
  };
  const fields = [
    el(".two", field("Role", role), field("How many people", places)),
    el("p.quiet", ROLES_HINT),
  ];
  return reportingDialog(app, "Invite people", fields, "Make a link", makeLink);
}

/**
 * A box to tick for each member who can take documents. Curators who sign in start ticked.
 * @param {App} app
 * @param {Member[]} members
 * @param {string} legend
 * @param {string} [except]
 */
function memberChoices(app, members, legend, except = "") {
  const able = members.filter(({ has_left: hasLeft, kind }) => !hasLeft && kind !== "model");
  const names = new Set([...able.map(({ name }) => name), app.lists.person]);
  names.delete(except);
  const boxes = Array.from(names, (name) => {
    const member = able.find((each) => each.name === name);
    const checked = member?.role === "curator" && member.kind === "account";
    return checkbox(name, { value: name, checked });
  });
  return {
    node: el(
      "fieldset.choices",
      el("legend", legend),
      boxes.map(([, row]) => row),
    ),
    /** @returns {string[]} */
    chosen: () => boxes.filter(([box]) => box.checked).map(([box]) => box.value),
  };
}

function mostField() {
  const input = el("input", { type: "number", min: 1, placeholder: "All" });
  return { input, read: () => (input.value ? +input.value : null) };
}

/**
 * @param {string} said
 * @param {SharedOut} shared
 */
function sharingReport(said, { by_curator: byCurator, lacking }) {
  const left = `${counted(lacking, "document")} found no curator: those chosen have them already.`;
  return [
    el("p", { role: "status" }, said),
    el(
      "ul.shares",
      Object.entries(byCurator).map(([name, count]) => el("li", `${name}: ${number(count)}`)),
    ),
    lacking > 0 && messages("notice", [left]),
  ];
}

/**
 * @param {App} app
 * @param {Member[]} members
 */
export function shareDialog(app, members) {
  const curators = memberChoices(app, members, "Among");
  const twice = el("input", { type: "number", min: 0, max: 100, value: 0, required: true });
  const each = el("input", {
    type: "number",
    min: 1,
    value: Math.min(2, curators.chosen().length) || 1,
    required: true,
    oninput: () => (twiceField.hidden = +each.value !== 1),
  });
  const twiceField = field("Marked twice, in %", twice, "Enough to measure agreement on.");
  twiceField.hidden = +each.value !== 1;
  const most = mostField();
  const share = async () => {
    if (!curators.chosen().length) throw new Error("Tick at least one curator.");
    const sharing = {
      curators: curators.chosen(),
      each: +each.value,
      twice: +each.value === 1 ? twice.value / 100 : 0,
      most: most.read(),
    };
    const shared = await app.call("share_out", { project_id: app.project.id, sharing });
    const said = shared.documents
      ? `Shared out ${counted(shared.documents, "document")}.`
      : "Every document has its curators already, or is settled.";
    return sharingReport(said, shared);
  };
  const fields = [
    curators.node,
    el(
      ".two",
      field(
        "Curators for each document",
        each,
        "One that is begun or finished with fewer gets more too, and is then settled afresh.",
      ),
      field("How many new documents", most.input, "A few make a good pilot round."),
      twiceField,
    ),
  ];
  return reportingDialog(app, "Share documents out", fields, "Share out", share);
}

/**
 * @param {App} app
 * @param {Member} giver
 * @param {Member[]} members
 */
export function handOnDialog(app, giver, members) {
  const takers = memberChoices(app, members, "To", giver.name);
  const most = mostField();
  const handOn = async () => {
    const values = { project_id: app.project.id, member: giver.name, most: most.read() };
    const shared = await app.call("hand_on", { ...values, takers: takers.chosen() });
    const verb = takers.chosen().length ? "Handed on" : "Took back";
    return sharingReport(`${verb} ${counted(shared.documents, "document")}.`, shared);
  };
  const unfinished = counted(giver.assigned - giver.finished, "unfinished document");
  const fields = [
    el("p", `${giver.name} has ${unfinished}. Those not begun go first. A taker starts afresh.`),
    takers.node,
    el(
      "p.quiet",
      "Tick nobody to take them back. Any that its other curators have finished is then merged.",
    ),
    el(".two", field("How many", most.input), el("")),
  ];
  return reportingDialog(app, `Hand on ${giver.name}'s work`, fields, "Hand on", handOn);
}

/**
 * @param {App} app
 * @param {Member[]} members
 */
export function importDialog(app, members) {
  const name = el("input", { type: "text", required: true, autofocus: true, list: "bioner-team" });
  const files = el("input", { type: "file", multiple: true, required: true });
  const [byModel, byModelRow] = checkbox("It is a model's output, and not a person's work");
  const [replacing, replacingRow] = checkbox("Replace work that they have in these documents");
  const importWork = async () => {
    await app.allSaved();
    const uploads = [];
    for (const file of files.files) uploads.push(await app.upload(file));
    const work = {
      member: name.value,
      uploads,
      by_model: byModel.checked,
      replacing: replacing.checked,
    };
    const { imported, notices } = await app.call("import_work", {
      project_id: app.project.id,
      work,
    });
    const said = `Imported ${counted(imported, "document")} as ${work.member}'s work.`;
    return [el("p", { role: "status" }, said), messages("notice", notices)];
  };
  const fields = [
    field("Whose work it is", name, "A member's name, or a new one."),
    el(
      "datalist",
      { id: "bioner-team" },
      members.map((member) => el("option", { value: member.name })),
    ),
    field("Their files", files, "In any format. Each text must be one of this project's."),
    byModelRow,
    replacingRow,
  ];
  return reportingDialog(app, "Import a colleague's work", fields, "Import", importWork);
}

/**
 * @param {App} app
 * @param {string} member
 */
export function textsDialog(app, member) {
  const format = select(app.lists.writable, { autofocus: true });
  const getTexts = async () => {
    const values = { project_id: app.project.id, member, format: format.value };
    const exported = await app.call("download_texts", values);
    download(exported.download);
    const said = `Exported ${counted(exported.documents, "document")}.`;
    return [el("p", { role: "status" }, said), messages("notice", exported.notices)];
  };
  const hint = "Their unfinished documents, with no mentions. Import the marked files here later.";
  const fields = [field("Format", format, hint)];
  return reportingDialog(app, `Texts for ${member} to mark offline`, fields, "Download", getTexts);
}
