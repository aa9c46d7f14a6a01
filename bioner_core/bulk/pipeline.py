"""What `bioner tag` does to each document, in one process or in a large run's workers."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.formats.types_file import Types
from bioner_core.linking.linker import Linker, linker_of
from bioner_core.linking.store import Vocabularies
from bioner_core.linking.terms import Terms
from bioner_core.models.registry import load
from bioner_core.models.relation_model import RelationModel, as_relation_model
from bioner_core.models.selector import Selector, as_selector
from bioner_core.models.tagger import Tagger, as_tagger, for_types
from bioner_core.qualifying import RULES_VERSION, qualified
from bioner_core.text.section_choice import DEFAULT_SECTIONS, SectionNames, to_sections

# Besides the models: Python, the libraries, and a shard's documents. Vocabularies are
# memory-mapped, so all workers share one copy.
_WORKER_BYTES = 400_000_000


@dataclass(frozen=True)
class Pipeline:
    tagger: Tagger
    selector: Selector | None = None
    terms: Terms = field(default_factory=Terms)
    linker: Linker | None = None
    qualifies: bool = False
    relater: RelationModel | None = None
    sections: tuple[str, ...] = DEFAULT_SECTIONS
    only: tuple[str, ...] = ()
    """The types to keep. With none, all are kept."""
    min_score: float = 0
    hashes: list[str] = field(default_factory=list)
    """Of whatever decides its results: the models, terms, vocabularies, sections and rules."""

    @classmethod
    def load(
        cls,
        model: str,
        types: Types | None,
        selector: str | None,
        terms: Terms,
        *,
        link: bool,
        qualify: bool = False,
        relate: str | None = None,
        sections: SectionNames = None,
        only: Iterable[str] = (),
        min_score: float = 0,
    ) -> Self:
        chosen_sections = to_sections(sections)
        if not 0 <= min_score <= 1:
            raise InputError("The lowest score must be between 0 and 1.")
        tagger = for_types(as_tagger(load(model)), types)
        selector_model = as_selector(load(selector)) if selector else None
        relater = as_relation_model(load(relate)) if relate else None
        # An empty text, so that a tagger which cannot run is refused now, and at no cost.
        tagger.tag("")
        kept_types = chosen_types(only, tagger, terms)
        manifests = (loaded.manifest for loaded in (tagger, selector_model, relater) if loaded)
        hashes = [manifest.sha256 or manifest.name for manifest in manifests]
        if terms:
            hashes.append(hashlib.sha256(json.dumps(terms.rows).encode()).hexdigest())
        vocabularies = Vocabularies().defaults() if link else []
        hashes += [vocabulary.sha256 for vocabulary in vocabularies]
        linker = linker_of(("", vocabulary) for vocabulary in vocabularies) if link else None
        if chosen_sections != DEFAULT_SECTIONS:
            hashes.append(",".join(chosen_sections))
        if qualify:
            hashes.append(f"qualifying rules {RULES_VERSION}")
        if kept_types or min_score:
            hashes.append(json.dumps([kept_types, float(min_score)]))
        return cls(
            *(tagger, selector_model, terms, linker, qualify, relater),
            *(chosen_sections, kept_types, min_score, hashes),
        )

    def stream(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Terms follow the selector, which must not remove them, and are linked like the rest.

        Unwanted types go only after linking, since a gene's id depends on the species near it.
        """
        tagged = self.tagger.stream(documents, sections=self.sections)
        if self.selector:
            tagged = self.selector.stream_selected(tagged)
        if self.min_score:
            tagged = map(self._without_low_scores, tagged)
        if self.terms:
            tagged = map(self.terms.applied, tagged)
        if self.qualifies:
            tagged = map(qualified, tagged)
        if self.linker:
            tagged = map(self.linker.linked, tagged)
        if self.only:
            tagged = map(self._of_chosen_types, tagged)
        return self.relater.stream_related(tagged) if self.relater else tagged

    def _without_low_scores(self, document: Document) -> Document:
        mentions = [
            mention
            for mention in document.mentions or []
            if mention.score is None or mention.score >= self.min_score
        ]
        return replace(document, mentions=mentions)

    def _of_chosen_types(self, document: Document) -> Document:
        return replace(
            document,
            mentions=[mention for mention in document.mentions or [] if mention.type in self.only],
            labelled_types=[name for name in document.labelled_types or [] if name in self.only],
        )

    @property
    def worker_bytes(self) -> int:
        models = filter(None, (self.tagger, self.selector, self.relater))
        return _WORKER_BYTES + sum(model.memory_bytes for model in models)


def chosen_types(
    wanted: Iterable[str], tagger: Tagger, terms: Terms | None = None
) -> tuple[str, ...]:
    """As the tagger or the terms spell them. A name may be in any case, or several with commas."""
    names = [known.name for known in tagger.manifest.types]
    names += [type_name for _, type_name, *_ in (terms.rows if terms else [])]
    spellings = {name.casefold(): name for name in reversed(names)}
    chosen = set()
    for given in [wanted] if isinstance(wanted, str) else wanted:
        for name in [given] if given.casefold() in spellings else given.split(","):
            if name.strip().casefold() not in spellings:
                known = ", ".join(dict.fromkeys(names))
                raise InputError(f"There is no type “{name.strip()}” to keep. Choose from {known}.")
            chosen.add(spellings[name.strip().casefold()])
    return tuple(sorted(chosen))
