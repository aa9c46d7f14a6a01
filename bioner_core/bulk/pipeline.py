"""What `bioner tag` does to each document, in one process or in a large run's workers."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from bioner_core.documents import Document
from bioner_core.formats.types_file import Types
from bioner_core.linking.linker import Linker, linker_of
from bioner_core.linking.store import Vocabularies
from bioner_core.linking.terms import Terms
from bioner_core.models.registry import load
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
    selector: Selector | None
    terms: Terms
    linker: Linker | None
    qualifies: bool
    sections: tuple[str, ...]
    hashes: list[str]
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
        sections: SectionNames = None,
    ) -> Self:
        chosen_sections = to_sections(sections)
        tagger = for_types(as_tagger(load(model)), types)
        selector_model = as_selector(load(selector)) if selector else None
        # An empty text, so that a tagger which cannot run is refused now, and at no cost.
        tagger.tag("")
        manifests = (loaded.manifest for loaded in (tagger, selector_model) if loaded)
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
        return cls(tagger, selector_model, terms, linker, qualify, chosen_sections, hashes)

    def stream(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Terms follow the selector, which must not remove them, and are linked like the rest."""
        tagged = self.tagger.stream(documents, sections=self.sections)
        if self.selector:
            tagged = self.selector.stream_selected(tagged)
        if self.terms:
            tagged = map(self.terms.applied, tagged)
        if self.qualifies:
            tagged = map(qualified, tagged)
        return map(self.linker.linked, tagged) if self.linker else tagged

    @property
    def worker_bytes(self) -> int:
        models = filter(None, (self.tagger, self.selector))
        return _WORKER_BYTES + sum(model.memory_bytes for model in models)
