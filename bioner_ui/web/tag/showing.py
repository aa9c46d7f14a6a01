"""The text, the table, the chart and the file. Their handlers are given the whole `Selection`."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr
import pandas as pd
from pydantic_core import to_jsonable_python

from bioner_core.documents import Document
from bioner_core.errors import BionerError
from bioner_core.formats import FORMATS, WRITABLE
from bioner_core.formats.losses import Feature
from bioner_core.formats.writing import export_losses, write
from bioner_core.models.remote_names import is_served
from bioner_core.text.plurals import counted
from bioner_ui.web.caller import Caller, handler
from bioner_ui.web.error_messages import problem_text
from bioner_ui.web.files import new_download
from bioner_ui.web.tag.chart import commonest_chart
from bioner_ui.web.tag.page_view import page_view
from bioner_ui.web.tag.prompts import exchange_updates, types_update
from bioner_ui.web.tag.results import Results, Selection, offer_to_explore
from bioner_ui.web.tag.sections import row_update
from bioner_ui.web.tag.steps import steps_updates
from bioner_ui.web.tag.tables import CONCEPT_COLUMNS, mention_rows

RELATIONS_FORMAT = "relations-csv"
MENTION_FORMATS = [name for name in WRITABLE if name != RELATIONS_FORMAT]
_TABLE_ROWS = 2000
_EXPIRED = "The server no longer has those results, as after a restart. Press Tag for new ones."


@handler
def show(caller: Caller, results: Results | None, *controls: Any) -> tuple[Any, ...]:
    """The status, the panel, the text, the row below it, its table and chart, and Explore."""
    if not (results and results.done):
        status = gr.skip() if results else {"notices": [_EXPIRED], "at": time.time()}
        return status, gr.update(visible=False), *[gr.skip()] * 4, None
    selection = Selection.from_controls(results, *controls)
    table, chart = _table(selection), commonest_chart(selection.documents())
    table_label = "Mentions on this page" if results.pages > 1 else "Mentions"
    if len(table) > _TABLE_ROWS:
        table_label += f": the first {_TABLE_ROWS:,} of {len(table):,}. A download has them all."
    chart_label = "Commonest concepts" if results.is_linked else "Commonest mentions"
    if len(results.tagged) > 1:
        chart_label += f" (model: {selection.model})"
    return (
        gr.skip(),
        gr.update(visible=True),
        to_jsonable_python(page_view(selection)) | {"at": time.time()},
        gr.update(visible=chart is not None or not table.empty),
        gr.update(value=table.head(_TABLE_ROWS), label=table_label, visible=not table.empty),
        gr.update(value=chart, label=chart_label, visible=chart is not None),
        _explore_button(selection),
    )


def _explore_button(selection: Selection) -> dict[str, Any] | None:
    results = selection.results
    if results.is_opening_example:
        return None
    offer_to_explore(results)
    return {"run": results.id, "model": selection.model, "documents": results.done}


def _table(selection: Selection) -> pd.DataFrame:
    results = selection.results
    mentions = pd.concat(
        mention_rows(selection.documents_on_page(model)).assign(model=model)
        for model in results.tagged
    ).sort_values(["position", "start"], kind="stable")
    is_shown = {
        "document": results.total > 1,
        "model": len(results.tagged) > 1,
        "attributes": any(mentions["attributes"]),
        **dict.fromkeys(CONCEPT_COLUMNS, results.is_linked),
    }
    columns: tuple[str, ...] = ("document", "model", "text", "type", "attributes", "score")
    columns += (*CONCEPT_COLUMNS, "start", "end")
    table = mentions[[column for column in columns if is_shown.get(column, True)]]
    scores = table["score"].map("{:.2f}".format, na_action="ignore")
    return table.assign(score=scores).rename(columns=str.capitalize)


@handler
def show_fold_outs(
    caller: Caller, results: Results | None, sections: list[str] | None, typed_types: str
) -> tuple[Any, ...]:
    """All that changes only with a new run. It is one event, since each costs the server time."""
    return (
        row_update(results, sections),
        types_update(results, typed_types),
        *steps_updates(caller, results, 1),
        *exchange_updates(results, 1),
    )


@handler
def turn_page(caller: Caller, results: Results | None, page: float | None, step: int) -> int:
    wanted = int(page or 1) + step
    return results.nearest_page(wanted) if results else wanted


@handler
def tell_losses(
    caller: Caller, format: str, results: Results | None, *controls: Any
) -> tuple[Any, ...]:
    """What the download would lack, and the button for the relations, if those are among it."""
    if not (results and results.done):
        return None, gr.update(visible=False)
    selection = Selection.from_controls(results, *controls)
    try:
        status = _losses_status(selection, format)
    except BionerError as error:
        return {"error": problem_text(error)}, gr.skip()
    has_relations = any(document.relations for document in selection.documents())
    return status, gr.update(visible=has_relations and Feature.RELATIONS in FORMATS[format].lacks)


@handler
def download(caller: Caller, format: str, results: Results | None, *controls: Any) -> Any:
    try:
        if not (results and results.done):
            raise BionerError(_EXPIRED)
        selection = Selection.from_controls(results, *controls)
        # A server's address, or the folders above a model's own, say nothing of the model.
        model = selection.model
        model = model.partition("@http")[0] if is_served(model) else Path(model).name
        stem = model if format == RELATIONS_FORMAT else f"mentions-{model}"
        path, address = new_download(caller, stem, FORMATS[format].suffixes[0])
        write(selection.documents(), path, format, notify=lambda notice: None)
        return _losses_status(selection, format) | {"download": address}
    except Exception as error:
        return {"error": problem_text(error), "at": time.time()}


def _losses_status(selection: Selection, format: str) -> dict[str, Any]:
    losses = export_losses(map(_without_candidates, selection.documents()), format)
    # In the present tense, since the page shows them before the download too.
    losses = [loss.replace(" left out ", " leaves out ", 1) for loss in losses]
    done, total = selection.results.done, selection.results.total
    if done < total:
        losses = [f"The file has only {done:,} of the {counted(total, 'document')}.", *losses]
    return {"notices": losses}


def _without_candidates(document: Document) -> Document:
    """The page does not show the concepts that were passed over, so nobody misses them."""
    mentions = [replace(mention, candidates=[]) for mention in document.mentions or []]
    return replace(document, mentions=mentions)
