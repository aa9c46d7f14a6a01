"""Trying descriptions out: the preview, and scores against gold."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from pydantic import Field

from bioner_core.curation.stored_documents import stored_document
from bioner_core.describing import scoring
from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.models.tagger import for_types
from bioner_core.text.segments import segment
from bioner_ui.web import long_work
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls
from bioner_ui.web.gold import GoldSource, gold_documents
from bioner_ui.web.page import DrawableText, drawable
from bioner_ui.web.zero_shot.set_calls import describing_model, type_problems

Count = Annotated[int, Field(ge=0, lt=2**53)]
# A preview runs at each pause in typing, so it must stay quick.
_PREVIEW_CHARS = 6000
_MAX_LISTED = 200


@dataclass(frozen=True)
class PreviewMention:
    ranges: list[tuple[int, int]]
    index: int
    """Of its type, in the set."""
    score: float | None


@dataclass(frozen=True)
class Preview(DrawableText):
    name: str
    position: int
    total: int
    """The number of documents in the project, among which it has that `position`."""
    notices: list[str]
    mentions: list[PreviewMention]


def preview(
    caller: Caller, set_id: str, text: str = "", project_id: str = "", position: Count = 0
) -> Preview:
    """The text, or a project's document, with what the set's usable types find in it."""
    type_set, document, total = caller.services.type_sets.read(set_id), Document(text), 1
    if project_id:
        with caller.services.project(project_id) as project:
            if not (total := project.value("SELECT count(*) FROM documents")):
                raise InputError("This project has no documents yet.")
            position = min(position, total - 1)
            query = "SELECT id FROM documents ORDER BY id LIMIT 1 OFFSET ?"
            document = stored_document(project, project.value(query, position))
    notices = []
    if len(document.text) > _PREVIEW_CHARS:
        notices.append(f"The preview shows only the first {_PREVIEW_CHARS:,} characters.")
    passages = [passage for passage in document.passages if passage.end <= _PREVIEW_CHARS]
    document = Document(document.text[:_PREVIEW_CHARS], id=document.id, passages=passages)
    model = describing_model(caller, type_set.model)
    unusable = type_problems(type_set, model)
    usable = {
        saved.name.strip(): index
        for index, saved in enumerate(type_set.types)
        if saved.enabled and not saved.removed and index not in unusable
    }
    if usable:
        tagger = for_types(
            model, [type_set.at(index).to_entity_type() for index in usable.values()]
        )
        seconds = caller.quota.charge_work(len(document.text), tagger)
        (document,) = caller.quota.run_in_turn(seconds, partial(tagger.tag, document))
    return Preview(
        **vars(drawable(document, segment(document))),
        name=document.id,
        position=position,
        total=total,
        notices=notices + document.notices,
        mentions=[
            PreviewMention(mention.ranges, usable[mention.type], mention.score)
            for mention in document.mentions or []
        ],
    )


@dataclass(frozen=True)
class GoldTypes:
    types: list[str]
    """The types that the gold is labelled for."""
    matches: list[tuple[str, str | None]]
    """Each of the set's type names, with the gold's type that it seems to mean."""
    notices: list[str]


def gold_types(caller: Caller, source: GoldSource, names: list[str]) -> GoldTypes:
    notices: list[str] = []
    types = scoring.labelled_types(gold_documents(caller, source, notices.append))
    if not types:
        raise InputError("No document in it is labelled, so it cannot serve as gold.")
    matches = [(name, scoring.matching_type(name, types)) for name in names]
    return GoldTypes(types=types, matches=matches, notices=notices)


@dataclass(frozen=True)
class ListedMentions:
    count: int
    correct: int
    places: list[scoring.Shown]
    """The first of them, with their contexts."""


@dataclass(frozen=True)
class WordingResult:
    """`gained` and `lost` compare this wording's mentions with those of the wording `against`."""

    key: str
    """What the scores are stored under, in the wording's `scores`."""
    wording: str
    against: str | None
    model: str
    documents: int
    of_documents: int
    mentions: int
    gained: ListedMentions
    lost: ListedMentions
    missed: ListedMentions
    wrong: ListedMentions


def _listed(places: list[scoring.Shown]) -> ListedMentions:
    correct = sum(place.correct for place in places)
    return ListedMentions(len(places), correct, places[:_MAX_LISTED])


def score(
    caller: Caller,
    set_id: str,
    index: Count,
    source: GoldSource,
    gold_type: str,
    most_documents: Count = 0,
    against: Count | None = None,
) -> long_work.WorkStep[WordingResult]:
    type_set = caller.services.type_sets.read(set_id)
    model = describing_model(caller, type_set.model)
    whole = scoring.Gold.of(gold_documents(caller, source, lambda notice: None), gold_type)
    gold = scoring.Gold(whole.type, whole.documents[: most_documents or None])
    chars = sum(len(document.text) for document in gold.documents)
    caller.quota.charge_work(2 * chars, for_types(model, [type_set.at(index).to_entity_type()]))

    def work() -> long_work.Work[WordingResult]:
        compared = yield from scoring.score_wording(
            caller.services.type_sets, set_id, index, gold, model, against
        )
        return WordingResult(
            key=compared.key,
            wording=compared.wording,
            against=compared.against,
            model=type_set.model,
            documents=len(gold.documents),
            of_documents=len(whole.documents),
            mentions=sum(len(document.mentions or []) for document in gold.documents),
            gained=_listed(compared.gained),
            lost=_listed(compared.lost),
            missed=_listed(compared.missed),
            wrong=_listed(compared.wrong),
        )

    return long_work.begin(caller, work())


CALLS: Calls = [preview, gold_types, score]
