"""`METHODS` is the one place where a method is registered.

Its parts are named and not imported, so the methods build on this package and not it on them.
"""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Literal

from bioner_core.errors import ModelError
from bioner_core.extras import missing_extras_explained

Role = Literal["tags", "relates", "selects"]
"""A model finds mentions, finds relations between them, or filters another's mentions."""


@dataclass(frozen=True, slots=True)
class Method:
    """A method's parts, named as `module:attribute` so that tagging never imports training code."""

    title: str
    settings: str
    """The model of a recipe's `[settings]`."""
    task: str
    """Makes its `learning.task.Task`, from a `TrainingSetup` and those settings."""
    loader: str
    """A function from a model's folder and manifest to a `Model` of its `role`."""
    learns_from_teachers: bool = False
    reads_descriptions: bool = False
    keeps_types: bool = True
    """Whether users expect a model to go on finding its base's types."""
    role: Role = "tags"
    relates_concepts: bool = False
    """Whether its relations join concepts, and not mentions."""
    trains_encoder: bool = True
    adapts_chat_model: bool = False
    """Whether its base is a chat model, and not an encoder."""
    checkpoint_reader: str | None = None
    """From a name on the Hub to its authors' encoder, sub-words and head, or else to None."""


METHODS = {
    "token": Method(
        "Token classification",
        settings="bioner_core.methods.token.task:TokenTraining",
        task="bioner_core.methods.token.task:TokenTask",
        loader="bioner_core.methods.token.tagger:load_token_tagger",
        learns_from_teachers=True,
    ),
    "sru": Method(
        "SRU-NER",
        settings="bioner_core.methods.sru.task:SruTraining",
        task="bioner_core.methods.sru.task:SruTask",
        loader="bioner_core.methods.sru.tagger:load_sru_tagger",
    ),
    "openbioner": Method(
        "OpenBioNER",
        settings="bioner_core.methods.openbioner.settings:OpenBioNerTraining",
        task="bioner_core.methods.openbioner.task:OpenBioNerTask",
        loader="bioner_core.methods.openbioner.tagger:load_openbioner_tagger",
        checkpoint_reader="bioner_core.methods.openbioner.published:read_published",
        reads_descriptions=True,
        keeps_types=False,
    ),
    "hgda": Method(
        "HGDA",
        settings="bioner_core.methods.hgda.settings:HgdaTraining",
        task="bioner_core.methods.hgda.task:make_task",
        loader="bioner_core.methods.hgda.tagger:load_hgda_tagger",
        keeps_types=False,
    ),
    "autorc": Method(
        "AutoRC",
        settings="bioner_core.methods.autorc.settings:AutoRcTraining",
        task="bioner_core.methods.autorc.task:make_task",
        loader="bioner_core.methods.autorc.models:RelationClassifier",
        keeps_types=False,
        role="relates",
    ),
    "autorc-spans": Method(
        "AutoRC, classifying spans",
        settings="bioner_core.methods.autorc.settings:AutoRcTraining",
        task="bioner_core.methods.autorc.task:make_task",
        loader="bioner_core.methods.autorc.models:SpanClassifier",
    ),
    "associations": Method(
        "Relations between concepts",
        settings="bioner_core.methods.associations.settings:AssociationTraining",
        task="bioner_core.methods.associations.task:AssociationTask",
        loader="bioner_core.methods.associations.model:load_association_model",
        keeps_types=False,
        role="relates",
        relates_concepts=True,
        trains_encoder=False,
    ),
    "llm": Method(
        "Tagging with a language model",
        settings="bioner_core.methods.llm.settings:LlmTraining",
        task="bioner_core.methods.llm.task:LlmTask",
        loader="bioner_core.methods.llm.local:load_llm_tagger",
        learns_from_teachers=True,
        reads_descriptions=True,
        keeps_types=False,
        adapts_chat_model=True,
    ),
    "selector": Method(
        "Entity selector on an encoder",
        settings="bioner_core.methods.selector.settings:SelectorTraining",
        task="bioner_core.methods.selector.task:EncoderSelectorTask",
        loader="bioner_core.methods.selector.on_encoder:load_encoder_selector",
        role="selects",
    ),
    "llm-selector": Method(
        "Entity selector on a language model",
        settings="bioner_core.methods.selector.settings:ChatSelectorTraining",
        task="bioner_core.methods.selector.task:ChatSelectorTask",
        loader="bioner_core.methods.selector.on_chat:load_chat_selector",
        role="selects",
        adapts_chat_model=True,
    ),
}


def method_part(method: str, part: str) -> Any:
    if method not in METHODS:
        raise ModelError(f"There is no method {method!r}. The methods are: {', '.join(METHODS)}.")
    with missing_extras_explained(METHODS[method].title if part == "loader" else "Training"):
        return resolve_name(getattr(METHODS[method], part))
