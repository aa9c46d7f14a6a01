"""Agreement between curators whose work is in files."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from bioner_core.documents import CURATION, UNFINISHED, Document
from bioner_core.errors import InputError, Notify, warn
from bioner_core.evaluation.agreement.annotations import AnnotatedText, Annotation
from bioner_core.evaluation.agreement.measuring import Agreement, measure_agreement
from bioner_core.evaluation.pairing import pairing_text
from bioner_core.text.plurals import counted

_NAMED_DOCUMENTS = 5


def agree(work: Mapping[str, Iterable[Document]], *, notify: Notify = warn) -> Agreement:
    """`work` has each curator's documents, by the curator's name. Their texts pair them."""
    if len(work) < 2:
        raise InputError("Agreement needs the work of two curators or more.")
    finished = {name: _finished(name, documents, notify) for name, documents in work.items()}
    type_names = _type_names(finished)
    texts: dict[tuple[str, int], AnnotatedText] = {}
    for curator, documents in finished.items():
        # A file may hold one text twice, as a corpus of sentences does. Those pair by their ids.
        copies = Counter[str]()
        for document in sorted(documents, key=lambda document: document.id):
            copies[text := pairing_text(document)] += 1
            shared = texts.setdefault((text, copies[text]), AnnotatedText(len(texts), text, {}))
            shared.by_curator[curator] = Annotation.of_document(document, type_names)
    _tell_of_unpaired(finished, notify)
    agreement, _ = measure_agreement(texts.values(), list(work))
    return agreement


def _finished(curator: str, documents: Iterable[Document], notify: Notify) -> list[Document]:
    given = list(documents)
    finished = [
        document
        for document in given
        if document.mentions is not None and document.meta.get(CURATION) != UNFINISHED
    ]
    if left_out := len(given) - len(finished):
        notify(f"{curator}: unlabelled or unfinished documents, which are left out: {left_out:,}.")
    return finished


def _type_names(work: Mapping[str, Sequence[Document]]) -> dict[str, str]:
    """Gives one spelling to types that differ only in letter case, unless a file has both."""
    names_by_curator = [
        {mention.type for document in documents for mention in document.mentions or []}
        | {name for document in documents for name in document.labelled_types or []}
        for documents in work.values()
    ]
    distinct = {
        folded
        for names in names_by_curator
        for folded, count in Counter(map(str.casefold, names)).items()
        if count > 1
    }
    spellings: dict[str, str] = {}
    return {
        name: spellings.setdefault(name.casefold(), name)
        for name in sorted(set().union(*names_by_curator))
        if name.casefold() not in distinct
    }


def _tell_of_unpaired(work: Mapping[str, Sequence[Document]], notify: Notify) -> None:
    texts = {name: set(map(pairing_text, documents)) for name, documents in work.items()}
    holders = Counter(text for own_texts in texts.values() for text in own_texts)
    unpaired = {
        name: [document.id for document in documents if holders[pairing_text(document)] == 1]
        for name, documents in work.items()
    }
    for name, ids in unpaired.items():
        if ids:
            notify(f"{name}: {counted(len(ids), 'document')} that nobody else has finished.")
    id_holders = Counter(document_id for ids in unpaired.values() for document_id in set(ids))
    if differing := sorted(name for name, count in id_holders.items() if name and count > 1):
        notify(
            f"The files have different texts under {counted(len(differing), 'id')} "
            f"({', '.join(differing[:_NAMED_DOCUMENTS])}), so offsets cannot be compared there."
        )
