"""The paper's four ways to describe "no entity"."""

from collections.abc import Sequence
from random import Random

from bioner_core.documents import Document, EntityType
from bioner_core.errors import InputError
from bioner_core.methods.openbioner.settings import Strategy
from bioner_core.models.answering import LanguageModel
from bioner_core.text.segments import segment

_UNRELATED = (
    "The ferry leaves the harbour at seven. Our library closes early on Sundays. "
    "She repainted the kitchen door. The match was put off because of rain. "
    "Ticket prices rose again last spring. A new bridge will cross the valley. "
    "He keeps old maps in the attic. The choir rehearses twice a week. "
    "Snow closed the mountain road. They sold the shop to a neighbour."
)
_PROMPT = """These are the kinds of entity that a program marks in biomedical text:

{descriptions}

In one short paragraph, describe the words of such text that belong to none of these kinds."""


def negative_description(
    strategy: Strategy,
    types: Sequence[EntityType],
    documents: Sequence[Document],
    language_model: LanguageModel | None,
) -> str:
    if strategy == "generated":
        if language_model is None:
            raise InputError("A generated negative description needs a language_model.")
        listed = "\n".join(f"- {entity_type.description}" for entity_type in types)
        return language_model.answer(_PROMPT.format(descriptions=listed), temperature=0.5)
    if strategy == "sampled":
        return _sampled(documents)
    return _UNRELATED if strategy == "unrelated" else ""


def _sampled(documents: Sequence[Document]) -> str:
    """Up to three sentences with no mention, to serve as the description of “no entity”."""
    sentences = [
        document.text[start:end]
        for document in documents
        for start, end in segment(document).sentence_ranges()
        if not any(
            mention.start < end and start < mention.end for mention in document.mentions or []
        )
    ]
    if not sentences:
        raise InputError("Every sentence has a mention, so none can be the negative description.")
    return " ".join(Random(0).sample(sentences, min(3, len(sentences))))
