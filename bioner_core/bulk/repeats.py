"""Finding the document ids that are in more than one file, at eight bytes a document."""

import hashlib
from array import array
from collections.abc import Sequence
from pathlib import Path

from bioner_core.text.plurals import counted

_HASHED = 1 << 63
_MAX_EXAMPLES = 10


class PartIds:
    """The ids of a part's files. A PMID stays a number, so that it can be named later."""

    def __init__(self) -> None:
        self._of_earlier_files, self._of_this_file = array("Q"), array("Q")

    def add(self, document_id: str) -> None:
        if len(document_id) < 18 and document_id.isascii() and _is_number(document_id):
            self._of_this_file.append(int(document_id))
        else:
            digest = hashlib.blake2b(document_id.encode(errors="replace"), digest_size=8).digest()
            self._of_this_file.append(int.from_bytes(digest) | _HASHED)

    def end_file(self) -> None:
        """Repeats within one file are dropped here, since the file's reader reports them."""
        import numpy as np

        self._of_earlier_files.frombytes(np.unique(self._of_this_file).tobytes())
        self._of_this_file = array("Q")

    def to_bytes(self) -> bytes:
        return self._of_earlier_files.tobytes()


def _is_number(text: str) -> bool:
    return text.isdecimal() and str(int(text)) == text


def repeats_notice(files: Sequence[Path]) -> str | None:
    """`files` each hold a `PartIds`."""
    # It is slow to import, and every command loads this module.
    import numpy as np

    if not files:
        return None
    ids = np.concatenate([np.fromfile(file, np.uint64) for file in files])
    ids.sort()
    repeated = np.unique(ids[1:][ids[1:] == ids[:-1]])
    if not len(repeated):
        return None
    numbers = ", ".join(
        str(number) for number in repeated[:_MAX_EXAMPLES].tolist() if number < _HASHED
    )
    examples = f", such as {numbers}" if numbers else ""
    return (
        f"Repeated in more than one file: {counted(len(repeated), 'document id')}{examples}. "
        "Every version is kept. Of a record that PubMed has revised, the latest file's is current."
    )
