// @ts-check
// The project's guideline, with its earlier versions.

import { select } from "../dialog.js";
import { counted, el, fill } from "../dom.js";
import { day } from "./team/wording.js";

/** @param {string} html From the server's `markdown_to_html`, which leaves users' HTML as text. */
export function markdown(html) {
  const node = el(".markdown", { innerHTML: html });
  for (const link of node.querySelectorAll("a"))
    Object.assign(link, { target: "_blank", rel: "noreferrer" });
  return node;
}

/**
 * It shows the plain text at once, and so also while the server is not answering.
 * @param {import("./team/desks.js").App} app
 */
export function guidelineText({ project, call }) {
  const node = el(".stack", el(".guideline", project.guideline));
  /** @param {import("../calls.js").ShownGuideline[]} versions */
  const draw = (versions) => {
    const text = el("");
    const show = () => fill(text, markdown(versions[menu.value].html));
    const labels = versions.map(({ version, at, finished }, index) => {
      const facts = [at && day(at), finished && `${counted(finished, "document")} finished`];
      return [index, [`Version ${version}`, ...facts].filter(Boolean).join(" · ")];
    });
    const menu = select(labels, { "aria-label": "Version", onchange: show });
    show();
    fill(node, versions.length > 1 && el(".group", menu), text);
  };
  call("guidelines", { project_id: project.id }).then(draw, () => null);
  return node;
}
