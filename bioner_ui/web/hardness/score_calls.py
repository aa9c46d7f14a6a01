"""Scoring the user's own sentences, and sending the hardest to Curate."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, FiniteFloat, NonNegativeInt

from bioner_core.curation.hard_sentences import HardPlace, send_hard_sentences
from bioner_core.curation.importing import Importer
from bioner_core.documents import EntityType
from bioner_core.entity_types.colours import distinct_colours
from bioner_core.errors import InputError
from bioner_core.methods.hgda.sentences import text_hash
from bioner_ui.web import long_work
from bioner_ui.web.caller import Caller
from bioner_ui.web.gold import GoldSource, gold_documents

if TYPE_CHECKING:
    from bioner_core.methods.hgda.scoring import HardSentence

_MODEL = "few-shot"
_MOST_SENTENCES, _MOST_EPISODES = 500, 100


class Place(BaseModel):
    document: str
    """The hash of its text."""
    start: NonNegativeInt
    end: NonNegativeInt
    hardness: FiniteFloat


def score(caller: Caller, source: GoldSource) -> dict[str, Any]:
    from bioner_core.methods.hgda.scoring import score_hardness, to_episodes

    notices: list[str] = []
    documents, model = (
        gold_documents(caller, source, notices.append),
        caller.services.tagger(_MODEL),
    )
    caller.quota.check_size(chars := sum(len(document.text) for document in documents))
    caller.quota.charge_work(2 * chars, model)

    def work() -> long_work.Work:
        scored = yield from score_hardness(documents, model, notices.append)
        hashes = {id(document): text_hash(document.text) for document in documents}
        types = sorted({name for own in scored for *_, name in own.gold})
        hardest = sorted(scored, key=lambda own: -own.hardness)[:_MOST_SENTENCES]
        episodes = to_episodes(scored)
        return {
            "counts": {"sentences": len(scored), "episodes": len(episodes)},
            "colours": list(zip(types, distinct_colours(types), strict=True)),
            "sentences": [_shown(own, hashes) for own in hardest],
            "episodes": [
                {"hardness": own.hardness, "sentences": [_shown(s, hashes) for s in own.sentences]}
                for own in episodes[:_MOST_EPISODES]
            ],
            "notices": notices,
        }

    return long_work.begin(caller, work())


def _shown(scored: "HardSentence", hashes: dict[int, str]) -> dict[str, Any]:
    sentence, text = scored.sentence, scored.sentence.segments.text
    place = Place(
        document=hashes[id(sentence.document)],
        start=sentence.start_char,
        end=sentence.start_char + len(text),
        hardness=scored.hardness,
    )
    marks = {"gold": scored.gold, "found": scored.found}
    return {"name": sentence.document.id, "text": text, "place": place, **marks}


def send_to_curate(caller: Caller, source: GoldSource, places: list[Place]) -> dict[str, Any]:
    """A file becomes a new project, whole, so that its export is the corrected file."""
    documents = gold_documents(caller, source, lambda notice: None)
    texts = {text_hash(document.text): document.text for document in documents}
    hard = [
        HardPlace(texts[own.document], own.start, own.end, own.hardness)
        for own in places
        if own.start < own.end <= len(texts.get(own.document, ""))
    ]
    if not hard:
        raise InputError("Those sentences are no longer there. Score the data again.")
    workspace, notices = caller.services.workspace, []
    if source.project_id:
        chosen = workspace.project(source.project_id)
    else:
        names = dict.fromkeys(name for own in documents for name in own.labelled_types or [])
        name = workspace.numbered(Path(source.uploads[0]).stem[:80])
        chosen = workspace.create(name, types=list(map(EntityType, names)), model="")
    with chosen as project:
        if not source.project_id:
            importer = Importer(project, "finished")
            importer.add(documents, source=name)
            notices = importer.report.duplicates + importer.report.failures
        ids = send_hard_sentences(project, hard)
        return {
            "id": project.id,
            "name": project.settings.name,
            "documents": len(ids),
            "first": next(iter(ids), None),
            "notices": notices,
        }


CALLS: list[Any] = [score, send_to_curate]
