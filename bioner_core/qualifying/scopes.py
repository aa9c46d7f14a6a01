"""How far a cue reaches: over the noun phrase, or list of them, that follows or precedes it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, islice

from bioner_core.qualifying.tokens import NAME, Token
from bioner_core.qualifying.word_classes import (
    AFFIRMING,
    ALTERNATIVES,
    CLAUSE_EDGES,
    CONJUNCTIONS,
    EVIDENCE,
    PREPOSITIONS,
    PRESUPPOSING,
    SUBJECTS,
    VERBS,
)

# Longer than the longest list of symptoms. It keeps the work linear in a sentence with no end.
_REACH = 80
_LEADING_ON = {
    ("consistent", "with"),
    ("compatible", "with"),
    ("to", "suggest"),
    ("to", "indicate"),
    ("such", "as"),
}
_BEFORE_AN_ADJECTIVE = frozenset(["of", "any", "a", "an", "the", "other", "new", "significant"])
_NEW_CUES = frozenset(["no", "not", "without", "never"])


@dataclass
class _Item:
    """One member of a list, such as “rash on the arms” in “no fever or rash on the arms”."""

    joint: list[str]
    """The commas and conjunctions before it."""
    words: list[str] = field(default_factory=list)
    head: list[Token] = field(default_factory=list)
    """Its tokens before any preposition."""
    is_past_head: bool = False
    presupposes: bool = False
    meets_verb: bool = False


def word_of(token: Token) -> str:
    return NAME if token.in_mention else token.word


def following(tokens: Sequence[Token], cue_start: int, cue_end: int) -> Iterator[Token]:
    """The tokens of the phrases that the cue governs."""
    after = list(tokens[cue_end : cue_end + _REACH])
    if after and after[0].word == ":":
        del after[0]
    items = _items(after)
    before = _clause_before(tokens, cue_end)
    has_verb = any(_is_verb(before, index) for index in range(len(before)))
    is_subject = not has_verb and tokens[cue_start].word in ("no", "neither")
    for index, item in enumerate(items):
        if index and not _goes_on(items, index, is_subject=is_subject):
            return
        # In “no ulcers after aspirin or warfarin”, the “or” belongs to “after”.
        if index and items[index - 1].is_past_head and "," not in item.joint:
            item.is_past_head = True
        else:
            yield from item.head


def _goes_on(items: Sequence[_Item], index: int, *, is_subject: bool) -> bool:
    """Whether an item belongs to the list before it. `is_subject` is whether a verb is to come."""
    previous, item, later = items[index - 1], items[index], items[index:]
    has_comma = "," in item.joint
    list_has_ended = "and" in previous.joint or previous.joint == [",", "or"]
    if (list_has_ended and has_comma) or (previous.is_past_head and previous.presupposes):
        return False
    if ALTERNATIVES.intersection(item.joint):
        return True
    if AFFIRMING.intersection(item.words[:1]) or "present" in item.words:
        return False
    if item.meets_verb:
        return is_subject and item.joint != [","] and (index > 1 or not has_comma)
    if has_comma and any(ALTERNATIVES.intersection(other.joint) for other in later):
        return True
    # “In rats without ulcers, aspirin and warfarin were safe.”
    ends_opening = has_comma and not is_subject and items[-1].meets_verb
    is_second_clause = index == 1 and item.joint == [",", "and"]
    return not (
        ends_opening or is_second_clause or previous.is_past_head or _is_past(item.words[0])
    )


def alternatives(tokens: Sequence[Token], first: int) -> Iterator[Token]:
    """The token at `first`, and one that “or” joins to it, as in “not dizzy or confused”."""
    yield tokens[first]
    rest = dropwhile(lambda token: token.in_mention, tokens[first + 1 : first + _REACH])
    if next(rest, tokens[first]).word in ALTERNATIVES:
        yield from islice(rest, 1)


def subject(tokens: Sequence[Token], cue_start: int) -> Iterator[Token]:
    """The tokens of the phrases that a predicate, such as “were not seen”, speaks of."""
    clause = _clause_before(tokens, cue_start)
    while clause and (word_of(clause[-1]) in VERBS or word_of(clause[-1]).endswith("ly")):
        clause.pop()
    verbs = [index for index, token in enumerate(clause) if word_of(token) in VERBS]
    if verbs:
        # “He had a cough, and fever was absent.”
        rest = clause[verbs[-1] + 1 :]
        joints = [index for index, token in enumerate(rest) if word_of(token) in (",", "and")]
        clause = rest[joints[-1] + 1 :] if joints else rest if _reports(clause[verbs[-1]]) else []
    items = _items(clause, for_leads_on=True)
    is_list = bool(items) and bool(CONJUNCTIONS.intersection(items[-1].joint))
    first = 0
    for index, item in enumerate(items):
        opens = index and (items[index - 1].is_past_head or not is_list)
        if "," in item.joint and opens:
            first = index
    for item in items[first:]:
        yield from item.head
        if item.is_past_head:
            return


def _reports(verb: Token) -> bool:
    return verb.word.startswith(("show", "suggest", "indicat", "reveal"))


def _clause_before(tokens: Sequence[Token], end: int) -> list[Token]:
    start = end
    while start > max(0, end - _REACH) and word_of(tokens[start - 1]) not in CLAUSE_EDGES:
        start -= 1
    return list(tokens[start:end])


def _items(tokens: Sequence[Token], *, for_leads_on: bool = False) -> list[_Item]:
    """Up to the end of the clause, or its next verb. `for_leads_on` is for “tests for HIV”."""
    items = [_Item([])]
    words = [word_of(token) for token in tokens]
    for index, (token, word) in enumerate(zip(tokens, words, strict=True)):
        item = items[-1]
        previous, next_word = (
            words[index - 1] if index else "",
            "".join(words[index + 1 : index + 2]),
        )
        if word in CLAUSE_EDGES or word in _NEW_CUES or (word, next_word) == ("other", "than"):
            # In “no fever, cough: mild”, the cough is a heading.
            item.meets_verb = word == ":"
            break
        if word == "," or word in CONJUNCTIONS:
            if item.words:
                items.append(item := _Item([]))
            item.joint.append(word)
            continue
        leads_on = (
            (previous, word) in _LEADING_ON
            or (word, next_word) in _LEADING_ON
            or (word == "for" and (for_leads_on or previous in EVIDENCE))
        )
        if word == "including" and not item.words:
            item.joint = ["or"]
        elif item.words and not leads_on and _is_verb(tokens, index):
            item.meets_verb = True
            break
        elif not item.words and word in VERBS and word != "known":
            break
        if word in PRESUPPOSING and not (for_leads_on and word.startswith("test")):
            item.presupposes |= not item.is_past_head
            item.is_past_head |= next_word in ("of", "for")
        elif word in PREPOSITIONS and not leads_on:
            item.is_past_head |= word != "prior" or next_word == "to"
        elif word == "the" and item.words:
            item.is_past_head |= previous not in ("of", "for", "with", "as")
        item.words.append(word)
        if not item.is_past_head and token.word not in SUBJECTS:
            item.head.append(token)
    return [item for item in items if item.words]


def _is_verb(tokens: Sequence[Token], index: int) -> bool:
    """A word in -ed is an adjective where it opens its phrase, as in “no increased pain”."""
    word = word_of(tokens[index])
    if word != "known" and word in VERBS:
        return True
    previous = word_of(tokens[index - 1]) if index else "the"
    is_adjective = previous in _BEFORE_AN_ADJECTIVE or previous.endswith(("al", "ive", "ic"))
    is_adjective |= previous.endswith("ly") and index == 1
    return _is_past(word) and not is_adjective


def _is_past(word: str) -> bool:
    is_in_ed = len(word) > 4 and word.isalpha() and word.endswith("ed") and word[-3] != "e"
    return is_in_ed and word not in ("induced", "related", "associated")
