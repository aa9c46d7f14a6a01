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

    def __init__(self, prompt: list[int], grammar: Grammar, vocabulary: Vocabulary) -> None:
        self._grammar, self._vocabulary = grammar, vocabulary
        self.unread, self.read_count = prompt, 0
        self.state: State | None = grammar.start
        self.written = b""
        self.scores: dict[Span, float] = {}
        self._opened: list[tuple[int, float]] = []

    def guess(self, most: int, stops: Sequence[int]) -> tuple[list[int], list[Choices]]:
        """The tokens to read ahead, and the choices before each of them and after the last."""
        state, grammar = self.state, self._grammar
        assert state
        most = min(most, _LOOKAHEAD_IN_A_MENTION) if state.depth else most
        line, rest = self.written.rpartition(b"\n")[2], grammar.unmarked_rest(state)
        usual = self._vocabulary.usual_tokens(line, rest)[:most] if most and rest else []
        choices: list[Choices] = []
        for token in [*usual, -1]:
            following = grammar.after_tokens(state)
            choices.append({**following, **dict.fromkeys(stops if grammar.may_end(state) else ())})
            if token not in following:
                break
            state = following[token]
        return usual[: len(choices) - 1], choices

    def follow(self, guessed: list[int], choices: list[Choices], logits: Sequence[Tensor]) -> int:
        """Takes the model's own tokens until one is not the guess. Gives the guesses kept."""
        for kept, (own, scores) in enumerate(zip(choices, logits, strict=True)):
            token = list(own)[int(scores.argmax())]
            if own[token]:
                self._write(self._vocabulary.written[token], float(scores.softmax(0).max()))
            self.state = own[token]
            if [token] != guessed[kept : kept + 1]:
                break
        self.read_count += len(self.unread) + kept
        self.unread = [token]
        return kept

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
    opened = chat.answering_inputs(left_padded([own.unread for own in drafts], opening))
    cache, mask = opened["cache"], opened["attention_mask"][:, : len(opening)]
    for draft in drafts:
        draft.unread, draft.read_count = draft.unread[len(opening) :], len(opening)
    while drafts:
        room = (chat.context_tokens - own.read_count - len(own.unread) for own in drafts)
        guesses = [
            own.guess(min(lookahead, left), chat.stops)
            for own, left in zip(drafts, room, strict=True)
        ]
        fed = [own.unread + guessed for own, (guessed, _) in zip(drafts, guesses, strict=True)]
        batch = {name: own.to(device) for name, own in left_padded(fed).items()}
        mask = torch.cat([mask, batch["attention_mask"]], dim=1)
        counts = torch.tensor([own.read_count for own in drafts], device=device)
        with SkippingPadding(batch["attention_mask"]):
            output = chat.network.base_model(
                input_ids=batch["input_ids"],
                position_ids=batch["position_ids"] + counts[:, None],
                attention_mask=mask,
                cache=cache,
                use_cache=True,
            )
        cache, going, wasted = output.cache, [], []
        for row, (draft, (guessed, choices)) in enumerate(zip(drafts, guesses, strict=True)):
            logits = _logits(chat, output.last_hidden_state[row, -len(choices) :], choices)
            wrong = len(guessed) - draft.follow(guessed, choices, logits)
            mask[row, mask.shape[1] - wrong :] = 0
            if draft.state and draft.read_count < chat.context_tokens:
                going.append(row)
                wasted.append(wrong)
        if going and len(going) < len(drafts):
            cache.reorder_cache(torch.tensor(going, device=device))
            mask = mask[going]
        if dropped := min(wasted, default=0):
            cache.crop(-dropped)
            mask = mask[:, :-dropped]
        drafts = [drafts[row] for row in going]


def _logits(chat: ChatModel, states: Tensor, choices: list[Choices]) -> Sequence[Tensor]:
    """Of the few tokens that may come, and not of the whole vocabulary."""
    head, sizes = chat.network.get_output_embeddings(), [len(own) for own in choices]
    tokens = [token for own in choices for token in own]
    places = [place for place, size in enumerate(sizes) for _ in range(size)]
    logits: Tensor = (head.weight[tokens].float() * states[places].float()).sum(-1)
    if head.bias is not None:
        logits += head.bias[tokens]
    return list(logits.cpu().split(sizes))
