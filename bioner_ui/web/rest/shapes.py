"""The REST API's requests and answers. Their fields are public, and make its OpenAPI page."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from bioner_core.curation.gold import MentionsAre
from bioner_core.linking.scores import MIN_SCORE

_HARM = {
    "text": "Cisplatin caused hearing loss.",
    "mentions": [
        {"start": 0, "end": 9, "type": "Chemical"},
        {"start": 17, "end": 29, "type": "Disease"},
    ],
}


class _Record(BaseModel):
    """It may have any other field of the JSON Lines format."""

    model_config = ConfigDict(extra="allow")


class MentionRecord(_Record):
    start: int = Field(description="In Unicode code points, from 0.")
    end: int = Field(description="The offset after its last character.")
    type: str = Field(description="Such as Gene.")
    text: str = Field("", description="What stands between its offsets.")
    score: float | None = Field(None, description="How sure a model was, from 0 to 1.")
    concept_ids: list[str] = Field([], description="Such as MESH:D002945.")
    attributes: dict[str, bool | str] = Field({}, description="Such as negated.")


class RelationRecord(_Record):
    type: str = Field(description="Such as Association.")
    head: str = Field(description="A mention's id, a concept id or a concept's name.")
    tail: str = Field(description="The other end, given in the same way.")
    score: float | None = Field(None, description="How sure a model was, from 0 to 1.")


class DocumentRecord(_Record):
    id: str | int = ""
    text: str
    mentions: list[MentionRecord] | None = None
    relations: list[RelationRecord] = []
    notices: list[str] = Field([], description="What a model could not do with it.")


class DescribedType(BaseModel):
    name: str
    description: str


def _request(**example: Any) -> ConfigDict:
    """A misspelt field is refused, and not passed over."""
    return ConfigDict(extra="forbid", json_schema_extra={"examples": [example]})


class TagRequest(BaseModel):
    model_config = _request(text=_HARM["text"], link=True, relate="associations")

    text: str | None = Field(None, description="One text. Give this or documents.")
    documents: list[str | DocumentRecord] | None = Field(None, description="Texts or documents.")
    model: str = Field("default", description="A model that tags, from /models.")
    types: list[DescribedType] | None = Field(None, description="For the model zero-shot.")
    sections: list[str] | None = Field(None, description="By default, all but the references.")
    link: bool = Field(False, description="Add concept ids.")
    qualify: bool = Field(False, description="Mark negated and uncertain mentions.")
    relate: str | None = Field(None, description="A relation model, such as associations.")
    only: list[str] = Field([], description="Keep only the mentions of these types.")
    min_score: float = Field(0, ge=0, le=1, description="Drop mentions that score lower.")


class LinkRequest(BaseModel):
    model_config = _request(documents=[_HARM])

    documents: list[DocumentRecord] = Field(description="With their mentions.")
    vocabularies: list[str] = Field([], description="By default, the bundled ones.")
    min_score: float = Field(MIN_SCORE, ge=0, le=1, description="The lowest score of an id.")
    replace: bool = Field(False, description="Also replace the ids that mentions have.")


class RelateRequest(BaseModel):
    model_config = _request(documents=[_HARM])

    documents: list[DocumentRecord] = Field(description="With their mentions.")
    model: str = Field("associations", description="A model that relates, from /models.")


class AddRequest(BaseModel):
    model_config = _request(documents=[{"id": "note-1", "text": "Aspirin eased gout."}])

    documents: list[str | DocumentRecord] = Field(description="Texts or documents.")
    mentions_are: MentionsAre = Field("auto", description="How any mentions in them are taken.")


class Documents(BaseModel):
    documents: list[DocumentRecord]
    notices: list[str] = []


class Added(BaseModel):
    added: int
    duplicates: list[str] = Field(description="Why each document that was left out is a copy.")
    failures: list[str]
    notices: list[str]


class Health(BaseModel):
    status: Literal["ok"]
    release: str


class ListedModel(BaseModel):
    name: str
    role: str
    summary: str
    types: list[str]


class ListedVocabulary(BaseModel):
    name: str
    types: list[str] = Field(description="The entity types that it serves. None stands for all.")


class FoundConcept(BaseModel):
    id: str
    name: str
    synonyms: list[str]


class ListedProject(BaseModel):
    id: str
    name: str
    documents: int
    finished: int
    role: str


class Problem(BaseModel):
    detail: str = Field(description="What went wrong, and what to do about it.")
