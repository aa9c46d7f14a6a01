"""Whole words are hidden, and the encoder guesses their pieces."""

from collections.abc import Sequence
from random import Random

import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn

from bioner_core.learning.augment import mask_piece
from bioner_core.learning.examples import Example, Labels, cut_documents
from bioner_core.learning.start import Start
from bioner_core.learning.task import Task
from bioner_core.models.subwords import NO_SHAPE, CutWord
from bioner_core.models.torch_encoder import Batch, WordEncoder, windows_to_batch
from bioner_core.models.weights import Tensors


class MaskedWordsSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    max_subwords: int = Field(126, ge=16, le=500, description="The length of a window.")
    mask_rate: float = Field(0.2, gt=0, lt=1, description="The share of words that are hidden.")


class _Network(nn.Module):
    def __init__(self, encoder: WordEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        pieces, width = encoder.transformer.get_input_embeddings().weight.shape
        self.head = nn.Sequential(nn.Linear(encoder.width, width), nn.GELU(), nn.LayerNorm(width))
        self.piece_bias = nn.Parameter(torch.zeros(pieces))

    def forward(self, batch: Batch) -> Tensor:
        hidden = self.encoder.piece_vectors(batch).flatten(0, 1)[batch["positions"]]
        table = self.encoder.transformer.get_input_embeddings().weight
        logits = nn.functional.linear(self.head(hidden), table, self.piece_bias)
        return nn.functional.cross_entropy(logits, batch["answers"])


class MaskedWordsTask(Task):
    Settings = StoredSettings = MaskedWordsSettings

    def __init__(self, start: Start, settings: MaskedWordsSettings) -> None:
        super().__init__(start, settings)
        self._mask_rate = settings.mask_rate
        self._mask = mask_piece(self.subwords)
        self.texts = cut_documents(start, Labels([], {}), settings.max_subwords, nested=True)
        self.network = _Network(start.base.encoder)
        if start.base.manifest and start.base.manifest.method == "masked-words":
            state = {name: torch.tensor(tensor) for name, tensor in start.base.head.items()}
            self.network.load_state_dict(state, strict=False)

    def collate(self, examples: Sequence[Example], random: Random) -> Batch:
        windows, hidden = [], []
        for row, example in enumerate(examples):
            words = list(example.words)
            chosen = random.sample(range(len(words)), max(1, round(self._mask_rate * len(words))))
            for index in chosen:
                # Some stay in place, since the encoder will mostly see words that are not hidden.
                if random.random() < 0.9:
                    words[index] = CutWord((self._mask,) * len(words[index].pieces), NO_SHAPE)
            windows.append(self.subwords.window_input(words))
            hidden += [
                (row, windows[-1].word_edges[index] + offset, piece)
                for index in chosen
                for offset, piece in enumerate(example.words[index].pieces)
            ]
        batch = windows_to_batch(windows)
        rows, columns, answers = torch.tensor(hidden).unbind(1)
        return batch | {"positions": rows * batch["ids"].shape[1] + columns, "answers": answers}

    def head(self) -> Tensors:
        state = self.network.state_dict().items()
        return {k: v.float().cpu().numpy() for k, v in state if not k.startswith("encoder.")}
