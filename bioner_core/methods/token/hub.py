"""Any token-classification model from the Hub, through the same windows and offsets as ours."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForTokenClassification

from bioner_core.documents import Document, EntityType
from bioner_core.errors import ModelError
from bioner_core.formats.tags import is_tag, split_tag, tags_to_spans
from bioner_core.methods.consistency import follow_long_forms
from bioner_core.methods.spans import Candidates, spans_to_mentions
from bioner_core.models.devices import chosen_device
from bioner_core.models.encoders import Encoder
from bioner_core.models.hub import load_pretrained, to_subwords
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import Array
from bioner_core.models.tagger import Found, Tagger
from bioner_core.models.torch_encoder import Batch
from bioner_core.models.torch_runtime import TorchRuntime
from bioner_core.text.segments import Segments, segment

# Most such models learnt from single sentences, and do worse on long inputs.
_MAX_SUBWORDS = 126


class _FirstPieces(nn.Module):
    """A word's tag is that of its first piece, the only one that such models are trained on."""

    def __init__(self, classifier: Any) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, batch: Batch) -> Tensor:
        logits = self.classifier(input_ids=batch["ids"], attention_mask=batch["mask"]).logits
        slots = batch["slots"]
        wanted = torch.arange(slots.shape[1], device=slots.device).expand_as(slots)
        first = torch.searchsorted(slots, wanted.contiguous()).clamp(max=slots.shape[1] - 1)
        chosen: Tensor = logits.gather(1, first[..., None].expand_as(logits))
        return chosen.float().softmax(-1)


class HubTagger(Tagger):
    def __init__(self, manifest: Manifest, encoder: Encoder, tags: list[str]) -> None:
        super().__init__(manifest, memory_bytes=encoder.memory_bytes)
        self._encoder, self._tags = encoder, tags

    def _find_mentions(self, documents: Sequence[Document]) -> Iterable[Found]:
        texts = [segment(document) for document in documents]
        windows = self._encoder.read(texts, max_subwords=self.manifest.settings["max_subwords"])
        probabilities = {
            index: np.concatenate([window.own_vectors for window in text_windows])
            for index, text_windows in groupby(windows, key=lambda window: window.text_index)
        }
        for index, text in enumerate(texts):
            spans = self._spans(probabilities[index], text) if text.words else {}
            yield Found(
                spans_to_mentions(follow_long_forms(spans, text), text, self.manifest.types)
            )

    def _spans(self, probabilities: Array, text: Segments) -> Candidates:
        tags = [self._tags[index] for index in probabilities.argmax(axis=1)]
        best = probabilities.max(axis=1)
        names = [entity_type.name for entity_type in self.manifest.types]
        return {
            (first + start, first + end, names.index(name)): float(
                best[first + start : first + end].mean()
            )
            for first, last in pairwise([*text.paragraph_starts, len(tags)])
            for start, end, name in tags_to_spans(tags[first:last])
        }


def load_hub_tagger(name: str) -> HubTagger:
    classifier, tokenizer, missing = load_pretrained(name, AutoModelForTokenClassification)
    if any("classifier" in key or "score" in key for key in missing):
        raise ModelError(f"{name} was not trained for token classification, so it cannot tag.")
    config = classifier.config
    tags = [_as_tag(config.id2label[index]) for index in range(config.num_labels)]
    positions = getattr(config, "max_position_embeddings", 512)
    digest = hashlib.sha256()
    for parameter in classifier.parameters():
        digest.update(parameter.detach().contiguous().numpy().data)
    manifest = Manifest(
        name=name,
        method="token",
        summary="A token-classification model from the Hugging Face Hub. Its page there says what "
        "it learnt from.",
        types=[
            EntityType(type_name)
            for type_name in dict.fromkeys(split_tag(tag)[1] for tag in tags)
            if type_name
        ],
        sha256=digest.hexdigest(),
        settings={"max_subwords": min(_MAX_SUBWORDS, positions - 4)},
    )
    runtime = TorchRuntime.placed(_FirstPieces(classifier), chosen_device())
    size = 4 * classifier.num_parameters()
    return HubTagger(manifest, Encoder(to_subwords(tokenizer), runtime, size), tags)


def _as_tag(label: str) -> str:
    """Some models name a type with no prefix, and some write O as 0 or leave it unnamed."""
    label = label.strip().replace(" ", "_")
    if label.upper() in ("O", "0", "LABEL_0", "OUTSIDE", "[PAD]"):
        return "O"
    return label if is_tag(label) else f"I-{label}"
