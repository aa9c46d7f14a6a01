// One button, from a project's corrections to a verdict.

import { projectChanged, stored } from "../api.js";
import { attempt, field, select } from "../dialog.js";
import { counted, el, fill, messages, table } from "../dom.js";

const INTRODUCTION =
  "Trains a model on the documents that you have finished, and tests it on a few that it holds out. The project changes only if you adopt the result.";

export const ROLES = { tags: "model", relates: "relation model", selects: "selector" };

/** What the server found in the data. */
export function dataCheck({ documents, mentions, notices }) {
  const row = ([name, counts]) => [name, ...counts.map((count) => count.toLocaleString("en"))];
  const rows = [["Documents", documents], ...Object.entries(mentions)].map(row);
  return [table(["", "Training", "Held out"], rows), messages("notice", notices)];
}

export class ImprovePanel {
  constructor(app) {
    this.app = app;
    this.node = el(".card.stack");
  }

  async refresh() {
    const { app } = this;
    const { projects } = app.lists;
    const wanted = this.projectId ?? stored.get("project");
    const project = projects.find(({ id }) => id === wanted) ?? projects[0];
    const heading = [el("h2", "Learn from your corrections"), el("p.quiet", INTRODUCTION)];
    if (!project)
      return fill(
        this.node,
        heading,
        el("p", "There is no project yet. Make one in the Curate tab, and finish some documents."),
      );
    const [problems, data] = [el(""), el("")];
    const values = { project_id: project.id };
    const action = (label, work, selector = "button") =>
      el(selector, { onclick: ({ target }) => attempt(target, problems, work) }, label);
    const improve = action(
      "Improve from this project",
      async () => app.jobs.show(await app.call("improve", values)),
      "button.primary",
    );
    improve.disabled = !project.finished && !project.partly_finished;
    const goBack = async () => {
      await app.call("go_back", values);
      projectChanged(project.id);
      await app.refresh();
    };
    const onchange = ({ target }) => {
      this.projectId = target.value;
      this.refresh();
    };
    const progress = `${project.finished.toLocaleString("en")} of ${counted(project.documents, "document")} finished${project.partly_finished ? `, and ${project.partly_finished} in part` : ""}.`;
    fill(
      this.node,
      heading,
      field(
        "Project",
        select(
          projects.map(({ id, name }) => [id, name]),
          { value: project.id, onchange },
        ),
        progress,
      ),
      el(
        ".row",
        el(
          "span",
          "Its model: ",
          el("strong", project.models.tags || "none"),
          ["relates", "selects"].map(
            (role) =>
              project.models[role] && [
                `. Its ${ROLES[role]}: `,
                el("strong", project.models[role]),
              ],
          ),
        ),
        project.earlier.map(({ role, name }) =>
          action(`Go back to ${name || `no ${ROLES[role]}`}`, goBack),
        ),
      ),
      el(".group", improve),
      problems,
      data,
    );
    if (improve.disabled) return;
    try {
      fill(data, dataCheck(await app.call("check", { launch: values })));
    } catch (error) {
      fill(problems, messages("error", [error.message]));
    }
  }
}
