"""What the editor asks about concepts, and Settings about vocabularies."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from bioner_core.curation.concepts import project_linker, vocabulary_names
from bioner_core.curation.consistency import IdConflict, find_id_conflicts
from bioner_core.curation.decisions import NO_ID, Key
from bioner_core.curation.project_types import type_names
from bioner_core.curation.stored_documents import stored_document
from bioner_core.documents import Mention
from bioner_core.errors import InputError
from bioner_core.linking.bundled import Credit, bundled_vocabularies
from bioner_core.linking.concepts import Concept, page_address
from bioner_core.linking.downloadable import KnownVocabulary, known_vocabularies
from bioner_core.linking.memory import Memory
from bioner_core.linking.names import MAX_NAME_CHARS, lexicon
from bioner_core.linking.ranking import search
from bioner_core.linking.scores import is_likely, named_ids
from bioner_core.linking.store import Building, Vocabularies, Vocabulary, name_for
from bioner_ui.web import long_work
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, Number, needs_no_room
from bioner_ui.web.files import uploads_together
from bioner_ui.web.identity import Right

_MAX_SYNONYMS = 12
Ids = list[Annotated[str, Field(max_length=10_000)]]


@dataclass(frozen=True)
class SuggestedConcept:
    ids: list[str]
    scores: list[float | None]
    """One for each id. Empty for a choice that the curator made before."""
    likely: bool
    """Whether Finish accepts it unasked."""
    group: str
    """The same for all mentions that have the same name."""
    name: str


@dataclass(frozen=True)
class ConceptSuggestions:
    suggested: list[SuggestedConcept | None]
    """One for each mention that was sent. None where its type has no vocabulary."""
    names: list[tuple[str, str]]
    """Every id that those mentions have or are offered, with its concept's name."""
    notices: list[str]


@needs_no_room
def suggest_concepts(
    caller: Caller, project_id: str, document: Number, mentions: list[tuple[Key, Ids]]
) -> ConceptSuggestions:
    notices: list[str] = []
    with caller.services.desk(project_id) as project:
        stored, types = stored_document(project, document), type_names(project)
        linker = project_linker(project, caller.services.vocabulary, notices.append)
    given = [
        Mention(
            key.start,
            key.end,
            types.get(key.type, ""),
            fragments=list(key.fragments),
            concept_ids=ids,
        )
        for key, ids in mentions
    ]
    marked = replace(stored, mentions=given).mentions or []
    seconds = caller.quota.charge_linking(len({mention.text for mention in marked}))
    links = caller.quota.run_in_turn(seconds, lambda: linker.links(stored.text, marked))
    suggested: list[SuggestedConcept | None] = []
    names = {}
    for mention, link in zip(marked, links, strict=True):
        if not (link and (index := linker.index_for(mention.type))):
            suggested.append(None)
            continue
        for concept_id in mention.concept_ids + link.ids:
            _, names[concept_id] = index.named(concept_id)
        if link.is_remembered:
            ids, scores = link.ids or [NO_ID], []
        else:
            ids, scores = link.ids, [named.score for named in named_ids(link)]
        likely = link.is_remembered or is_likely(link)
        suggested.append(SuggestedConcept(ids, scores, likely, link.name_key, link.name))
    return ConceptSuggestions(suggested, list(names.items()), notices)


@dataclass(frozen=True)
class FoundConcept:
    id: str
    name: str
    definition: str
    synonyms: list[str]
    more: int
    """The number of synonyms that are not listed."""
    species: str
    """The name of a gene's species."""
    address: str
    """Of its page in a public registry, if it has one."""


