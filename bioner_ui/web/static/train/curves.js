// Loss and development F1, for one job or several, in Plotly.

import { el } from "../dom.js";

const COLOURS = ["#6366f1", "#e2691f", "#1d9e6b", "#d6479f", "#0fa3b8", "#b5952a", "#64819c"];
const GRID = "rgba(128, 128, 128, 0.2)";
let loading;

/** The copy that comes with the Python package, so nothing is fetched from elsewhere. */
function plotly() {
  return (loading ??= new Promise((resolve, reject) => {
    const src = new URL("../../plotly/plotly.min.js", import.meta.url);
    const onerror = () => reject((loading = null));
    document.head.append(el("script", { src, onload: () => resolve(window.Plotly), onerror }));
  }));
}

export class Curves {
  constructor() {
    [this.loss, this.f1] = [el(".plot"), el(".plot")];
    this.node = el(".plots", this.loss, this.f1);
  }

  async draw(runs) {
    const ink = getComputedStyle(this.node).color;
    const state = JSON.stringify([runs, ink, this.node.parentElement.clientWidth]);
    this.node.hidden = !runs.some(({ loss }) => loss.length);
    if (this.node.hidden || state === this.drawn) return;
    const library = await plotly().catch(() => null);
    if (!library) return;
    this.drawn = state;
    const mean = (scores) =>
      (100 * Object.values(scores).reduce((a, b) => a + b)) / Object.keys(scores).length;
    const plot = (node, title, key, toY) => {
      // A job's name has only letters, digits, dots and dashes, so Plotly finds no markup in it.
      const traces = runs.map(({ id, name, [key]: points }) => ({
        name,
        x: points.map(([step]) => step),
        y: points.map(([, value]) => toY(value)),
        mode: points.length < 20 ? "lines+markers" : "lines",
        line: { color: COLOURS[(id - 1) % COLOURS.length] },
        hovertemplate: "Step %{x}: %{y:.4g}",
      }));
      const axis = { gridcolor: GRID, zeroline: false, automargin: true };
      const layout = {
        title: { text: title, x: 0, font: { size: 13, weight: 700 } },
        height: 230 + 24 * (runs.length > 1),
        width: node.clientWidth,
        margin: { l: 36, r: 8, t: 28, b: 8 },
        xaxis: { ...axis, title: { text: "Step", standoff: 4 }, rangemode: "tozero" },
        yaxis: axis,
        showlegend: runs.length > 1,
        legend: { orientation: "h", yref: "container", y: 0, yanchor: "bottom" },
        font: { color: ink, family: getComputedStyle(node).fontFamily, size: 11 },
        paper_bgcolor: "rgba(0, 0, 0, 0)",
        plot_bgcolor: "rgba(0, 0, 0, 0)",
        uirevision: runs.map(({ id }) => id).join(),
      };
      library.react(node, traces, layout, { displayModeBar: false });
    };
    this.f1.hidden = !runs.some(({ dev_f1: scores }) => scores.length);
    plot(this.loss, "Loss", "loss", (loss) => loss);
    if (!this.f1.hidden) plot(this.f1, "Development F1", "dev_f1", mean);
  }
}
