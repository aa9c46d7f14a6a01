"""Getting documents into a project, and saying what became of each."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from bioner_core.curation import gold, whole_file
from bioner_core.curation.admission import Admission
from bioner_core.curation.attributes import add_imported_attributes
from bioner_core.curation.decisions import NO_ID, Decision, Key, write_decision
from bioner_core.curation.described_types import tagging_models
from bioner_core.curation.import_report import ImportReport
from bioner_core.curation.project import Project, text_hash
from bioner_core.curation.project_terms import TERMS
from bioner_core.curation.project_types import ids_for_import
from bioner_core.curation.record_versions import PUBMED_FORMATS
from bioner_core.curation.relations import add_imported_types
from bioner_core.curation.sections import set_finished
from bioner_core.curation.suggestions import Suggestion, Tagging, store_tagging
from bioner_core.documents import CURATION, Document, Mention
from bioner_core.errors import InputError
from bioner_core.fetching import pubmed
from bioner_core.formats.attributes import ATTRIBUTE_SCORES, ATTRIBUTES
from bioner_core.formats.jsonl import document_to_json
from bioner_core.formats.listing import without_companions
from bioner_core.formats.reading import SeenIds, stream
from bioner_core.limits import Limits
from bioner_core.linking.concepts import NO_CONCEPT
from bioner_core.linking.scores import LIKELY_SCORE
from bioner_core.text.outline import outline
from bioner_core.text.plurals import counted
from bioner_core.text.ranges import overlaps, union

_DOCUMENTS_AT_ONCE = 200
_OPENING_CHARS = 160
_STORED_DETAILS = ("passages", "relations", "unlabelled_ranges", "meta")
# Each remark is reported once for a file, with the number of documents that it applies to.
_NOT_FINISHED = "stayed unfinished, having suggestions or being marked as unfinished"
_SCORED_CONFIRMED = "had mentions with a model's scores. They are confirmed, as you asked"


class _StoppedError(Exception):
    """The curator has stopped the import."""


@dataclass
class Importer:
    """Each document is stored whole, so an import that was stopped or killed can be run again."""

    project: Project
    mentions_are: gold.MentionsAre = "auto"
    should_stop: Callable[[], bool] = lambda: False
    report: ImportReport = field(default_factory=ImportReport)
    keep_duplicates: bool = False
    """Whether a paper is added though another source has given it. The same text never is."""
    _member_names: dict[bytes, str] = field(default_factory=dict, init=False)
    """For each text that is read but not yet stored, by hash: its file in a folder or archive."""
    _type_ids: dict[str, int] = field(default_factory=dict, init=False)
    _remarks: Counter[str] = field(default_factory=Counter, init=False)
    _doubtful_mentions: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        self._admission = Admission(self.project, self.report, keep_duplicates=self.keep_duplicates)

    def add_files(
        self, files: Sequence[Path], format: str | None = None, *, upload: bool = False
    ) -> None:
        for path in map(Path, without_companions(map(os.fspath, files))):
            self.add(self._read(path, format, upload=upload), source=path.name)

    def _read(self, path: Path, format: str | None, *, upload: bool) -> Iterator[Document]:
        formats: list[str] = []
        files: list[str] = []
        seen = SeenIds()
        for document in stream(
            path,
            format,
            name=path.name if upload else None,
            upload=upload,
            notify=self.report.notices.append,
            on_failure=lambda error: self.report.failures.append(str(error)),
            on_format=formats.append,
            on_pubmed_row=self._note_record,
            on_file=files.append,
            seen=seen,
        ):
            # Stops the reader from reporting a repeated id, which `Admission` does later.
            seen.hashes.clear()
            if len(files) > 1 or path.is_dir():
                self._member_names.setdefault(text_hash(document.text), Path(files[-1]).name)
            if formats[-1] in PUBMED_FORMATS:
                self._note_record(document)
            yield document

    def _note_record(self, document: Document) -> None:
        self._admission.record_hashes.add(text_hash(document.text))

    def add_pubmed(self, ids: str, *, full_text: bool = False) -> None:
        """`ids` are PMIDs and PMC ids. With `full_text`, a PMID gives its full text if it can."""
        wanted, others = pubmed.parse_ids(ids)
        self.report.failures += map(pubmed.not_an_id, others)
        if not full_text:
            wanted = [pmid for pmid in wanted if not self._admission.has_abstract_of(pmid)]
        documents = pubmed.stream_records(
            wanted,
            full_text=full_text,
            notify=self.report.notices.append,
            on_missing=self.report.failures.append,
        )
        self.add(documents, source="PubMed")

    def add(self, documents: Iterable[Document], *, source: str) -> None:
        """The documents before a fault in a file are kept, and the fault is listed."""
        held: list[Document] = []
        try:
            checked = self._checked(documents, source)
            for document in whole_file.completed(checked, self.mentions_are):
                self._check_stop()
                held.append(document)
                if len(held) == _DOCUMENTS_AT_ONCE:
                    batch, held = held, []
                    self._store(batch, source)
        except (InputError, OSError) as error:
            self.report.failures.append(str(error))
        except _StoppedError:
            self.report.stopped = True
        self._store(held, source)
        for remark, count in self._remarks.items():
            self.report.notices.append(f"{source}: {counted(count, 'document')} {remark}.")
        if self._doubtful_mentions:
            self.report.notices.append(
                f"{source}: the concept ids of {counted(self._doubtful_mentions, 'mention')} "
                f"scored under {LIKELY_SCORE}, and are left open. Set the queue to “Lacking ids” "
                "to settle them. An id with no score is taken as it is."
            )
        self._remarks.clear()
        self._doubtful_mentions = 0

    def _checked(self, documents: Iterable[Document], source: str) -> Iterator[Document]:
        limits = Limits.from_environment()
        self._check_stop()
        for document in documents:
            limits.check("document_chars", len(document.text), "A document", source=source)
            yield document
            self._check_stop()

    def _check_stop(self) -> None:
        if self.should_stop():
            raise _StoppedError

    def _store(self, documents: list[Document], source: str) -> None:
        """Short transactions, so that a curator's edit never waits long for an import."""
        self._type_ids = {}
        with self.project.transaction():
            for given in documents:
                mentions, document = self._without_repeats(given)
                # First, since a document that is not added must change nothing.
                if (document_id := self._store_text(document, source)) is None:
                    continue
                self._join_types(document)
                self._store_mentions(document_id, mentions, source)
                self._sign_off(document_id, document)

    def _join_types(self, document: Document) -> None:
        """Adds the document's entity types and relation types to the project."""
        names = [mention.type for mention in document.mentions or []]
        names = [name.strip() for name in [*names, *(document.labelled_types or [])]]
        if not self._type_ids.keys() >= set(names):
            # Earlier types are passed too, or one of them might be renamed to a new type's name.
            names = [*self._type_ids, *names]
            ids = ids_for_import(self.project, names)
            self._type_ids = {name: ids[name] for name in names}
        if document.relations:
            add_imported_types(self.project, document)

    def _sign_off(self, document_id: int, document: Document) -> None:
        types = tuple(self._type_ids[name.strip()] for name in document.labelled_types or [])
        if gold.is_finished(document, self.mentions_are):
            passed_over = tuple(union(document.unlabelled_ranges))
            sign_off = gold.SignOff(types=types, passed_over=passed_over)
            gold.mark_finished(self.project, document_id, sign_off)
        elif ranges := gold.finished_ranges(document, self.mentions_are):
            for section in outline(document, ranges):
                if overlaps(ranges, section.start, section.start + 1):
                    set_finished(self.project, document_id, section.start, section.end, types)
            gold.mark_started(self.project, document_id)
        elif document.mentions is not None and gold.is_said_finished(document, self.mentions_are):
            self._remarks[_NOT_FINISHED] += 1
        if any(
            gold.is_suggestion(mention) and not gold.is_suggestion(mention, self.mentions_are)
            for mention in document.mentions or []
        ):
            self._remarks[_SCORED_CONFIRMED] += 1

    def _without_repeats(self, document: Document) -> tuple[list[Mention], Document]:
        """Two mentions of one span and type are one here. Relations follow the one that stays."""
        kept: dict[object, Mention] = {}
        renamed = {}
        for mention in document.mentions or []:
            first = kept.setdefault((*mention.ranges, mention.type), mention)
            if first is not mention:
                renamed[mention.id] = first.id
                ids = list(dict.fromkeys(first.concept_ids + mention.concept_ids))
                candidates = first.candidates or mention.candidates
                joined = replace(first, concept_ids=ids, candidates=candidates)
                kept[*mention.ranges, mention.type] = joined
                self.report.notices.append(
                    f"Document {document.id} marks “{mention.text[:60]}” at {mention.start} twice. "
                    "The two are joined."
                )
        relations = [
            replace(
                relation,
                head=renamed.get(relation.head, relation.head),
                tail=renamed.get(relation.tail, relation.tail),
            )
            for relation in document.relations
        ]
        return list(kept.values()), replace(document, relations=relations) if renamed else document

    def _store_text(self, document: Document, source: str) -> int | None:
        """Returns the new document's id, or None if it is empty or a duplicate."""
        project, report = self.project, self.report
        if not document.text.strip():
            report.failures.append(f"Document {document.id} has no text.")
            return None
        digest = text_hash(document.text)
        source = self._member_names.pop(digest, source)
        if not self._admission.admits(document, source):
            return None
        opening = " ".join(document.text[: 2 * _OPENING_CHARS].split())[:_OPENING_CHARS]
        document_id = project.insert(
            "documents", name=document.id, opening=opening, text_hash=digest
        )
        if not document.id:
            project.db.execute(
                "UPDATE documents SET name = 'text-' || id WHERE id = ?", [document_id]
            )
        whole = document_to_json(
            replace(document, mentions=None, meta=_meta_without_mark(document))
        )
        details = {key: whole[key] for key in _STORED_DETAILS if key in whole}
        project.insert(
            "texts",
            document=document_id,
            text=document.text,
            details=json.dumps(details, default=str),
        )
        report.added += 1
        self._admission.remember(document, source, document_id)
        self._queue_for_tagging(document_id, document)
        return document_id

    def _queue_for_tagging(self, document_id: int, document: Document) -> None:
        """A document that came annotated skips the main model, but not the describing one."""
        project = self.project
        is_annotated = bool(document.mentions) or gold.is_finished(document, self.mentions_are)
        models = tagging_models(project)
        if not models and not is_annotated and project.settings.terms_summary.count:
            models = [TERMS]
        for model in models:
            if model != project.settings.model or not is_annotated:
                project.insert("tagging_queue", document=document_id, model=model)

    def _store_mentions(self, document_id: int, mentions: list[Mention], source: str) -> None:
        suggestions = []
        for mention in mentions:
            type_id = self._type_ids[mention.type.strip()]
            key = Key(mention.start, mention.end, type_id, tuple(mention.fragments))
            meta = _meta_without_mark(mention)
            if mention.candidates:
                meta["candidates"] = list(map(asdict, mention.candidates))
            if mention.attributes:
                meta |= {ATTRIBUTES: mention.attributes, ATTRIBUTE_SCORES: mention.attribute_scores}
                add_imported_attributes(self.project, mention)
            note, doubt = str(meta.pop("note", "")), meta.pop("doubt", False) in (True, "true")
            has_none = meta.pop(NO_CONCEPT, False) in (True, "true", "True")
            ids = mention.concept_ids or ([NO_ID] if has_none else [])
            origin = self.project.insert(
                "origins",
                document=document_id,
                mention_id=mention.id,
                score=mention.score,
                meta=json.dumps(meta, default=str),
            )
            suggested = gold.is_suggestion(mention, self.mentions_are)
            if gold.has_doubtful_ids(mention):
                # They stay among its candidates, and the type's vocabulary suggests afresh.
                ids = []
                self._doubtful_mentions += 1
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


def _meta_without_mark(owner: Document | Mention) -> dict[str, object]:
    return {key: value for key, value in owner.meta.items() if key != CURATION}
