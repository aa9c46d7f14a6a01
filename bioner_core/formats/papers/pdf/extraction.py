"""From PDFium's characters to fragments: stretches of a line with no wide gap in them."""

import ctypes
import math
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from bioner_core.formats.papers.pdf.characters import typed_form
from bioner_core.formats.papers.pdf.geometry import SPACE_EMS, Font, Line, Page, Span

WIDE_GAP_EMS = 0.7
"""A gap this wide may part two columns or cells, though it may also be a stretched space."""

_TOKEN = re.compile(r"[^\s\x02]+\x02?|\x02")
_SUBSET_TAG = re.compile(r"\A[A-Z]{6}\+")
_ITALIC_NAME = re.compile(r"ital|obli|[-.,]B?It?\b|CM\w*TI", re.IGNORECASE)
_CONDENSED_NAME = re.compile(r"Cond|Cn|Narrow")
_ITALIC_FLAG = 64
_MOST_TILT_DEGREES = 5
_SMALLEST_SIZE = 2.0
_Rectangle = tuple[float, float, float, float]
"""Left, top, right and bottom."""


def page_text(page: pdfium.PdfPage, number: int) -> list[Page]:
    """A `Page` for each direction of writing, the main one first. Slanting watermarks go."""
    spans: defaultdict[int, list[Span]] = defaultdict(list)
    characters = _Characters(page)
    for turns, span in characters.spans():
        spans[turns].append(span)
    directions = sorted(spans, key=lambda turns: -sum(len(span.text) for span in spans[turns]))
    return [
        Page(number, characters.height(turns), list(_fragments(spans[turns])), index > 0)
        for index, turns in enumerate(directions)
    ]


def is_mostly_image(page: pdfium.PdfPage) -> bool:
    bounds = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(area > 0.5 * page.get_width() * page.get_height())


class _Characters:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._text_page = page.get_textpage()
        self._handle = self._text_page.raw
        left, bottom, right, top = page.get_bbox()
        self._frames = [_turned((left, top, right, bottom), turns) for turns in range(4)]
        self._rectangle = raw.FS_RECTF()
        self._fonts: dict[bytes, tuple[Font, int | None]] = {}

    def height(self, turns: int) -> float:
        return self._frames[turns][3] - self._frames[turns][1]

    def spans(self) -> Iterator[tuple[int, Span]]:
        """Each word or part of a word, with the quarter turns of its direction."""
        count = self._text_page.count_chars()
        codes = [raw.FPDFText_GetUnicode(self._handle, index) for index in range(count)]
        text = "".join(chr(code) if code < 0x110000 else "\0" for code in codes)
        x, y = ctypes.c_double(), ctypes.c_double()
        position = 0
        while token := _TOKEN.search(text, position):
            first, position = token.span()
            font, turns = self._font(first)
            if turns is None:
                continue
            boxes = self._boxes(range(first, position), turns)
            frame_left, frame_top, frame_right, frame_bottom = self._frames[turns]
            for start, end in pairwise(_cuts(boxes, font)):
                if start:
                    font, later_turns = self._font(first + start)
                    if later_turns != turns:
                        # PDFium puts no space where the direction of writing changes.
                        position = first + start
                        break
                raw.FPDFText_GetCharOrigin(self._handle, first + start, x, y)
                baseline = _turned((x.value, y.value, x.value, y.value), turns)[1]
                left, right = boxes[start][0], max(boxes[start][2], boxes[end - 1][2])
                is_shown = frame_top <= baseline <= frame_bottom and frame_left <= left
                if is_shown and left <= frame_right and font.size >= _SMALLEST_SIZE:
                    word = typed_form(text[first + start : first + end], font.name)
                    # PDFium also puts line breaks round superscripts, so only spaces count.
                    spaced = not start and text[first - 1] not in "\n\x02" and first > 0
                    yield turns, Span(word, left, right, baseline - frame_top, font, spaced)

    def _boxes(self, indexes: range, turns: int) -> list[_Rectangle]:
        boxes = []
        for index in indexes:
            raw.FPDFText_GetLooseCharBox(self._handle, index, self._rectangle)
            boxes.append(struct.unpack("4f", self._rectangle))
        return [_turned(box, turns) for box in boxes] if turns else boxes

    def _font(self, index: int) -> tuple[Font, int | None]:
        text_object = bytes(raw.FPDFText_GetTextObject(self._handle, index))
        if text_object not in self._fonts:
            matrix, flags = raw.FS_MATRIX(), ctypes.c_int()
            buffer = ctypes.create_string_buffer(256)
            raw.FPDFText_GetMatrix(self._handle, index, matrix)
            raw.FPDFText_GetFontInfo(self._handle, index, buffer, len(buffer), flags)
            name = _SUBSET_TAG.sub("", buffer.value.decode("latin-1"))
            scale = math.hypot(matrix.a, matrix.b)
            height = abs(matrix.a * matrix.d - matrix.b * matrix.c) / scale if scale else 0
            size = abs(raw.FPDFText_GetFontSize(self._handle, index)) * height
            degrees = math.degrees(math.atan2(matrix.b, matrix.a))
            is_level = abs(math.remainder(degrees, 90)) <= _MOST_TILT_DEGREES
            italic = bool(flags.value & _ITALIC_FLAG or _ITALIC_NAME.search(name))
            turns = round(degrees / 90) % 4 if is_level else None
            self._fonts[text_object] = Font(name, round(size, 1), italic), turns
        return self._fonts[text_object]


