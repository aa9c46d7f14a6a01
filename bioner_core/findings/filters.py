"""Which findings are wanted, and the SQL that says so."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from bioner_core.entity_types import common_name
from bioner_core.findings.concept_keys import KEY_SEPARATOR, searchable
from bioner_core.findings.document_rows import NO_GUESS
from bioner_core.linking.concepts import bare_id
from bioner_core.linking.names import MAX_NAME_CHARS
from bioner_core.passages import SECTIONS
from bioner_core.text.section_choice import DEFAULT_SECTIONS

Year = Annotated[int, Field(ge=0, le=9999)]
_MAX_SEARCH_WORDS = 20


class Filters(BaseModel, frozen=True):
    search: str = Field("", max_length=MAX_NAME_CHARS)
    """Words of a concept's name, or its id. A pair may have some at each end."""
    types: tuple[str, ...] = Field((), max_length=2)
    """A pair has one end of each. A concept has either."""
    relation: str = ""
    """In plain words."""
    only_related: bool = False
    """Leaves out the pairs that only share a sentence."""
    sections: tuple[str, ...] = DEFAULT_SECTIONS
    first_year: Year | None = None
    last_year: Year | None = None
    lowest_score: float = Field(0, ge=0, le=1)
    no_guesses: bool = False
    """Leaves out whatever has a model's score."""

    @property
    def values(self) -> dict[str, Any]:
        """For the names in this class's SQL."""
        words = self._search_words
        return {
            "lowest_score": NO_GUESS if self.no_guesses else self.lowest_score,
            "first_year": self.first_year,
            "last_year": self.last_year,
            "words": self.relation,
            "separator": KEY_SEPARATOR,
            "whole_search": searchable(self.search),
            "searched_id": bare_id(self.search),
            **{f"word{number}": word for number, word in enumerate(words)},
            **{f"type{number}": common_name(name) for number, name in enumerate(self.types)},
        }

    @property
    def _search_words(self) -> list[str]:
        return (searchable(self.search).split() or self.search.split())[:_MAX_SEARCH_WORDS]

    @property
    def paper_condition(self) -> str:
        """A paper with no year is left out once a year is chosen."""
        limits = {"year >= $first_year": self.first_year, "year <= $last_year": self.last_year}
        return " AND ".join(sql for sql, year in limits.items() if year is not None) or "true"

    @property
    def row_condition(self) -> str:
        """For `mentions` and `links`. It says nothing of negation."""
        sections = "".join(
            f"'{name}'::section_name, " for name in SECTIONS if name in self.sections
        )
        return f"{self.paper_condition} AND score >= $lowest_score AND section IN ({sections}NULL)"

    def is_best(self, better_sections: str = "better_sections") -> str:
        """For affirmed rows that meet `row_condition`: true of one in each group. See `schema`."""
        chosen = sum(1 << number for number, name in enumerate(SECTIONS) if name in self.sections)
        return f"({better_sections} & {chosen} = 0)"

    @property
    def _matched_words(self) -> str:
        """For `concepts`: a bit for each word of the search that the concept has."""
        bits = (
            f"contains(searchable, $word{number})::INTEGER * {2**number}"
            for number in range(len(self._search_words))
        )
        return f"""(CASE WHEN list_contains(synonyms, $whole_search)
            OR id != '' AND key = type || $separator || $searched_id
            THEN {self._all_words} ELSE {" + ".join(bits)} END)"""

    @property
    def _all_words(self) -> int:
        return (1 << len(self._search_words)) - 1

    @property
    def _type_condition(self) -> str:
        names = ", ".join(f"$type{number}" for number in range(len(self.types)))
        return f"type IN ({names})" if names else "true"

    @property
    def concept_condition(self) -> str:
        """For `concepts`."""
        if not self._search_words:
            return self._type_condition
        return f"{self._type_condition} AND {self._matched_words} = {self._all_words}"

    @property
    def links(self) -> str:
        """A query for the links of the pairs that are wanted, without those that are negated."""
        conditions = [self.row_condition, "NOT is_negated"]
        if self._search_words:
            conditions.append(f"(a.matched | b.matched) = {self._all_words}")
        if len(self.types) == 2:
            conditions.append("(a.is_type0 AND b.is_type1 OR a.is_type1 AND b.is_type0)")
        elif self.types:
            conditions.append("(a.is_type0 OR b.is_type0)")
        if not (self._search_words or self.types):
            return f"SELECT * FROM links WHERE {' AND '.join(conditions)}"
        ends = f"""SELECT concept, {self._matched_words if self._search_words else 0} AS matched,
            {", ".join(f"type = $type{n} AS is_type{n}" for n in range(len(self.types)))}
            FROM concepts WHERE {self._type_condition if len(self.types) == 2 else "true"}"""
        return f"""WITH ends AS MATERIALIZED ({ends})
            SELECT links.* FROM links
            JOIN ends a ON a.concept = first JOIN ends b ON b.concept = second
            WHERE {" AND ".join(conditions)}"""

    @property
    def relation_condition(self) -> str:
        """For `links`: those of the relation that is wanted, or else of any."""
        if self.relation:
            return "relation IN (SELECT relation FROM relations WHERE words = $words)"
        return "relation > 0"

    @property
    def needs_relation(self) -> bool:
        return self.only_related or bool(self.relation)
