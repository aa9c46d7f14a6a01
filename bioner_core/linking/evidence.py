"""A candidate's features that come from the document and from the other candidates."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from bioner_core.linking.context import Context, stems_of
from bioner_core.linking.genes import (
    has_numbered_members,
    is_family_name,
)
from bioner_core.linking.index import Index
from bioner_core.linking.match_features import Match
from bioner_core.linking.names import any_order, cached_words
from bioner_core.linking.usage import Usage

_ABBREVIATION = re.compile(r"[A-Z]|(?=.+[A-Z\d])\S{2,8}|[A-Z][a-z]{1,2}")
_MAX_COMPARED_NAMES = 12


class Query(NamedTuple):
    """All that the choice of a mention's concept depends on, besides its document."""

    type: str
    text: str
    name: str
    """The text, with its abbreviations written out."""
    short: str = ""
    """The name's abbreviation in this document."""
    species_before: str = ""

    @property
    def is_undefined(self) -> bool:
        """It is an abbreviation that the document does not define."""
        return not self.short and bool(_ABBREVIATION.fullmatch(self.name))


class MatchGroups(NamedTuple):
    """Matches by their `identity`, and by how they were found."""

    all: dict[str, Match]
    by_name: dict[str, Match]
    by_short_form: dict[str, Match]
    implied: str
    abbreviated: dict[str, Match]


class Evidence(NamedTuple):
    """Each is from 0 to about 1."""

    has_short_form: float
    short_form_fits: float
    only_short_form_fits: float
    long_form_covered: float
    """By one of the concept's names, where only the abbreviation matches."""
    undefined_abbreviation: float
    document_covers: float
    """The document has the words of one of the concept's full names."""
    named_elsewhere: float
    implied: float
    exact_rival: float
    exact_concepts: float
    preferred_rival: float
    behind_best_cover: float
    leftover_droppable: float
    many_words: float
    abbreviates: float
    """The mention's letters are those of another mention, which names the concept."""
    family_name: float
    numbered_members: float


def evidence_of(
    index: Index,
    kind: str,
    query: Query,
    groups: MatchGroups,
    usage: Usage,
    context: Context,
    names_of: Mapping[str, set[str]],
) -> Iterable[Evidence]:
    """For each match. `names_of` has the names by which the document mentions each concept."""
    words, is_undefined = cached_words(query.name), query.is_undefined
    mention_keys, exact = {any_order(words)}, groups.by_name or groups.by_short_form
    preferred = {key for key, match in exact.items() if match.features.preferred}
    best_cover = max(match.features.both_covered for match in groups.all.values())
    forms = list(filter(None, (query.name, query.short))) if kind == "Gene" else []
    is_family = any(map(is_family_name, forms))
    has_members = any(has_numbered_members(index, form) for form in forms)
    for key, match in groups.all.items():
        only_short = key in groups.by_short_form and key not in groups.by_name
        is_doubtful = is_undefined and key in exact and (len(exact) > 1 or key not in preferred)
        yield Evidence(
            has_short_form=bool(query.short),
            short_form_fits=key in groups.by_short_form,
            only_short_form_fits=only_short,
            long_form_covered=only_short and _holds_long_form(index, key, query.name),
            undefined_abbreviation=is_undefined,
            document_covers=is_doubtful and _spelt_out_in(index, key, context.stems),
            named_elsewhere=bool(names_of.get(key, mention_keys) - mention_keys),
            implied=key == groups.implied,
            exact_rival=bool(groups.by_name) and key not in groups.by_name,
            exact_concepts=math.log(1 + len(exact), 8),
            preferred_rival=bool(preferred) and key not in preferred,
            behind_best_cover=best_cover - match.features.both_covered,
            leftover_droppable=min(map(usage.droppability, match.leftover), default=1),
            many_words=math.log(len(words), 8),
            abbreviates=key in groups.abbreviated,
            family_name=is_family,
            numbered_members=has_members,
        )


@lru_cache(10_000)
def _full_names(index: Index, concept_id: str) -> list[frozenset[str]]:
    """The stems of each of its names that is no symbol."""
    names = (
        name
        for concept in index.concepts(concept_id)
        for name in (concept.name, *concept.synonyms, *concept.related)
    )
    spelt_out = [name for name in names if len(name) > 8][:_MAX_COMPARED_NAMES]
    return list(filter(None, map(stems_of, spelt_out)))


def _holds_long_form(index: Index, concept_id: str, long_form: str) -> float:
    """The largest share of the long form's stems that one of the concept's names has."""
    stems = stems_of(long_form)
    held = (len(stems & name) for name in _full_names(index, concept_id))
    return max(held, default=0) / max(1, len(stems))


def _spelt_out_in(index: Index, concept_id: str, stems: frozenset[str]) -> float:
    """How completely the document's `stems` cover one of the concept's full names."""
    shares = (len(name & stems) / (len(name) + 0.5) for name in _full_names(index, concept_id))
    return max(shares, default=0)
