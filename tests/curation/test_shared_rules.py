"""The engine's side of `shared_rules.json`. `shared_rules.test.js` is the editor's."""

import json
import re
from pathlib import Path
from uuid import uuid4

import pytest

from bioner_core.curation import everywhere
from bioner_core.curation.decisions import Decision, Key, read_decisions
from bioner_core.curation.edits import Change, Edit, save_edit, undo_stacks
from bioner_core.curation.suggestions import (
    Suggestion,
    Tagging,
    current_taggings,
    shown_suggestions,
    store_tagging,
)
from bioner_core.text.words import find_whole_words, word_ranges
from tests.curation.helpers import add, type_id

CASES = json.loads(Path(__file__).with_name("shared_rules.json").read_bytes())
DOCUMENT = 1


def for_each(*groups):
    cases = [case for group in groups for case in CASES[group]]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["name"])


def span_of(text, string, occurrence):
    return list(re.finditer(re.escape(string), text))[occurrence - 1].span()


def key_of(project, string, occurrence, type_name):
    return Key(*span_of(project.text(DOCUMENT), string, occurrence), type_id(project, type_name))


def states_of(project, mentions):
    return {key_of(project, *mention): state for *mention, state in mentions}


def mark(project, mentions):
    states, decisions = states_of(project, mentions), read_decisions(project, DOCUMENT)
    if suggested := [key for key, state in states.items() if state == "suggested"]:
        types = sorted({key.type for key in suggested})
        store_tagging(project, DOCUMENT, Tagging("model", types, list(map(Suggestion, suggested))))
    changes = [
        Change(before=decisions.get(key), after=Decision(**key._asdict(), status=state))
        for key, state in states.items()
        if state != "suggested"
    ]
    save_edit(project, Edit(name=uuid4().hex, document=DOCUMENT, changes=changes))


def shown_states(project):
    decisions = read_decisions(project, DOCUMENT)
    suggestions = shown_suggestions(current_taggings(project, DOCUMENT), decisions)
    states = dict.fromkeys(suggestions, "suggested")
    states |= {key: decision.status for key, decision in decisions.items()}
    return {key: state for key, state in states.items() if state != "rejected"}


def repeat(project, case):
    add(project, case["text"])
    mark(project, case["before"])
    text, type_name, status = case["rule"]
    rule = everywhere.Rule(text=text, type=type_id(project, type_name), status=status)
    return everywhere.apply(project, rule, home=DOCUMENT)


@for_each("rivals", "spellings", "repeating", "undoing")
def test_a_case_gives_the_editor_the_words_that_the_server_would(case):
    text = case["text"]
    words = [text[start:end] for start, end in word_ranges(text)]
    assert words == case.get("words", text).split(" ")


@for_each("rivals")
def test_rivals(project, case):
    add(project, case["text"])
    suggested, confirmed = (key_of(project, *case[side]) for side in ("suggested", "confirmed"))
    assert suggested.is_rival_of(confirmed) == case["are_rivals"]
    assert confirmed.is_rival_of(suggested) == case["are_rivals"]


@for_each("spellings")
def test_spellings(case):
    expected = [span_of(case["text"], *place) for place in case["places"]]
    assert list(find_whole_words(case["text"], case["string"])) == expected


@for_each("repeating")
def test_repeating_a_decision(project, case):
    _, plan = repeat(project, case)
    assert plan.places == case["changed"]
    assert shown_states(project) == states_of(project, case["after"])


@for_each("undo_history")
def test_the_undo_history(project, case):
    add(project, "gout")
    for step in case["steps"]:
        kind = step if step in ("undo", "redo") else "do"
        save_edit(project, Edit(name=uuid4().hex, document=DOCUMENT, kind=kind, label=step))
    done, undone = undo_stacks(project, DOCUMENT)
    assert [edit.label for edit in done] == case["done"]
    assert [edit.label for edit in undone] == case["undone"]


@for_each("undoing")
def test_undoing(project, case):
    batch, _ = repeat(project, case)
    mark(project, case["since"])
    everywhere.revert(project, batch, home=DOCUMENT)
    assert shown_states(project) == states_of(project, case["after"])
