"""The chart of the commonest concepts, and of the commonest mentions that have none."""

import json
from collections.abc import Iterable
from html import escape

import pandas as pd
from gradio.components.plot import PlotData

from bioner_core.documents import Document
from bioner_core.entity_types.colours import type_colour
from bioner_ui.web.tag.tables import commonest_rows

_BARS = 12
_LABEL_CHARS, _HOVER_CHARS = 24, 60
_BAR_PIXELS, _MARGINS_PIXELS = 30, 46
# Gradio does not restyle a figure for dark mode, so it has a grey that suits both modes.
_INK = "#7c8798"


def commonest_chart(documents: Iterable[Document]) -> PlotData | None:
    """In Plotly's JSON. Its Python classes would take a tenth of a whole request to check that."""
    top = commonest_rows(documents, limit=_BARS)
    if top.empty:
        return None
    bars = {
        "type": "bar",
        "x": top["count"].tolist(),
        "y": top.index.tolist(),
        "text": [
            f"{count:,} · {_plain(name)}"
            for count, name in zip(top["count"], top["type"], strict=True)
        ],
        "marker": {"color": [type_colour(name) for name in top["type"]]},
        "orientation": "h",
        "width": 0.66,
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": list(map(_hover_text, top["name"], top["id"], top["id score"])),
        "hoverinfo": "text",
    }
    rows = len(top)
    layout = {
        "height": _MARGINS_PIXELS + _BAR_PIXELS * rows,
        "margin": {"l": 10, "r": 96, "t": 36, "b": 10},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"color": _INK, "size": 13, "family": "IBM Plex Sans, system-ui, sans-serif"},
        "modebar": {"remove": ["zoom", "pan", "select", "lasso", "zoomin", "zoomout", "autoscale"]},
        "xaxis": {"visible": False, "fixedrange": True},
        "yaxis": {
            "tickvals": top.index.tolist(),
            "ticktext": [f"{_plain(text)} " for text in top["name"]],
            "range": [rows - 0.5, -0.5],
            "automargin": True,
            "fixedrange": True,
            "showgrid": False,
            "zeroline": False,
        },
    }
    return PlotData(type="plotly", plot=json.dumps({"data": [bars], "layout": layout}))


def _hover_text(name: str, concept_id: str, mean_score: float | None) -> str:
    lines = [name, concept_id or "no id"]
    if pd.notna(mean_score):
        lines.append(f"mean id score {mean_score:.2f}")
    return "<br>".join(_plain(line, _HOVER_CHARS) for line in lines)


def _plain(text: str, max_chars: int = _LABEL_CHARS) -> str:
    """Shortened, and escaped because Plotly reads a label as HTML."""
    text = " ".join(text.split())
    return escape(text[: max_chars - 1] + "…" if len(text) > max_chars else text, quote=False)
