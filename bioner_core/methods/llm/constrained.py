"""Greedy decoding in which a model chooses only the types, and where the brackets go.

The text up to the next bracket is known beforehand. So each pass reads ahead as if no bracket came,
and keeps that guess up to the first token where the model prefers one. The answer is the same as
token by token.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from bioner_core.methods.llm.answers.reading import Span
from bioner_core.methods.llm.grammar import Grammar, State
from bioner_core.methods.llm.vocabulary import Vocabulary
from bioner_core.models.chat import ChatModel, left_padded
from bioner_core.models.chat_shortcuts import SkippingPadding

LOOKAHEAD = 16
# Mentions are short, so most of a longer guess within one would be thrown away.
_LOOKAHEAD_IN_A_MENTION = 5

Choices = dict[int, State | None]
"""Each token that may come next, and where it leads. None is the answer's end."""


class Draft:
    """One answer, as it grows."""

    def __init__(
        self,
        prompt: list[int],
        grammar: Grammar,
        vocabulary: Vocabulary,
        *,
        line_threshold: float = 1,
    ) -> None:
        self._grammar, self._vocabulary = grammar, vocabulary
        self._line_threshold, self._heading_probability = line_threshold, 1.0
        self.unread, self.read_count = prompt, 0
        self.state: State | None = grammar.start
        self.written = b""
        self.scores: dict[Span, float] = {}
        self._opened: list[tuple[int, float]] = []

    def guess(self, max_tokens: int, stops: Sequence[int]) -> tuple[list[int], list[Choices]]:
        """The tokens to read ahead, and the choices before each of them and after the last."""
        state, grammar = self.state, self._grammar
        assert state
        max_tokens = min(max_tokens, _LOOKAHEAD_IN_A_MENTION) if state.depth else max_tokens
        line, rest = self.written.rpartition(b"\n")[2], grammar.unmarked_rest(state)
        usual = (
            self._vocabulary.usual_tokens(line, rest)[:max_tokens] if max_tokens and rest else []
        )
        choices: list[Choices] = []
        for token in [*usual, -1]:
            following = grammar.after_tokens(state)
            choices.append({**following, **dict.fromkeys(stops if grammar.may_end(state) else ())})
            if token not in following:
                break
            state = following[token]
        return usual[: len(choices) - 1], choices

    def follow(self, guessed: list[int], choices: list[Choices], logits: Sequence[Tensor]) -> int:
        """Take the model's best tokens until one differs from the guess.

        Returns how many of the guessed tokens were kept.
        """
        for kept, (allowed, scores) in enumerate(zip(choices, logits, strict=True)):
            probabilities = dict(zip(allowed, scores.softmax(0).tolist(), strict=True))
            token = self._chosen(allowed, probabilities)
            if allowed[token]:
                self._write(self._vocabulary.written[token], probabilities[token])
            self.state = allowed[token]
            if [token] != guessed[kept : kept + 1]:
                break
        self.read_count += len(self.unread) + kept
        self.unread = [token]
        return kept

    def _chosen(self, allowed: Choices, probabilities: dict[int, float]) -> int:
        """The likeliest token or, between lines, one for the first type that is likely enough.

        A small model is unsure which types a sentence has, and knows better once it is copying.
        """
        state, grammar = self.state, self._grammar
        assert state
        best = max(probabilities, key=probabilities.__getitem__)
        if grammar.line_begun(state, allowed[best]) is None:
            self._heading_probability = 1
            return best
        likely = [
            (line, -probability, token)
            for token, probability in probabilities.items()
            if self._heading_probability * probability > self._line_threshold
            and (line := grammar.line_begun(state, allowed[token])) is not None
        ]
        chosen = min(likely)[-1] if likely else best
        self._heading_probability *= probabilities[chosen]
        return chosen

    def _write(self, written: bytes, probability: float) -> None:
        """A mention's score is the probability of its two brackets."""
        state, grammar = self.state, self._grammar
        assert state
        for byte in written:
            depth, state = state.depth, grammar.after_bytes(state)[byte]
            if state.depth > depth:
                self._opened.append((grammar.bytes_to_chars[state.place], probability))
            elif state.depth < depth and state.type is not None:
                start, opening = self._opened.pop()
                span = Span(start, grammar.bytes_to_chars[state.place], grammar.types[state.type])
                self.scores.setdefault(span, round(opening * probability, 4))
        self.written += written


@torch.inference_mode()
def decode(
    chat: ChatModel,
    drafts: Sequence[Draft],
    *,
    opening: Sequence[int] = (),
    lookahead: int = LOOKAHEAD,
) -> None:
    """Finishes the drafts, side by side. One that fills the model's context keeps its `state`.

    All of their prompts begin with `opening`.
    """
    device = chat.network.device
    lookahead = lookahead if chat.can_forget else 0
    opened = chat.answering_inputs(left_padded([draft.unread for draft in drafts], opening))
    cache, mask = opened["cache"], opened["attention_mask"][:, : len(opening)]
    for draft in drafts:
        draft.unread, draft.read_count = draft.unread[len(opening) :], len(opening)
    while drafts:
        free_tokens = (
            chat.context_tokens - draft.read_count - len(draft.unread) for draft in drafts
        )
        guesses = [
            draft.guess(min(lookahead, free), chat.stops)
            for draft, free in zip(drafts, free_tokens, strict=True)
        ]
        fed = [draft.unread + guessed for draft, (guessed, _) in zip(drafts, guesses, strict=True)]
        batch = {name: tensor.to(device) for name, tensor in left_padded(fed).items()}
        mask = torch.cat([mask, batch["attention_mask"]], dim=1)
        counts = torch.tensor([draft.read_count for draft in drafts], device=device)
        with SkippingPadding(batch["attention_mask"]):
            output = chat.network.base_model(
                input_ids=batch["input_ids"],
                position_ids=batch["position_ids"] + counts[:, None],
                attention_mask=mask,
                cache=cache,
                use_cache=True,
            )
        cache, unfinished, wasted = output.cache, [], []
        for row, (draft, (guessed, choices)) in enumerate(zip(drafts, guesses, strict=True)):
            logits = _logits(chat, output.last_hidden_state[row, -len(choices) :], choices)
            wrong = len(guessed) - draft.follow(guessed, choices, logits)
            mask[row, mask.shape[1] - wrong :] = 0
            if draft.state and draft.read_count < chat.context_tokens:
                unfinished.append(row)
                wasted.append(wrong)
        if unfinished and len(unfinished) < len(drafts):
            cache.reorder_cache(torch.tensor(unfinished, device=device))
            mask = mask[unfinished]
        if dropped := min(wasted, default=0):
            cache.crop(-dropped)
            mask = mask[:, :-dropped]
        drafts = [drafts[row] for row in unfinished]


def _logits(chat: ChatModel, states: Tensor, choices: list[Choices]) -> Sequence[Tensor]:
    """The logits of the few tokens that may come next, and not of the whole vocabulary."""
    head, sizes = chat.network.get_output_embeddings(), [len(allowed) for allowed in choices]
    tokens = [token for allowed in choices for token in allowed]
    places = [place for place, size in enumerate(sizes) for _ in range(size)]
    logits: Tensor = (head.weight[tokens].float() * states[places].float()).sum(-1)
    if head.bias is not None:
        logits += head.bias[tokens]
    return list(logits.cpu().split(sizes))
