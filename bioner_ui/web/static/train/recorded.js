// What the Train tab has for a visitor: a job that really ran, and the recipes to take away.

import { attempt, field, select } from "../dialog.js";
import { download, el, fill } from "../dom.js";
import { JobsPanel } from "./jobs.js";

export async function showRecorded(app) {
  const [job, shown] = [new JobsPanel(app), app.view];
  const recorded = await app.call("recorded_job");
  if (app.view !== shown) return;
  const [about, problems] = [el("p.quiet"), el("")];
  const comments = new Map(app.lists.recipes);
  const onchange = () => (about.textContent = comments.get(recipe.value));
  const recipe = select(
    Array.from(comments.keys(), (name) => [name, name]),
    { value: "fine-tune", onchange },
  );
  const getRecipe = async () =>
    download(await app.call("download_recipe", { recipe: recipe.value }));
  const remedy = app.lists.may_sign_in ? "Sign in, or install" : "Install";
  const recipes = el(
    ".card.stack",
    el("h2", app.lists.is_visitor ? "Visitors cannot train here" : "Managers train the models"),
    app.lists.is_visitor
      ? el("p", `${remedy} the app, to train on your corrections, on your own GPU or on a rented one.`)
      : el("p", "A project's manager can improve its model here, from the team's gold."),
    field("Recipe", recipe),
    about,
    el(
      ".group",
      el(
        "button",
        { onclick: ({ target }) => attempt(target, problems, getRecipe) },
        "Download the recipe",
      ),
    ),
    problems,
  );
  onchange();
  fill(app.body, el(".halves", recipes, job.details));
  job.draw(recorded);
  job.parts.heading.append(el("p.quiet", recorded.about));
}
