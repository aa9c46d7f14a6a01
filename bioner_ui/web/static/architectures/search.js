// A search: its leaderboard, one or two of its architectures, and how the controller learnt.

import { counted, el, fill, table } from "../dom.js";
import { Plot, SERIES, smoothed } from "../plots.js";
import { RunChooser } from "../runs.js";
import { diagram } from "./diagram.js";
import { Leaderboard } from "./leaderboard.js";
import { CHOICES, decisionName, differences, isRead } from "./words.js";

export class SearchView {
  constructor(app) {
    this.app = app;
    this.chooser = new RunChooser(app, (run, isNew) => this.setRun(run, isNew));
    this.board = new Leaderboard(() => this.drawChosen());
    [this.reward, this.decision] = [new Plot(), new Plot()];
    [this.about, this.chosen, this.decisions] = [
      el("p.quiet"),
      el(".card.stack"),
      el(".decisions"),
    ];
    const search = el(
      "button",
      { onclick: () => app.train(app.lists.uses[this.run.use].search_recipe) },
      "Start a new search…",
    );
    this.node = el(
      ".stack",
      el(".card.stack", el(".row", this.chooser.node, app.lists.may_train && search), this.about),
      el(".halves", this.board.node, this.chosen),
      el(
        ".card.stack",
        el("h2", "How the controller learnt"),
        el(".plots", this.reward.node, this.decision.node),
        el(
          "p.quiet.small",
          "Each bar is one decision's probabilities at the end. Choose one to see how they moved.",
        ),
        this.decisions,
      ),
    );
  }

  refresh() {
    return this.chooser.refresh();
  }

  setRun(run, isNew) {
    this.run = run;
    if (isNew) [this.shownDecision] = Object.keys(run.choices);
    const children = run.rows.at(-1)?.child ?? 0;
    fill(
      this.about,
      `${run.summary} A controller proposed ${counted(children, "architecture")}, out of ${run.size.toLocaleString("en")}. `,
      "They shared their weights, and each was trained briefly and rewarded with its F1.",
      run.kind === "unfinished" && " This run has not finished.",
    );
    this.board.setRun(run, isNew);
    this.drawChosen();
    this.drawLearning();
  }

  drawChosen() {
    const shown = [this.board.opened, this.board.compared].filter(Boolean);
    if (!shown.length)
      return fill(
        this.chosen,
        el("p.quiet.none", "Architectures are ranked when the search ends."),
      );
    const changed =
      shown.length > 1 ? differences(shown[0].architecture, shown[1].architecture) : [];
    const side = ({ name, kind, f1, architecture }) =>
      el(
        ".stack",
        el(
          ".row",
          el("h2", name, el("span.quiet", ` · F1 ${(100 * f1).toFixed(1)}, ${kind}`)),
          el(
            "button",
            { onclick: () => this.app.guarded(() => this.app.edit(architecture, this.run.use)) },
            "Edit",
          ),
        ),
        diagram(architecture, { changed, oneEntity: this.run.use === "spans" }),
      );
    const choice = ({ architecture }, name) =>
      name.startsWith("pool_") && !isRead(architecture, name.slice(5))
        ? "Not read"
        : CHOICES[architecture[name]];
    const rows = changed.map((name) => [
      decisionName(name),
      ...shown.map((own) => choice(own, name)),
    ]);
    fill(
      this.chosen,
      el(".sides", shown.map(side)),
      shown.length > 1 &&
        table([counted(rows.length, "difference"), ...shown.map(({ name }) => name)], rows),
    );
  }

  drawLearning() {
    const { rows, choices, warm_steps: warm, id } = this.run;
    const [x, names] = [rows.map(({ child }) => child), Object.keys(choices)];
    const warmed = rows.findLast(({ step }) => step <= warm)?.child ?? 0;
    const warmUp = {
      type: "rect",
      x0: 0,
      x1: warmed,
      yref: "paper",
      y0: 0,
      y1: 1,
      fillcolor: "#8882",
      line: { width: 0 },
    };
    const layout = {
      height: 250,
      xaxis: { label: "Architectures proposed (grey: warm-up)" },
      shapes: [warmUp],
      uirevision: id,
    };
    const rewards = rows.map(({ reward }) => 100 * reward);
    this.reward.draw(
      "Reward",
      [
        {
          x,
          y: rewards,
          mode: "markers",
          marker: { color: SERIES[0], size: 4, opacity: 0.4 },
          hoverinfo: "skip",
        },
        {
          x,
          y: smoothed(rewards, 4),
          mode: "lines",
          line: { color: SERIES[0] },
          hovertemplate: "%{y:.1f}<extra></extra>",
        },
      ],
      layout,
    );
    const place = names.indexOf(this.shownDecision);
    const traces = (choices[this.shownDecision] ?? []).map((choice, index) => ({
      name: CHOICES[choice],
      x,
      y: rows.map(({ probabilities }) => probabilities[place][index]),
      stackgroup: "all",
      line: { color: SERIES[index], width: 1 },
      hovertemplate: "%{y:.0%}",
    }));
    if (names.length)
      this.decision.draw(decisionName(this.shownDecision), traces, {
        ...layout,
        showlegend: true,
        yaxis: { tickformat: ".0%", range: [0, 1] },
      });
    fill(
      this.decisions,
      rows.length > 0 &&
        names.map((name, index) => this.bar(name, rows.at(-1).probabilities[index])),
    );
  }

  bar(name, probabilities) {
    const likeliest = probabilities.indexOf(Math.max(...probabilities));
    const onclick = () => {
      this.shownDecision = name;
      this.drawLearning();
      this.decisions.querySelector("[aria-pressed=true]").focus({ preventScroll: true });
    };
    return el(
      "button",
      { onclick, "aria-pressed": name === this.shownDecision },
      el("span.quiet", decisionName(name)),
      el(
        "span.shares",
        probabilities.map((share, index) =>
          el("span", { "--share": share, "--colour": SERIES[index] }),
        ),
      ),
      el(
        "span",
        `${CHOICES[this.run.choices[name][likeliest]]}, ${Math.round(100 * probabilities[likeliest])}%`,
      ),
    );
  }
}