@needs_no_room
def search_concepts(
    caller: Caller,
    project_id: str,
    type: Number,
    text: Annotated[str, Field(max_length=MAX_NAME_CHARS)],
    first: Ids,
) -> list[FoundConcept]:
    """The concepts whose ids are in `first` are listed first."""
    notices: list[str] = []
    with caller.services.desk(project_id) as project:
        name = type_names(project).get(type, "")
        linker = project_linker(project, caller.services.vocabulary, notices.append)
    if not (index := linker.index_for(name)):
        raise InputError(" ".join(notices) or "This type has no vocabulary. See Settings.")
    caller.quota.charge_linking(1)
    found = search(index, text, linker.memories.get(name) or Memory(), first=first[:20])
    return list(map(_shown, found))


def _shown(concept: Concept) -> FoundConcept:
    synonyms = list(dict.fromkeys(concept.synonyms + concept.related))
    species = lexicon()["species"].get(concept.species, [f"taxon {concept.species}"])[0]
    return FoundConcept(
        id=concept.id,
        name=concept.name,
        definition=concept.definition,
        synonyms=synonyms[:_MAX_SYNONYMS],
        more=max(0, len(synonyms) - _MAX_SYNONYMS),
        species=species if concept.species else "",
        address=page_address(concept.id),
    )


@dataclass(frozen=True)
class IdConflicts:
    conflicts: list[IdConflict]
    names: list[tuple[str, str]]
    """Every id in them, with its concept's name."""


@needs_no_room
def id_conflicts(caller: Caller, project_id: str) -> IdConflicts:
    with caller.services.desk(project_id) as project:
        conflicts, chosen = find_id_conflicts(project), vocabulary_names(project)
    available = {vocabulary.name: vocabulary for vocabulary in caller.services.vocabularies()}
    names = {}
    for conflict in conflicts:
        if vocabulary := available.get(chosen.get(conflict.type, "")):
            for linking in conflict.linkings:
                for concept_id in linking.concept_ids:
                    _, names[concept_id] = vocabulary.open().named(concept_id)
    return IdConflicts(conflicts, list(names.items()))


class OfferedVocabulary(Vocabulary):
    """Only a bundled one has a title and credits."""

    title: str | None = None
    credits: list[Credit] | None = None


@dataclass(frozen=True)
class VocabularyLists:
    stored: list[OfferedVocabulary]
    known: list[KnownVocabulary]
    """Those that can be downloaded."""
    may_add: bool


@needs_no_room
def list_vocabularies(caller: Caller) -> VocabularyLists:
    return VocabularyLists(
        stored=list(map(_offered, caller.services.vocabularies())),
        known=list(known_vocabularies().values()),
        may_add=caller.identity.has(Right.TRAIN),
    )


def _offered(vocabulary: Vocabulary) -> OfferedVocabulary:
    offered = OfferedVocabulary.model_construct(**dict(vocabulary))
    if vocabulary.is_bundled:
        bundled = bundled_vocabularies()[vocabulary.name]
        offered.title, offered.credits = bundled.title, bundled.credits
    return offered


@dataclass(frozen=True)
class AddedVocabulary:
    added: Vocabulary
    notices: list[str]


def add_vocabulary(
    caller: Caller, name: str, upload: str = "", replacing: bool = False
) -> long_work.WorkStep[AddedVocabulary]:
    """Indexes the upload, or else downloads the known vocabulary of that name.

    It raises `NameTakenError` unless `replacing`, so that the page can ask first.
    """
    caller.identity.require(Right.TRAIN)
    notices: list[str] = []

    def from_upload() -> Building:
        with uploads_together(caller, [upload]) as files:
            chosen = name.strip().lower() or name_for(files[0])
            return (yield from Vocabularies().add(files, chosen, notices.append, replace=replacing))

    def work() -> long_work.Work[AddedVocabulary]:
        building = from_upload() if upload else Vocabularies().fetch(name, notices.append)
        added = yield from building
        return AddedVocabulary(added, notices)

    return long_work.begin(caller, work())


CALLS: Calls = [
    suggest_concepts,
    search_concepts,
    id_conflicts,
    list_vocabularies,
    add_vocabulary,
    long_work.advance,
]
