"""The fold-out for a language model: its types, and what it read and wrote for one sentence."""

import re
import time
from typing import Any

import gradio as gr

from bioner_core.documents import EntityType
from bioner_core.formats.types_file import to_types
from bioner_core.text.words import one_line
from bioner_ui.web.caller import Caller, handler
from bioner_ui.web.tag.results import Results


def typed_types(lines: str) -> list[EntityType] | None:
    """Each line is `Name: definition`. None if there is no line, so the model keeps its types."""
    rows = (
        re.split(r":\s|：|\t|:$", line, maxsplit=1) for line in lines.split("\n") if line.strip()
    )
    types = [EntityType(*row) for row in rows]
    return to_types(types) if types else None


@handler
def show_exchange(caller: Caller, results: Results | None, number: float | None) -> tuple[Any, ...]:
    return exchange_updates(results, number)


def exchange_updates(results: Results | None, number: float | None) -> tuple[Any, ...]:
    """The fold-out, the sentence's number, and its prompt and answer, for the first document."""
    if not (results and results.exchanges):
        return gr.update(visible=bool(results and results.asked_types)), gr.skip(), None
    number = min(max(1, int(number or 1)), len(results.exchanges))
    exchange = results.exchanges[number - 1]
    return (
        gr.update(visible=True),
        gr.update(value=number, label=f"Sentence, of {len(results.exchanges):,}"),
        {
            "prompt": "\n\n".join([exchange.prompt.system, exchange.prompt.user]),
            "answer": exchange.answer,
            "at": time.time(),
        },
    )


def types_update(results: Results | None, typed: str) -> Any:
    """What the user has typed stays. A set's types are shown as the set now has them."""
    if not results or (typed.strip() and not results.set_name):
        return gr.skip()
    return "\n".join(
        one_line(f"{asked.name}: {asked.description}") for asked in results.asked_types
    )
