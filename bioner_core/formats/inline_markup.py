"""The plain text of an XML element that has italics, superscripts or MathML."""

import re
from xml.etree.ElementTree import Element

# Line breaks and indentation are the XML's layout. Other spaces, such as thin ones, are text.
_LAYOUT = re.compile(r"[ \t\r\n]+")
_POWER = re.compile(r"[-+−–]?\d+(\.\d+)?")
_SPACED_TEN = re.compile(r"(?<![\d.,])10\s+$")
_BASE_CHARS = 80
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")


def element_to_text(element: Element) -> str:
    """Markup is dropped, so `Ca<sup>2+</sup>` is `Ca2+`, as models know it.

    The exception is where that would make another number: `10<sup>6</sup>` is `10⁶`.
    """
    if len(element):
        for formula in element.findall(".//{*}math"):
            _flatten_formula(formula)
        _raise_powers(element)
    return _LAYOUT.sub(" ", "".join(element.itertext())).strip()


def _raise_powers(root: Element) -> None:
    """Rewrite the exponents of numbers. In reading order, as each part may be in other markup."""
    before, stack = "", [(root, False)]
    while stack:
        element, is_closing = stack.pop()
        if is_closing:
            before = ("" if element.tag == "sub" else before) + (element.tail or "")
        else:
            if element.tag == "sup":
                # In `10 <sup>18</sup>F`, it is an isotope's mass.
                is_spaced_power = (
                    _SPACED_TEN.search(before) and not (element.tail or "")[:1].isalpha()
                )
                base = before.rstrip() if is_spaced_power else before
                element.text, element[:] = exponent_text(base, "".join(element.itertext())), []
            before += element.text or ""
            stack += [(element, True), *((child, False) for child in reversed(element))]
        before = before[-_BASE_CHARS:]


def exponent_text(base: str, exponent: str) -> str:
    """`exponent` as raised digits if it is a power of a number that ends `base`, or else as is."""
    if not (base[-1:].isdecimal() and (power := _POWER.fullmatch(exponent.strip()))):
        return exponent
    return f"^{exponent}" if power[1] else exponent.translate(_RAISED)


def formula_to_text(formula: Element) -> str:
    """MathML on one line."""
    _flatten_formula(formula)
    return formula.text or ""


def _flatten_formula(formula: Element) -> None:
    """Replace a MathML formula by its text, working from the leaves up."""
    for part in reversed(list(formula.iter())):
        kind = part.tag.rpartition("}")[2]
        # Within a formula, indentation stands for no space at all.
        texts = [f"{child.text}{_trimmed(child.tail)}" for child in part]
        if kind == "msup" and len(texts) == 2:
            texts[1] = exponent_text(*texts)
        # An annotation says the same again, in TeX.
        is_repeat = kind.startswith("annotation")
        joined = _trimmed(part.text) + ("/" if kind == "mfrac" else "").join(texts)
        part.text, part[:] = "" if is_repeat else joined, []


def _trimmed(text: str | None) -> str:
    return (text or "").strip(" \t\r\n")
