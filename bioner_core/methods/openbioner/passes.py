"""The encoder's inputs. They are built by hand, as the first separator belongs to the second text.

Each sub-word of the window is a slot of its own, so that an encoder gives a row for each.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

from bioner_core.documents import Document
from bioner_core.models.subwords import NO_SHAPE, CutWord, EncoderInput, Subwords
from bioner_core.text.segments import segment


class Pieces(NamedTuple):
    ids: tuple[int, ...] = ()
    shapes: tuple[int, ...] = ()

    @classmethod
    def of_words(cls, words: Sequence[CutWord]) -> Self:
        ids = tuple(piece for word in words for piece in word.pieces)
        return cls(ids, tuple(word.shape for word in words for _ in word.pieces))

    @classmethod
    def of_text(cls, text: str, subwords: Subwords) -> Self:
        return cls.of_words(subwords.cut(segment(Document(text))))

    def first(self, count: int) -> "Pieces":
        return Pieces(self.ids[:count], self.shapes[:count])


def positive_pass(subwords: Subwords, window: Pieces, description: Pieces) -> EncoderInput:
    opening, closing = subwords.opening, subwords.closing
    before, after = [NO_SHAPE] * len(opening), [NO_SHAPE] * len(closing)
    end = len(opening) + len(window.ids)
    return EncoderInput(
        [*opening, *window.ids, *closing, *description.ids, *closing],
        [*before, *window.shapes, *after, *description.shapes, *after],
        list(range(len(opening), end + 1)),
        second_text_start=end,
    )


def negative_pass(
    subwords: Subwords, window: Pieces, description: Pieces, *, length: int | None = None
) -> EncoderInput:
    """With no description it is the bare window, with no separator.

    The authors' code cuts it to the length of a batch's longest window. `length` imitates that.
    """
    full_pass = positive_pass(subwords, window, description)
    if length is None and description.ids:
        return full_pass
    end = len(subwords.opening) + max(length or 0, len(window.ids))
    return full_pass._replace(ids=full_pass.ids[:end], shapes=full_pass.shapes[:end])
