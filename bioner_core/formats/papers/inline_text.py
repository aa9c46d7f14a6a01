"""Joining the runs of a paragraph, so that no citation mark or formula fuses with a word."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from itertools import groupby

from bioner_core.formats.inline_markup import exponent_text


class Style(Enum):
    PLAIN = auto()
    LOWERED = auto()
    RAISED = auto()
    """A superscript, which its neighbours show to be a mark, a power, a charge or an allele."""
    RAISED_MARK = auto()
    """A superscript that is known to refer to a reference or a footnote."""
    APART = auto()
    """A formula, or a link to a reference, a figure or a table."""


Run = tuple[str, Style]

# Other spaces, such as thin ones, are text.
_LAYOUT = re.compile(r"[ \t\r\n\f\v]+")
# An XML file that was indented after it was written has line breaks round its inline markup.
_INDENT_AT_PUNCTUATION = re.compile(
    r"(?<=[(\[])\r?\n[ \t]*+|(?<=\S)\r?\n[ \t]*+(?=[)\],;]|\.(?!\d))"
)
_INDENT_AT_END = re.compile(r"(?<=\S)\r?\n[ \t]++\Z")
_SCRIPTS = (Style.RAISED, Style.LOWERED)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b\u2060-\u2064\ufeff\ufffe\uffff]")
_CONTEXT_CHARS = 40
_CITATION_NUMBERS = re.compile(r"[(\[]?[1-9]\d{0,2}(?:\s?[,;–—−-]\s?\d{1,3})*[)\]]?,?")
_FOOTNOTE_LETTERS = re.compile(r"[a-h](?:,\s?[a-h])*\)?")
_MIXED_MARKS = re.compile(
    r"(?:\d{1,2}|[a-z]|[*∗†‡§¶#]+)(?:,\s?(?:\d{1,2}|[a-z]|[*∗†‡§¶#]+))+|\d+[*∗†‡]+"
)
_NUMBER = re.compile(r"(?<![\w.,-])\d+(?:\.\d+)?\Z|[x×]10\Z|\d[–-]10\Z")
_YEAR = re.compile(r"(?:19|20)\d\d\Z")
_UNIT_OR_SYMBOL = re.compile(r"(?<![^\W\d])(?:[kcdmnµμ]?m|[^\W\d]|[Cc]hi|sp|ft|mol|sec)\Z")
_RESIDUE = re.compile(
    r"(?:Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val)\Z"
)
_ELEMENT = re.compile(r"[A-Z][a-z]?(?![a-z])|m[A-Z]")
_COMMON_ISOTOPE = re.compile(
    r"(?:[123]H|1[134]C|15N|1[89]F|18O|3[12]P|35S|64Cu|68Ga|90Y|111In|1[23][135]I|177Lu)(?![a-z.])"
)
_GREEK_LETTER = re.compile("[Α-ω]")


def runs_to_text(runs: Iterable[Run]) -> str:
    """`Warfarin¹²` becomes `Warfarin [12]`, while `Ca²⁺` is `Ca2+` and `10⁶` stays a power."""
    merged = _merged(runs)
    pieces: list[str] = []
    before = ""
    for index, (text, style) in enumerate(merged):
        after = merged[index + 1][0][:_CONTEXT_CHARS] if index + 1 < len(merged) else ""
        is_script = index + 1 < len(merged) and merged[index + 1][1] in _SCRIPTS
        if is_script and not _is_isotope(merged[index + 1 : index + 3]):
            text = _INDENT_AT_END.sub("", text) or text
        if style is Style.RAISED_MARK or (style is Style.RAISED and _is_mark(before, text, after)):
            text = _bracketed(before, text, after)
        elif style is Style.RAISED:
            follows_subscript = index > 0 and merged[index - 1][1] is Style.LOWERED
            text = text if follows_subscript else exponent_text(before, text)
        elif style is Style.APART:
            text = _set_apart(before, text, after)
        pieces.append(text)
        before = (before + text)[-_CONTEXT_CHARS:]
    return _LAYOUT.sub(" ", _INDENT_AT_PUNCTUATION.sub("", "".join(pieces))).strip()


def _merged(runs: Iterable[Run]) -> list[Run]:
    """Neighbours of one style become one run, and so do marks with the commas between them."""
    visible = [(shown, style) for text, style in runs if (shown := _INVISIBLE.sub("", text))]
    for index in range(1, len(visible)):
        text, style = visible[index]
        if visible[index - 1][1] is not Style.RAISED_MARK:
            continue
        next_style = visible[index + 1][1] if index + 1 < len(visible) else None
        joins_marks = next_style is Style.RAISED_MARK and text.strip() in ("", ",", "-", "–", "−")
        if joins_marks:
            visible[index] = (text.strip(), Style.RAISED_MARK)
        elif style is Style.RAISED_MARK and visible[index - 1][0][-1:].isalnum():
            visible[index] = (f",{text}" if text[0].isalnum() else text, style)
    return [
        ((" " if style is Style.APART else "").join(text for text, _ in group), style)
        for style, group in groupby(visible, key=lambda run: run[1])
    ]


def _is_isotope(runs: list[Run]) -> bool:
    opening = "".join(text[:_CONTEXT_CHARS].lstrip() for text, _ in runs)
    return runs[0][1] is Style.RAISED and _COMMON_ISOTOPE.match(opening) is not None


def _is_mark(before: str, raised: str, after: str) -> bool:
    mark = raised.strip()
    if not before.strip():
        # A footnote or an affiliation opens with its mark, but “¹³C” is an isotope.
        is_isotope = _COMMON_ISOTOPE.match(mark + after)
        is_label = _CITATION_NUMBERS.fullmatch(mark) or _FOOTNOTE_LETTERS.fullmatch(mark)
        return bool(is_label) and not is_isotope
    if _FOOTNOTE_LETTERS.fullmatch(mark):
        return not after[:1].isalpha() and not _UNIT_OR_SYMBOL.search(before)
    if not _CITATION_NUMBERS.fullmatch(mark):
        return bool(_MIXED_MARKS.fullmatch(mark))
    if not mark.isdecimal():
        return True
    if raised[-1].isdecimal() and _ELEMENT.match(after):
        return False
    is_power = _NUMBER.search(before.rstrip()) and not _YEAR.search(before)
    is_squared = mark in ("2", "3") and _UNIT_OR_SYMBOL.search(before)
    return not (is_power or is_squared or _RESIDUE.search(before))


def _bracketed(before: str, mark: str, after: str) -> str:
    inner = mark.strip()
    if not inner:
        return mark
    is_enclosed = inner[0] in "[(" or (before.endswith(("[", "(")) and after[:1] in ("]", ")"))
    opening = "" if before.endswith(("[", "(")) else " "
    closing = " " if after[:1].isalnum() or mark[-1].isspace() else ""
    return opening + (inner if is_enclosed else f"[{inner}]") + closing


def _set_apart(before: str, text: str, after: str) -> str:
    if _GREEK_LETTER.fullmatch(text):
        # Typesetters make a formula of the letter in a name, as in “NF-κB” and “IFNγ”.
        fuses_before, fuses_after = before[-1:].islower(), re.match("[a-z]{2}", after) is not None
    else:
        fuses_before = before[-1:].isalnum() or (before[-1:] in ".,;" and before[-2:-1].isalpha())
        # A link may hold the number of “Figure 1A”, and leave out the letter.
        is_panel = text[-1].isdecimal() and re.match(r"[A-Za-z]\b", after) is not None
        fuses_after = after[:1].isalnum() and not is_panel
    return (" " if fuses_before else "") + text + (" " if fuses_after else "")
