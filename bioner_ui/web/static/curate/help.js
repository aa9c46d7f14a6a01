// The overlay of keys, and the guideline.

import { el } from "../dom.js";
import { COMMANDS } from "./commands.js";
import { openDialog } from "../dialog.js";
import { guidelineText } from "./guideline.js";
import { SETTLING_KEYS } from "./team/settling.js";
import { keyName } from "./toolbar.js";

const MODIFIERS = [
  [["Shift", "← →"], "Select more words, or fewer"],
  [["Shift", "Alt", "← →"], "The same, by characters"],
  [["Shift", "Q W E R"], "Move an edge by one character"],
  [["Alt", "drag"], "Select part of a word"],
];

const IN_FULL_TEXTS = [
  [["F"], "Finish this section, and go on"],
  [["Shift", "F"], "Finish every section"],
  [["Shift", "J K"], "Next or previous section"],
];

export function helpDialog(app, types) {
  const section = (title, rows) =>
    el(
      "section",
      el("h3", title),
      rows.map(([keys, help]) =>
        el(
          ".key-row",
          el("span", help),
          el(
            "span",
            keys.map((key) => el("kbd", key)),
          ),
        ),
      ),
    );
  const groups = Array.from(
    Map.groupBy(COMMANDS, (command) => command.group),
    ([title, commands]) =>
      section(
        title,
        commands.map(({ keys, help }) => [keys.slice(0, 2).map(keyName), help]),
      ),
  );
  const typeRows = types.filter((type) => type.key).map((type) => [[keyName(type.key)], type.name]);
  const attributeRows = app.project.attributes.filter(({ key }) => key).map(({ key, name }) => [[key], name]);
  const content = el(
    ".keys",
    app.project.desk === "gold" && section("Settle a dispute", SETTLING_KEYS),
    section("Mark or retype", typeRows),
    attributeRows.length > 0 && section("Set an attribute", attributeRows),
    groups,
    section("Held together", MODIFIERS),
    section("In a full text", IN_FULL_TEXTS),
  );
  const { node } = openDialog(app, "Keys", content);
  node.addEventListener("keydown", (event) => {
    if (event.key !== "?") return;
    event.preventDefault();
    node.close();
  });
}

export function guidelineDialog(app, types) {
  const { guideline } = app.project;
  openDialog(app, "Guideline", [
    guideline
      ? guidelineText(app)
      : el("p.quiet", "This project has no guideline yet. A manager writes it under Settings."),
    el(
      "dl.type-list",
      types.map((type) => [
        el("dt", el("span.type", { "--colour": type.colour }, type.name)),
        el("dd", type.description),
      ]),
    ),
  ]);
}
