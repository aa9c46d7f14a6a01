"""Whether an import adds a document, or the project has it already."""

from functools import cached_property

from bioner_core.curation.import_report import ImportedDuplicate, ImportReport, Outcome
from bioner_core.curation.project import Project, text_hash
from bioner_core.curation.record_versions import has_work, row_to_document, stored_version
from bioner_core.documents import CURATION, Document
from bioner_core.duplicates import Duplicate, DuplicateFinder, Paper
from bioner_core.passages import is_full_text

_IN_THE_PROJECT = "the project"
_OPENING_CHARS = 120
_STORED = "SELECT id, name, text, details FROM documents JOIN texts ON id = document"


class Admission:
    """No work is ever lost to a duplicate: neither the project's, nor the file's own mentions."""

    def __init__(self, project: Project, report: ImportReport, *, keep_duplicates: bool) -> None:
        self._project, self._report, self._keep_duplicates = project, report, keep_duplicates
        self._sources: dict[int, str] = {}
        self.record_hashes: set[bytes] = set()
        """The hashes of texts that are PubMed records, or a table's PMID and abstract."""

    @cached_property
    def _finder(self) -> DuplicateFinder:
        """Knows the project's papers, each by its document's id. Built only if a paper comes."""
        finder = DuplicateFinder()
        for document_id, *stored in self._project.db.execute(_STORED):
            if paper := Paper.of(row_to_document(*stored), self._source_of(document_id)):
                finder.add(paper, document_id)
        return finder

    def has_abstract_of(self, pmid: str) -> bool:
        """Whether the project has this abstract. If it does, it is reported as a duplicate."""
        for document_id, *stored in self._project.rows(f"{_STORED} WHERE name = ?", pmid):
            document = row_to_document(*stored)
            is_bare_title = [passage.type for passage in document.passages] == ["title"]
            if not is_full_text(document) and not is_bare_title:
                message = f"{pmid} is in the project already."
                self._report_duplicate(document, "PubMed", document_id, "PMID", "left out", message)
                return True
        return False

    def admits(self, document: Document, source: str) -> bool:
        """Whether to add it. Reports any duplicate, and removes a stored one that it supersedes."""
        project, digest = self._project, text_hash(document.text)
        if same_text := project.value("SELECT id FROM documents WHERE text_hash = ?", digest):
            reason = "its mentions were not added" if document.mentions else ""
            subject = f"Document {document.id}" if document.id else f"“{document.text[:40]}…”"
            message = f"{subject} has the same text as document {self._name(same_text)}."
            if reason:
                message += f" {reason.capitalize()}."
            self._report_duplicate(document, source, same_text, "text", "left out", message, reason)
            return False
        if digest in self.record_hashes and (earlier := stored_version(project, document)):
            return self._admits_revision(document, source, earlier)
        if duplicate := self._duplicate(Paper.of(document, source)):
            return self._admits_duplicate(document, duplicate)
        for _, *stored in project.rows(f"{_STORED} WHERE name = ? LIMIT 1", document.id):
            if is_full_text(row_to_document(*stored)) == is_full_text(document):
                self._report.notices.append(
                    f"Another document has the id {document.id}. Both are kept."
                )
        return True

    def remember(self, document: Document, source: str, document_id: int) -> None:
        self._sources[document_id] = source
        if paper := Paper.of(document, source):
            self._finder.add(paper, document_id)

    def _admits_revision(self, document: Document, source: str, earlier: int) -> bool:
        if has_work(self._project, earlier):
            message = (
                f"{document.id} is in the project with another text, which stays, as it is "
                "annotated. To take this version, remove that document and add this again."
            )
            self._report_duplicate(
                document, source, earlier, "PMID", "left out", message, "that version is annotated"
            )
            return False
        message = (
            f"{document.id} was in the project with another text, and no work in it. "
            "This version has replaced it."
        )
        self._report_duplicate(
            document,
            source,
            earlier,
            "PMID",
            "replaced the earlier one",
            message,
            "a revised record",
        )
        self._project.remove_document(earlier)
        return True

    def _duplicate(self, paper: Paper | None) -> Duplicate | None:
        while paper and (duplicate := self._finder.find(paper, position=0)):
            if self._name(duplicate.original_position) is not None:
                return duplicate
            # It has been removed or replaced since.
            self._finder.forget(duplicate.original_position)
        return None

    def _admits_duplicate(self, document: Document, duplicate: Duplicate) -> bool:
        earlier = duplicate.original_position
        outcome: Outcome = "both kept"
        if self._keep_duplicates:
            reason = "as you asked"
        elif document.mentions is not None or CURATION in document.meta:
            reason = "it is annotated, or comes from a project"
        elif duplicate.texts_differ:
            reason = "their texts differ"
        elif not duplicate.adds_abstract:
            outcome, reason = "left out", ""
        elif has_work(self._project, earlier):
            reason = "that one is annotated, and this one has an abstract"
        else:
            outcome, reason = "replaced the earlier one", "that had no abstract"
        self._report.duplicate_rows.append(ImportedDuplicate.of(duplicate, outcome, reason))
        if outcome == "replaced the earlier one":
            self._project.remove_document(earlier)
        return outcome != "left out"

    def _report_duplicate(
        self,
        document: Document,
        source: str,
        original: int,
        matched_by: str,
        outcome: Outcome,
        message: str,
        reason: str = "",
    ) -> None:
        end = document.passages[0].end if document.passages else len(document.text)
        opening = document.text[: min(end, _OPENING_CHARS)] + ("…" if end > _OPENING_CHARS else "")
        self._report.duplicate_rows.append(
            ImportedDuplicate(
                id=document.id,
                opening=opening,
                source=source,
                original_id=self._name(original) or "",
                original_source=self._source_of(original),
                matched_by=matched_by,
                outcome=outcome,
                reason=reason,
                message=message,
            )
        )

    def _name(self, document_id: int) -> str | None:
        name: str | None = self._project.value(
            "SELECT name FROM documents WHERE id = ?", document_id
        )
        return name

    def _source_of(self, document_id: int) -> str:
        return self._sources.get(document_id, _IN_THE_PROJECT)
