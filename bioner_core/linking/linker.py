"""Giving mentions their concept ids."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from bioner_core.documents import Document, Mention
from bioner_core.entity_types import common_name
from bioner_core.errors import InputError, Notify, warn
from bioner_core.linking.concepts import NO_CONCEPT, bare_id
from bioner_core.linking.document_links import DocumentLinks, Link
from bioner_core.linking.index import Index
from bioner_core.linking.memory import Memory
from bioner_core.linking.scores import MIN_SCORE, named_ids
from bioner_core.linking.store import Vocabulary

ANY_TYPE = ""


@dataclass
class Linker:
    indexes: Mapping[str, Index]
    """By type, as `type_key` gives it."""
    memories: Mapping[str, Memory] = field(default_factory=dict)
    min_score: float = MIN_SCORE
    """A less probable concept is only a candidate."""

    def __post_init__(self) -> None:
        if not 0 <= self.min_score <= 1:
            raise InputError(f"The lowest score is from 0 to 1, and {self.min_score} is not.")

    def index_for(self, type_name: str) -> Index | None:
        return (
            self.indexes.get(type_name)
            or self.indexes.get(type_key(type_name))
            or self.indexes.get(ANY_TYPE)
        )

    def own_ids(self, type_name: str, concept_id: str) -> list[str]:
        """The vocabulary's ids for the concepts with this id, which may be another source's."""
        index = self.index_for(type_name)
        return [concept.id for concept in index.concepts(concept_id)] if index else []

    def links(self, text: str, mentions: list[Mention]) -> list[Link | None]:
        """None for a mention whose type has no vocabulary."""
        types = {mention.type for mention in mentions}
        indexes = {name: index for name in types if (index := self.index_for(name))}
        genes = self.indexes.get(type_key("Gene")) or self.indexes.get("Gene")
        return DocumentLinks(text, mentions, indexes, self.memories, self.min_score, genes).all()

    def linked(self, document: Document, *, replacing: bool = False) -> Document:
        if not (mentions := document.mentions):
            return document
        # Ids that are to be replaced are no evidence for the others.
        bare = [replace(mention, concept_ids=[]) for mention in mentions] if replacing else mentions
        links = self.links(document.text, bare)
        changed = [
            _with_link(mention, link, replacing=replacing) if link else mention
            for mention, link in zip(mentions, links, strict=True)
        ]
        return replace(document, mentions=changed)


def is_decided(mention: Mention) -> bool:
    """It has ids, or a curator has said that it has none."""
    return bool(mention.concept_ids or mention.meta.get(NO_CONCEPT))


def _with_link(mention: Mention, link: Link, *, replacing: bool) -> Mention:
    """The mention with the link's ids. Unless `replacing`, a decided one gets only candidates."""
    if replacing or not is_decided(mention):
        meta = {key: value for key, value in mention.meta.items() if key != NO_CONCEPT}
        return replace(mention, concept_ids=link.ids, candidates=link.candidates, meta=meta)
    # The candidates that it has may be all that holds its ids' names and scores.
    if any(named.score is not None for named in named_ids(mention)):
        return mention
    # An id that it came with gets no score, or it would pass for one of the linker's guesses.
    kept = set(map(bare_id, mention.concept_ids))
    return replace(
        mention,
        candidates=[
            candidate for candidate in link.candidates if bare_id(candidate.id) not in kept
        ],
    )


def type_key(type_name: str) -> str:
    return common_name(type_name).casefold()


def linker_of(
    chosen: Iterable[tuple[str, Vocabulary]], notify: Notify = warn, *, min_score: float = MIN_SCORE
) -> Linker:
    """Each vocabulary comes with a type, or with none to serve its own. A type's first is used.

    A default vocabulary gives way to any other, wherever it is listed.
    """
    indexes: dict[str, Index] = {}
    for type_name, vocabulary in sorted(chosen, key=lambda pair: (not pair[0], pair[1].is_default)):
        keys = list(map(type_key, [type_name] if type_name else vocabulary.types or [ANY_TYPE]))
        if all(key in indexes for key in keys) and not vocabulary.is_default:
            notify(
                f"{vocabulary.name} is not used, as another vocabulary serves its types. Give each "
                "a type of its own, or join their files with `bioner vocabularies add`."
            )
        for key in keys:
            if key not in indexes:
                indexes[key] = vocabulary.open()
    return Linker(indexes, min_score=min_score)


def stream_links(
    linker: Linker, documents: Iterable[Document], notify: Notify, *, replacing: bool = False
) -> Iterator[Document]:
    """Link each document. At the end, report the mentions that were left as they were."""
    unlinkable, kept, total = Counter[str](), 0, 0
    for document in documents:
        for mention in document.mentions or []:
            total += 1
            if not linker.index_for(mention.type):
                unlinkable[mention.type] += 1
            else:
                if is_decided(mention) and not replacing:
                    kept += 1
        yield linker.linked(document, replacing=replacing)
    if unlinkable:
        listed = ", ".join(f"{name} ({count:,})" for name, count in unlinkable.items())
        notify(f"Mentions of types that have no vocabulary, which are not linked: {listed}.")
    if kept:
        notify(
            "Mentions that had ids, or a curator's “no id”, and keep that unless you ask to "
            f"replace them: {kept:,}."
        )
    if not total:
        notify("The input holds no mention to link. Tag it first.")
