"""Every symbolic answer that a sentence can have, as an automaton over bytes.

It works on bytes because one token can hold a bracket with the text beside it, as `]-` and ` [` do,
or only a part of a character.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from bioner_core.methods.llm.answers import symbolic
from bioner_core.methods.llm.vocabulary import Vocabulary
from bioner_core.text.words import word_ranges

MAX_DEPTH = 3
_OPEN, _CLOSE, _NEW_LINE, _SPACE = b"[]\n "
_NOTHING = symbolic.NOTHING.encode()


class State(NamedTuple):
    left: tuple[int, ...]
    """The types that have no line yet."""
    heading: bytes = b""
    """The part of this line's heading that is written so far."""
    type: int | None = None
    """The line's type, once its heading is whole."""
    place: int = 0
    """How many bytes of the sentence the line has."""
    depth: int = 0
    bracket: int | None = None
    """The last byte written, if it was a bracket."""


class Grammar:
    def __init__(self, sentence: str, types: Sequence[str], vocabulary: Vocabulary) -> None:
        self.types, self._vocabulary = types, vocabulary
        characters = [vocabulary.writable(symbolic.shown(character)) for character in sentence]
        self._sentence = b"".join(characters)
        places = [0, *accumulate(map(len, characters))]
        self.bytes_to_chars = {place: index for index, place in enumerate(places)}
        words = word_ranges(sentence)
        self._starts, self._ends = ({places[word[side]] for word in words} for side in (0, 1))
        self._headings = [vocabulary.writable(symbolic.heading(name)) for name in types]
        self.start = State(tuple(range(len(types))))

    def may_end(self, state: State) -> bool:
        if state.type is None:
            return self._is_first(state) and state.heading.lstrip() == _NOTHING
        return state.place == len(self._sentence) and not state.depth

    def after_bytes(self, state: State) -> dict[int, State]:
        """Each byte that may come next, and where it leads."""
        if state.type is None:
            return dict(self._in_heading(state))
        sentence, place, depth, following = self._sentence, state.place, state.depth, {}
        # Models slip on the space beside a bracket, as in `([CAT ])` for `( [CAT] )`. If that token
        # were refused, the next best would have no bracket at all.
        start = place + sentence.startswith(b" ", place)
        end = place - sentence.endswith(b" ", 0, place)
        for position in (start, place) if state.bracket == _CLOSE else (place,):
            if position < len(sentence):
                following[sentence[position]] = state._replace(place=position + 1, bracket=None)
        if place == len(sentence) and state.left and not depth:
            following[_NEW_LINE] = State(state.left)
        if start in self._starts and depth < MAX_DEPTH:
            following[_OPEN] = state._replace(place=start, depth=depth + 1, bracket=_OPEN)
        if end in self._ends and depth and state.bracket != _OPEN:
            following[_CLOSE] = state._replace(place=end, depth=depth - 1, bracket=_CLOSE)
        return following

    def after_tokens(self, state: State) -> dict[int, State]:
        """Each token that may come next, and where it leads."""
        following: dict[int, State] = {}
        stack = [(b"", state)]
        while stack:
            written, reached = stack.pop()
            for byte, after in self.after_bytes(reached).items():
                if (longer := written + bytes([byte])) in self._vocabulary.beginnings:
                    following |= dict.fromkeys(self._vocabulary.beginnings[longer], after)
                    stack.append((longer, after))
        return following

    def line_begun(self, state: State, following: State | None) -> int | None:
        """The first type whose line a step may lead to, or None if it stays within a line.

        The answer's end counts as a type after the last.
        """
        if following is None:
            return len(self.types)
        if following.type is not None:
            return None if following.type == state.type else following.type
        written = following.heading.lstrip()
        fitting = (index for index in following.left if self._headings[index].startswith(written))
        return min(fitting, default=len(self.types))

    def unmarked_rest(self, state: State) -> bytes:
        """How the line would end if it had no more brackets, once its type is known."""
        if state.type is not None:
            return self._sentence[state.place :]
        written = state.heading.lstrip()
        fitting = [
            heading
            for heading in self._open_headings(state).values()
            if heading.startswith(written)
        ]
        if len(fitting) != 1 or fitting == [_NOTHING]:
            return b""
        return fitting[0][len(written) :] + self._sentence

    def _is_first(self, state: State) -> bool:
        return len(state.left) == len(self.types)

    def _open_headings(self, state: State) -> dict[int | None, bytes]:
        headings: dict[int | None, bytes] = {None: _NOTHING} if self._is_first(state) else {}
        return headings | {index: self._headings[index] for index in state.left}

    def _in_heading(self, state: State) -> Iterator[tuple[int, State]]:
        """The bytes that may come next in a line's heading, each with the state after it."""
        # SentencePiece begins a text with a space.
        if self._is_first(state) and not state.heading:
            yield _SPACE, state._replace(heading=b" ")
        written = state.heading.lstrip()
        for index, heading in self._open_headings(state).items():
            if heading.startswith(written) and (rest := heading[len(written) :]):
                if len(rest) > 1 or index is None:
                    yield rest[0], state._replace(heading=state.heading + rest[:1])
                else:
                    yield (
                        rest[0],
                        State(tuple(other for other in state.left if other != index), type=index),
                    )
