"""Fitting a fresh decoder to frozen word vectors, before the encoder moves.

A few sentences were chosen for their mentions, and show little of what else a paper holds. So the
fit also reads bundled text on many subjects, as examples of no mention. A language model wrote it.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from bioner_core import paths
from bioner_core.documents import Document
from bioner_core.methods.hgda.decoding import OUTSIDE, TAGS, spans_to_tags
from bioner_core.methods.hgda.network import Decoder, Reader
from bioner_core.methods.hgda.sentences import Sentence, labelled_sentences
from bioner_core.methods.hgda.settings import HgdaTraining

_ITERATIONS = 40
# The bundled text has no labels. A word that is less likely than this to be outside is left out.
_SURELY_OUTSIDE = 0.5


@torch.no_grad()
def fit_decoder(
    decoder: Decoder,
    read: Reader,
    sentences: Sequence[Sentence],
    chains: Mapping[str, int],
    settings: HgdaTraining,
) -> None:
    background = _background() if settings.background_weight else []
    every, size = [*sentences, *background], settings.batch_sentences
    batches = (every[first : first + size] for first in range(0, len(every), size))
    vectors = torch.cat([read(batch).float().cpu() for batch in batches])
    own, others = vectors.tensor_split([sum(map(len, sentences))])
    by_sentence = list(zip(sentences, own.split([*map(len, sentences)]), strict=True))
    for name, chain in chains.items():
        labelled = [(sentence, words) for sentence, words in by_sentence if name in sentence.spans]
        if not labelled:
            continue
        words = torch.cat([words for _, words in labelled])
        tags = torch.from_numpy(
            np.concatenate([spans_to_tags(each.spans[name], len(each)) for each, _ in labelled])
        )
        shares = torch.ones(len(words))
        weight, bias = _fitted(words, tags, shares, settings.decoder_penalty)
        if background:
            is_outside = functional.linear(others, weight, bias).softmax(-1)[:, OUTSIDE]
            is_new = _is_in_no_mention(background, sentences, name)
            negatives = others[(is_outside > _SURELY_OUTSIDE) & is_new]
            weight, bias = _fitted(
                torch.cat([words, negatives]),
                functional.pad(tags, (0, len(negatives)), value=OUTSIDE),
                functional.pad(shares, (0, len(negatives)), value=settings.background_weight),
                settings.decoder_penalty,
            )
        decoder.weight[chain], decoder.bias[chain] = weight, bias


def _background() -> list[Sentence]:
    lines = paths.bundled("assets/background.txt").read_text(encoding="utf-8").splitlines()
    return labelled_sentences(map(Document, lines), lambda notice: None)


def _is_in_no_mention(
    background: Sequence[Sentence], examples: Sequence[Sentence], name: str
) -> Tensor:
    """For each word of the background, whether no mention in the examples has that word."""
    marked = {
        word.lower()
        for sentence in examples
        for start, end in sentence.spans.get(name, [])
        for word in sentence.segments.word_texts()[start:end]
    }
    words = (word for sentence in background for word in sentence.segments.word_texts())
    return torch.tensor([word.lower() not in marked for word in words])


def _fitted(words: Tensor, tags: Tensor, shares: Tensor, penalty: float) -> tuple[Tensor, Tensor]:
    """The weight and bias of a logistic regression, in which each word counts by its share."""
    # Centred and of unit length on average, so that the penalty means the same for any encoder.
    centre = words.mean(0)
    length = (words - centre).norm(dim=1).mean().clamp(min=1e-6)
    inputs = (words - centre) / length
    weight = torch.zeros(TAGS, words.shape[1], requires_grad=True)
    bias = torch.zeros(TAGS, requires_grad=True)
    optimizer = torch.optim.LBFGS(
        [weight, bias], max_iter=_ITERATIONS, line_search_fn="strong_wolfe"
    )

    def loss_with_gradients() -> float:
        optimizer.zero_grad()
        scores = functional.linear(inputs, weight, bias)
        losses = functional.cross_entropy(scores, tags, reduction="none")
        loss = losses @ shares + penalty * weight.square().sum()
        torch.autograd.backward(loss)
        return loss.item()

    optimizer.step(loss_with_gradients)
    return weight / length, bias - weight @ centre / length
