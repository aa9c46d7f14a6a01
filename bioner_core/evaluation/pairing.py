"""Finding each gold document's prediction in a file that may order or name them otherwise."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from bioner_core.documents import Document
from bioner_core.errors import InputError, Notify

# Some formats write a line break or a control character as a space, which moves no offset.
_AS_SPACE = re.compile(r"[\x00-\x1f]")


def pairing_text(document: Document) -> str:
    """The same for one text in any format."""
    return _AS_SPACE.sub(" ", document.text)


def pair_by_text(
    gold: Iterable[Document], predictions: Iterable[Document], notify: Notify
) -> Iterator[tuple[Document, Document]]:
    """Offsets compare only within one text, so the text pairs them; an id settles a tie."""
    by_text = defaultdict(list)
    for prediction in predictions:
        by_text[pairing_text(prediction)].append(prediction)
    paired, unpaired = 0, []
    for document in gold:
        if same_text := by_text.get(pairing_text(document)):
            with_same_id = (
                index for index, prediction in enumerate(same_text) if prediction.id == document.id
            )
            paired += 1
            yield document, same_text.pop(next(with_same_id, 0))
        else:
            unpaired.append(document.id)
            yield document, Document(document.text, mentions=[])
    if not paired:
        raise InputError(
            "No prediction has the text of a gold document, so offsets cannot compare. "
            "Make the predictions by tagging the gold file itself."
        )
    if unpaired:
        notify(
            f"No prediction has the text of {len(unpaired):,} of the gold documents "
            f"({', '.join(unpaired[:5])}). Their mentions count as missed."
        )
    if extra := sum(map(len, by_text.values())):
        notify(f"Predicted documents with no gold, which are not scored: {extra:,}.")
