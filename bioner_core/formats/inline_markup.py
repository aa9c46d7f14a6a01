"""The plain text of an XML element that has italics, superscripts or MathML."""

import re
from itertools import pairwise
from xml.etree.ElementTree import Element

# Line breaks and indentation are the XML's layout. Other spaces, such as thin ones, are text.
_LAYOUT = re.compile(r"[ \t\r\n]+")
_POWER = re.compile(r"[-+−–]?\d+(\.\d+)?")
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")


def element_to_text(element: Element) -> str:
    """Markup is dropped, so `Ca<sup>2+</sup>` is `Ca2+`, as models know it.

    The exception is where that would make another number: `10<sup>6</sup>` is `10⁶`.
    """
    if len(element):
        for formula in element.findall(".//{*}math"):
            _flatten_formula(formula)
        for parent in element.iter():
            _raise_powers(parent)
    return _LAYOUT.sub(" ", "".join(element.itertext())).strip()


def _raise_powers(parent: Element) -> None:
    for previous, child in pairwise([None, *parent]):
        if child is None or child.tag != "sup" or len(child):
            continue
        if previous is None:
            base = parent.text
        else:
            base = previous.tail or (None if previous.tag == "sub" else previous.text)
        child.text = _exponent(base or "", child.text or "")


def _exponent(base: str, exponent: str) -> str:
    if not (base[-1:].isdecimal() and (power := _POWER.fullmatch(exponent.strip()))):
        return exponent
    return f"^{exponent}" if power[1] else exponent.translate(_RAISED)


def _flatten_formula(formula: Element) -> None:
    """From the leaves up, each part's text becomes that of all that it holds."""
    for part in reversed(list(formula.iter())):
        kind = part.tag.rpartition("}")[2]
        # Within a formula, indentation stands for no space at all.
        texts = [f"{child.text}{_trimmed(child.tail)}" for child in part]
        if kind == "msup" and len(texts) == 2:
            texts[1] = _exponent(*texts)
        # An annotation says the same again, in TeX.
        is_repeat = kind.startswith("annotation")
        joined = _trimmed(part.text) + ("/" if kind == "mfrac" else "").join(texts)
        part.text, part[:] = "" if is_repeat else joined, []


def _trimmed(text: str | None) -> str:
    return (text or "").strip(" \t\r\n")
