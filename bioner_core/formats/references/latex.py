"""The text of a BibTeX field. Many exporters escape nothing, so a bare `%` or `$` is text.

pylatexenc is asked about one symbol at a time. Given a whole field, it takes `%` for a comment,
and drops whatever a command that it does not know holds.
"""

import re
from functools import lru_cache

from pylatexenc.latex2text import LatexNodes2Text

# Two prices are no formula: there the second sign has a space before it or a digit after it.
_FORMULA = re.compile(
    r"(?<!\\)\$(?:([^\s$][^$]{0,300}?)(?<![\s\\])\$(?!\d)|(\s?[\\^_<>][^$]{0,60}?)(?<!\\)\$)"
)
_RAISED = re.compile(r"\^(?:\{([^{}]*)\}|(\w))")
_TEXT_SUPERSCRIPT = re.compile(r"\\textsuperscript\s*\{([^{}]*)\}")
_LETTER = r"(?:[A-Za-z]|\\[ij]\b)"
_TOKEN = re.compile(
    rf"""(?P<accent>\\(?:[`'^"~=.]|[bcdHkruv](?![A-Za-z])) ?(?:{_LETTER}|\{{{_LETTER}\}}))"""
    r"|\\(?P<name>[A-Za-z]+)(?P<space> (?=[a-z]))?(?P<has_argument>(?=\{[^}]))?"
    r"|\\(?P<sign>.)|[{}]|(?<=[\w.,])~(?=\w)|``",
    re.DOTALL,
)
_SIGNS = {"\\": " ", ",": " ", ";": " ", ":": " ", "\n": " ", "~": "~"} | dict.fromkeys(
    "-/!@()", ""
)
_FONT_SWITCH = re.compile(r"it|bf|em|rm|sc|sl|sf|tt|left|right|relax|protect|\w+(?:shape|series)")
# Exporters write these, and pylatexenc does not know them.
_SYMBOLS = {"textless": "<", "lt": "<", "textgreater": ">", "gt": ">", "textbar": "|"}
_SYMBOLS |= {"par": " ", "newline": " ", "slash": "/", "micro": "µ", "textpercent": "%"}
_SYMBOLS |= {"textperiodcentered": "·", "textasciicircum": "^"}
_LETTERS_THAT_JOIN = ("ss", "o", "O", "l", "L", "i", "ae", "AE", "oe", "OE", "aa", "AA")


def latex_to_text(value: str) -> str:
    """Superscripts come out as `<sup>`, for `without_markup` to settle like any other format's."""
    if not re.search(r"[\\{}$]", value):
        return value
    value = _TEXT_SUPERSCRIPT.sub(r"<sup>\1</sup>", _FORMULA.sub(_formula_to_text_mode, value))
    return _TOKEN.sub(_token_to_text, value)


def without_braces(value: str) -> str:
    """For a field such as a DOI or an address, in which `~` must stay as it is."""
    return re.sub(r"\\([_%&#${}])|[{}]", r"\1", value)


def _formula_to_text_mode(match: re.Match[str]) -> str:
    formula = (match[1] or match[2]).replace(r"^\circ", "°").replace(r"^{\circ}", "°")
    formula = _RAISED.sub(lambda power: f"<sup>{power[1] or power[2] or ''}</sup>", formula)
    return "{" + re.sub(r"(?<!\\)_", "{}", formula) + "}"


def _token_to_text(token: re.Match[str]) -> str:
    if token["accent"]:
        return _decoded(token["accent"])
    if sign := token["sign"]:
        return _SIGNS.get(sign, sign)
    if not (name := token["name"]):
        return {"~": " ", "``": "''"}.get(token[0], "")
    has_argument = token["has_argument"] is not None
    if _FONT_SWITCH.fullmatch(name):
        return ""
    symbol = _SYMBOLS.get(name) or _symbol(name)
    # A command such as \textit only styles its argument. An unknown symbol stays as it was typed.
    text = symbol or ("" if has_argument else f"\\{name}")
    return text if name in _LETTERS_THAT_JOIN else text + (token["space"] or "")


def _symbol(name: str) -> str:
    """`\\textalpha` and `\\upalpha` are `\\alpha`. Empty for a command that takes arguments."""
    for spelling in (name, re.sub(r"^(?:text|up|Up)", "", name)):
        if len(symbol := _decoded(f"\\{spelling}")) == 1 and (spelling == name or spelling[1:]):
            return symbol
    return ""


@lru_cache(maxsize=4096)
def _decoded(command: str) -> str:
    try:
        text: str = LatexNodes2Text().latex_to_text(command)
    except (IndexError, KeyError, TypeError, ValueError, AttributeError):
        # The library fails in these ways on a command that lacks its arguments.
        return ""
    return text
