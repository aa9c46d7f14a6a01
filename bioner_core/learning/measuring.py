"""Scoring a tagger on a recipe's development data, for its curves and its card."""

from collections.abc import Mapping, Sequence

from bioner_core.documents import Document
from bioner_core.evaluation.scores import Report, score_documents
from bioner_core.learning.datasets import Dataset
from bioner_core.models.manifest import MeasuredScore
from bioner_core.models.tagger import Tagger
from bioner_core.text.section_choice import ALL_SECTIONS


def measure(
    tagger: Tagger, datasets: Sequence[Dataset], descriptions: Mapping[str, list[str]]
) -> list[MeasuredScore]:
    scores = []
    for dataset in datasets:
        pairs = zip(dataset.documents, tagged(tagger, dataset, descriptions), strict=True)
        scores.append(to_measured(score_documents(pairs), dataset.name, "dev"))
    return scores


def tagged(
    tagger: Tagger, dataset: Dataset, descriptions: Mapping[str, list[str]]
) -> list[Document]:
    """A model that reads descriptions is asked for the data set's own types."""
    wordings = {known.name: [known.description] for known in tagger.manifest.types} | dict(
        descriptions
    )
    types = {name: wordings[name][0] for name in dataset.types if name in wordings}
    asked_types = types if tagger.reads_descriptions else None
    return tagger.tag(dataset.documents, types=asked_types, sections=ALL_SECTIONS)


def to_measured(report: Report, data: str, split: str) -> MeasuredScore:
    return MeasuredScore(
        data=data,
        split=split,
        documents=report.documents,
        **{key: round(getattr(report.overall, key), 4) for key in ("precision", "recall", "f1")},
        f1_by_type={name: round(score.f1, 4) for name, score in report.types.items()},
    )
