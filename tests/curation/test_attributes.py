import pytest

from bioner_core import BionerError
from bioner_core.curation.attributes import define_attribute
from tests.curation.helpers import add, decide, exported, finish, marked, suggest, type_id

TEXT = "No gout. Possible sepsis."


def attributes_of(project, format="jsonl"):
    (document,) = exported(project, format, unfinished=True)
    return [(mention.attributes, set(mention.attribute_scores)) for mention in document.mentions]


def test_a_guess_is_exported_as_one_until_it_is_decided(project):
    add(project, TEXT)
    suggest(project, 1, "model", ("gout", "Disease"), ("sepsis", "Disease"))
    guesses = [({"negated": True}, {"negated"}), ({"uncertain": True}, {"uncertain"})]
    assert attributes_of(project) == guesses
    decide(project, 1, "gout", "Disease", attributes={"negated": False})
    decide(project, 1, "sepsis", "Disease")
    assert attributes_of(project) == [({"negated": False}, set()), guesses[1]]
    assert attributes_of(project, "brat") == [({}, set())] * 2
    finish(project, 1)
    assert attributes_of(project) == [({"negated": False}, set()), ({}, set())]


def test_nothing_is_guessed_once_the_attributes_are_removed(project):
    add(project, TEXT)
    suggest(project, 1, "model", ("gout", "Disease"))
    define_attribute(project, "none")
    assert attributes_of(project) == [({}, set())]


def test_imported_attributes_join_the_project_and_give_way_to_a_decision(project):
    document = marked(TEXT, ("gout", "Disease"))
    document.mentions[0].attributes |= {"severity": "mild", "chronic": True}
    add(project, document)
    defined = [(each.name, each.choices, each.key) for each in project.settings.attributes]
    assert defined[2:] == [("severity", ("mild",), "$"), ("chronic", (), "%")]
    assert attributes_of(project) == [({"severity": "mild", "chronic": True}, set())]
    decide(project, 1, "gout", "Disease", attributes={"severity": False}, origin=1)
    assert attributes_of(project) == [({"chronic": True}, set())]


def test_defining_an_attribute_for_a_type(project):
    define_attribute(project, "disease: severity = mild, severe,")
    severity = project.settings.attributes[-1]
    assert (severity.choices, severity.type) == (("mild", "severe"), type_id(project, "Disease"))
    for definition, problem in [("Organ:x", "no type"), ("negated=a", "yes or no"), ("=a", "name")]:
        with pytest.raises(BionerError, match=problem):
            define_attribute(project, definition)
