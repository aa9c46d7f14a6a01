// The part of Settings for relations: the model that suggests them, and their types.

import { field, select } from "../dialog.js";
import { el, fill } from "../dom.js";

const JOINS = [
  ["mentions", "Between two mentions"],
  ["concepts", "Between concepts"],
];

export function relationSettings(app) {
  const { project, lists } = app;
  const models = new Map(lists.relation_models);
  const rows = el(".type-rows");
  const row = ({ name, words, joins_concepts }) => {
    const joins = select(JOINS, { value: joins_concepts ? "concepts" : "mentions", "aria-label": "Joins" });
    const inputs = [
      el("input", {
        type: "text",
        value: name,
        placeholder: "Name",
        "aria-label": "Relation name",
        required: true,
      }),
      el("input", {
        type: "text",
        value: words,
        placeholder: "In words, such as inhibits",
        "aria-label": "In words",
      }),
    ];
    const node = el(
      ".relation-row",
      inputs,
      joins,
      el("button", { type: "button", onclick: () => node.remove() }, "Remove"),
    );
    node.read = () => ({ name: inputs[0].value, words: inputs[1].value, joins_concepts: joins.value === "concepts" });
    return node;
  };
  const types = () => Array.from(rows.children, (own) => own.read());
  const onchange = () => {
    const isNew = ({ name }) => !types().some((own) => own.name === name);
    rows.append(...(models.get(model.value) ?? []).filter(isNew).map(row));
  };
  const names = new Set([...models.keys(), project.relation_model].filter(Boolean));
  const options = [["", "No model"], ...Array.from(names, (name) => [name, name])];
  const model = select(options, { value: project.relation_model, onchange });
  const add = () => rows.appendChild(row({ name: "", words: "" })).firstChild.focus();
  fill(rows, project.relation_types.map(row));
  return {
    nodes: [
      el("h2", "Relations"),
      el(".two", field("Suggested by", model)),
      rows,
      el(".group", el("button", { type: "button", onclick: add }, "Add a relation type")),
    ],
    read: () => ({ relation_model: model.value, relation_types: types() }),
  };
}
