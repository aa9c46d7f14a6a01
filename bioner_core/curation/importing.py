"""Getting documents into a project, and saying what became of each."""

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from bioner_core import pubmed
from bioner_core.curation.decisions import NO_CONCEPT, NO_ID, Decision, Key, write_decision
from bioner_core.curation.described_types import tagging_models
from bioner_core.curation.edits import mark_finished
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import ids_for_import
from bioner_core.curation.suggestions import Suggestion, Tagging, store_tagging
from bioner_core.documents import Document, Mention
from bioner_core.errors import InputError
from bioner_core.formats.jsonl import document_to_json
from bioner_core.formats.listing import without_companions
from bioner_core.formats.reading import stream
from bioner_core.limits import Limits

MentionsAre = Literal["auto", "suggestions", "confirmed", "finished"]
"""What a file's mentions become. "auto" makes suggestions of those that have a score."""

CURATION = "curation"
"""The key in `meta` under which an export says how a document or mention was curated."""
_DOCUMENTS_AT_ONCE = 200
_OPENING_CHARS = 160


@dataclass
class ImportReport:
    added: int = 0
    duplicates: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


@dataclass
class Importer:
    project: Project
    mentions_are: MentionsAre = "auto"
    report: ImportReport = field(default_factory=ImportReport)

    def add_files(
        self, files: Sequence[Path], format: str | None = None, *, upload: bool = False
    ) -> None:
        for path in map(Path, without_companions(map(os.fspath, files))):
            documents = stream(
                path,
                format,
                name=path.name if upload else None,
                upload=upload,
                notify=self.report.notices.append,
                on_failure=lambda error: self.report.failures.append(str(error)),
            )
            self.add(documents, source=path.name)

    def add_pubmed(self, ids: str) -> None:
        wanted, invalid = pubmed.parse_ids(ids)
        self.report.failures += [f"“{word[:40]}” is not a PubMed id." for word in invalid]
        present = {
            pmid
            for pmid in wanted
            if self.project.value("SELECT 1 FROM documents WHERE name = ?", pmid)
        }
        self.report.duplicates += [f"{pmid} is in the project already." for pmid in sorted(present)]
        documents = pubmed.fetch(
            [pmid for pmid in wanted if pmid not in present],
            notify=self.report.notices.append,
            on_failure=self.report.failures.append,
        )
        self.add(documents, source="PubMed")

    def add(self, documents: Iterable[Document], *, source: str) -> None:
        """The documents before a fault in a file are kept, and the fault is listed."""
        limits = Limits.from_environment()
        held: list[Document] = []
        found: set[str] = set()
        # A finished document with no list of types is labelled for those of its whole file.
        unlisted: list[int] = []
        try:
            for document in documents:
                limits.check("document_chars", len(document.text), "A document", source=source)
                found.update(mention.type for mention in document.mentions or [])
                held.append(document)
                if len(held) == _DOCUMENTS_AT_ONCE:
                    batch, held = held, []
                    unlisted += self._store(batch, source)
        except (InputError, OSError) as error:
            self.report.failures.append(str(error))
        unlisted += self._store(held, source)
        with self.project.transaction():
            ids = ids_for_import(self.project, sorted(found)) if unlisted else {}
            for document_id in unlisted:
                mark_finished(self.project, document_id, [ids[name] for name in sorted(found)])

    def _store(self, documents: list[Document], source: str) -> list[int]:
        """Short transactions, so that a curator's edit never waits long for an import."""
        unlisted = []
        with self.project.transaction():
            names = [m.type for d in documents for m in d.mentions or []]
            names += [name for d in documents for name in d.labelled_types or []]
            ids = ids_for_import(self.project, [name.strip() for name in names])
            for document in documents:
                mentions, document = self._without_repeats(document)
                if (document_id := self._store_text(document)) is None:
                    continue
                self._store_mentions(document_id, mentions, ids, source, document)
                if self._is_finished(document):
                    types = [ids[name.strip()] for name in document.labelled_types or []]
                    mark_finished(self.project, document_id, types)
                    unlisted += [document_id] * (document.labelled_types is None)
        return unlisted

    def _without_repeats(self, document: Document) -> tuple[list[Mention], Document]:
        """Two mentions of one span and type are one here. Relations follow the one that stays."""
        kept: dict[object, Mention] = {}
        renamed = {}
        for mention in document.mentions or []:
            first = kept.setdefault((*mention.ranges, mention.type), mention)
            if first is not mention:
                renamed[mention.id] = first.id
                ids = list(dict.fromkeys(first.concept_ids + mention.concept_ids))
                kept[*mention.ranges, mention.type] = replace(first, concept_ids=ids)
                self.report.notices.append(
                    f"Document {document.id} marks “{mention.text[:60]}” at {mention.start} twice. "
                    "The two are joined."
                )
        relations = [
            replace(r, head=renamed.get(r.head, r.head), tail=renamed.get(r.tail, r.tail))
            for r in document.relations
        ]
        return list(kept.values()), replace(document, relations=relations) if renamed else document

    def _store_text(self, document: Document) -> int | None:
        project, report = self.project, self.report
        if not document.text.strip():
            report.failures.append(f"Document {document.id} has no text.")
            return None
        digest = hashlib.sha256(document.text.encode()).digest()
        if (
            same := project.value("SELECT name FROM documents WHERE text_hash = ?", digest)
        ) is not None:
            unused = " Its mentions were not added." * bool(document.mentions)
            subject = f"Document {document.id}" if document.id else f"“{document.text[:40]}…”"
            report.duplicates.append(f"{subject} has the same text as document {same}.{unused}")
            return None
        if document.id and project.value("SELECT 1 FROM documents WHERE name = ?", document.id):
            report.notices.append(f"Another document has the id {document.id}. Both are kept.")
        opening = " ".join(document.text[: 2 * _OPENING_CHARS].split())[:_OPENING_CHARS]
        document_id = project.insert(
            "documents", name=document.id, opening=opening, text_hash=digest
        )
        if not document.id:
            project.db.execute(
                "UPDATE documents SET name = 'text-' || id WHERE id = ?", [document_id]
            )
        whole = document_to_json(replace(document, mentions=None, meta=_own_meta(document)))
        details = {key: whole[key] for key in ("passages", "relations", "meta") if key in whole}
        project.insert(
            "texts",
            document=document_id,
            text=document.text,
            details=json.dumps(details, default=str),
        )
        report.added += 1
        for model in tagging_models(project):
            if model != project.setting("model") or not self._is_annotated(document):
                project.insert("tagging_queue", document=document_id, model=model)
        return document_id

    def _store_mentions(
        self,
        document_id: int,
        mentions: list[Mention],
        type_ids: dict[str, int],
        source: str,
        document: Document,
    ) -> None:
        suggestions = []
        for mention in mentions:
            key = Key(
                mention.start, mention.end, type_ids[mention.type.strip()], tuple(mention.fragments)
            )
            meta = _own_meta(mention)
            meta |= (
                {"candidates": list(map(asdict, mention.candidates))} if mention.candidates else {}
            )
            note, doubt = str(meta.pop("note", "")), meta.pop("doubt", False) in (True, "true")
            has_none = meta.pop(NO_CONCEPT, False) in (True, "true", "True")
            ids = mention.concept_ids or [NO_ID] * has_none
            origin = self.project.insert(
                "origins",
                document=document_id,
                mention_id=mention.id,
                score=mention.score,
                meta=json.dumps(meta, default=str),
            )
            suggested = self._is_suggestion(mention, document)
            if suggested:
                suggestions.append(Suggestion(key, mention.score, ids, origin))
            if note or doubt or not suggested:
                decision = Decision(
                    **key._asdict(),
                    status="open" if suggested else "accepted",
                    how="bulk" if mention.meta.get(CURATION) == "bulk" else "imported",
                    note=note,
                    doubt=doubt,
                    concept_ids=tuple(ids),
                    origin=origin,
                )
                write_decision(self.project, document_id, key, decision)
        if suggestions:
            types = sorted({suggestion.key.type for suggestion in suggestions})
            store_tagging(self.project, document_id, Tagging(source, types, suggestions))

    def _is_annotated(self, document: Document) -> bool:
        return bool(document.mentions) or self._is_finished(document)

    def _is_finished(self, document: Document) -> bool:
        exported = self.mentions_are == "auto" and document.meta.get(CURATION) == "finished"
        return document.mentions is not None and (exported or self.mentions_are == "finished")

    def _is_suggestion(self, mention: Mention, document: Document) -> bool:
        if self.mentions_are != "auto":
            return self.mentions_are == "suggestions"
        if CURATION in document.meta:
            return mention.meta.get(CURATION) == "suggested"
        return mention.score is not None


def _own_meta(owner: Document | Mention) -> dict[str, object]:
    return {key: value for key, value in owner.meta.items() if key != CURATION}
