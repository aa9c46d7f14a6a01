"""The chart of the commonest mentions."""

from html import escape

import pandas as pd
import plotly.graph_objects as go

from bioner_core.colours import type_colour
from bioner_core.evaluation.tables import commonest_mentions

_BARS = 12
_LABEL_CHARS = 30
# Gradio does not restyle a figure for dark mode, so it has no background and a grey that suits both.
_INK = "#7c8798"


def commonest_chart(mentions: pd.DataFrame) -> go.Figure:
    top = commonest_mentions(mentions, most=_BARS).reset_index(drop=True)
    figure = go.Figure()
    for name, rows in top.groupby("type", sort=False):
        figure.add_bar(
            x=rows["count"].tolist(),
            y=rows.index.tolist(),
            text=rows["count"].tolist(),
            name=_plain(str(name)),
            marker_color=type_colour(str(name)),
            orientation="h",
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
        )
    figure.update_layout(
        template="none",
        height=400,
        margin={"l": 10, "r": 36, "t": 36, "b": 10},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        font={"color": _INK, "size": 13, "family": "IBM Plex Sans, system-ui, sans-serif"},
        legend={"orientation": "h", "y": 0, "yanchor": "top", "xref": "container", "x": 0.03},
        showlegend=True,
        barmode="overlay",
        bargap=0.3,
        modebar={"remove": ["zoom", "pan", "select", "lasso", "zoomin", "zoomout", "autoscale"]},
        xaxis={"visible": False, "fixedrange": True},
        yaxis={
            "tickvals": top.index.tolist(),
            "ticktext": [f"{_plain(text)} " for text in top["text"]],
            "range": [_BARS - 0.5, -0.5],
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
