"""Keeping count of what an export could not hold, so that nothing goes in silence."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from enum import Flag, auto

from bioner_core.documents import Document, Mention
from bioner_core.formats.concept_ids import WRITTEN_AS

_MAX_EXAMPLES = 10


class Feature(Flag):
    SCORES = auto()
    CONCEPT_IDS = auto()
    CANDIDATES = auto()
    ATTRIBUTES = auto()
    RELATIONS = auto()
    PASSAGES = auto()
    PASSAGE_DETAILS = auto()
    SECTIONS = auto()
    """The section and the page of a mention."""
    MENTION_DETAILS = auto()
    DOCUMENT_DETAILS = auto()
    LABELLED_TYPES = auto()


class Losses:
    def __init__(self, format_title: str) -> None:
        self._format_title = format_title
        self._counts: Counter[str] = Counter()
        self._examples: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, what: str, example: str = "", *, count: int = 1) -> None:
        """Count a loss. `what` completes "The export left out …"."""
        if count:
            self._counts[what] += count
            examples = self._examples[what]
            if example and example not in examples and len(examples) <= _MAX_EXAMPLES:
                examples.append(example)

    def add_mention(self, what: str, document: Document, mention: Mention) -> None:
        place = f"{mention.start}-{mention.end} in document {document.id}"
        self.add(what, f"{mention.type} “{mention.text[:60]}” at {place}")

    def add_details(self, owner: str, keys: Iterable[str]) -> None:
        for key in keys:
            if key != WRITTEN_AS:
                self.add(f"extra fields of {owner}", key)

    def add_document_details(self, document: Document, kept: Collection[str] = ()) -> None:
        """A PMID or DOI that is also the document's id is not lost."""
        lost = (
            key for key, value in document.meta.items() if key not in kept and value != document.id
        )
        self.add_details("documents", lost)

    def watching(self, documents: Iterable[Document], lacks: Feature) -> Iterator[Document]:
        """Pass documents on, counting their use of the features that a format lacks."""
        found_types: set[str] = set()
        declared: Counter[frozenset[str]] = Counter()
        for document in documents:
            self._count(document, lacks)
            found_types.update(mention.type for mention in document.mentions or [])
            if document.mentions is not None and document.labelled_types is not None:
                declared[frozenset(document.labelled_types)] += 1
            yield document
        if Feature.LABELLED_TYPES in lacks:
            # A reader takes each document as labelled for every type that is found in the file.
            for types, count in declared.items():
                if unlabelled := ", ".join(sorted(found_types - types)):
                    what = (
                        "that a document was not checked for some types, so it seems to have none"
                    )
                    self.add(what, unlabelled, count=count)

    def notices(self) -> list[str]:
        notices = []
        for what, count in self._counts.items():
            examples = self._examples[what]
            listed = examples[:_MAX_EXAMPLES]
            if len(examples) > _MAX_EXAMPLES:
                listed.append("and more")
            ending = f": {'; '.join(listed)}." if listed else "."
            notices.append(f"The {self._format_title} export left out {what} ({count:,}){ending}")
        return notices

    def _count(self, document: Document, lacks: Feature) -> None:
        mentions = document.mentions or []
        if Feature.SCORES in lacks:
            scores = [mention.score for mention in mentions] + [
                relation.score for relation in document.relations
            ]
            self.add("scores", count=sum(score is not None for score in scores))
            self.add("scores", count=sum(len(mention.attribute_scores) for mention in mentions))
        if Feature.ATTRIBUTES in lacks:
            for mention in mentions:
                for name in mention.attributes:
                    self.add("attributes of mentions", name)
        if Feature.CONCEPT_IDS in lacks:
            self.add("concept ids", count=sum(len(mention.concept_ids) for mention in mentions))
        if Feature.CANDIDATES in lacks:
            has_unchosen = (
                any(candidate.id not in mention.concept_ids for candidate in mention.candidates)
                for mention in mentions
            )
            self.add("lists of candidate concepts", count=sum(has_unchosen))
        if Feature.RELATIONS in lacks:
            self.add("relations", count=len(document.relations))
        if Feature.PASSAGES in lacks:
            self.add("the edges of passages", count=len(document.passages))
        if Feature.PASSAGE_DETAILS in lacks:
            for passage in document.passages:
                # A title's or an abstract's section says no more than its kind does.
                implied = {"section"} if passage.meta.get("section") == passage.type else set()
                if Feature.SECTIONS not in lacks:
                    implied = {"section", "page"}
                self.add_details("passages", (key for key in passage.meta if key not in implied))
        if Feature.MENTION_DETAILS in lacks:
            self.add_details("mentions", (key for mention in mentions for key in mention.meta))
        if Feature.DOCUMENT_DETAILS in lacks:
            self.add_document_details(document)
