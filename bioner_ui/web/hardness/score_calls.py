"""Scoring the user's own sentences, and sending the hardest to Curate."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, FiniteFloat, NonNegativeInt

from bioner_core.curation.hard_sentences import HardPlace, send_hard_sentences
from bioner_core.curation.importing import Importer
from bioner_core.documents import EntityType
from bioner_core.entity_types.colours import distinct_colours
from bioner_core.errors import InputError
from bioner_core.methods.hgda.scoring import HardSentence, score_hardness, to_episodes
from bioner_core.methods.hgda.sentences import text_hash
from bioner_ui.web import long_work
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls
from bioner_ui.web.gold import GoldSource, gold_documents

_MODEL = "few-shot"
_MAX_SENTENCES, _MAX_EPISODES = 500, 100


class SentencePlace(BaseModel):
    document: str
    """The hash of its text."""
    start: NonNegativeInt
    end: NonNegativeInt
    hardness: FiniteFloat


@dataclass(frozen=True)
class ScoredSentence:
    name: str
    """The id of its document."""
    text: str
    place: SentencePlace
    gold: list[tuple[int, int, str]]
    found: list[tuple[int, int, str]]


@dataclass(frozen=True)
class ScoredEpisode:
    hardness: float
    sentences: list[ScoredSentence]


@dataclass(frozen=True)
class ScoredCounts:
    sentences: int
    episodes: int


@dataclass(frozen=True)
class HardnessScores:
    """Only the hardest sentences and episodes are listed. `counts` counts them all."""

    counts: ScoredCounts
    colours: list[tuple[str, str]]
    sentences: list[ScoredSentence]
    episodes: list[ScoredEpisode]
    notices: list[str]


def score(caller: Caller, source: GoldSource) -> long_work.WorkStep[HardnessScores]:
    notices: list[str] = []
    documents = gold_documents(caller, source, notices.append)
    model = caller.services.tagger(_MODEL)
    chars = sum(len(document.text) for document in documents)
    caller.quota.check_size(chars)
    caller.quota.charge_work(2 * chars, model)

    def work() -> long_work.Work[HardnessScores]:
        scored = yield from score_hardness(documents, model, notices.append)
        hashes = {id(document): text_hash(document.text) for document in documents}
        types = sorted({name for sentence in scored for _, _, name in sentence.gold})
        hardest = sorted(scored, key=lambda sentence: -sentence.hardness)[:_MAX_SENTENCES]
        episodes = to_episodes(scored)
        return HardnessScores(
            counts=ScoredCounts(len(scored), len(episodes)),
            colours=list(zip(types, distinct_colours(types), strict=True)),
            sentences=_shown(hardest, hashes),
            episodes=[
                ScoredEpisode(episode.hardness, _shown(episode.sentences, hashes))
                for episode in episodes[:_MAX_EPISODES]
            ],
            notices=notices,
        )

    return long_work.begin(caller, work())


def _shown(sentences: list[HardSentence], hashes: dict[int, str]) -> list[ScoredSentence]:
    """`hashes` has the hash of each document's text, by the document's `id()`."""
    shown = []
    for scored in sentences:
        sentence, text = scored.sentence, scored.sentence.segments.text
        place = SentencePlace(
            document=hashes[id(sentence.document)],
            start=sentence.start_char,
            end=sentence.start_char + len(text),
            hardness=scored.hardness,
        )
        shown.append(ScoredSentence(sentence.document.id, text, place, scored.gold, scored.found))
    return shown


@dataclass(frozen=True)
class SentToCurate:
    """The project that has the sentences, and the documents that they are in."""

    id: str
    name: str
    documents: int
    first: int | None
    notices: list[str]


def send_to_curate(caller: Caller, source: GoldSource, places: list[SentencePlace]) -> SentToCurate:
    """A file becomes a new project, whole, so that its export is the corrected file."""
    documents = gold_documents(caller, source, lambda notice: None)
    texts = {text_hash(document.text): document.text for document in documents}
    hard = [
        HardPlace(texts[place.document], place.start, place.end, place.hardness)
        for place in places
        if place.start < place.end <= len(texts.get(place.document, ""))
    ]
    if not hard:
        raise InputError("Those sentences are no longer there. Score the data again.")
    workspace, notices = caller.services.workspace, []
    if source.project_id:
        chosen = workspace.project(source.project_id)
    else:
        names = dict.fromkeys(
            name for document in documents for name in document.labelled_types or []
        )
        name = workspace.numbered_name(Path(source.uploads[0]).stem[:80])
        chosen = workspace.create(name, types=list(map(EntityType, names)), model="")
    with chosen as project:
        if not source.project_id:
            importer = Importer(project, "finished")
            importer.add(documents, source=name)
            notices = importer.report.duplicates + importer.report.failures
        ids = send_hard_sentences(project, hard)
        return SentToCurate(
            id=project.id,
            name=project.settings.name,
            documents=len(ids),
            first=next(iter(ids), None),
            notices=notices,
        )


CALLS: Calls = [score, send_to_curate]
