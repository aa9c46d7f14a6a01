import re

import pytest
from hypothesis import given

from bioner_core import BionerError, Document, Mention, qualify
from tests import strategies

TYPES = {"": "Disease", "c:": "Chemical", "g:": "Gene", "s:": "Species"}
MARKS = {"-": {"negated": True}, "?": {"uncertain": True}, "+": {}}
# In brackets: - for negated, ? for uncertain or + for neither; perhaps a type; and the mention.
SENTENCES = """
[+c:Cisplatin] did not cause [-seizures].
It didn't induce [-nausea] or [-vomiting] in [+s:patients] with [+cancer].
They had not only [+asthma] but also [+eczema].
He developed gram-negative [+sepsis].
Gram negative [+sepsis] followed.
[-g:HER2]-negative [+breast cancer] was commonest.
There was no evidence of [-pneumonia], but [+asthma] persisted.
She denies [-fever], [-chills], night sweats, or [-weight loss].
No [-fever], [-rash] or [-cough] was seen.
No [-fever], mild [+cough].
She has no [-fever] and her [+cough] is better.
There was no [-bleeding] and [+c:warfarin] was continued.
In [+s:rats] without [-ulcers], [+c:aspirin] and [+c:warfarin] were safe.
[+s:Patients] with or without [+diabetes] took part.
[+s:Patients] with [+diabetes] were excluded.
[-Embolism] was ruled out.
[?Embolism] cannot be ruled out.
We could not exclude [?lymphoma].
[-Ulcers] and [-bleeding] were not observed in [+s:mice] given [+c:aspirin].
After [+c:heparin], [-thrombosis] did not occur.
No [+s:patient] developed [-neutropenia].
None of the 12 [+s:women] on [+c:lithium] had [-tremor].
Neither [+c:aspirin] nor [+c:ibuprofen] caused [-ulcers].
[+c:Aspirin] did not reduce [+pain].
[+c:Aspirin] had no effect on [+migraine].
He recovered without withdrawal of [+c:lithium].
There is no cure for [+psoriasis].
No improvement of [+dyspnea] was seen.
There was no [+pain] relief.
No [+c:cisplatin]-induced [-deafness] was found.
[+c:Statins] were not associated with an increased risk of [-cataract].
We found no association between [+g:APOE] and [-glaucoma].
[+c:Morphine], but not [-c:codeine], slowed breathing.
No [-deep vein thrombosis] ([-DVT]) occurred.
[+Headache] (no [-aura]) and [+nausea] began.
The [+rash] resolved after [+c:phenytoin] was stopped.
NO production rose in [+sepsis].
Inhaled NO [+toxicity] is rare.
IMPRESSION: NO [-PNEUMOTHORAX].
Cultures were negative for [-s:E. coli].
Tests for [-s:HIV] were negative.
[-Edema]: none.
She remained [-seizure]-free.
[+Relapse]-free survival was longer.
[+Non-small cell lung cancer] and [+migraine without aura] were studied.
No [-fever]\\nMarked [+jaundice]
No history of\\n[-Crohn disease].
Findings are suspicious for [?abscess].
Possible [?pneumonia], with known [+asthma].
[+c:Clozapine] may cause [?myocarditis].
In May [+influenza] spread.
[?Sepsis] was suspected.
"""


def marked(line):
    """The document, and the attributes that each mention should get."""
    text, mentions, expected = "", [], []
    for before, mark, type_key, name in re.findall(r"([^[]*)(?:\[(.)(\w:)?(.*?)])?", line):
        text += before.replace("\\n", "\n")
        if mark:
            mentions.append(Mention(len(text), len(text) + len(name), TYPES[type_key]))
            expected.append(MARKS[mark])
            text += name
    return Document(text, mentions=mentions), expected


@pytest.mark.parametrize("line", SENTENCES.strip().splitlines())
def test_what_a_sentence_denies_or_hedges(line):
    document, expected = marked(line)
    mentions = qualify(document)[0].mentions
    assert [mention.attributes for mention in mentions] == expected
    assert all(mention.attribute_scores.keys() == mention.attributes.keys() for mention in mentions)


def test_a_decision_stays_and_an_earlier_guess_is_replaced():
    decided = Mention(3, 7, "Disease", attributes={"negated": False, "severity": "mild"})
    guessed = Mention(9, 13, "Disease", attributes={"negated": True})
    guessed.attribute_scores["negated"] = 0.5
    (document,) = qualify(Document("No gout. Pain.", mentions=[decided, guessed]))
    assert [mention.attributes for mention in document.mentions] == [decided.attributes, {}]
    assert guessed.is_negated


@given(strategies.documents())
def test_qualifying_twice_changes_nothing_more(document):
    document.text += " was not seen"
    once = qualify(document)
    assert qualify(once) == once
    assert [mention.ranges for mention in once[0].mentions] == [
        mention.ranges for mention in document.mentions
    ]


def test_a_text_is_refused_with_advice():
    with pytest.raises(BionerError, match="Tag the texts first"):
        qualify("No gout.")