def _turned(box: _Rectangle, turns: int) -> _Rectangle:
    """From PDF's coordinates to those of a reader who has turned the page to follow the text."""
    left, top, right, bottom = box
    match turns:
        case 0:
            return left, -top, right, -bottom
        case 1:
            return bottom, left, top, right
        case 2:
            return -right, bottom, -left, top
    return -top, -right, -bottom, -left


@cache
def _space_ems(font_name: str) -> float:
    return 0.6 * SPACE_EMS if _CONDENSED_NAME.search(font_name) else SPACE_EMS


def _cuts(boxes: list[_Rectangle], font: Font) -> list[int]:
    """Where a token changes its font or baseline, or has a space too tight for PDFium to see."""
    gaps, changes = [], []
    size, space = font.size, _space_ems(font.name) * font.size
    for index, (before, box) in enumerate(pairwise(boxes), start=1):
        if box[0] - before[2] > space:
            gaps.append(index)
        if abs(box[1] - before[1]) > 0.05 or abs(box[3] - before[3]) > 0.05:
            changes.append(index)
    is_letter_spaced = len(gaps) > max(1, len(boxes) / 2) and all(
        box[0] - before[2] < WIDE_GAP_EMS * size for before, box in pairwise(boxes)
    )
    return sorted({0, len(boxes), *changes, *([] if is_letter_spaced else gaps)})


def _fragments(words: list[Span]) -> Iterator[Line]:
    spans: list[Span] = []
    anchor, right = words[0], 0.0
    for drawn, word in enumerate(words):
        size = max(word.font.size, anchor.font.size)
        gap = (word.left - right) / size
        is_level = abs(word.baseline - anchor.baseline) < 0.6 * size
        is_initial = size > 2 * min(word.font.size, anchor.font.size)
        if spans and not (is_level and -1 < gap < WIDE_GAP_EMS and not is_initial):
            yield Line(spans, drawn)
            spans = []
        if not spans:
            anchor, right = word, word.right
            spans = [word]
            continue
        word.follows_space = gap > (-0.2 if word.follows_space else _space_ems(word.font.name))
        last = spans[-1]
        if word.font == last.font and abs(word.baseline - last.baseline) < 0.1 and gap < 0.5:
            last.text += " " * word.follows_space + word.text
            last.right = max(last.right, word.right)
        else:
            spans.append(word)
        anchor = word if word.font.size > anchor.font.size else anchor
        right = max(right, word.right)
    yield Line(spans, len(words))
