"""A release: the project's gold under a name, frozen, with its splits and its dataset card."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bioner_core import paths
from bioner_core.curation import gold
from bioner_core.curation.exporting import curated_document
from bioner_core.curation.project import Project, now
from bioner_core.curation.team.dataset_card import dataset_card
from bioner_core.curation.team.members import members
from bioner_core.curation.team.splits import SPLITS, SplitPlan, deal_splits
from bioner_core.documents import Document
from bioner_core.errors import InputError, Notify
from bioner_core.formats import FORMATS, format_function
from bioner_core.formats.jsonl import document_to_json, json_to_document
from bioner_core.formats.writing import write

_NAME = re.compile(r"\w[\w .+-]{0,59}")
_GUIDELINE_VERSION = "guideline_version"
"""The key in a released document's `meta`."""


@dataclass(frozen=True, slots=True)
class Release:
    name: str
    at: str
    author: str
    documents: dict[str, int]
    """By split."""
    curators: list[str]
    """Those whose own layers it holds."""
    plan: SplitPlan


def releases(project: Project) -> list[Release]:
    """Newest first."""
    listed = []
    for row in project.rows("SELECT id, name, at, author, plan FROM releases ORDER BY id DESC"):
        query = "SELECT part, documents FROM release_parts WHERE release = ? AND is_gold = ?"
        splits, curators = (
            dict(map(tuple, project.rows(query, row["id"], is_gold))) for is_gold in (True, False)
        )
        listed.append(
            Release(
                *(row["name"], row["at"], row["author"]),
                documents={split: splits.get(split, 0) for split in SPLITS},
                curators=sorted(curators),
                plan=SplitPlan.model_validate_json(row["plan"]),
            )
        )
    return listed


def make_release(project: Project, name: str, plan: SplitPlan) -> Release:
    name = " ".join(name.split())
    if not _NAME.fullmatch(name):
        raise InputError("A release needs a name of up to 60 letters, digits, spaces, . _ + and -.")
    _check_free(project, name)
    with project.transaction():
        splits = deal_splits(project, set(gold.gold_document_ids(project)), plan)
    # The long part holds no lock, so curators work on. It reads one unchanging state.
    with project.transaction(writing=False):
        ids = [document for document in gold.gold_document_ids(project) if document in splits]
        if not ids:
            raise InputError("No document is gold yet, so there is nothing to release.")
        frozen = {document: _frozen(project, document) for document in ids}
        by_split = {
            split: {document: frozen[document] for document in ids if splits[document] == split}
            for split in SPLITS
        }
        parts = [_part(split, True, held.values()) for split, held in by_split.items()]
        for member in members(project):
            members_layer = project.in_layer(member.layer)
            finished = (document for document in ids if _is_counted(members_layer, document))
            parts.append(
                _part(member.label, False, (_frozen(members_layer, each) for each in finished))
            )
        card = dataset_card(project, name, by_split, plan)
        guideline = project.settings.guideline
    with project.transaction():
        _check_free(project, name)
        release = project.insert(
            "releases",
            name=name,
            at=now(),
            author=project.curator,
            plan=plan.model_dump_json(),
            card=card,
            guideline=guideline,
        )
        for part in parts:
            if part["documents"]:
                project.insert("release_parts", release=release, **part)
    return releases(project)[0]


def _check_free(project: Project, name: str) -> None:
    if project.value("SELECT 1 FROM releases WHERE name = ?", name):
        raise InputError(f"There is a release “{name}” already, and a release never changes.")


def _is_counted(own: Project, document: int) -> bool:
    query = """SELECT 1 FROM assignments JOIN progress USING (document, layer)
        WHERE document = ? AND layer = ? AND status = 'finished'"""
    return bool(own.value(query, document, own.layer))


def _frozen(project: Project, document_id: int) -> Document:
    document = curated_document(project, document_id, lambda notice: None, only_finished=True)
    document, sign_off = gold.only_decisions(document), gold.read_gold(project, document_id)
    if sign_off and sign_off.guideline:
        return replace(document, meta=document.meta | {_GUIDELINE_VERSION: sign_off.guideline})
    return document


def _part(name: str, is_gold: bool, documents: Iterable[Document]) -> dict[str, Any]:
    """A row of `release_parts`. Its content is our JSON Lines, compressed."""
    lines = [json.dumps(document_to_json(document), default=str) for document in documents]
    content = zlib.compress("\n".join(lines).encode())
    return {"part": name, "is_gold": is_gold, "documents": len(lines), "content": content}


def release_card(project: Project, name: str) -> str:
    """In Markdown."""
    return str(project.value("SELECT card FROM releases WHERE id = ?", _release_id(project, name)))


def delete_release(project: Project, name: str) -> None:
    """Its documents keep their splits in later releases."""
    project.db.execute("DELETE FROM releases WHERE id = ?", [_release_id(project, name)])


def _release_id(project: Project, name: str) -> int:
    if release := project.value("SELECT id FROM releases WHERE name = ?", name):
        return int(release)
    known = ", ".join(listed.name for listed in releases(project)) or "none yet"
    raise InputError(f"There is no release “{name}”. Releases: {known}.")


def export_release(
    project: Project, name: str, target: Path, format: str, *, with_curators: bool, notify: Notify
) -> int:
    """Writes a zip of the splits, the card and the guideline. Returns the number of documents."""
    format_function(format, "writer")
    release, notices = _release_id(project, name), list[str]()
    card, guideline = project.rows("SELECT card, guideline FROM releases WHERE id = ?", release)[0]
    query = "SELECT part, is_gold, content FROM release_parts WHERE release = ? AND (is_gold OR ?)"
    with (
        paths.replacing(target) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED) as archive,
        TemporaryDirectory() as folder,
    ):
        archive.writestr("README.md", card)
        if guideline:
            archive.writestr("guideline.md", guideline)
        for part, is_gold, content in project.rows(query, release, with_curators):
            documents = map(
                json_to_document, map(json.loads, zlib.decompress(content).splitlines())
            )
            stem = re.sub(r"[^\w.@-]+", "-", part).strip("-.") or "curator"
            file = Path(folder, f"{stem}{FORMATS[format].suffixes[0]}")
            inner_name = file.name if is_gold else f"curators/{file.name}"
            write(documents, file, format, notify=notices.append)
            archive.write(file, inner_name)
            file.unlink()
            for notice in notices:
                notify(f"{inner_name}: {notice}")
            notices.clear()
    query = "SELECT sum(documents) FROM release_parts WHERE release = ? AND is_gold"
    return int(project.value(query, release))
