"""The paper's first encoder: a BiLSTM over word vectors and two readings of each word's letters."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from bioner_core.learning.packed_encoder import lengths_to_mask, padded
from bioner_core.models.quantisation import Array, Tensors
from bioner_core.text.segments import Segments

VOCABULARY_TENSOR = "vocabulary"
_WORD_WIDTH, _LETTER_WIDTH, _LETTER_UNITS, _FILTERS, _UNITS = 200, 30, 25, 50, 128
# A longer word, such as a DNA sequence, is judged by its beginning.
_MAX_LETTERS = 40
_PADDING, _UNKNOWN, _RESERVED = 0, 1, 2


class BiLstmEncoder(nn.Module):
    width = 2 * _UNITS

    def __init__(
        self, words: list[str], letters: str, word_width: int, *, pretrained: bool
    ) -> None:
        super().__init__()
        self._vocabulary = {"words": words, "letters": letters, "pretrained": pretrained}
        self._word_ids = {word: index for index, word in enumerate(words, _RESERVED)}
        self._letter_ids = {letter: index for index, letter in enumerate(letters, _RESERVED)}
        self.words = nn.Embedding(len(words) + _RESERVED, word_width)
        nn.init.normal_(self.words.weight, std=word_width**-0.5)
        # The new type's words are unseen in training, and stay comparable only if none moves.
        self.words.requires_grad_(not pretrained)
        self.letters = nn.Embedding(len(letters) + _RESERVED, _LETTER_WIDTH, _PADDING)
        self.letter_lstm = nn.LSTM(_LETTER_WIDTH, _LETTER_UNITS, bidirectional=True)
        self.letter_cnn = nn.Conv1d(_LETTER_WIDTH, _FILTERS, 3, padding=1)
        self.dropout = nn.Dropout(0)
        self.lstm = nn.LSTM(word_width + 2 * _LETTER_UNITS + _FILTERS, _UNITS, bidirectional=True)

    @classmethod
    def new(cls, texts: Iterable[Segments], vectors: Mapping[str, Array]) -> Self:
        """Words and letters that are seen once stay unknown, so that unknown is learnt too."""
        seen = Counter(word for text in texts for word in text.word_texts())
        letters = Counter(letter for word in seen.elements() for letter in word)
        lowered = Counter(word.lower() for word in seen.elements())
        encoder = cls(
            list(vectors) or sorted(word for word, count in lowered.items() if count > 1),
            "".join(sorted(letter for letter, count in letters.items() if count > 1)),
            len(next(iter(vectors.values()))) if vectors else _WORD_WIDTH,
            pretrained=bool(vectors),
        )
        if vectors:
            encoder.words.weight[_RESERVED:] = torch.from_numpy(np.stack(list(vectors.values())))
        return encoder

    @classmethod
    def from_stored(cls, head: Tensors) -> Self:
        state = {
            name.removeprefix("encoder."): tensor
            for name, tensor in head.items()
            if name.startswith("encoder.")
        }
        vocabulary = json.loads(head[VOCABULARY_TENSOR].tobytes())
        encoder = cls(word_width=state["words.weight"].shape[1], **vocabulary)
        encoder.load_state_dict({name: torch.tensor(tensor) for name, tensor in state.items()})
        return encoder

    def to_stored(self) -> Tensors:
        state = {
            f"encoder.{name}": tensor.cpu().numpy() for name, tensor in self.state_dict().items()
        }
        vocabulary = json.dumps(self._vocabulary).encode()
        return state | {VOCABULARY_TENSOR: np.frombuffer(vocabulary, np.uint8)}

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """A row for every word of every sentence, in order."""
        device = self.words.weight.device
        distinct: dict[str, int] = {}
        places = [
            distinct.setdefault(word, len(distinct)) for sentence in sentences for word in sentence
        ]
        ids = torch.tensor([self._word_ids.get(word.lower(), _UNKNOWN) for word in distinct])
        lengths = [len(sentence) for sentence in sentences]
        mask = lengths_to_mask(lengths, device)
        # Half precision gains an LSTM this small nothing, and packed input does not support it.
        with torch.autocast(device.type, enabled=False):
            words = torch.cat(
                [self.words(ids.to(device)), *self._letter_features(list(distinct))], dim=1
            )
            inputs = padded(self.dropout(words[places]), mask)
            packed = pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
            return pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0][mask]

    def _letter_features(self, words: list[str]) -> tuple[Tensor, Tensor]:
        """Each word's vectors from the character LSTM and from the character CNN."""
        rows = [
            [self._letter_ids.get(letter, _UNKNOWN) for letter in word[:_MAX_LETTERS]]
            for word in words
        ]
        ids = pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=_PADDING)
        letters = self.letters(ids := ids.to(self.letters.weight.device))
        lengths = list(map(len, rows))
        packed = pack_padded_sequence(letters, lengths, batch_first=True, enforce_sorted=False)
        _, (last, _) = self.letter_lstm(packed)
        filtered = self.letter_cnn(letters.transpose(1, 2))
        filtered = filtered.masked_fill((ids == _PADDING)[:, None], -torch.inf)
        return last.transpose(0, 1).flatten(1), filtered.amax(2)
