"""What can be explored, who may read it, and the indexes that are open."""

import hashlib
from collections.abc import Generator, Hashable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Literal

from cachetools import TTLCache
from pydantic import BaseModel, Field

from bioner_core.curation.project_types import active_types
from bioner_core.documents import Document
from bioner_core.entity_types import common_name
from bioner_core.errors import BionerError, Notify
from bioner_core.findings import sources
from bioner_core.findings.building import Building, build_in_folder, build_in_memory
from bioner_core.findings.index import FindingsIndex
from bioner_core.findings.preparing import USUAL_RELATER, Preparation
from bioner_core.findings.project_source import project_collection
from bioner_core.linking.linker import linker_of
from bioner_core.linking.store import Vocabularies, Vocabulary
from bioner_core.models.relation_model import RelationModel
from bioner_ui.web.caller import Caller
from bioner_ui.web.tag.results import results_named
from bioner_ui.web.tag.running import read_uploads

_OPEN: TTLCache[Hashable, "OpenSource"] = TTLCache(maxsize=24, ttl=3600)
_LOCK = Lock()
_SAMPLE_KEY = "sample"


class FindingsSource(BaseModel, frozen=True):
    kind: Literal["sample", "tagged", "project", "folder", "files"]
    name: str = Field("", max_length=4096)
    """The id of the Tag tab's results or of a project, or a folder's path."""
    model: str = ""
    """Of the Tag tab's results, whose."""
    uploads: tuple[str, ...] = ()


class NotOpenError(BionerError):
    """The page opens the source again, and then repeats its question."""


@dataclass(frozen=True, slots=True)
class OpenSource:
    index: FindingsIndex
    title: str
    colours: dict[str, str]
    """A project's own, by type."""
    is_teams_gold: bool


def may_open_folders(caller: Caller) -> bool:
    """A folder could hold anybody's files, so only those who run the server may name one."""
    return caller.hosting.is_personal


def opened(caller: Caller, source: FindingsSource) -> OpenSource:
    key = _key(caller, source)
    with _LOCK:
        if (found := _OPEN.get(key)) is None:
            raise NotOpenError("These findings are no longer open. Choose their source again.")
        # Storing it again keeps it for another hour.
        _OPEN[key] = found
    return found


def open_source(caller: Caller, source: FindingsSource) -> Generator[str, None, OpenSource]:
    """A project or a folder is checked for changes. The other sources have none."""
    key, colours, is_teams_gold = _key(caller, source), {}, False
    with _LOCK:
        if source.kind not in ("project", "folder") and (found := _OPEN.get(key)):
            return found
    if source.kind == "project":
        with caller.services.visible_project(source.name) as project:
            title, types = project.settings.name, active_types(project)
            is_teams_gold = project.seat.desk == "gold"
        colours = {common_name(listed.name): listed.colour for listed in types}
        building = _project_index(caller, project.id, key)
    elif source.kind == "folder":
        folder = Path(source.name.strip().strip("\"'")).expanduser().resolve()
        collection = sources.folder_collection(folder, _default_vocabularies(caller))
        title, building = folder.name, build_in_folder(collection, _cache(caller, "folder", folder))
    elif source.kind == "tagged":
        title, building = "The Tag tab's results", _given_index(caller, source)
    elif source.kind == "files":
        title = ", ".join(Path(upload).name for upload in source.uploads)
        building = _given_index(caller, source)
    else:
        title, building = "Invented abstracts", _sample_index(caller)
    found = OpenSource((yield from building), title, colours, is_teams_gold)
    with _LOCK:
        _OPEN[key] = found
    return found


def _key(caller: Caller, source: FindingsSource) -> Hashable:
    """Checks the caller's right to the source, at every question."""
    if source.kind == "sample":
        return _SAMPLE_KEY
    if source.kind == "project":
        # Curators of one project see different things, and never one another's index.
        with caller.services.visible_project(source.name) as project:
            return str(project.path), project.seat.desk, project.layer, project.seat.own_layer
    if source.kind == "folder" and not may_open_folders(caller):
        raise BionerError("Only the owner of this computer can open its folders. Upload the files.")
    return caller.services.folder, source


def _cache(caller: Caller, prefix: str, key: object) -> Path:
    root = caller.services.workspace.indexes_folder
    sources.remove_unused_indexes(root)
    return root / f"{prefix}-{hashlib.sha256(ascii(key).encode()).hexdigest()[:16]}"


def _default_vocabularies(caller: Caller) -> list[Vocabulary]:
    return [vocabulary for vocabulary in caller.services.vocabularies() if vocabulary.is_default]


def _charge(caller: Caller, document: Document, model: RelationModel | None = None) -> None:
    names = len({mention.text for mention in document.mentions or []})
    caller.quota.charge_work(len(document.text), *filter(None, [model]), linked_names=names)


def _project_index(caller: Caller, project_id: str, key: Hashable) -> Building:
    collection = yield from project_collection(
        partial(caller.services.visible_project, project_id),
        caller.services.vocabulary,
        caller.services.relation_model,
        partial(_charge, caller),
    )
    return (yield from build_in_folder(collection, _cache(caller, f"project-{project_id}", key)))


def given_documents(caller: Caller, source: FindingsSource, notify: Notify) -> list[Document]:
    """Those of the Tag tab's results, or of uploaded files."""
    if source.kind == "files" and source.uploads:
        return read_uploads(caller, source.uploads, notify)
    results = results_named(source.name)
    if not (results and source.model in results.tagged):
        raise BionerError("The server no longer has those results. Press Tag for new ones.")
    return results.tagged[source.model]


def _given_index(caller: Caller, source: FindingsSource) -> Building:
    notices: list[str] = []
    documents = given_documents(caller, source, notices.append)
    if all(document.mentions is None for document in documents):
        raise BionerError("These files have no mentions. Tag them in the Tag tab, and come back.")
    linker = linker_of(("", vocabulary) for vocabulary in _default_vocabularies(caller))
    # The Tag tab has a choice of its own for whether to give ids.
    has_relations = any(document.relations for document in documents)
    relaters = [] if has_relations else [caller.services.relation_model(USUAL_RELATER)]
    preparation = Preparation(linker if source.kind == "files" else None, relation_models=relaters)
    for document in documents if preparation.linker or relaters else ():
        _charge(caller, document, *relaters)
    return build_in_memory(sources.documents_collection(documents, linker, preparation, notices))


def _sample_index(caller: Caller) -> Building:
    """Everybody shares it, so it is made with nothing but what is bundled or public."""
    public = Vocabularies().available(lambda notice: None, only_public=True)
    linker = linker_of(("", vocabulary) for vocabulary in public if vocabulary.is_default)
    yield "Tagging the sample"
    tagged = caller.services.tagger("default").tag(sources.sample_documents())
    preparation = Preparation(relation_models=[caller.services.relation_model(USUAL_RELATER)])
    collection = sources.documents_collection(map(linker.linked, tagged), linker, preparation)
    return (yield from build_in_memory(collection))
