"""The fold-out that steps through an SRU model's actions on one sentence."""

import time
from dataclasses import asdict
from typing import Any

import gradio as gr

from bioner_core.entity_types.colours import type_colour
from bioner_core.methods.sru.tagger import SruTagger
from bioner_core.methods.sru.trace import trace_sentence
from bioner_core.text.sentences import sentence_ranges
from bioner_ui.web.caller import Caller, handler
from bioner_ui.web.tag.results import Results


@handler
def show_steps(caller: Caller, results: Results | None, number: float | None) -> tuple[Any, ...]:
    return steps_updates(caller, results, number)


def steps_updates(caller: Caller, results: Results | None, number: float | None) -> tuple[Any, ...]:
    """The fold-out, the sentence's number, and its steps, for the first document."""
    tagged = results.tagged if results else {}
    taggers = (caller.services.tagger(model.strip()) for model in tagged)
    tagger = next((tagger for tagger in taggers if isinstance(tagger, SruTagger)), None)
    document = next(iter(tagged.values()))[0] if tagger else None
    sentences = sentence_ranges(document.text, document.passages) if document else []
    if not (tagger and document and sentences):
        return gr.update(visible=False), gr.skip(), gr.skip()
    number = min(max(1, int(number or 1)), len(sentences))
    trace = trace_sentence(tagger, document.text[slice(*sentences[number - 1])])
    colours = [[known.name, type_colour(known.name)] for known in tagger.manifest.types]
    return (
        gr.update(visible=True),
        gr.update(value=number, label=f"Sentence, of {len(sentences):,} in the first document"),
        asdict(trace) | {"colours": colours, "at": time.time()},
    )
