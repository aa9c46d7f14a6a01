"""Finding terms in a text, and putting them beside a tagger's mentions."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import regex

from bioner_core.documents import ConceptCandidate, Document, Mention
from bioner_core.entity_types import COMMON_TYPES
from bioner_core.errors import InputError
from bioner_core.formats.concept_ids import split_ids
from bioner_core.formats.table_rows import heading
from bioner_core.linking.names import MAX_NAME_CHARS, greek_letter_name
from bioner_core.text.section_choice import DEFAULT_SECTIONS, ranges_outside
from bioner_core.text.unlabelled import blanked

NEVER = "none"
"""The type of a term that is never a mention."""
# Spaces and hyphens lie between tokens, so that IL-6, IL 6 and IL6 are one term.
_TOKEN = regex.compile(
    r"\p{Han}|\p{Greek}|[[\p{L}\p{M}\xad]--\p{Han}--\p{Greek}]+|\p{N}+|[^\s\p{Pd}\p{Cf}−]", regex.V1
)
_INSIDE_WORD = regex.compile(r"[[\p{L}\p{N}]--\p{Han}]{2}", regex.V1)
_LONGEST_GAP, _LONGEST_ACRONYM = 4, 4
_KNOWN_TYPES = {
    name.casefold().removesuffix("s"): name
    for name in (NEVER, *(entity_type.name for entity_type in COMMON_TYPES))
}


class Term(NamedTuple):
    term: str
    type: str
    id: str = ""
    """One id, or several separated by semicolons."""


@dataclass(slots=True)
class _Node:
    """The terms that end with the tokens so far, and the tokens that may follow."""

    terms: list[Term] = field(default_factory=list)
    following: dict[str, "_Node"] = field(default_factory=dict)


class _Match(NamedTuple):
    start: int
    end: int
    terms: list[Term]


class Terms:
    def __init__(self, rows: Iterable[Sequence[str]] = ()) -> None:
        """Each row is a term, its type, and perhaps its id."""
        self.rows: list[Term] = []
        """Cleaned, and without repeats. They are plain strings, to store and give back."""
        self._root, self._types = _Node(), dict[str, str]()
        for row in rows:
            self.add(*row)

    def __len__(self) -> int:
        return len(self.rows)

    def __reduce__(self) -> tuple[type["Terms"], tuple[list[Term]]]:
        # For a worker process. The tree of a long term is too deep to be sent as it is.
        return Terms, (self.rows,)

    @property
    def types(self) -> list[str]:
        return list(dict.fromkeys(row.type for row in self.rows if row.type != NEVER))

    def add(self, text: str, type_name: str, concept_id: str = "") -> None:
        text, type_name = " ".join(text.split()), " ".join(type_name.split())
        if len(text) > MAX_NAME_CHARS:
            raise InputError(f"The term is over the limit of {MAX_NAME_CHARS} characters.")
        if not any(map(str.isalnum, text)):
            raise InputError("The row has no term.")
        if not type_name:
            raise InputError(f"“{text}” has no type. Give one, or “{NEVER}” to leave it unmarked.")
        # `Cell lines` is CellLine, and `None.` must not become a type that is marked.
        plain = heading(unicodedata.normalize("NFKC", type_name)).removesuffix("s")
        type_name = _KNOWN_TYPES.get(plain) or self._types.setdefault(
            type_name.casefold(), type_name
        )
        term, node = Term(text, type_name, concept_id.strip()), self._root
        if term.type == NEVER and term.id:
            raise InputError(f"“{text}” is never to be marked, so it cannot have an id.")
        for token in _TOKEN.findall(text):
            node = node.following.setdefault(_folded(token), _Node())
        for earlier in node.terms:
            if _required_case(earlier.term) == _required_case(text):
                if (earlier.type, earlier.id) == (term.type, term.id):
                    return
                if earlier.type == term.type or NEVER in (earlier.type, term.type):
                    was = " ".join(filter(None, [earlier.type, earlier.id]))
                    raise InputError(f"“{text}” is listed already, as {was}. Keep one of the two.")
        node.terms.append(term)
        self.rows.append(term)

    def applied(self, document: Document) -> Document:
        """A tagged document with the terms marked, and without the mentions that they overrule.

        Those are the mentions within a term, or across one's edge. A longer mention that holds a
        whole term stays, as `insulin resistance` does round `insulin`. Text that the tagger
        passed over gets no term; nor do the references of a document that was never tagged.
        """
        if not self.rows:
            return document
        # A type is spelt as the tagger spells it.
        known = document.labelled_types or []
        spelt = {name.casefold(): name for name in known}
        passed_over = document.unlabelled_ranges
        if document.mentions is None and not passed_over:
            passed_over = ranges_outside(document, DEFAULT_SECTIONS)
        matches = list(self._find(blanked(document.text, passed_over)))
        mentions = document.mentions or []
        starts, ends = [match.start for match in matches], [match.end for match in matches]

        def is_overruled(mention: Mention) -> bool:
            touched = matches[bisect_right(ends, mention.start) : bisect_left(starts, mention.end)]
            return any(_overrules(match, mention) for match in touched)

        overruled = {mention.id for mention in mentions if is_overruled(mention)}
        kept = [mention for mention in mentions if mention.id not in overruled]
        # One that a term takes over keeps its id, and so its relations.
        ids = {
            (mention.start, mention.end, mention.type): mention.id
            for mention in mentions
            if mention.id in overruled
        }
        for start, end, terms in matches:
            for term in (term for term in terms if term.type != NEVER):
                type_name = spelt.get(term.type.casefold(), term.type)
                mention = Mention(start, end, type_name, id=ids.get((start, end, type_name), ""))
                overruled.discard(mention.id)
                kept.append(_of_term(mention, term))
        added = [name for name in self.types if name.casefold() not in spelt]
        return replace(
            document,
            mentions=sorted(kept, key=lambda mention: (mention.start, -mention.end, mention.type)),
            relations=[
                relation
                for relation in document.relations
                if overruled.isdisjoint((relation.head, relation.tail))
            ],
            labelled_types=None if document.labelled_types is None else known + added,
            unlabelled_ranges=passed_over,
        )

    def _find(self, text: str) -> Iterator[_Match]:
        """The longest term at each place, from left to right. Matches do not overlap."""
        tokens = [
            (_folded(token[0]), token.start(), token.end()) for token in _TOKEN.finditer(text)
        ]
        done = 0
        for first, (word, start, _) in enumerate(tokens):
            if word not in self._root.following or start < done or _splits_word(text, start):
                continue
            node, longest, previous_end = self._root, None, start
            for word, token_start, end in (tokens[index] for index in range(first, len(tokens))):
                if word not in node.following or token_start - previous_end > _LONGEST_GAP:
                    break
                node, previous_end = node.following[word], end
                if node.terms and not _splits_word(text, end):
                    terms = _in_this_case(node.terms, text[start:end])
                    longest = _Match(start, end, terms) if terms else longest
            if longest:
                done = longest.end
                yield longest


@lru_cache(50_000)
def _folded(token: str) -> str:
    plain = unicodedata.normalize("NFKC", token).casefold().replace("\xad", "").replace("’", "'")
    return greek_letter_name(plain) or plain


def _splits_word(text: str, offset: int) -> bool:
    return offset > 0 and bool(_INSIDE_WORD.match(text, offset - 1))


def _required_case(term: str) -> str:
    """The term itself if it is a short acronym, since `WAS` is not `was`; otherwise nothing."""
    is_acronym = term.isalpha() and len(term) <= _LONGEST_ACRONYM and term != term.lower()
    return term if is_acronym and (len(term) <= 2 or not term.istitle()) else ""


def _in_this_case(terms: list[Term], written: str) -> list[Term]:
    exact = [term for term in terms if _required_case(term.term) == written]
    return exact or [term for term in terms if not _required_case(term.term)]


def _overrules(match: _Match, mention: Mention) -> bool:
    """Whether a term's match removes a tagger's mention that it overlaps."""
    is_within = match.start <= mention.start and mention.end <= match.end
    is_around = mention.start <= match.start and match.end <= mention.end
    return is_within or not (is_around or match.terms[0].type == NEVER)


def _of_term(mention: Mention, term: Term) -> Mention:
    ids = split_ids(term.id)
    candidates = [ConceptCandidate(concept_id, term.term, 1.0) for concept_id in ids]
    return replace(mention, score=1.0, concept_ids=ids, candidates=candidates)
