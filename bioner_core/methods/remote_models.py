"""Which method runs a model that is not stored here: one on a server, or on the Hub."""

from bioner_core.errors import warn
from bioner_core.methods.llm.served import ServedLlmTagger
from bioner_core.models.model import Model
from bioner_core.models.registry import load
from bioner_core.models.remote_names import is_served


def load_remote_model(name: str) -> Model:
    if is_served(name):
        warn((served := ServedLlmTagger(name)).sending_notice)
        return served
    # These import torch, which a served model does without.
    from bioner_core.methods.llm.local import load_untuned
    from bioner_core.methods.openbioner.published import published_tagger, read_published
    from bioner_core.methods.token.hub import load_hub_tagger
    from bioner_core.models.hub import is_chat_model
    from bioner_core.models.sharing import fetch_model

    if folder := fetch_model(name):
        return load(folder)
    if published := read_published(name):
        return published_tagger(name, published)
    return load_untuned(name) if is_chat_model(name) else load_hub_tagger(name)
