"""Records from PubMed as the Tag tab's input."""

from dataclasses import dataclass, field

from bioner_core.documents import Document
from bioner_core.errors import InputError, Notify
from bioner_core.fetching.pubmed import not_an_id, parse_ids, stream_records
from bioner_core.models.chat_client import STOP
from bioner_ui.web.caller import Caller
from bioner_ui.web.pubmed_calls import expected_chars


@dataclass
class PubMedInput:
    """It keeps what it has downloaded, so that trying another model asks nothing of NCBI."""

    ids: str
    full_text: bool
    _documents: list[Document] = field(default_factory=list)
    _notices: list[str] = field(default_factory=list)

    def documents(self, caller: Caller, notify: Notify) -> list[Document]:
        documents, notices = self._documents, self._notices
        if not documents:
            documents, notices = self._download(caller)
        for notice in notices:
            notify(notice)
        return documents

    def _download(self, caller: Caller) -> tuple[list[Document], list[str]]:
        caller.quota.check_size(expected_chars(self.ids, full_text=self.full_text))
        wanted, others = parse_ids(self.ids)
        documents: list[Document] = []
        notices, stop = list(map(not_an_id, others)), STOP.get()
        try:
            for document in stream_records(
                wanted, full_text=self.full_text, notify=notices.append, on_missing=notices.append
            ):
                if stop and stop.is_set():
                    break
                documents.append(document)
            else:
                self._documents, self._notices = documents, notices
        except InputError as error:
            notices.append(str(error))
        if not documents:
            raise InputError(" ".join(notices[-5:]) or "Give a search or some ids.")
        return documents, notices
