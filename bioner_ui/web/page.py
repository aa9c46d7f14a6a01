"""What the tabs share: components drawn by a script, and texts in the shape that scripts draw."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import gradio as gr

from bioner_core import paths
from bioner_core.documents import Document
from bioner_core.formats.sections import abstract_to_document
from bioner_core.text.layout import Block, is_paper, layout
from bioner_core.text.segments import Segments

STATIC_ROUTE = "/bioner/static"


def imported(module: str) -> str:
    """JavaScript for the promise of a module in `static`."""
    return f"import(new URL('{STATIC_ROUTE.lstrip('/')}/{module}', document.baseURI))"


def scripted(module: str, **options: Any) -> gr.HTML:
    """A component that a module in `static` draws. Users' text never goes into a template."""
    return gr.HTML(
        html_template='<div class="bioner"></div>',
        js_on_load=f"""{imported(module)}.then((module) => module.mount(
            element.querySelector(".bioner"), {{ props, watch, server, upload, trigger }}));""",
        apply_default_css=False,
        **options,
    )


@dataclass(frozen=True)
class DrawableText:
    """A text as `marked_text.js` draws it. Replies that hold a text extend this class."""

    text: str
    blocks: list[Block]
    is_paper: bool


def drawable(document: Document, segments: Segments, cuts: Iterable[int] = ()) -> DrawableText:
    """A block starts at each of `cuts`, as well as where the text's layout needs one."""
    blocks = layout(document, segments, cuts)
    return DrawableText(document.text, blocks, is_paper(blocks))


def examples() -> dict[str, Document]:
    """Invented abstracts, by name."""
    return {
        item["name"]: abstract_to_document(item["name"], item["title"], item["abstract"])
        for item in json.loads(paths.bundled("assets/examples.json").read_bytes())
    }


def example_texts() -> dict[str, str]:
    """As they would be typed, with a blank line after the title."""
    return {
        name: "\n\n".join(
            document.text[passage.start : passage.end] for passage in document.passages
        )
        for name, document in examples().items()
    }
