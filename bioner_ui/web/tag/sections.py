"""The row that chooses which sections of a paper are tagged. It appears once there is a paper."""

from typing import Any

import gradio as gr

from bioner_core.passages import SECTIONS
from bioner_core.text.outline import outline
from bioner_core.text.section_choice import DEFAULT_SECTIONS
from bioner_ui.web.tag.results import Results


def sections_row() -> tuple[gr.Row, gr.CheckboxGroup, gr.Button]:
    with gr.Row(visible=False, elem_id="tag-sections") as row:
        sections = gr.CheckboxGroup(
            [(name.capitalize(), name) for name in SECTIONS],
            value=list(DEFAULT_SECTIONS),
            label="Sections to tag",
            min_width=280,
        )
        tag_button = gr.Button("Tag these sections", size="md", scale=0, min_width=170)
    return row, sections, tag_button


def row_update(results: Results | None, sections: list[str] | None) -> Any:
    """It also stays while the choice is not the usual one, which would otherwise act unseen."""
    documents = next(iter(results.tagged.values()), []) if results else []
    is_usual = set(sections or []) == set(DEFAULT_SECTIONS)
    return gr.update(visible=not is_usual or any(map(outline, documents)))
