"""Whatever a curator does, in any order, gold stays what they signed off."""

import io
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from uuid import uuid4

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import bioner_core
from bioner_core import Document, EntityType, Mention, Relation
from bioner_core.curation import everywhere, exporting, importing
from bioner_core.curation.decisions import Decision, Key, read_decision, read_decisions
from bioner_core.curation.edits import Change, Edit, read_progress, save_edit, undo_stacks
from bioner_core.curation.project_types import active_types, type_names
from bioner_core.curation.queue import Queue, QueueFilter
from bioner_core.curation.suggestions import (
    Suggestion,
    Tagging,
    current_taggings,
    shown_suggestions,
    store_tagging,
)
from bioner_core.curation.workspace import Workspace
from bioner_core.formats import FORMATS, READABLE, WRITABLE
from tests.curation.helpers import add, add_type, shown
from tests.strategies import with_examples

# Spaced as CoNLL spaces it, so that offsets agree in every format.
TEXT = "gout and acute gout after aspirin in case {}"
SPANS = [(0, 4), (9, 19), (15, 19), (26, 33)]
GUESSED_ID = "GUESS:1"
ROUND_TRIPS = [name for name in WRITABLE if name in READABLE]

picks = st.integers(0, 11)
spans = st.sampled_from(SPANS)


class KilledError(BaseException):
    pass


def pick(items, number):
    return items[number % len(items)]


def places(document):
    return {(mention.start, mention.end, mention.type) for mention in document.mentions or []}


