// @ts-check
// The People page: how far the team has come, each member's work, and how the team works.

import { attempt, checkbox, dangerDialog, field, select } from "../../dialog.js";
import { counted, el, fill, messages, table } from "../../dom.js";
import { isIdle, whileShown } from "../../polling.js";
import { duration } from "../reports.js";
import {
  handOnDialog,
  importDialog,
  inviteDialog,
  ROLES,
  shareDialog,
  textsDialog,
} from "./people_dialogs.js";
import { day, moment, NOTHING, number } from "./wording.js";

/**
 * @typedef {import("./desks.js").App} App
 * @typedef {import("../../calls.js").TeamOverview} Overview
 * @typedef {import("../../calls.js").MemberProgress} Member
 */

const UNAIDED_SHARES = [0, 0.1, 0.2, 0.5, 1];
const KINDS = { file: "Works offline", model: "A model" };
const NEEDS_LOGIN = [
  "Colleagues need a way to sign in. Stop the app, and run `bioner users add NAME` and then " +
    "`bioner serve --host 0.0.0.0`. Your projects stay, and you can then invite people here.",
];

/** @param {App} app */
export async function peoplePage(app) {
  const read = () => app.call("team_overview", { project_id: app.project.id });
  /**
   * @param {Overview} overview
   * @returns {HTMLElement}
   */
  const drawn = (overview) => {
    const page = new PeoplePage(app, overview);
    const node = overview.progress.members.length ? page.team() : page.introduction();
    return whileShown(node, async () => {
      const fresh = await read();
      const hasChanged = JSON.stringify(fresh.progress) !== JSON.stringify(overview.progress);
      if (hasChanged && isIdle(node)) node.replaceWith(drawn(fresh));
    });
  };
  return drawn(await read());
}

class PeoplePage {
  /**
   * @param {App} app
   * @param {Overview} overview
   */
  constructor(app, overview) {
    this.app = app;
    this.overview = overview;
    this.values = { project_id: app.project.id };
    this.problems = el("");
  }

  /** The first change may have made a team of the project, so it is opened afresh. */
  reload() {
    return this.app.guarded(() => this.app.show("Team"));
  }

  /**
   * @param {string} label
   * @param {() => Promise<unknown>} change Resolves to null if it was cancelled.
   * @param {string} [selector]
   */
  button(label, change, selector = "button") {
    const work = async () => (await change()) !== null && this.reload();
    const button = el(selector, { onclick: () => attempt(button, this.problems, work) }, label);
    return button;
  }

  introduction() {
    const { app, overview } = this;
    const openSample = async () => {
      await app.showProject(await app.call("create_sample_team"));
      return null;
    };
    return el(
      ".card.view",
      el("h2", "Make this corpus with others"),
      el(
        "ol.steps",
        el("li", "Invite curators with a link, or import a colleague's file."),
        el("li", "Share the documents out. Each curator sees only their own work."),
        el("li", "Measure their agreement, settle the rest, and release the gold."),
      ),
      el(
        "p.quiet",
        "Your work so far becomes your own layer. What you have finished stays gold, unless you give it a second curator.",
      ),
      !overview.may_invite && !app.lists.temporary && messages("notice", NEEDS_LOGIN),
      el(
        ".group",
        overview.may_invite && this.button("Invite…", () => inviteDialog(app), "button.primary"),
        this.button("Import a colleague's file…", () => importDialog(app, [])),
        app.lists.is_administrator && this.button("Open a sample team", openSample),
      ),
      this.problems,
    );
  }

  team() {
    const { app, overview } = this;
    const { members, unassigned, with_curators: withCurators, gold, changed } = overview.progress;
    const toSettle = overview.progress.to_settle;
    const total = unassigned + withCurators + toSettle + gold;
    const figure = (/** @type {number} */ count, /** @type {string} */ label) =>
      el(".figure", el("strong", number(count)), el("span.quiet", label));
    const changes = `A curator has changed ${counted(changed, "document")} since merging. See Settle.`;
    const hasModels = members.some(({ kind }) => kind === "model");
    return el(
      ".card.view",
      el("h2", "Progress"),
      el("progress", { value: gold, max: total || 1, "aria-label": "Gold documents" }),
      el(
        ".figures",
        figure(unassigned, "not shared out"),
        figure(withCurators, "with curators"),
        figure(toSettle, "to settle"),
        figure(gold, "gold"),
      ),
      changed > 0 && messages("notice", [changes]),
      el(
        ".row.heading-row",
        el("h2", "Members"),
        el(
          ".group",
          overview.may_invite && this.button("Invite…", () => inviteDialog(app)),
          this.button("Import a colleague's file…", () => importDialog(app, members)),
          this.button(
            "Share out…",
            () => shareDialog(app, members),
            unassigned ? "button.primary" : "button",
          ),
        ),
      ),
      this.problems,
      table(
        ["Member", "Role", "Finished", "A document", "Time left", "Last finished", "Actions"],
        members.map((member) => this.memberRow(member)),
      ),
      hasModels && el("p.quiet", "A model's labels are guesses, and not a person's decisions."),
      this.invitations(),
      this.rules(),
    );
  }

