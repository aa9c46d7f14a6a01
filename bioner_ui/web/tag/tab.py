"""The Tag tab's layout and wiring."""

from typing import Any

import gradio as gr

from bioner_core.formats import FORMATS
from bioner_ui.web import pubmed_calls
from bioner_ui.web.calls import router
from bioner_ui.web.hosting.fair_use import MAX_HEAVY_REQUESTS
from bioner_ui.web.page import examples, imported, scripted
from bioner_ui.web.tag import handlers, menus, prompts, showing, terms
from bioner_ui.web.tag.pipeline import MAX_MODELS
from bioner_ui.web.tag.sections import sections_row
from bioner_ui.web.tag.steps import show_steps
from bioner_ui.web.tag.vocabularies import default_ids

# Gradio would check a menu's value against choices that it forgets at a restart, with an error
# of its own. The handlers check what they are given.
_PRIVATE: dict[str, Any] = {
    "api_visibility": "private",
    "show_progress": "hidden",
    "preprocess": False,
}
# Quick handlers must not wait behind a long run.
_QUICK: dict[str, Any] = _PRIVATE | {"concurrency_limit": None}
# One at a time, so that no answer overtakes a later one.
_LATEST: dict[str, Any] = _QUICK | {"trigger_mode": "always_last"}
_CLEAR: dict[str, Any] = _PRIVATE | {"fn": None, "js": '() => ""'}
_COUNT_REDRAW: dict[str, Any] = _PRIVATE | {
    "fn": None,
    "js": f"async () => (await {imported('settling.js')}).countOnceSettled()",
}
# Visitors' heavy runs wait for their turn, and must leave room for the light ones.
_RUNS_AT_ONCE = MAX_HEAVY_REQUESTS + 4
_RUN: dict[str, Any] = _PRIVATE | {
    "concurrency_limit": _RUNS_AT_ONCE,
    "concurrency_id": "tag",
    "trigger_mode": "multiple",
}


def _script(name: str) -> dict[str, Any]:
    return _PRIVATE | {"fn": None, "js": f"async () => (await {imported('revealing.js')}).{name}()"}


def _menu(label: str, first: tuple[str, str], *, visible: bool = True) -> gr.Dropdown:
    return gr.Dropdown(
        [first],
        value=first[1],
        label=label,
        container=False,
        filterable=False,
        min_width=150,
        visible=visible,
        elem_id=f"tag-{label.lower()}",
    )


def _terms_fold_out() -> tuple[gr.Textbox, gr.Button]:
    """Gives the box that holds the terms file in use, and the button that tags with it."""
    with gr.Accordion(terms.TITLE, open=False, elem_id="tag-terms") as fold_out:
        gr.HTML(terms.HELP, js_on_load=None)
        with gr.Row(elem_classes="download-row"):
            chosen = gr.UploadButton("Choose a terms file", size="md")
            tag_button = gr.Button("Tag with these terms", size="md", visible=False)
            drop_button = gr.Button("Stop using them", size="md", visible=False)
        status = scripted("status.js")
    in_use = gr.Textbox("", visible="hidden")
    shown = [in_use, fold_out, status, tag_button, drop_button]
    chosen.upload(terms.choose_terms, [chosen, in_use], shown, **_LATEST)
    drop_button.click(terms.drop_terms, outputs=shown, **_QUICK)
    return in_use, tag_button