class Curating(RuleBasedStateMachine):
    """It keeps its own account of what a person confirmed, and of what each Finish was for."""

    def __init__(self):
        super().__init__()
        self.stack, self.numbers = ExitStack(), count()
        self.workspace = Workspace(Path(self.stack.enter_context(TemporaryDirectory())))
        self.project = self.new_project("Curated")
        self.confirmed = set()
        self.claims = {}
        """By finished document: the names of its types."""
        self.claims_by_edit = {}
        self.signed = {}
        self.named = set()
        self.overruled = {}
        """By batch: the finished documents that its preview named, and that are not signed anew."""

    def new_project(self, name):
        types = [EntityType("Disease"), EntityType("Gene")]
        project = self.stack.enter_context(self.workspace.create(name, types=types, model=""))
        project.db.execute("PRAGMA synchronous = OFF")
        return project

    def teardown(self):
        self.stack.close()

    @property
    def documents(self):
        return [row[0] for row in self.project.rows("SELECT id FROM documents ORDER BY id")]

    @property
    def type_ids(self):
        return [entity_type.id for entity_type in active_types(self.project)]

    def text(self):
        return TEXT.format(next(self.numbers))

    def confirm(self, document, changes):
        for after in (change.after for change in changes):
            if after and after.status == "accepted":
                self.confirmed.add((self.project.text(document), after.key))

    def save(self, document, **values):
        edit = Edit(name=uuid4().hex, document=document, **values)
        self.named.add(document)
        self.confirm(document, edit.changes)
        if edit.finished is not None:
            for documents in self.overruled.values():
                documents.discard(document)
        save_edit(self.project, edit)
        return edit

    @initialize()
    def begin(self):
        add(self.project, self.text(), self.text(), self.text())

    @rule(span=spans, mark=st.sampled_from([None, "finished", "unfinished"]))
    def import_a_models_output(self, span, mark):
        mentions = [
            Mention(*span, "GeneOrGeneProduct", score=0.5, concept_ids=[GUESSED_ID]),
            Mention(34, 36, "Disease", score=0.5),
        ]
        relations = [Relation("guessed", "T1", "T2", score=0.5)]
        meta = {"curation": mark} if mark else {}
        add(self.project, Document(self.text(), mentions=mentions, relations=relations, meta=meta))

    @rule(kinds=st.lists(st.sampled_from(["Disease", "Organ"]), min_size=2, max_size=3), kill=picks)
    def import_gold_and_perhaps_be_killed(self, kinds, kill):
        documents = [Document(self.text(), mentions=[Mention(0, 4, kind)]) for kind in kinds]
        before, store, calls = set(self.documents), importing.Importer._store, count()

        def mortal_store(*arguments):
            if next(calls) == kill:
                raise KilledError
            store(*arguments)

        with (
            patch.object(importing, "_DOCUMENTS_AT_ONCE", 1),
            patch.object(importing.Importer, "_store", mortal_store),
            suppress(KilledError),
        ):
            add(self.project, *documents, mentions_are="finished")
        add(self.project, *documents, mentions_are="finished")
        for document in set(self.documents) - before:
            self.claims[document] = set(kinds)
            self.named.add(document)
            for key in read_decisions(self.project, document):
                self.confirmed.add((self.project.text(document), key))

    @rule(model=st.sampled_from("ab"), span=spans, kind=picks, linked=st.booleans())
    def tag(self, model, span, kind, linked):
        suggestion = Suggestion(Key(*span, pick(self.type_ids, kind)), 0.5, [GUESSED_ID] * linked)
        for document in self.documents:
            store_tagging(self.project, document, Tagging(model, self.type_ids, [suggestion]))

    @rule()
    def add_a_type(self):
        add_type(self.project, f"Type{next(self.numbers)}")

    @rule(
        at=picks, span=spans, kind=picks, status=st.sampled_from(["accepted", "rejected", "open"])
    )
    def decide(self, at, span, kind, status):
        document, key = pick(self.documents, at), Key(*span, pick(self.type_ids, kind))
        after = Decision(**key._asdict(), status=status)
        before = read_decision(self.project, document, key)
        self.save(document, changes=[Change(before=before, after=after)])

    @rule(at=picks)
    def finish_or_reopen(self, at):
        document = pick(self.documents, at)
        if document in self.claims:
            self.claims_by_edit[self.save(document, finished=False).name] = self.claims.pop(
                document
            )
            return
        decisions = read_decisions(self.project, document)
        suggested = shown_suggestions(current_taggings(self.project, document), decisions)
        changes = [
            Change(before=None, after=Decision(**key._asdict(), status="accepted", how="bulk"))
            for key in suggested.keys() - decisions.keys()
        ]
        self.claims[document] = {entity_type.name for entity_type in active_types(self.project)}
        edit = self.save(document, changes=changes, finished=True)
        self.claims_by_edit[edit.name] = self.claims[document]

    @rule(at=picks, span=spans, kind=picks, accept=st.booleans(), overrule=st.booleans())
    def decide_everywhere(self, at, span, kind, accept, overrule):
        home = pick(self.documents, at)
        everywhere_rule = everywhere.Rule(
            text=TEXT[slice(*span)],
            status="accepted" if accept else "rejected",
            type=pick(self.type_ids, kind),
            overrule=overrule,
        )
        batch, plan = everywhere.apply(self.project, everywhere_rule, home=home)
        self.overruled[batch] = self.claims.keys() & plan.changes.keys() if overrule else set()
        self.named |= self.overruled[batch]
        for document, changes in plan.changes.items():
            self.confirm(document, changes)

    @rule(span=spans, kind=picks, home=picks, other=picks)
    def decide_everywhere_then_finish_and_undo(self, span, kind, home, other):
        """Chance alone seldom puts these three in a row."""
        self.decide_everywhere(home, span, kind, accept=True, overrule=False)
        self.finish_or_reopen(other)
        self.gold_is_what_was_signed_off()
        self.replay(pick(self.documents, home), redo=False)

    @rule(at=picks, redo=st.booleans())
    def undo_or_redo(self, at, redo):
        possible = [
            document for document in self.documents if undo_stacks(self.project, document)[redo]
        ]
        if possible:
            self.replay(pick(possible, at), redo=redo)

    def replay(self, document, *, redo):
        """As the editor does it."""
        edit = undo_stacks(self.project, document)[redo][-1]
        if edit.batch:
            self.named |= {document, *self.overruled[edit.batch]}
            everywhere.revert(self.project, edit.batch, home=document, redo=redo)
            return
        wanted = (
            change if redo else Change(before=change.after, after=change.before)
            for change in edit.changes
        )
        changes = [
            change
            for change in wanted
            if read_decision(self.project, document, change.key) == change.before
        ]
        finished = None if edit.finished is None else edit.finished == redo
        self.save(document, kind="redo" if redo else "undo", changes=changes, finished=finished)
        if finished:
            self.claims[document] = self.claims_by_edit[edit.name]
        elif finished is not None:
            del self.claims[document]

    @rule(format=st.sampled_from(ROUND_TRIPS))
    def export_read_back_and_import(self, format):
        output, quiet = io.BytesIO(), lambda notice: None
        exporting.export(self.project, output, format, unfinished=True, notify=quiet)
        read = bioner_core.read(io.BytesIO(output.getvalue()), format, notify=quiet)
        ids = {self.project.text(document): document for document in self.documents}
        copy = self.new_project(uuid4().hex)
        add(copy, *read)
        for number, document in enumerate(read, start=1):
            original = ids[document.text]
            standing, names = self.accepted(original), type_names(copy)
            assert {
                (key.start, key.end, names[key.type])
                for key, decision in read_decisions(copy, number).items()
                if decision.status == "accepted"
            } <= standing
            assert all(relation.score is not None for relation in document.relations)
            if not FORMATS[format].holds_curation:
                assert places(document) <= standing
                assert read_progress(copy, number).status != "finished"
                assert original in self.claims or places(document) or not document.labelled_types
                continue
            is_finished = read_progress(copy, number).status == "finished"
            assert is_finished == (original in self.claims)
            assert set(document.labelled_types or []) == self.claims.get(original, set())

    def accepted(self, document):
        names, decisions = type_names(self.project), read_decisions(self.project, document)
        return {
            (key.start, key.end, names[key.type])
            for key, decision in decisions.items()
            if decision.status == "accepted"
        }

    @invariant()
    def gold_is_what_was_signed_off(self):
        gold = exporting.finished_documents(self.project) if self.claims else []
        signed = dict(zip(sorted(self.claims), gold, strict=True))
        for document, finished in signed.items():
            assert document in self.named or finished == self.signed[document]
            assert set(finished.labelled_types) == self.claims[document]
            assert places(finished) == self.accepted(document)
            assert not finished.relations
        self.signed, self.named = signed, set()

    @invariant()
    def only_a_person_confirms(self):
        for document in self.documents:
            assert (read_progress(self.project, document).status == "finished") == (
                document in self.claims
            )
            for key, decision in read_decisions(self.project, document).items():
                if decision.status == "accepted":
                    assert (self.project.text(document), key) in self.confirmed
                    assert GUESSED_ID not in decision.concept_ids

    @invariant()
    def the_queue_lists_a_document_under_the_types_that_it_shows(self):
        visible = {
            document: {
                name
                for _, name, status in shown(self.project, document)
                if status == "accepted" or document not in self.claims
            }
            for document in self.documents
        }
        for entity_type in active_types(self.project):
            listed = Queue(self.project, QueueFilter(type=entity_type.id)).page(offset=0, size=999)
            expected = [document for document in visible if entity_type.name in visible[document]]
            assert [entry.id for entry in listed] == expected


TestGoldHoldsThroughAnyOrderOfActions = Curating.TestCase
TestGoldHoldsThroughAnyOrderOfActions.settings = settings(with_examples(40), stateful_step_count=30)
