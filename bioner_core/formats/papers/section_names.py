"""From the wording of a heading to the section that it opens."""

import re

from bioner_core.passages import (
    ABSTRACT,
    DISCUSSION,
    INTRODUCTION,
    METHODS,
    OTHER,
    REFERENCES,
    RESULTS,
)

_NUMBERING = re.compile(r"\A\W*(?:(?:\d+(?:\.\d+)*|[IVX]+(?=\W)|[A-Z](?=[.)]))\W*)?")
# A manuscript may have “Abstract (250 words)”.
_WORD_COUNT = re.compile(r"\([^()]*\d[^()]*\)")
_LONGEST_HEADING_CHARS = 80
# The whole of a usual heading, in lower case and without its spaces, as some are letter-spaced.
_USUAL_HEADINGS = {
    ABSTRACT: r"(structured)?abstract|summary",
    INTRODUCTION: r"introduction|background(and(aims?|summary|significance))?|main(text)?",
    METHODS: (
        r"((materials?|patients?|subjects?|participants|data|(study|research)design),?(and)?"
        r"|online|star|experimental|research)?method(s|ology)?(andmaterials?)?"
        r"|experimental(section|procedures?|details|part)?"
    ),
    RESULTS: r"results?(anddiscussions?)?|findings",
    DISCUSSION: (
        r"(general)?discussions?(andconclusions?)?|(summaryand)?conclusions?|concludingremarks"
    ),
    REFERENCES: (
        r"references?(andnotes|cited|list)?|(notesand|selected|supplementary)references"
        r"|bibliography|(literature|works)cited|citedliterature"
    ),
    OTHER: (
        r"acknowledge?ments?|funding(information|sources?|statement)?|financial(support|disclosure)"
        r"|(declarations?of)?(competing|conflicts?of|conflicting)(financial)?interests?(statement)?"
        r"|declarations?(ofinterests?)?|disclosures?|authors?(contributions?|details|information)"
        r"|data(availability|accessibility)(statement)?|availabilityofdata(andmaterials?)?"
        r"|(supplementary|supplemental|supporting|additional)(information|materials?|data|files?)"
        r"|(listof)?abbreviations|keywords?|appendix[a-z\d]?|appendices|footnotes"
        r"|figure(legends|captions)|legends|tables|figures"
    ),
}
_USUAL_PATTERNS = {name: re.compile(pattern) for name, pattern in _USUAL_HEADINGS.items()}
# Words that name a section wherever they stand in a main heading. The first one found decides.
_TELLING_WORDS = re.compile(
    rf"\b(?:(?P<{INTRODUCTION}>intro(?:duction)?|background)"
    rf"|(?P<{METHODS}>methods?|methodology|materials and|experimental (?:design|set-?up))"
    rf"|(?P<{RESULTS}>results?|findings)"
    rf"|(?P<{DISCUSSION}>discussions?|conclusions?|concluding|limitations))\b",
    re.IGNORECASE,
)


def usual_section(heading: str) -> str | None:
    """For a heading that papers commonly have, such as “2. Patients and methods”."""
    if len(heading) > _LONGEST_HEADING_CHARS:
        return None
    words = _WORD_COUNT.sub("", _NUMBERING.sub("", heading))
    words = words.lower().replace("&", "and").replace("+", "and")
    letters = re.sub(r"[\W_]+", "", words)
    return next((name for name, usual in _USUAL_PATTERNS.items() if usual.fullmatch(letters)), None)


def likely_section(heading: str) -> str | None:
    """Also for one that is worded freely, such as “Conclusions and outlook”."""
    telling = _TELLING_WORDS.search(heading[:_LONGEST_HEADING_CHARS])
    return usual_section(heading) or (telling.lastgroup if telling else None)
