"""The data model that every reader, method and front end shares.

Offsets are Unicode code points into the unchanged text, end exclusive.
"""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from itertools import count
from pkgutil import resolve_name
from typing import Any, TypeAlias

from bioner_core.errors import InputError

CURATION = "curation"
"""The key in `meta` that says how a document, a mention or a relation was curated."""
# What an export writes there: of a document, and of a mention.
FINISHED, UNFINISHED = "finished", "unfinished"
PARTLY_FINISHED = "partly-finished"
"""A curator has finished the sections that lie outside the document's `unlabelled_ranges`."""
SUGGESTED = "suggested"

Attributes: TypeAlias = dict[str, bool | str]
"""By name: yes or no, or one of a list of choices."""
# The attributes that every type may have, and that `qualifying` suggests.
NEGATED, UNCERTAIN = "negated", "uncertain"
EVIDENCE = "evidence"
"""The key in a relation's `meta` that lists the `[start, end]` of the sentences that show it."""


@dataclass(frozen=True, slots=True)
class EntityType:
    name: str
    description: str = ""


@dataclass(frozen=True, slots=True)
class ConceptCandidate:
    """A concept that a mention may name, with the probability that it is a right one."""

    id: str
    name: str
    score: float | None
    """None only in a project's table export, for an id that a person decided on."""


@dataclass(slots=True)
class Mention:
    """A stretch of text with a type. Mentions may nest, cross and be discontinuous.

    A discontinuous mention lists its `fragments`, which `start` and `end` enclose. The document
    that holds a mention fills in its `text` (fragments joined by a space) and a missing `id`.
    An attribute that is listed in `attribute_scores` is a guess. Any other is somebody's decision.
    """

    start: int
    end: int
    type: str
    text: str = field(default="", kw_only=True)
    id: str = field(default="", kw_only=True)
    score: float | None = field(default=None, kw_only=True)
    concept_ids: list[str] = field(default_factory=list, kw_only=True)
    candidates: list[ConceptCandidate] = field(default_factory=list, kw_only=True)
    fragments: list[tuple[int, int]] = field(default_factory=list, kw_only=True)
    attributes: Attributes = field(default_factory=dict, kw_only=True)
    attribute_scores: dict[str, float] = field(default_factory=dict, kw_only=True)
    meta: dict[str, Any] = field(default_factory=dict, kw_only=True)

    @property
    def decided_attributes(self) -> Attributes:
        guessed = self.attribute_scores
        return {name: value for name, value in self.attributes.items() if name not in guessed}

    @property
    def is_negated(self) -> bool:
        return self.attributes.get(NEGATED) is True

    @property
    def is_uncertain(self) -> bool:
        return self.attributes.get(UNCERTAIN) is True

    @property
    def ranges(self) -> list[tuple[int, int]]:
        """The stretches of text that it covers: one, unless it is discontinuous."""
        return self.fragments or [(self.start, self.end)]


@dataclass(slots=True)
class Relation:
    """A typed link from `head` to `tail`, each a mention's id, a concept id or a concept's name."""

    type: str
    head: str
    tail: str
    score: float | None = field(default=None, kw_only=True)
    meta: dict[str, Any] = field(default_factory=dict, kw_only=True)


@dataclass(slots=True)
class Passage:
    """A section of the text, such as a title. Its end also ends a sentence."""

    start: int
    end: int
    type: str = ""
    meta: dict[str, Any] = field(default_factory=dict, kw_only=True)


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    text: str
    mentions: list[Mention]


@dataclass(slots=True)
class Document:
    """A text and what is known about it. Building one checks every offset.

    Unlabelled is not negative: `mentions` is None where nobody has looked, and empty where there
    are none. `labelled_types` are the types that it is completely labelled for; None stands for
    the types found in its file. `unlabelled_ranges` are the parts of the text that were passed
    over, such as a reference list. `notices` say what a model could not do with it.
    """

    text: str
    id: str = field(default="", kw_only=True)
    mentions: list[Mention] | None = field(default=None, kw_only=True)
    relations: list[Relation] = field(default_factory=list, kw_only=True)
    passages: list[Passage] = field(default_factory=list, kw_only=True)
    labelled_types: list[str] | None = field(default=None, kw_only=True)
    unlabelled_ranges: list[tuple[int, int]] = field(default_factory=list, kw_only=True)
    meta: dict[str, Any] = field(default_factory=dict, kw_only=True)
    notices: list[str] = field(default_factory=list, kw_only=True)

    def __post_init__(self) -> None:
        for passage in self.passages:
            if not 0 <= passage.start <= passage.end <= len(self.text):
                raise InputError(self._outside("passage", passage.start, passage.end))
        previous_end = 0
        for start, end in self.unlabelled_ranges:
            if start < 0 or end > len(self.text):
                raise InputError(self._outside("unlabelled range", start, end))
            if not previous_end <= start < end:
                raise InputError(f"The unlabelled range at {start}-{end} is empty or out of order.")
            previous_end = end
        if self.mentions:
            self.mentions = self._completed(self.mentions)

    @property
    def sentences(self) -> list[Sentence]:
        """As the models split them. Each has the mentions that start in it."""
        # Imported by name, because `text` and `formats` sit above this module.
        ranges = resolve_name("bioner_core.text.segments:segment")(self).sentence_ranges()
        sentences = [Sentence(start, end, self.text[start:end], []) for start, end in ranges]
        for mention in (self.mentions or []) if sentences else []:
            after = bisect_right(sentences, mention.start, key=lambda sentence: sentence.start)
            sentences[max(0, after - 1)].mentions.append(mention)
        return sentences

    def _repr_html_(self) -> str:
        """How a notebook draws it."""
        markup: str = resolve_name("bioner_core.formats.html_report:notebook_markup")(self)
        return markup

    def _completed(self, mentions: list[Mention]) -> list[Mention]:
        taken = {mention.id for mention in mentions}
        free_ids = (name for number in count(1) if (name := f"T{number}") not in taken)
        completed = []
        for mention in mentions:
            self.check(mention)
            text = " ".join(self.text[start:end] for start, end in mention.ranges)
            if text != mention.text or not mention.id:
                # A copy, because the caller may have put the same object in another document.
                mention = replace(mention, text=text, id=mention.id or next(free_ids))
            completed.append(mention)
        return completed

    def check(self, mention: Mention) -> None:
        """Raise an error if `mention` does not fit this text."""
        place = f"{mention.start}-{mention.end}"
        if not mention.type:
            raise InputError(f"The mention at {place} has no type.")
        previous_end = 0
        for start, end in mention.ranges:
            if start >= end:
                raise InputError(f"The mention at {start}-{end} must start before it ends.")
            if start < 0 or end > len(self.text):
                raise InputError(self._outside("mention", start, end))
            if start < previous_end:
                raise InputError(f"The fragments of the mention at {place} must be in order.")
            previous_end = end
        if (mention.ranges[0][0], previous_end) != (mention.start, mention.end):
            raise InputError(f"The mention at {place} must start and end where its fragments do.")

    def _outside(self, what: str, start: int, end: int) -> str:
        length = len(self.text)
        return f"The {what} at {start}-{end} lies outside the text, whose length is {length}."
