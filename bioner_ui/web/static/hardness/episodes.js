// A meta-training: three plots of hardness, and its episodes beside the one that is open.

import { counted, el, fill } from "../dom.js";
import { plain, Plot, smoothed } from "../plots.js";
import { RunChooser } from "../runs.js";
import { viewButtons } from "../tab.js";
import { EpisodeDetail } from "./episode.js";
import { EpisodeTable } from "./episode_table.js";

const WEIGHTS = {
  Encoder: "the tagging and domain losses together (θ)",
  Decoder: "the tagging loss (φ)",
  "Domain classifier": "the domain loss (ω)",
};
// More would crowd out the plot. The next plot names every colour.
const MOST_IN_LEGEND = 6;
const MOST_POINTS = 2000;

export class EpisodesView {
  constructor(app) {
    this.app = app;
    this.weight = 0;
    this.chooser = new RunChooser(app, (run, isNew) => this.setRun(run, isNew));
    this.table = new EpisodeTable(this);
    this.detail = new EpisodeDetail(this);
    this.plots = [new Plot(), new Plot(), new Plot((index) => this.open(this.run.rows[index]))];
    [this.weights, this.about] = [el(".group"), el("p.quiet")];
    this.node = el(
      ".stack",
      el(
        ".card.stack",
        el(".row", this.chooser.node, this.weights),
        this.about,
        el(
          ".plots.three",
          this.plots.map(({ node }) => node),
        ),
      ),
      el(".halves.even", this.table.node, this.detail.node),
    );
  }

  refresh() {
    return this.chooser.refresh();
  }

  colourOf(domain) {
    return this.run.colours[this.run.domains.indexOf(domain)];
  }

  async setRun(run, isNew) {
    this.run = run;
    if (isNew) {
      this.opened = null;
      this.table.reset();
    }
    this.draw();
    if (!this.opened) await this.open(this.table.sorted()[0]);
  }

  open(row) {
    this.opened = row;
    this.table.draw();
    return this.app.guarded(() => this.detail.load(row));
  }

  draw() {
    const { run } = this;
    const names = Object.keys(WEIGHTS);
    const choose = (name) => {
      this.weight = names.indexOf(name);
      this.draw();
      this.detail.draw();
    };
    const buttons = viewButtons(names, names[this.weight], choose, "Weight");
    fill(this.weights, el("span.quiet", "Weight for the"), buttons);
    const even = `${Math.round(100 / run.episodes)}%`;
    fill(
      this.about,
      `An episode is a small test: learn a type from ${counted(run.k, "sentence")}, then tag ${run.k} more. `,
      run.weights === "uniform"
        ? `This run gave each of a step's episodes the same weight, ${even}.`
        : `Its hardness is its share of ${WEIGHTS[names[this.weight]]} among the ${counted(run.episodes, "episode")} of its step, so above ${even} it counts for more than the others.`,
      run.kind === "unfinished" && ` Step ${run.rows.at(-1)?.step ?? 0} of ${run.steps} so far.`,
    );
    this.drawPlots();
    this.table.draw();
  }

  drawPlots() {
    const { run } = this;
    const stride = Math.ceil(run.rows.length / MOST_POINTS);
    const indexed = run.rows.map((row, index) => ({ ...row, index }));
    const traces = (make) =>
      run.domains.map((domain) => {
        const rows = indexed.filter((row) => row.domain === domain);
        const y = rows.map((row) => row.weights[this.weight]);
        const color = this.colourOf(domain);
        return { name: plain(domain), line: { color }, marker: { color }, ...make(rows, y, color) };
      });
    const thinned = (values) => values.filter((_, index) => index % stride === 0);
    const even = {
      type: "line",
      xref: "paper",
      x0: 0,
      x1: 1,
      line: { color: "#888", width: 1, dash: "dot" },
    };
    const layout = {
      height: 250,
      yaxis: { tickformat: ".0%", rangemode: "tozero" },
      shapes: [{ ...even, y0: 1 / run.episodes, y1: 1 / run.episodes }],
      uirevision: run.id,
    };
    const [overTime, spread, density] = this.plots;
    overTime.draw(
      "Hardness over training (moving mean)",
      traces((rows, y) => ({
        x: thinned(rows.map(({ step }) => step)),
        y: thinned(smoothed(y, Math.ceil(y.length / 12))),
        mode: "lines",
        hovertemplate: "Step %{x}: %{y:.0%}",
      })),
      { ...layout, xaxis: { label: "Step" }, showlegend: run.domains.length <= MOST_IN_LEGEND },
    );
    spread.draw(
      "Its distribution",
      traces((rows, y) => ({
        y,
        type: "violin",
        spanmode: "hard",
        points: false,
        box: { visible: true },
        hoverinfo: "skip",
        line: { width: 1 },
      })),
      layout,
    );
    density.draw(
      "Against entity density",
      traces((rows, y, color) => ({
        x: thinned(rows.map((row) => row.density)),
        y: thinned(y),
        customdata: thinned(rows.map(({ index }) => index)),
        mode: "markers",
        marker: { color, size: 5, opacity: 0.55 },
        hovertemplate: "Density %{x:.0%}, hardness %{y:.0%}",
      })),
      { ...layout, xaxis: { label: "Query words that are in a mention", tickformat: ".0%" } },
    );
  }
}