  /** @param {Member} member */
  memberRow(member) {
    const { app } = this;
    const { name, assigned, finished, seconds_per_document: pace, hours_left: hours } = member;
    const { members } = this.overview.progress;
    const remove = () => {
      const warning = "They can no longer open this project. Their work stays, and still counts.";
      const run = () =>
        app.call("remove_member", { ...this.values, member: name }).then(() => true);
      return dangerDialog(app, `Remove ${name}?`, warning, "Remove", /** @type {any} */ (run));
    };
    const hasWorkLeft = finished < assigned;
    const isRemovable = member.kind === "account" && !member.has_left && name !== app.lists.person;
    return [
      el("strong", name, name === app.lists.person && el("span.quiet", " (you)")),
      this.role(member),
      assigned ? `${number(finished)} of ${number(assigned)}` : NOTHING,
      pace ? duration(pace) : NOTHING,
      hours ? duration(hours * 3600) : NOTHING,
      member.last_finished_at ? moment(member.last_finished_at) : NOTHING,
      el(
        ".group.actions",
        hasWorkLeft &&
          this.button("Hand on…", () => handOnDialog(app, member, members), "button.link"),
        hasWorkLeft && this.button("Texts…", () => textsDialog(app, name), "button.link"),
        isRemovable && this.button("Remove…", remove, "button.link"),
      ),
    ];
  }

  /** @param {Member} member */
  role({ name, role, kind, has_left: hasLeft }) {
    if (hasLeft) return el("span.quiet", "Has left");
    if (kind !== "account") return el("span.quiet", KINDS[kind]);
    if (name === this.app.lists.person) return "Manager";
    const change = () =>
      this.app.call("set_role", { ...this.values, member: name, role: menu.value });
    const menu = select(ROLES, {
      value: role,
      "aria-label": `Role of ${name}`,
      onchange: () => attempt(menu, this.problems, change),
    });
    return menu;
  }

  invitations() {
    const rows = this.overview.invitations.map(({ id, role, places, expires_at: expiresAt }) => {
      const withdraw = async () => {
        await this.app.call("withdraw_invitation", { ...this.values, invitation: id });
      };
      return el(
        "li.group",
        `A link for ${counted(places, `more ${role}`)}, until ${day(expiresAt)}.`,
        this.button("Withdraw", withdraw, "button.link"),
      );
    });
    return rows.length > 0 && el("ul.invitations.quiet", rows);
  }

  rules() {
    const { needs_review: needsReview, unaided_share: unaidedShare } = this.overview.rules;
    const saved = el("span.quiet", { role: "status" });
    /**
     * @param {HTMLElement} control
     * @param {{ needs_review?: boolean, unaided_share?: number }} rule
     */
    const save = (control, rule) =>
      attempt(control, this.problems, async () => {
        fill(saved);
        await this.app.call("change_rules", { ...this.values, ...rule });
        fill(saved, "Saved.");
      });
    const [review, reviewRow] = checkbox("A reviewer checks every document, even if undisputed", {
      checked: needsReview,
      onchange: () => save(review, { needs_review: review.checked }),
    });
    const words = (/** @type {number} */ share) =>
      ({ 0: "Shown in every document", 1: "Hidden in every document" })[share] ??
      `Hidden in a sample of ${Math.round(100 * share)}%`;
    const shares = [...new Set([...UNAIDED_SHARES, unaidedShare])].sort();
    const unaided = select(
      shares.map((share) => [share, words(share)]),
      { value: unaidedShare, onchange: () => save(unaided, { unaided_share: +unaided.value }) },
    );
    const hint = "Agreement then shows how far they sway people. Begun documents stay as they are.";
    return [
      el(".row.heading-row", el("h2", "How the team works"), saved),
      reviewRow,
      el(".two", field("The model's suggestions", unaided, hint), el("")),
    ];
  }
}