def tag_tab(app: gr.Blocks, tab: gr.Tab) -> None:
    visit, results = gr.State(handlers.Visit()), gr.State()
    with gr.Row():
        with gr.Column(scale=5, min_width=300):
            text = gr.Textbox(
                label="Text",
                placeholder="Paste an abstract…",
                lines=6,
                max_lines=12,
                elem_id="tag-text",
            )
            with gr.Row(elem_classes="example-row"):
                gr.HTML("Invented examples:", elem_classes="row-label", js_on_load=None)
                example_buttons = [gr.Button(name, size="sm") for name in examples()]
        with gr.Column(scale=3, min_width=280):
            uploads = gr.File(
                label="Or files: PDF, Word, XML, RIS, CSV, text, zip…",
                file_count="multiple",
                height=96,
                elem_id="tag-files",
            )
            pubmed = scripted(
                "pubmed_button.js",
                server_functions=[router(pubmed_calls.CALLS)],
                elem_id="tag-pubmed",
            )
            models = gr.Dropdown(
                ["default"],
                value=["default"],
                label="Models",
                multiselect=True,
                max_choices=MAX_MODELS,
                allow_custom_value=True,
                elem_id="tag-models",
            )
    with gr.Row():
        type_set = _menu("Set", menus.NO_SET, visible=False)
        relations = _menu("Relations", menus.NO_RELATIONS)
        selector = _menu("Selector", menus.NO_SELECTOR, visible=False)
        vocabulary = _menu("Vocabulary", default_ids())
        tag_button = gr.Button("Tag", variant="primary", elem_id="tag-button", min_width=100)
        stop_button = gr.Button("Stop", variant="stop", visible=False, min_width=100)
    descriptions = scripted("model_menu.js")
    # Counts up once the controls have settled, and each change of it redraws the results.
    redraws = gr.Number(0, visible="hidden")
    sections_shown, sections, with_sections = sections_row()
    # Below both columns, so that in a narrow window it is beside the button and the results.
    status = scripted("status.js", elem_id="tag-status")
    explore_button = scripted("explore/tag_button.js", elem_id="tag-explore")

    with gr.Column(visible=False, elem_id="tag-results") as panel:
        with gr.Row():
            types = gr.CheckboxGroup(label="Types", scale=3, min_width=280, elem_id="tag-types")
            lowest_score = gr.Slider(
                0, 1, value=0, step=0.01, label="Lowest score", scale=1, min_width=220
            )
        viewer = scripted("viewer.js", elem_id="tag-viewer")
        with gr.Row(visible=False, elem_classes="pager") as pager:
            previous = gr.Button("Previous", size="md", min_width=90)
            page = gr.Number(1, label="Page", precision=0, min_width=110, elem_id="tag-page")
            following = gr.Button("Next", size="md", min_width=90)
        with gr.Accordion("How SRU-NER reads a sentence", open=False, visible=False) as fold_out:
            sentence = gr.Number(1, label="Sentence", precision=0, elem_id="tag-sentence")
            stepper = scripted("steps.js")
        with gr.Row() as summaries:
            with gr.Column(scale=2, min_width=300):
                table = gr.Dataframe(
                    interactive=False, max_height=372, max_chars=40, elem_id="tag-table"
                )
            with gr.Column(scale=1, min_width=300):
                chart = gr.Plot(elem_id="tag-chart")
        with gr.Row(elem_classes="download-row"):
            chosen_model = gr.Dropdown(
                label="Model", container=False, filterable=False, visible=False, elem_id="tag-model"
            )
            formats = [(FORMATS[name].title, name) for name in showing.MENTION_FORMATS]
            format = gr.Dropdown(
                formats, value="csv", label="Format", container=False, elem_id="tag-format"
            )
            download_button = gr.Button("Download", size="md")
            relations_button = gr.Button("Download the relations", size="md", visible=False)
        downloaded = scripted("status.js", elem_id="tag-downloaded")
    with gr.Accordion(
        "What the language model reads and writes", open=False, visible=False
    ) as prompt_fold_out:
        typed_types = gr.Textbox(
            "",
            label="Types and definitions",
            info="One on each line, as Name: definition. Empty it for the model's own.",
            lines=6,
            max_lines=6,
            elem_id="tag-definitions",
        )
        with gr.Row(elem_classes="download-row"):
            again = gr.Button("Tag with these", size="md")
        asked = gr.Number(1, label="Sentence", precision=0, elem_id="tag-asked")
        exchange = scripted("exchange.js")
    terms_upload, with_terms = _terms_fold_out()
    with gr.Accordion("About the chosen models and vocabularies", open=False):
        cards = scripted("model_cards.js", elem_id="tag-cards")

    model_menus = [models, relations, selector, vocabulary]
    run_inputs = [visit, text, uploads, *model_menus, type_set, typed_types, terms_upload, sections]
    run_outputs = [status, stop_button, results, types, chosen_model, page, pager]
    run_triggers = [
        tag_button.click,
        text.submit,
        again.click,
        with_terms.click,
        with_sections.click,
    ]
    cleared = uploads.upload(handlers.no_text, outputs=text, **_QUICK)
    fetched = pubmed.submit(handlers.choose_pubmed, [visit, pubmed], [text, uploads], **_QUICK)
    runs = [
        app.load(handlers.tag_example, visit, run_outputs, **_RUN),
        gr.on(run_triggers, handlers.tag_input, run_inputs, run_outputs, **_RUN),
        cleared.then(handlers.tag_input, run_inputs, run_outputs, **_RUN),
        fetched.then(handlers.tag_input, run_inputs, run_outputs, **_RUN),
    ]
    gr.on(run_triggers, handlers.drop_unused_uploads, text, uploads, **_QUICK)
    for button, name in zip(example_buttons, examples(), strict=True):
        filled = button.click(handlers.example_text, gr.State(name), [text, uploads], **_QUICK)
        runs.append(filled.then(handlers.tag_input, run_inputs, run_outputs, **_RUN))
    stop_button.click(handlers.stop, visit, **_QUICK)

    # These make the `Selection`. Whatever changes one of them redraws all that depends on it.
    controls: list[Any] = [types, lowest_score, chosen_model, page]
    selection = [results, *controls]
    gr.on([control.change for control in controls], outputs=redraws, **_COUNT_REDRAW)
    for run in runs:
        # The first is the example, which nobody asked for.
        ended = run if run is runs[0] else run.then(**_script("expectResults"))
        ended.then(outputs=redraws, **_COUNT_REDRAW)
    shown = [status, panel, viewer, summaries, table, chart, explore_button]
    redraws.change(showing.show, selection, shown, **_LATEST).then(**_script("revealResults"))
    losses = [downloaded, relations_button]
    changes = [redraws.change, format.change]
    gr.on(changes, showing.tell_losses, [format, *selection], losses, **_LATEST)
    download_button.click(showing.download, [format, *selection], downloaded, **_QUICK)
    of_relations = [gr.State(showing.RELATIONS_FORMAT), *selection]
    relations_button.click(showing.download, of_relations, downloaded, **_QUICK)
    for turn, step in ((previous.click, -1), (following.click, 1), (page.submit, 0)):
        turn(showing.turn_page, [results, page, gr.State(step)], page, **_QUICK)

    steps, exchanged = [fold_out, sentence, stepper], [prompt_fold_out, asked, exchange]
    fold_outs = [sections_shown, typed_types, *steps, *exchanged]
    for run in runs:
        run.then(showing.show_fold_outs, [results, sections, typed_types], fold_outs, **_QUICK)
    sentence.input(show_steps, [results, sentence], steps, **_LATEST)
    asked.input(prompts.show_exchange, [results, asked], exchanged, **_LATEST)
    # A language model's types come from the set or from the box, whichever was given last.
    gr.on([models.change, type_set.select], outputs=typed_types, **_CLEAR)
    typed_types.input(outputs=type_set, **_CLEAR)

    listed = [models, descriptions, relations, selector, vocabulary, type_set]
    menu_triggers = [app.load, tab.select, models.focus, relations.focus]
    gr.on(menu_triggers, menus.list_menus, type_set, listed, **_QUICK)
    type_set.change(menus.models_for_set, [type_set, models], models, **_QUICK)
    chosen = [app.load, *(menu.change for menu in model_menus)]
    gr.on(chosen, menus.cards, model_menus, cards, **_LATEST)
