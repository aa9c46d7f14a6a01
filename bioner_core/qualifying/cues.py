"""The phrases that negate or hedge, each with the side on which its scope lies.

A pattern is matched against a sentence's words, in lower case, each followed by one space.
"""

import re
from dataclasses import dataclass
from typing import Literal

from bioner_core.documents import NEGATED, UNCERTAIN
from bioner_core.qualifying.word_classes import SUBJECTS

Kind = Literal["absence", "denied verb", "denied link", "predicate", "contrast", "affix", "hedge"]


@dataclass(frozen=True, slots=True)
class Cue:
    pattern: re.Pattern[str]
    attribute: str | None
    """None for a phrase that only looks like a cue. It keeps later cues from using its words."""
    kind: Kind
    scope: Literal["following", "subject", "next"]
    findings_only: bool
    """“Neither aspirin nor warfarin caused ulcers” denies no drug, gene or organism."""


def _cue(
    pattern: str,
    attribute: str | None,
    kind: Kind = "absence",
    scope: Literal["following", "subject", "next"] = "following",
    *,
    findings_only: bool = False,
) -> Cue:
    return Cue(re.compile(rf"(?<!\S)(?:{pattern}) "), attribute, kind, scope, findings_only)


_ADVERBS = r"(?:(?:\w+ly|also|still|yet|ever|even|then|now|all|both|been|be) ){0,3}"
_BE = r"(?:is|are|was|were|has|have|had|remains?|remained|appears?|appeared|seems?|seemed)"
_NOT = rf"(?:not|never|no longer|fail(?:s|ed)? to|unable to) {_ADVERBS}"
_SEEM = rf"(?:(?:appear|seem|found|shown|thought|felt|known|noted|believed)\w* to {_ADVERBS})?"
_HAVE = (
    r"(?:ha(?:ve|s|d|ving)|(?:show|reveal|exhibit|display|develop|report|detect|manifest)"
    r"(?:s|n|ed|ing)?|(?:demonstrat|experienc|observ|not|notic|endors|describ)(?:e|es|ed|ing)"
    r"|find|found|see|identif(?:y|ied)|suffer(?:s|ed)?(?: from)?|complain(?:s|ed|ing)? of"
    r"|present(?:s|ed)? with|diagnosed with|(?:meet|met|fulfill?(?:ed)?) (?:the )?criteria for)"
)
_TAKE = (
    r"(?:receiv(?:e|ed|ing)|tak(?:e|en|ing)|us(?:e|ed|ing)|given|(?:pre)?treated with|exposed to"
    r"|infected with|contain(?:s|ed|ing)?|express(?:es|ed|ing)?|carr(?:y|ied|ying)|harbou?r(?:ed)?)"
)
_CAUSE = (
    r"(?:(?:caus|induc|produc|provok|evok|precipitat)(?:e|es|ed|ing)|(?:elicit|trigger)(?:s|ed)?"
    r"|(?:leads?|led|contributes?|predisposes?|progress(?:ed)?) to|result(?:s|ed)? in"
    r"|(?:accompanied|followed|complicated) by)"
)
_ALTER = (
    r"(?:alter|affect|chang|reduc|increas|decreas|aggravat|worsen|improv|modify|modifi|influenc"
    r"|impair|compromis|inhibit|prevent|lower|attenuat|block|enhanc)(?:ing|ed)"
)
_RISK = r"(?:(?:an?|the|any) )?(?:\w+ ){0,2}(?:risks?|incidence|odds|susceptibility) (?:of|for|to)"
_LINKED = r"(?:associated|correlated|linked|related) (?:with|to)"
_LINK = rf"(?:{_LINKED}(?: {_RISK})?|(?:increase|raise|confer)[sd]? {_RISK})"
_FOUND = (
    r"(?:seen|observed|detected|detectable|found|noted|identified|present|evident|apparent"
    r"|appreciated|visuali[sz]ed|visible|demonstrated|encountered|recorded|documented|elicited"
    r"|palpable|palpated|heard|expressed|isolated|reported)"
)
_EXCLUDED = r"(?:excluded|ruled out)"
_FEW_WORDS = r"(?:(?!(?:but|and|who|that|which) )[^\s;:,]+ ){0,9}?"
_NOBODY = rf"(?:no (?:\S+ )?(?:{'|'.join(sorted(SUBJECTS))})|none|neither|nobody)"

