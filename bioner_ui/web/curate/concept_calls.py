"""What the editor asks about concepts, and Settings about vocabularies."""

from dataclasses import asdict, replace
from typing import Annotated, Any

from pydantic import Field

from bioner_core.curation.concepts import project_linker, vocabulary_names
from bioner_core.curation.consistency import find_id_conflicts
from bioner_core.curation.decisions import NO_ID, Key
from bioner_core.curation.project_types import type_names
from bioner_core.curation.stored_documents import stored_document
from bioner_core.documents import Mention
from bioner_core.errors import InputError
from bioner_core.linking.bundled import bundled_vocabularies
from bioner_core.linking.concepts import Concept, page_address
from bioner_core.linking.downloadable import known_vocabularies
from bioner_core.linking.memory import Memory
from bioner_core.linking.names import LONGEST_NAME, lexicon
from bioner_core.linking.ranking import search
from bioner_core.linking.scores import is_likely, named_ids
from bioner_core.linking.store import Building, Vocabularies, Vocabulary, name_for
from bioner_ui.web import long_work
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import needs_no_room
from bioner_ui.web.curate.editor_calls import Number
from bioner_ui.web.files import uploads_together
from bioner_ui.web.identity import Right

_MOST_SYNONYMS = 12
Ids = list[Annotated[str, Field(max_length=10_000)]]


@needs_no_room
def suggest_concepts(
    caller: Caller, project_id: str, document: Number, mentions: list[tuple[Key, Ids]]
) -> dict[str, Any]:
    """For each of the page's own mentions, and the names of all of their ids."""
    notices: list[str] = []
    with caller.services.project(project_id) as project:
        stored, types = stored_document(project, document), type_names(project)
        linker = project_linker(project, caller.services.vocabulary, notices.append)
    given = [
        Mention(k.start, k.end, types.get(k.type, ""), fragments=list(k.fragments), concept_ids=ids)
        for k, ids in mentions
    ]
    marked = replace(stored, mentions=given).mentions or []
    seconds = caller.quota.charge_linking(len({own.text for own in marked}))
    links = caller.quota.run_in_turn(seconds, lambda: linker.links(stored.text, marked))
    suggested, names = list[dict[str, Any] | None](), dict[str, str]()
    for mention, link in zip(marked, links, strict=True):
        if not (link and (index := linker.index_for(mention.type))):
            suggested.append(None)
            continue
        ids = link.ids or [NO_ID] * link.is_remembered
        names |= {own: index.named(own)[1] for own in mention.concept_ids + link.ids}
        # What the curator chose before has no score to show.
        scores = [] if link.is_remembered else [named.score for named in named_ids(link)]
        suggested.append(
            {
                "ids": ids,
                "scores": scores,
                "likely": link.is_remembered or is_likely(link),
                "group": link.name_key,
                "name": link.name,
            }
        )
    return {"suggested": suggested, "names": list(map(list, names.items())), "notices": notices}


@needs_no_room
def search_concepts(
    caller: Caller,
    project_id: str,
    type: Number,
    text: Annotated[str, Field(max_length=LONGEST_NAME)],
    first: Ids,
) -> list[dict[str, Any]]:
    """The concepts with the ids in `first` lead."""
    with caller.services.project(project_id) as project:
        name, notices = type_names(project).get(type, ""), list[str]()
        linker = project_linker(project, caller.services.vocabulary, notices.append)
    if not (index := linker.index_for(name)):
        raise InputError(" ".join(notices) or "This type has no vocabulary. See Settings.")
    caller.quota.charge_linking(1)
    found = search(index, text, linker.memories.get(name) or Memory(), first=first[:20])
    return list(map(_shown, found))


def _shown(concept: Concept) -> dict[str, Any]:
    synonyms = list(dict.fromkeys(concept.synonyms + concept.related))
    species = lexicon()["species"].get(concept.species, [f"taxon {concept.species}"])[0]
    return asdict(replace(concept, related=[], parents=[], other_ids=[])) | {
        "synonyms": synonyms[:_MOST_SYNONYMS],
        "more": max(0, len(synonyms) - _MOST_SYNONYMS),
        "species": concept.species and species,
        "address": page_address(concept.id),
    }


@needs_no_room
def id_conflicts(caller: Caller, project_id: str) -> dict[str, Any]:
    with caller.services.project(project_id) as project:
        found, chosen = find_id_conflicts(project), vocabulary_names(project)
    here, names = {own.name: own for own in caller.services.vocabularies()}, dict[str, str]()
    for conflict in found:
        if vocabulary := here.get(chosen.get(conflict.type, "")):
            ids = (own for linking in conflict.linkings for own in linking.concept_ids)
            names |= {own: vocabulary.open().named(own)[1] for own in ids}
    return {"conflicts": found, "names": list(map(list, names.items()))}


@needs_no_room
def list_vocabularies(caller: Caller) -> dict[str, Any]:
    return {
        "stored": list(map(_offered, caller.services.vocabularies())),
        "known": list(known_vocabularies().values()),
        "may_add": caller.identity.has(Right.TRAIN),
    }


def _offered(vocabulary: Vocabulary) -> dict[str, Any]:
    offered = vocabulary.model_dump(mode="json")
    if vocabulary.is_bundled:
        offered |= bundled_vocabularies()[vocabulary.name].model_dump(include={"title", "credits"})
    return offered


def add_vocabulary(
    caller: Caller, name: str, upload: str = "", replacing: bool = False
) -> dict[str, Any]:
    """From the upload, or else the known one of that name. Raises `NameTakenError`, to ask."""
    caller.identity.require(Right.TRAIN)
    notices: list[str] = []

    def from_upload() -> Building:
        with uploads_together(caller, [upload]) as files:
            chosen = name.strip().lower() or name_for(files[0])
            return (yield from Vocabularies().add(files, chosen, notices.append, replace=replacing))

    def work() -> long_work.Work:
        added = yield from from_upload() if upload else Vocabularies().fetch(name, notices.append)
        return {"added": added, "notices": notices}

    return long_work.begin(caller, work())


CALLS: list[Any] = [
    *(suggest_concepts, search_concepts, id_conflicts),
    *(list_vocabularies, add_vocabulary, long_work.advance),
]
