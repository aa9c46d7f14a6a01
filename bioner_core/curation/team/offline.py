"""Colleagues who work in another tool: sending them their texts, and taking in what they made."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from bioner_core.curation import gold
from bioner_core.curation.blindness import LAYERED_TABLES
from bioner_core.curation.concept_links import ConceptPlaces
from bioner_core.curation.decisions import NO_ID, Decision, Key, write_decision
from bioner_core.curation.edits import read_progress
from bioner_core.curation.project import Project, text_hash
from bioner_core.curation.project_types import active_types, ids_for_import
from bioner_core.curation.relations import add_imported_types, write_relation_decision
from bioner_core.curation.settings import MAX_RELATION_TYPE_CHARS
from bioner_core.curation.stored_documents import stored_document
from bioner_core.curation.team.assignments import assign
from bioner_core.curation.team.members import Member, add_member, member_named, members
from bioner_core.curation.team.merging import merge_waiting
from bioner_core.documents import CURATION, Document, Mention
from bioner_core.entity_types import common_name
from bioner_core.errors import InputError
from bioner_core.evaluation.pairing import pairing_text
from bioner_core.linking.concepts import NO_CONCEPT
from bioner_core.text.plurals import counted
from bioner_core.text.ranges import union

_DOCUMENTS_AT_ONCE = 20
_NAMED_DOCUMENTS = 5
# Why a document is left out. Each completes “3 documents were left out, as …”.
_UNKNOWN = "the project has no such text. Add the documents first, and change no character"
_UNFINISHED = "the file has them as unlabelled or unfinished"
_SUGGESTED = "they hold a model's suggestions. To take a model's output, say that it is one"
_BEGUN = "this curator has work in them already. Ask to replace that work, if you mean to"
_REPEATED = "the file has their text twice"


@dataclass
class WorkReport:
    imported: int = 0
    notices: list[str] = field(default_factory=list)


def texts_to_do(project: Project, name: str) -> list[Document]:
    """A member's unfinished documents, with nobody's mentions or relations."""
    query = """SELECT document FROM assignments LEFT JOIN progress USING (document, layer)
        WHERE layer = ? AND status IS NOT 'finished' ORDER BY document"""
    rows = project.rows(query, member_named(project, name).layer)
    if not rows:
        raise InputError(f"{name} has no unfinished document. Share some out first.")
    return [replace(stored_document(project, document), relations=[]) for (document,) in rows]


def import_work(
    project: Project,
    name: str,
    documents: Iterable[Document],
    *,
    by_model: bool = False,
    replacing: bool = False,
) -> WorkReport:
    """Takes the documents as this curator's finished work. A new name joins the team."""
    importer = _WorkImporter(project, by_model=by_model, replacing=replacing)
    # All are read first, so that a fault in the file leaves the project as it was.
    usable = list(importer.usable(documents))
    if not usable:
        raise InputError(" ".join(importer.notices()) or "The file has no document.")
    member = _member_for(project, name.strip(), by_model=by_model)
    importer.join_types([document for _, document in usable])
    imported = 0
    for first in range(0, len(usable), _DOCUMENTS_AT_ONCE):
        with project.transaction():
            for document_id, document in usable[first : first + _DOCUMENTS_AT_ONCE]:
                imported += importer.store(member, document_id, document)
    merge_waiting(project)
    return WorkReport(imported, importer.notices())


def _member_for(project: Project, name: str, *, by_model: bool) -> Member:
    for member in members(project):
        if member.name.casefold() == name.casefold():
            if (member.kind == "model") != by_model:
                what = "a person" if by_model else "a model"
                raise InputError(f"“{member.name}” is {what} in this team. Choose another name.")
            return member
    return add_member(project, name, "curator", "model" if by_model else "file")


