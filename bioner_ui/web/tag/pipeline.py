"""From what the user has chosen to the models that do it, applied a few documents at a time."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bioner_core.describing.type_sets import TypeSet
from bioner_core.documents import Document
from bioner_core.errors import BionerError, InputError
from bioner_core.linking.linker import linker_of
from bioner_core.linking.terms import Terms
from bioner_core.methods.hgda.settings import ANY_ENTITY
from bioner_core.methods.llm.tagger import Exchange, LlmTagger
from bioner_core.models.selector import Removal, Selector
from bioner_core.models.tagger import Tagger, for_types
from bioner_core.qualifying import qualified
from bioner_core.text.section_choice import DEFAULT_SECTIONS, to_sections
from bioner_ui.web.caller import Caller
from bioner_ui.web.relations import relation_words
from bioner_ui.web.tag.prompts import typed_types
from bioner_ui.web.tag.results import Results
from bioner_ui.web.tag.terms import terms_in_use

MAX_MODELS = 4
# About a second's work on a laptop, which is the most that Stop loses.
_ROUND_CHARS = 20_000
# A text has about one distinct name to link in this many characters.
_CHARS_TO_A_NAME = 150


@dataclass(frozen=True, slots=True)
class Choices:
    """All but the models and the sections may be empty."""

    models: Sequence[str]
    relations: str = ""
    selector: str = ""
    vocabularies: Sequence[str] = ()
    set_id: str = ""
    """A set of types, for the models that read descriptions."""
    typed_types: str = ""
    """For the language models, unless there is a set."""
    terms_upload: str = ""
    sections: Sequence[str] = DEFAULT_SECTIONS


@dataclass
class Round:
    """The results for a few documents, by model."""

    tagged: dict[str, list[Document]] = field(default_factory=dict)
    removed: dict[str, list[list[Removal]]] = field(default_factory=dict)
    exchanges: list[Exchange] = field(default_factory=list)
    seconds: float = 0

    def add_to(self, results: Results) -> None:
        for model, documents in self.tagged.items():
            results.tagged.setdefault(model, []).extend(documents)
        for model, removals in self.removed.items():
            results.removed.setdefault(model, []).extend(removals)
        results.exchanges = results.exchanges or self.exchanges
        results.seconds += self.seconds


class Pipeline:
    def __init__(
        self, caller: Caller, documents: Sequence[Document], choices: Choices, results: Results
    ) -> None:
        """Loads the models, and notes in `results` what they will look for."""
        if not 0 < len(choices.models) <= MAX_MODELS:
            raise BionerError(f"Choose 1 to {MAX_MODELS} models.")
        size = sum(len(document.text) for document in documents)
        caller.quota.check_size(size)
        type_set = caller.services.type_sets.read(choices.set_id) if choices.set_id else None
        self._caller, self._documents = caller, documents
        self._sections = to_sections(choices.sections)
        self._taggers = {
            model: _tagger(caller, model, type_set, choices.typed_types, results)
            for model in choices.models
        }
        self._relater = (
            caller.services.relation_model(choices.relations) if choices.relations else None
        )
        self._selector = caller.services.selector(choices.selector) if choices.selector else None
        working = list(filter(None, [*self._taggers.values(), self._relater, self._selector]))
        self._terms = terms_in_use(caller, choices.terms_upload)
        types = [name for tagger in self._taggers.values() for name in _types(tagger, self._terms)]
        vocabularies = (("", caller.services.vocabulary(name)) for name in choices.vocabularies)
        linker = linker_of(vocabularies, results.notices.append)
        self._linker = linker if any(map(linker.index_for, types)) else None
        # Each model's mentions are linked by themselves.
        names = len(self._taggers) * size // _CHARS_TO_A_NAME if self._linker else 0
        self._seconds = caller.quota.charge_work(size, *working, linked_names=names)
        self._round_chars = _ROUND_CHARS / max(model.relative_work for model in working)
        if any(model.sending_notice for model in working):
            # A server can fail at any document, and those before it are kept.
            self._round_chars = 1
        results.total, results.types = len(documents), list(dict.fromkeys(types))
        results.is_linked = self._linker is not None or any(row.id for row in self._terms.rows)
        results.terms_name = Path(choices.terms_upload).name
        results.relation_words = relation_words(self._relater) if self._relater else {}

    def round_from(self, first: int) -> Round:
        last, chars = first, 0
        while last < len(self._documents) and chars < self._round_chars:
            last, chars = last + 1, chars + len(self._documents[last].text) + 1
        return self._caller.quota.run_in_turn(
            self._seconds, lambda: self._tag(self._documents[first:last])
        )

    def _tag(self, documents: Sequence[Document]) -> Round:
        found, started = Round(), time.perf_counter()
        for model, tagger in self._taggers.items():
            tagged = tagger.tag(documents, sections=self._sections)
            if isinstance(tagger, LlmTagger):
                found.exchanges = found.exchanges or tagger.first_exchanges
            selected = self._selector.select(tagged) if self._selector else tagged
            # After the selector, which must not remove a term.
            marked = [qualified(self._terms.applied(document)) for document in selected]
            if self._selector:
                found.removed[model] = list(
                    map(partial(_removals, self._selector), tagged, selected, marked)
                )
            if self._linker:
                marked = list(map(self._linker.linked, marked))
            found.tagged[model] = self._relater.relate(marked) if self._relater else marked
        found.seconds = time.perf_counter() - started
        return found


def _removals(
    selector: Selector, tagged: Document, selected: Document, marked: Document
) -> list[Removal]:
    """What the selector removed, but for the mentions that a term has put back."""
    kept = {(mention.start, mention.end, mention.type) for mention in marked.mentions or []}
    removals = selector.removals(tagged, selected)
    return [
        Removal(mention, why)
        for mention, why in removals
        if (mention.start, mention.end, mention.type) not in kept
    ]


def _types(tagger: Tagger, terms: Terms) -> list[str]:
    """The tagger's types and then the terms'. A type that both have is spelt the tagger's way."""
    names = [entity_type.name for entity_type in tagger.manifest.types]
    folded = set(map(str.casefold, names))
    return names + [name for name in terms.types if name.casefold() not in folded]


def _tagger(
    caller: Caller, model: str, type_set: TypeSet | None, typed: str, results: Results
) -> Tagger:
    tagger = caller.services.tagger(model.strip())
    if tagger.sending_notice:
        results.notices.append(tagger.sending_notice)
    if list(tagger.manifest.types) == [ANY_ENTITY]:
        results.notices.append(f"{model} has no type yet. Give it one under Hardness, in Adapt.")
    if type_set and tagger.reads_descriptions:
        tagger, results.set_name = _for_set(tagger, type_set), type_set.name
    elif type_set:
        results.notices.append(
            f"{model} reads no descriptions, so it finds its own types, "
            f"and not those of “{type_set.name}”."
        )
    if not isinstance(tagger, LlmTagger):
        return tagger
    # First, so that types which are refused can be seen and put right.
    results.asked_types = results.asked_types or tagger.manifest.types
    return tagger if type_set else for_types(tagger, typed_types(typed) or tagger.manifest.types)


def _for_set(tagger: Tagger, type_set: TypeSet) -> Tagger:
    # The Zero-shot tab adds a type as a blank, which may have been left so.
    types = [
        entity_type
        for entity_type in type_set.enabled_types()
        if entity_type.name or entity_type.description
    ]
    try:
        if not types:
            raise InputError("No type is switched on.")
        return for_types(tagger, types)
    except InputError as error:
        raise InputError(
            f"The set “{type_set.name}” cannot be used. {error} Mend it in the Zero-shot tab."
        ) from error
