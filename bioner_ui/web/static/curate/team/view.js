// @ts-check
// The Team view: its people, their agreement, and the project's releases.

import { el, fill } from "../../dom.js";
import { viewButtons } from "../../tab.js";
import { agreementPage } from "./agreement.js";
import { peoplePage } from "./people.js";
import { releasesPage } from "./releases.js";

/** @typedef {import("./desks.js").App} App */

/** @type {Record<string, (app: App) => Promise<HTMLElement>>} */
const PAGES = { People: peoplePage, Agreement: agreementPage, Releases: releasesPage };

/** @param {App} app */
export async function teamView(app) {
  const isAlone = app.project.desk === "whole";
  const names = Object.keys(PAGES).filter((name) => !isAlone || name !== "Agreement");
  const [buttons, body] = [el(""), el("")];
  /** @param {string} name */
  const show = async (name) => {
    app.teamPage = name;
    const choose = (/** @type {string} */ other) => app.guarded(() => show(other));
    fill(buttons, viewButtons(names, name, choose, "Parts of Team"));
    fill(body, el("p.quiet.none", "Loading…"));
    const page = await PAGES[name](app);
    if (app.teamPage === name) fill(body, page);
  };
  await show(names.find((name) => name === app.teamPage) ?? names[0]);
  return el(".team", buttons, body);
}
