"""Every setting that a project stores, with its type. `Project.settings` gives a project's.

To add a setting, declare it in `ProjectSettings`. That needs no migration, since a setting with no
row has its default. To offer it in the Settings dialog, also add it to `settings_form.py`.
"""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from bioner_core.databases import StorageError
from bioner_core.documents import NEGATED, UNCERTAIN
from bioner_core.models.method_table import Role
from bioner_core.text.section_choice import DEFAULT_SECTIONS

Value = TypeVar("Value")
MAX_RELATION_TYPE_CHARS = 200
MAX_ATTRIBUTE_CHARS = 100


class RelationType(BaseModel):
    name: str = Field(max_length=MAX_RELATION_TYPE_CHARS)
    words: str = Field(default="", max_length=200)
    """How it reads between its two ends, such as “inhibits”."""
    joins_concepts: bool = False
    """Whether it holds between concepts, wherever they are mentioned, and not two mentions."""


class Attribute(BaseModel, frozen=True):
    name: str = Field(max_length=MAX_ATTRIBUTE_CHARS)
    choices: tuple[str, ...] = ()
    """With none, it is yes or no."""
    type: int | None = None
    """The id of the entity type that it is for. None stands for every type."""
    key: str = Field(default="", max_length=1)


class TermsSummary(BaseModel, frozen=True):
    count: int = 0
    revision: str = ""
    """A hash of the terms, by which a save notices that another window has replaced them."""


class _Setting(ABC, Generic[Value]):
    """An attribute that reads and writes one row of the table `settings`."""

    def __init__(self, *, key: str = "") -> None:
        """`key` is needed only where the row is not named like the attribute."""
        self._key = key

    def __set_name__(self, owner: type, name: str) -> None:
        self._key = self._key or name

    def __get__(self, settings: "ProjectSettings", owner: type | None = None) -> Value:
        query = "SELECT CAST(value AS TEXT) FROM settings WHERE key = ?"
        rows = settings.connection.execute(query, [self._key]).fetchall()
        return self.from_text(rows[0][0] if rows else "")

    def __set__(self, settings: "ProjectSettings", value: Value) -> None:
        query = "REPLACE INTO settings (key, value) VALUES (?, ?)"
        settings.connection.execute(query, [self._key, self.to_text(value)])

    @abstractmethod
    def from_text(self, text: str) -> Value:
        """The text is empty if the setting was never written."""

    @abstractmethod
    def to_text(self, value: Value) -> str: ...


class _Text(_Setting[str]):
    def from_text(self, text: str) -> str:
        return text

    def to_text(self, value: str) -> str:
        return value


class _Flag(_Setting[bool]):
    def from_text(self, text: str) -> bool:
        return bool(text)

    def to_text(self, value: bool) -> str:
        return "yes" if value else ""


class _Json(_Setting[Value]):
    """Give it a read-only type: only an assignment is saved, and not a change made in place."""

    def __init__(self, value_type: Any, *, default: Value, key: str = "") -> None:
        super().__init__(key=key)
        self._adapter: TypeAdapter[Value] = TypeAdapter(value_type)
        self._default = default

    def from_text(self, text: str) -> Value:
        try:
            return self._adapter.validate_json(text) if text else self._default
        except ValidationError as error:
            raise StorageError(f"The project's setting “{self._key}” is damaged.") from error

    def to_text(self, value: Value) -> str:
        return self._adapter.dump_json(value).decode()


class _Guideline:
    """Its text is the latest row of the table `guidelines`."""

    def __get__(self, settings: "ProjectSettings", owner: type | None = None) -> str:
        query = "SELECT text FROM guidelines ORDER BY version DESC LIMIT 1"
        return str((settings.connection.execute(query).fetchone() or [""])[0])

    def __set__(self, settings: "ProjectSettings", text: str) -> None:
        if text != settings.guideline:
            query = "INSERT INTO guidelines (text, at) VALUES (?, ?)"
            settings.connection.execute(query, (text, datetime.now(UTC).isoformat()))


class ProjectSettings:
    """Reading an attribute queries the project's file, and assigning to one saves it."""

    # A misspelt name then fails, where it would otherwise be assigned and never saved.
    __slots__ = ("connection",)

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    name = _Text()
    guideline = _Guideline()
    """In Markdown. Assigning another text makes a new version."""

    needs_review = _Flag()
    """In a team: whether a document waits for a reviewer even if nothing in it is disputed."""
    unaided_share: _Json[float] = _Json(float, default=0.0)
    """In a team: the share of the documents that curators mark with no suggestions."""

    model = _Text()
    """The model that tags new documents. Like the next three, it is empty for none."""
    selector = _Text()
    """The model that rescores new suggestions. It removes none."""
    relation_model = _Text()
    """The model that suggests relations."""
    describing_model = _Text()
    """The zero-shot model that finds the types in `described_type_ids` from their descriptions."""
    described_type_ids: _Json[tuple[int, ...]] = _Json(
        tuple[int, ...], default=(), key="described_types"
    )

    sections: _Json[tuple[str, ...]] = _Json(tuple[str, ...], default=DEFAULT_SECTIONS)
    """The sections of a paper that get suggestions, and that finishing it covers."""

    earlier_models: _Json[tuple[str | tuple[Role, str], ...]] = _Json(
        tuple[str | tuple[Role, str], ...], default=()
    )
    """The models that adoptions replaced, oldest first. A name with no role is a tagger's."""
    successive_models: _Json[tuple[str, ...]] = _Json(tuple[str, ...], default=())
    """Taggers that replaced one another. A document shows only the latest one's suggestions."""

    attributes: _Json[tuple[Attribute, ...]] = _Json(
        tuple[Attribute, ...],
        default=(Attribute(name=NEGATED, key="!"), Attribute(name=UNCERTAIN, key="*")),
    )

    relation_types: _Json[tuple[RelationType, ...]] = _Json(tuple[RelationType, ...], default=())
    relations_since = _Text()
    """When the project first had a relation type, as an ISO time."""

    vocabularies: _Json[Mapping[int, str]] = _Json(Mapping[int, str], default={})
    """The vocabulary that the curator chose for each type id. An empty name is a choice of none."""
    uses_default_vocabularies = _Flag(key="default_ids")
    """Whether a common type has its bundled vocabulary until the curator chooses another."""
    remembers_only_chosen = _Flag()
    """If False, the table of remembered concepts may hold ids accepted in bulk, and is rebuilt."""

    terms_json = _Text(key="terms")
    """The rows of the project's terms. They can be many, so `project_terms.py` parses them once."""
    terms_summary: _Json[TermsSummary] = _Json(
        TermsSummary, default=TermsSummary(), key="about_terms"
    )

    @property
    def guideline_version(self) -> int:
        """0 until there is a guideline."""
        query = "SELECT coalesce(max(version), 0) FROM guidelines"
        return int(self.connection.execute(query).fetchone()[0])

    def model_for(self, role: Role) -> str:
        return {"tags": self.model, "relates": self.relation_model, "selects": self.selector}[role]

    def set_model_for(self, role: Role, model: str) -> None:
        match role:
            case "tags":
                self.model = model
            case "relates":
                self.relation_model = model
            case "selects":
                self.selector = model
