"""What a program may ask of the server, under the same rights and limits as the page."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

from bioner_core.bulk.pipeline import Pipeline, chosen_types
from bioner_core.curation import exporting
from bioner_core.curation.described_types import tagging_models
from bioner_core.curation.importing import Importer
from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.formats.jsonl import document_to_json, json_to_document
from bioner_core.linking.linker import Linker, linker_of, stream_links
from bioner_core.linking.names import MAX_NAME_CHARS
from bioner_core.linking.ranking import search
from bioner_core.linking.scores import MIN_SCORE
from bioner_core.models.tagger import for_types
from bioner_core.text.section_choice import to_sections
from bioner_ui.web.caller import Caller
from bioner_ui.web.curate.project_calls import TAGGING, check_tagging
from bioner_ui.web.rest import shapes

# Before tagging, the names to link are not known. An abstract has about one in so many characters.
_CHARS_PER_NAME = 100


class NotFoundError(InputError):
    """What the request's address names is not there."""


def tag(caller: Caller, request: shapes.TagRequest) -> shapes.Documents:
    if (request.text is None) == (request.documents is None):
        raise InputError("Give either “text” or “documents”.")
    given = [request.text] if request.text is not None else request.documents
    documents, chars = _checked_documents(caller, given or [])
    described = None if request.types is None else [known.model_dump() for known in request.types]
    tagger = for_types(caller.services.tagger(request.model), described)
    relater = caller.services.relation_model(request.relate) if request.relate else None
    pipeline = Pipeline(
        tagger,
        linker=_linker(caller, [], []) if request.link else None,
        qualifies=request.qualify,
        relater=relater,
        sections=to_sections(request.sections),
        only=chosen_types(request.only, tagger),
        min_score=request.min_score,
    )
    names = chars // _CHARS_PER_NAME if request.link else 0
    seconds = caller.quota.charge_work(chars, *filter(None, [tagger, relater]), linked_names=names)
    return caller.quota.run_in_turn(seconds, lambda: _answer(pipeline.stream(documents), []))


def link(caller: Caller, request: shapes.LinkRequest) -> shapes.Documents:
    documents, _ = _checked_documents(caller, request.documents)
    notices: list[str] = []
    linker = _linker(caller, request.vocabularies, notices, request.min_score)
    names = sum(len({mention.text for mention in each.mentions or []}) for each in documents)
    linked = stream_links(linker, documents, notices.append, replacing=request.replace)
    seconds = caller.quota.charge_linking(names)
    return caller.quota.run_in_turn(seconds, lambda: _answer(linked, notices))


def relate(caller: Caller, request: shapes.RelateRequest) -> shapes.Documents:
    documents, chars = _checked_documents(caller, request.documents)
    model = caller.services.relation_model(request.model)
    has_mentions = any(document.mentions for document in documents)
    notices = [] if has_mentions else ["The documents hold no mention. Tag them first."]
    seconds = caller.quota.charge_work(chars, model)
    return caller.quota.run_in_turn(seconds, lambda: _answer(model.relate(documents), notices))


def list_models(caller: Caller) -> list[shapes.ListedModel]:
    return [
        shapes.ListedModel(
            name=model.name,
            role=model.manifest.role,
            summary=model.manifest.summary,
            types=[known.name for known in model.manifest.types],
        )
        for model in caller.services.models(None)
    ]


def list_vocabularies(caller: Caller) -> list[shapes.ListedVocabulary]:
    return [
        shapes.ListedVocabulary(name=vocabulary.name, types=list(vocabulary.types))
        for vocabulary in caller.services.vocabularies()
    ]


def search_vocabulary(caller: Caller, vocabulary: str, query: str) -> list[shapes.FoundConcept]:
    available = {listed.name: listed for listed in caller.services.vocabularies()}
    if vocabulary not in available:
        raise NotFoundError(f"There is no such vocabulary. Choose one of {', '.join(available)}.")
    if len(query) > MAX_NAME_CHARS:
        raise InputError(f"A name to search for may have {MAX_NAME_CHARS:,} characters.")
    caller.quota.charge_linking(1)
    return [
        shapes.FoundConcept(id=concept.id, name=concept.name, synonyms=list(concept.synonyms))
        for concept in search(available[vocabulary].open(), query)
    ]


def list_projects(caller: Caller) -> list[shapes.ListedProject]:
    return [
        shapes.ListedProject.model_validate(listing, from_attributes=True)
        for listing in caller.services.workspace.projects(lambda notice: None)
    ]


def add_to_project(caller: Caller, project: str, request: shapes.AddRequest) -> shapes.Added:
    documents, chars = _checked_documents(caller, request.documents, numbered=False)
    caller.quota.check_room()
    with caller.services.project(_project_id(caller, project)) as opened:
        for model in tagging_models(opened):
            check_tagging(caller, opened, model, chars)
        importer = Importer(opened, request.mentions_are)
        importer.add(documents, source="The API")
        TAGGING.start(opened, caller.services.projects_model)
    return shapes.Added.model_validate(importer.report, from_attributes=True)


def export_project(
    caller: Caller, project: str, output: BinaryIO, format: str, *, unfinished: bool
) -> list[str]:
    """Returns the notices, which say what the file lacks."""
    notices: list[str] = []
    with caller.services.project(_project_id(caller, project)) as opened:
        exporting.export(
            opened,
            output,
            format,
            unfinished=unfinished,
            notify=notices.append,
            find_vocabulary=caller.services.vocabulary,
        )
    return notices


def _project_id(caller: Caller, id_or_name: str) -> str:
    for listing in caller.services.workspace.projects(lambda notice: None):
        if id_or_name.casefold() in (listing.id, listing.name.casefold()):
            return listing.id
    raise NotFoundError("You have no project of this name or id. GET /projects lists yours.")


def _linker(
    caller: Caller, names: Sequence[str], notices: list[str], min_score: float = MIN_SCORE
) -> Linker:
    defaults = (
        vocabulary for vocabulary in caller.services.vocabularies() if vocabulary.is_default
    )
    chosen = map(caller.services.vocabulary, names) if names else defaults
    return linker_of(
        (("", vocabulary) for vocabulary in chosen), notices.append, min_score=min_score
    )


def _checked_documents(
    caller: Caller, given: Sequence[str | shapes.DocumentRecord], *, numbered: bool = True
) -> tuple[list[Document], int]:
    """With their size in characters. `numbered` gives each one that has no id its position."""
    # With a separator between texts, so that empty ones count too.
    chars = sum(len(item if isinstance(item, str) else item.text) + 1 for item in given) - 1
    caller.quota.check_size(chars)
    documents = []
    for number, item in enumerate(given, start=1):
        record = {"text": item} if isinstance(item, str) else item.model_dump(exclude_unset=True)
        try:
            documents.append(json_to_document({"id": str(number) if numbered else ""} | record))
        except InputError as error:
            raise type(error)(f"Document {number}: {error}") from None
    return documents, max(0, chars)


def _answer(documents: Iterable[Document], notices: list[str]) -> shapes.Documents:
    records = [shapes.DocumentRecord(**document_to_json(document)) for document in documents]
    return shapes.Documents(documents=records, notices=notices)
