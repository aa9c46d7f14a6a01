"""Labelled documents that a page names: uploads, or those that are finished in a project."""

from pydantic import BaseModel

from bioner_core.curation.exporting import finished_documents
from bioner_core.documents import Document
from bioner_core.errors import InputError, Notify
from bioner_core.formats.reading import with_labelled_types
from bioner_ui.web.caller import Caller
from bioner_ui.web.tag.running import read_uploads


class GoldSource(BaseModel):
    project_id: str = ""
    uploads: list[str] = []


def gold_documents(caller: Caller, source: GoldSource, notify: Notify) -> list[Document]:
    if source.project_id:
        with caller.services.project(source.project_id) as project:
            return finished_documents(project)
    if not source.uploads:
        raise InputError("Choose a labelled file, or a project with finished documents.")
    return with_labelled_types(read_uploads(caller, source.uploads, notify))
