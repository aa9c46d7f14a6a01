"""A simulated curator corrects the genes in 300 JNLPBA abstracts, with a new model after every 50.

A correction is a rejection, an addition, or the mending of one suggestion's span or type. The plot
goes to `docs/images/retraining.png`.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

import plotly.graph_objects as go

import bioner_core
from benchmarks.common import jnlpba_genes
from bioner_core import paths
from bioner_core.curation.suggestions import uncertainty_of
from tests.web.driving import chromium
from training.experiments.common import trained

ABSTRACTS, ROUND = 300, 50
TYPES = ["Gene"]
IMAGE = Path(__file__).parents[2] / "docs/images/retraining.png"


def corrections(gold, suggested):
    expected, predicted = (
        {
            (mention.start, mention.end, mention.type)
            for mention in document.mentions
            if mention.type in TYPES
        }
        for document in (gold, suggested)
    )
    missing, count = expected - predicted, 0
    for start, end, _ in sorted(predicted - expected):
        # Mending this suggestion supplies the first missing mention that it overlaps.
        if overlapped := [span for span in missing if span[0] < end and start < span[1]]:
            missing.remove(min(overlapped))
        count += 1
    return count + len(missing)


def uncertainty(document):
    return uncertainty_of(mention.score for mention in document.mentions if mention.type in TYPES)


def replay(documents, name, *, least_certain_first):
    """The mean corrections in each round: with the latest model, and with `default` throughout."""
    first = tagger = bioner_core.load("default")
    base, waiting, finished, means = "default", list(documents), [], defaultdict(list)
    while True:
        if least_certain_first:
            waiting.sort(key=lambda document: -uncertainty(tagger.tag(document)[0]))
        batch, waiting = waiting[:ROUND], waiting[ROUND:]
        for title, model in (("retrained", tagger), ("never retrained", first)):
            means[title].append(mean(map(corrections, batch, model.tag(batch))))
        print(name, {title: round(values[-1], 1) for title, values in means.items()}, flush=True)
        if not waiting:
            return means
        finished += batch
        model = f"retraining-{name}-{len(finished)}"
        (folder := paths.home() / "experiments").mkdir(parents=True, exist_ok=True)
        bioner_core.write(finished, data := folder / f"{model}.jsonl")
        tagger = trained(
            "fine-tune", model, data=str(data), base=base, compare=False, evaluations=1
        )
        base = str(folder / model)


def plot(results):
    figure = go.Figure()
    rounds = [f"{first + 1}–{first + ROUND}" for first in range(0, ABSTRACTS, ROUND)]
    for (order, means), colour in zip(results.items(), ("#4f46e5", "#e2691f"), strict=False):
        for (title, values), dash in zip(means.items(), ("solid", "dot"), strict=True):
            line = {"color": colour, "dash": dash}
            figure.add_scatter(x=rounds, y=values, name=f"{order}, {title}", line=line)
    figure.update_layout(template="plotly_white", width=860, height=380, margin={"t": 20})
    figure.update_xaxes(title="Abstracts")
    figure.update_yaxes(title="Corrections for each abstract", rangemode="tozero")
    with chromium() as browser:
        page = browser.new_page()
        page.set_content(figure.to_html(config={"staticPlot": True}))
        page.locator(".plotly-graph-div").screenshot(path=IMAGE)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--least-certain", action="store_true", help="replay in that order too")
    in_both_orders = parser.parse_args().least_certain
    abstracts = jnlpba_genes("train").documents[:ABSTRACTS]
    results = {"File order": replay(abstracts, "in-order", least_certain_first=False)}
    if in_both_orders:
        results["Least certain first"] = replay(
            abstracts, "least-certain", least_certain_first=True
        )
    plot(results)