# The first cue to match a word has it, so the longer and the misleading phrases come first.
CUES = (
    _cue(r"not (?:only|just|merely|simply|necessarily|always|without|free of|negative for)", None),
    _cue(r"with (?:, )?(?:or|and|vs \.|vs|versus) (?:(?:\S+ ){1,2})?without|or not", None),
    _cue(r"presence (?:or|and) (?:in )?(?:the )?absence of|absence (?:or|and) presence of", None),
    _cue(
        r"(?:gram|false|dominant|triple|double) negative|no (?:\.|more than|less than|matter)", None
    ),
    _cue(rf"(?:if|whether|unless) {_FEW_WORDS}(?:no|not)", None),
    _cue(rf"(?:without|neither) {_ADVERBS}{_ALTER}|not {_ADVERBS}been {_ADVERBS}reported", None),
    # Hedges that hold a word of negation.
    _cue(rf"not {_ADVERBS}{_EXCLUDED}", UNCERTAIN, "hedge", "subject"),
    _cue(rf"{_NOT}(?:exclude|rule out)(?: the possibility of)?", UNCERTAIN, "hedge"),
    _cue(rf"(?:should|must|to|will) {_ADVERBS}{_EXCLUDED}", UNCERTAIN, "hedge", "subject"),
    _cue(rf"(?:may|might) (?:or may )?not {_ADVERBS}\w+", UNCERTAIN, "hedge", findings_only=True),
    # The subject is denied: “ulcers were not seen”.
    _cue(rf"not {_ADVERBS}{_FOUND}(?! to )", NEGATED, "predicate", "subject"),
    _cue(
        rf"(?:{_BE} {_ADVERBS})(?:never|no longer) {_ADVERBS}{_FOUND}(?! to )"
        r"|(?:did|does|do) not (?:occur|recur"
        r"|(?:develop|appear)(?= (?:[.,;]|in |during |after |$)))",
        NEGATED,
        "predicate",
        "subject",
    ),
    _cue(
        rf"{_BE} {_ADVERBS}(?:absent|undetectable|ruled out(?! for )"
        rf"|denied(?= (?:[.,;]|by |$))|unlikely(?! to )"
        r"|negative(?= (?:[.,;]|and |but |in |on |at |by |x |$)))"
        r"|(?:has|have|is|are) (?:\w+ly |now |since )?resolved"
        r"|[:-] (?:none|negative|absent|denied|denies|no)(?= (?:[.,;]|$))"
        r"|(?:negative|absent|ruled out)(?= (?:[.,;]|$))",
        NEGATED,
        "predicate",
        "subject",
    ),
    _cue(
        rf"{_BE} {_ADVERBS}excluded(?! from )", NEGATED, "predicate", "subject", findings_only=True
    ),
    # What a verb would have brought about is denied: “did not cause seizures”.
    _cue(rf"{_NOT}{_SEEM}{_LINK}", NEGATED, "denied link", findings_only=True),
    _cue(
        rf"(?:no|lack of|without) (?:\S+ ){{0,3}}?"
        r"(?:association|correlation|link|relation(?:ship)?)s? "
        rf"(?:(?:was|were) \w+ )?(?:with|(?:between|of) {_FEW_WORDS}(?:and|with))(?: {_RISK})?"
        rf"|no (?:\w+ )?(?:increase in|increased|excess) {_RISK}",
        NEGATED,
        "denied link",
        findings_only=True,
    ),
    _cue(rf"{_NOT}{_SEEM}{_CAUSE}", NEGATED, "denied verb", findings_only=True),
    _cue(rf"{_NOT}{_SEEM}(?:{_HAVE}|{_TAKE})", NEGATED, "denied verb"),
    _cue(
        rf"{_NOT}(?:support|suggest|indicate|represent|(?:consistent|compatible) with|in any"
        r"|(?:typical|suggestive|diagnostic|indicative|suspicious) (?:of|for))",
        NEGATED,
        "denied verb",
        findings_only=True,
    ),
    _cue(
        rf"{_NOBODY} {_FEW_WORDS}(?:(?:ha[sd]|have) (?=\w+ed ))?(?:{_HAVE}|{_CAUSE}|{_LINKED})",
        NEGATED,
        "denied verb",
        findings_only=True,
    ),
    _cue(rf"without {_ADVERBS}(?:{_CAUSE}|{_HAVE})", NEGATED, "denied verb", findings_only=True),
    _cue(rf"(?:{_HAVE}|{_TAKE}) neither|{_BE} not (?:currently )?on", NEGATED, "denied verb"),
    # What follows is absent.
    _cue(r"no longer|not|never", NEGATED, "contrast", "next"),
    _cue(
        r"no|without|w/o|den(?:y|ies|ied|ying)(?: having)?|(?:negative|neg|ruled out) for"
        r"|(?:free|devoid) (?:of|from)|- ve for",
        NEGATED,
    ),
    _cue(
        r"(?:absence|lack) of|absent|neither|ruled out|rules out|in none of",
        NEGATED,
        findings_only=True,
    ),
    # Hedges.
    _cue(
        rf"{_BE} {_ADVERBS}(?:(?:suspected|possible|probable|likely|questionable|uncertain|presumed"
        r"|equivocal|doubtful)(?= (?:[.,;]|and |but |in |on |when |because |given |$))"
        r"|a possibility|in the differential)"
        rf"|(?:may|might|could) be present|should be (?:suspected|considered)",
        UNCERTAIN,
        "hedge",
        "subject",
        findings_only=True,
    ),
    _cue(
        # In a paper, “could induce” often means that it did.
        r"(?:may|might|could(?! (?:induce|produce|prevent|protect))|possibly|probably|potentially) "
        rf"{_ADVERBS}"
        rf"(?:{_CAUSE}|{_LINK}|due to|ha(?:ve|s|d)|(?:represent|indicate|reflect|suggest)s?|develop"
        r"|prevent|protect against|(?:involved|implicated|useful|effective|beneficial) in"
        rf"|play an? (?:\w+ )?role in|(?:reduce|lower|decrease) {_RISK})(?: the \w+ of)?"
        rf"|whether {_FEW_WORDS}(?:{_CAUSE}|{_LINK}|ha(?:ve|s|d))",
        UNCERTAIN,
        "hedge",
        findings_only=True,
    ),
    _cue(
        r"(?<!as )(?:possible|probable|suspected|presumed|presumptive|questionable|equivocal)"
        r"|(?:suspicion|suspicious|concern|concerning|worrisome) (?:of|for)|suggestive of"
        r"|(?:possibility|question|suspected) of(?: having)?|rule out|r/o|to exclude|suspects?"
        r"|(?:evaluate|assess) for|differential (?:diagnosis )?includes"
        r"|(?:likely|probably|possibly) (?:due to|secondary to|represents?|representing|reflects?)",
        UNCERTAIN,
        "hedge",
        findings_only=True,
    ),
    _cue(
        r"likely|probably|possibly|perhaps|(?:may|might|could) be|(?<![^;:,] )\?",
        UNCERTAIN,
        "hedge",
        "next",
        findings_only=True,
    ),
)
