"""Trying descriptions out: the preview, and scores against gold."""

from functools import partial
from typing import Annotated, Any

from pydantic import Field

from bioner_core.curation.stored_documents import stored_document
from bioner_core.describing import scoring
from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.models.tagger import for_types
from bioner_core.text.segments import segment
from bioner_ui.web import long_work
from bioner_ui.web.caller import Caller
from bioner_ui.web.gold import GoldSource, gold_documents
from bioner_ui.web.page import drawable
from bioner_ui.web.zero_shot.set_calls import describing_model, problems

Count = Annotated[int, Field(ge=0, lt=2**53)]
# A preview runs at each pause in typing, so it must stay quick.
_PREVIEW_CHARS = 6000
_MOST_LISTED = 200


def preview(
    caller: Caller, set_id: str, text: str = "", project_id: str = "", position: Count = 0
) -> dict[str, Any]:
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
    unusable = problems(type_set, model)
    usable = {
        saved.name.strip(): index
        for index, saved in enumerate(type_set.types)
        if saved.enabled and not saved.removed and index not in unusable
    }
    if usable:
        tagger = for_types(model, [type_set.at(i).to_entity_type() for i in usable.values()])
        seconds = caller.quota.charge_work(len(document.text), tagger)
        (document,) = caller.quota.run_in_turn(seconds, partial(tagger.tag, document))
    return drawable(document, segment(document)) | {
        "name": document.id,
        "position": position,
        "total": total,
        "notices": notices + document.notices,
        "mentions": [
            {"ranges": mention.ranges, "index": usable[mention.type], "score": mention.score}
            for mention in document.mentions or []
        ],
    }


def gold_types(caller: Caller, source: GoldSource, names: list[str]) -> dict[str, Any]:
    """The types that it is labelled for, and the one that each of `names` seems to mean."""
    notices: list[str] = []
    types = scoring.labelled_types(gold_documents(caller, source, notices.append))
    if not types:
        raise InputError("No document in it is labelled, so it cannot serve as gold.")
    matches = [[name, scoring.matching_type(name, types)] for name in names]
    return {"types": types, "matches": matches, "notices": notices}


def score(
    caller: Caller,
    set_id: str,
    index: Count,
    source: GoldSource,
    gold_type: str,
    most_documents: Count = 0,
    against: Count | None = None,
) -> dict[str, Any]:
    type_set = caller.services.type_sets.read(set_id)
    model = describing_model(caller, type_set.model)
    whole = scoring.Gold.of(gold_documents(caller, source, lambda notice: None), gold_type)
    gold = scoring.Gold(whole.type, whole.documents[: most_documents or None])
    chars = sum(len(document.text) for document in gold.documents)
    caller.quota.charge_work(2 * chars, for_types(model, [type_set.at(index).to_entity_type()]))

    def work() -> long_work.Work:
        compared = yield from scoring.score_wording(
            caller.services.type_sets, set_id, index, gold, model, against
        )
        lists = {key: getattr(compared, key) for key in ("gained", "lost", "missed", "wrong")}
        return {
            "key": compared.key,
            "wording": compared.wording,
            "against": compared.against,
            "model": type_set.model,
            "documents": len(gold.documents),
            "of_documents": len(whole.documents),
            "mentions": sum(len(document.mentions or []) for document in gold.documents),
        } | {
            key: {
                "count": len(own),
                "correct": sum(place.correct for place in own),
                "places": own[:_MOST_LISTED],
            }
            for key, own in lists.items()
        }

    return long_work.begin(caller, work())


CALLS: list[Any] = [preview, gold_types, score]
