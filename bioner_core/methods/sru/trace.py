"""One sentence's actions, step by step, for showing how the method works."""

from dataclasses import dataclass

import numpy as np

from bioner_core.documents import Document
from bioner_core.methods.sru.actions import END, SHIFT, closing, opening
from bioner_core.methods.sru.tagger import SruTagger
from bioner_core.text.segments import segment


@dataclass(frozen=True, slots=True)
class Action:
    verb: str
    probability: float
    corpus: str = ""
    type: str = ""


@dataclass(frozen=True, slots=True)
class TracedStep:
    pointer: int
    actions: list[Action]
    attention: list[float]


@dataclass(frozen=True, slots=True)
class Trace:
    slots: list[str]
    steps: list[TracedStep]


def trace_sentence(tagger: SruTagger, sentence: str) -> Trace:
    """The actions for a sentence, or for its first window if it is too long for one."""
    text = segment(Document(sentence))
    for _, window, generated in tagger.generate([text]):
        slots = ["[start]", *text.word_texts()[window.start : window.end], "[end]"]
        steps, pointer = [], 1
        for row, attention in zip(generated.rows, generated.attention, strict=True):
            top = int(row.argmax())
            actions = [
                Action(verb, float(row[action(label)]), *named)
                for verb, action in (("close", closing), ("open", opening))
                for label, named in enumerate(tagger.settings.labels)
                if row[action(label)] > 0.5
            ]
            if top in (END, SHIFT):
                actions = [Action("end" if top == END else "shift", float(row[top]))]
            steps.append(
                TracedStep(pointer, actions, np.round(attention.astype(float), 3).tolist())
            )
            pointer = min(pointer + (top == SHIFT), len(slots) - 1)
        return Trace(slots, steps)
    return Trace([], [])
