"""The chart of the commonest mentions."""

from html import escape

import pandas as pd
import plotly.graph_objects as go

from bioner_core.colours import type_colour
from bioner_core.evaluation.tables import commonest_mentions

_BARS = 12
_LABEL_CHARS = 30
_BAR_PIXELS, _MARGINS_PIXELS = 30, 46
# Gradio does not restyle a figure for dark mode, so it has a grey that suits both modes.
_INK = "#7c8798"


def commonest_chart(mentions: pd.DataFrame) -> go.Figure:
    top = commonest_mentions(mentions, most=_BARS).reset_index(drop=True)
    bars = go.Bar(
        x=top["count"].tolist(),
        y=top.index.tolist(),
        text=[f"{n:,} · {_plain(name)}" for n, name in zip(top["count"], top["type"], strict=True)],
        marker_color=[type_colour(name) for name in top["type"]],
        orientation="h",
        width=0.66,
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    rows = max(1, len(top))
    figure = go.Figure(bars)
    figure.update_layout(
        template="none",
        height=_MARGINS_PIXELS + _BAR_PIXELS * rows,
        margin={"l": 10, "r": 96, "t": 36, "b": 10},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        font={"color": _INK, "size": 13, "family": "IBM Plex Sans, system-ui, sans-serif"},
        modebar={"remove": ["zoom", "pan", "select", "lasso", "zoomin", "zoomout", "autoscale"]},
        xaxis={"visible": False, "fixedrange": True},
        yaxis={
            "tickvals": top.index.tolist(),
            "ticktext": [f"{_plain(text)} " for text in top["text"]],
            "range": [rows - 0.5, -0.5],
            "automargin": True,
            "fixedrange": True,
            "showgrid": False,
            "zeroline": False,
        },
    )
    return figure


def _plain(text: str) -> str:
    """Plotly reads a label as HTML."""
    text = " ".join(text.split())
    return escape(text[: _LABEL_CHARS - 1] + "…" if len(text) > _LABEL_CHARS else text, quote=False)