class _WorkImporter:
    def __init__(self, project: Project, *, by_model: bool, replacing: bool) -> None:
        self._project, self._by_model, self._replacing = project, by_model, replacing
        self._left_out: dict[str, list[str]] = {}
        self._remarks: list[str] = []
        self._lost_relations = 0
        self._type_ids: dict[str, int] = {}
        self._file_types: list[str] = []

    def usable(self, documents: Iterable[Document]) -> Iterator[tuple[int, Document]]:
        """Each finished document, with the id of the project's document that has its text."""
        seen = set()
        for document in documents:
            query = "SELECT id FROM documents WHERE text_hash = ?"
            document_id = self._project.value(query, text_hash(document.text))
            document_id = document_id or self._by_loose_hash.get(_loose_hash(document))
            if not document_id:
                self._leave_out(document, _UNKNOWN)
            elif document.mentions is None or not (
                self._by_model or gold.is_finished(document, "finished")
            ):
                self._leave_out(document, _UNFINISHED)
            elif not self._by_model and any(map(gold.is_suggestion, document.mentions)):
                self._leave_out(document, _SUGGESTED)
            elif document_id in seen:
                self._leave_out(document, _REPEATED)
            else:
                seen.add(document_id)
                yield document_id, document

    @cached_property
    def _by_loose_hash(self) -> dict[bytes, int]:
        rows = self._project.db.execute("SELECT document, text FROM texts")
        return {_loose_hash(Document(text)): document for document, text in rows}

    def join_types(self, documents: list[Document]) -> None:
        """A file's `disease`, or its `GeneOrGeneProduct`, is the project's type of that meaning."""
        used = Counter(mention.type for each in documents for mention in each.mentions or [])
        self._file_types = sorted(used)
        stated = (name for document in documents for name in document.labelled_types or [])
        known = {each.name: each.name for each in active_types(self._project)}
        by_meaning = {common_name(name).casefold(): name for name in known}
        by_folded_name = {name.casefold(): name for name in known}
        names = {
            name: known.get(name)
            or by_folded_name.get(name.strip().casefold())
            or by_meaning.get(common_name(name).casefold(), name.strip())
            for name in [*used, *stated]
        }
        if new := sorted(set(names.values()) - known.keys()):
            self._remarks.append(f"New types, which have joined the project: {', '.join(new)}.")
        ids = ids_for_import(self._project, names.values())
        self._type_ids = {name: ids[project_name] for name, project_name in names.items()}
        unused = known.keys() - set(names.values())
        if unused and any(document.labelled_types is None for document in documents):
            self._remarks.append(
                f"The file has no {', '.join(sorted(unused))}, so this curator is not counted as "
                "having looked for those."
            )

    def store(self, member: Member, document_id: int, document: Document) -> bool:
        """False if it is left out."""
        members_layer = self._project.in_layer(member.layer, author=member.name)
        earlier = read_progress(members_layer, document_id)
        if earlier.status != "new" and not self._replacing:
            self._leave_out(document, _BEGUN)
            return False
        scope = (document_id, member.layer)
        for table in LAYERED_TABLES:
            members_layer.db.execute(f"DELETE FROM {table} WHERE document = ? AND layer = ?", scope)
        members_layer.insert(
            "progress", document=document_id, layer=member.layer, revision=earlier.revision + 1
        )
        for mention in document.mentions or []:
            decision = self._decision(mention)
            write_decision(members_layer, document_id, decision.key, decision)
        self._store_relations(members_layer, document_id, document)
        labelled = document.labelled_types or self._file_types
        sign_off = gold.SignOff(
            types=tuple(dict.fromkeys(self._type_ids[name] for name in labelled)),
            passed_over=tuple(union(document.unlabelled_ranges)),
        )
        gold.mark_finished(members_layer, document_id, sign_off)
        assign(members_layer, document_id, member.layer)
        # Nobody here knows whether they saw suggestions, so they are not counted as having none.
        members_layer.db.execute(
            "UPDATE assignments SET unaided = 0 WHERE document = ? AND layer = ?", scope
        )
        members_layer.insert("unmerged", replace=True, document=document_id)
        return True

    def _decision(self, mention: Mention) -> Decision:
        key = Key(
            mention.start, mention.end, self._type_ids[mention.type], tuple(mention.fragments)
        )
        ids = [] if gold.has_doubtful_ids(mention) else mention.concept_ids
        has_none = mention.meta.get(NO_CONCEPT) in (True, "true", "True")
        return Decision(
            **key._asdict(),
            status="accepted",
            how="bulk" if mention.meta.get(CURATION) == "bulk" else "imported",
            note=str(mention.meta.get("note", "")),
            doubt=mention.meta.get("doubt") in (True, "true"),
            concept_ids=tuple(ids) or ((NO_ID,) if has_none else ()),
            attributes=mention.decided_attributes,
        )

    def _store_relations(
        self, members_layer: Project, document_id: int, document: Document
    ) -> None:
        if not document.relations:
            return
        add_imported_types(members_layer, document)
        places = ConceptPlaces(document.text, document.mentions or [])
        for relation in document.relations:
            type_name = relation.type.strip()
            fits = 0 < len(type_name) <= MAX_RELATION_TYPE_CHARS
            is_decided = relation.score is None or self._by_model
            if fits and is_decided and (link := places.anchored(replace(relation, type=type_name))):
                write_relation_decision(members_layer, document_id, link, "accepted")
            else:
                self._lost_relations += 1

    def _leave_out(self, document: Document, reason: str) -> None:
        self._left_out.setdefault(reason, []).append(document.id or f"“{document.text[:30]}…”")

    def notices(self) -> list[str]:
        notices = [
            f"Left out, as {reason}: {counted(len(names), 'document')} "
            f"({', '.join(names[:_NAMED_DOCUMENTS])}{', …' * (len(names) > _NAMED_DOCUMENTS)})."
            for reason, names in self._left_out.items()
        ]
        if self._lost_relations:
            notices.append(
                "Left out, as they are a model's suggestions or name what is not mentioned: "
                f"{counted(self._lost_relations, 'relation')}."
            )
        return notices + self._remarks


def _loose_hash(document: Document) -> bytes:
    """Some formats write a line break as a space, or end a text with one. No offset moves."""
    return text_hash(pairing_text(document).rstrip())
