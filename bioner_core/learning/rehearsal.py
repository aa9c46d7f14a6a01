"""Bundled text on which a fine-tune goes on copying its teachers, so that it forgets less.

A user's dozen documents may hold no cell line at all. Then nothing in them holds that type in
place while the encoder moves. The passages were written by a language model, and have no labels.
"""

from collections import Counter
from collections.abc import Sequence

from bioner_core import paths
from bioner_core.documents import Document
from bioner_core.learning.datasets import Dataset
from bioner_core.learning.recipe import Data
from bioner_core.learning.teachers import Teaching

_FILE = "assets/rehearsal.txt"
# An epoch reads this much of it for each character of the data, up to so many times over.
_SHARE, _MAX_REPEATS = 0.3, 4
_ENOUGH_MENTIONS = 5
_LIKELY = 0.5


def rehearsal_documents() -> list[Document]:
    lines = paths.bundled(_FILE).read_text(encoding="utf-8").splitlines()
    return [Document(line) for line in lines]


def rehearsal_dataset(datasets: Sequence[Dataset], teaching: Teaching) -> Dataset | None:
    """The bundled text, for types that the data hardly shows, so it cannot contradict the data."""
    documents = [
        document
        for dataset in datasets
        if dataset.data.use == "labels"
        for document in dataset.documents
    ]
    # A teacher's mention that the data leaves unmarked counts too, as a negative example.
    examples = Counter[str]()
    for document in documents:
        guesses = teaching.guesses.get(document.text, ())
        spans = {
            (start, end, name)
            for start, end, name, probability in guesses
            if probability >= _LIKELY
        }
        spans |= {(mention.start, mention.end, mention.type) for mention in document.mentions or []}
        examples.update(name for _, _, name in spans if name in (document.labelled_types or []))
    types = [taught.name for taught in teaching.types if examples[taught.name] < _ENOUGH_MENTIONS]
    if not types or not documents:
        return None
    passages = rehearsal_documents()
    repeat = min(_SHARE * _length(documents) / _length(passages), _MAX_REPEATS)
    data = Data.model_validate({"source": _FILE, "use": "text", "types": types, "repeat": repeat})
    return Dataset(data, passages)


def _length(documents: Sequence[Document]) -> int:
    return sum(len(document.text) for document in documents)
