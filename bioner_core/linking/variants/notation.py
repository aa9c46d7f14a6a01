"""One normal form for a change to a protein or to DNA, however it is written.

It is HGVS with one-letter amino acids, less the parts that authors add or omit as they please: the
bases of a deletion, and what follows a frameshift. No reference sequence is consulted.
"""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

AMINO_ACIDS = {
    "A": "Ala alanine",
    "R": "Arg arginine",
    "N": "Asn asparagine",
    "C": "Cys cysteine",
    "D": "Asp aspartate aspartic",
    "E": "Glu glutamate glutamic",
    "Q": "Gln glutamine",
    "G": "Gly glycine",
    "H": "His histidine",
    "I": "Ile isoleucine",
    "L": "Leu leucine",
    "K": "Lys lysine",
    "M": "Met methionine",
    "F": "Phe phenylalanine",
    "P": "Pro proline",
    "S": "Ser serine",
    "T": "Thr threonine",
    "W": "Trp tryptophan",
    "Y": "Tyr tyrosine",
    "V": "Val valine",
    "*": "Ter stop term termination",
}
_LETTERS = {name.lower(): letter for letter, names in AMINO_ACIDS.items() for name in names.split()}
_BASES = {"adenine": "A", "cytosine": "C", "guanine": "G", "thymine": "T"}
# How often each way of reading gives what the author meant.
_CLEAR, _FROM_PROSE, _GUESSED = 0.98, 0.85, 0.7
_LONGEST_TEXT, _LONGEST_USUAL_PROTEIN = 200, 1000

_NAMED = "(?i:" + "|".join(sorted(_LETTERS, key=len, reverse=True)) + ")"
_RESIDUE = rf"(?:{_NAMED}|[ACDEFGHIKLMNPQRSTVWYX*])"
_NUMBER = r"\d{1,9}"
_SITE = (
    rf"(?P<first>{_RESIDUE})-?(?P<start>{_NUMBER})(?:[_-](?P<last>{_RESIDUE})(?P<end>{_NUMBER}))?"
)
_PLACE = rf"(?:(?i:IVS)-?\d{{1,3}}[-+]{_NUMBER}|[-+*]?{_NUMBER}(?:[-+]{_NUMBER})?)"
_RANGE = rf"(?P<start>{_PLACE})(?:_(?P<end>{_PLACE}))?"
_FILLER = re.compile(
    r"\b(?:acid|amino|allele|change|exchange|missense|mutant|mutations?|nonsense|point|polymorphisms?"
    r"|SNP|substitution|transition|transversion|variant)\b",
    re.IGNORECASE,
)
_ARROW = re.compile(r"-*(?:>|&gt;|[→⟶⇒])|[- ]to[- ]")
_LEVEL = re.compile(r"([cgmnp])(?:\.|(?=[-A-Z\d]))")
_RS_NUMBER = re.compile(r"\brs ?#?0*([1-9]\d{0,11})\b", re.IGNORECASE)


class Change(NamedTuple):
    form: str
    """Such as `p.V600E`, `c.35del` or `rs334`."""
    score: float


def read_change(text: str) -> Change | None:
    """A variant as an rs number or in HGVS notation, or None if the text is neither."""
    if len(text) > _LONGEST_TEXT:
        return None
    text = re.sub("[‐-―−]", "-", unicodedata.normalize("NFKC", text))
    if len(numbers := set(_RS_NUMBER.findall(text))) == 1:
        return Change(f"rs{int(numbers.pop())}", 0.99)
    text = _ARROW.sub(">", _FILLER.sub("", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)))
    # What comes before a colon is a transcript or a gene.
    symbols = re.sub(r"[\s()\[\]]", "", text.rpartition(":")[2]).rstrip(".,;")
    level = _LEVEL.match(symbols)
    letter, rest = (level[1], symbols[level.end() :]) if level else ("", symbols)
    as_protein = "" if letter not in ("", "p") else _first_reading(_PROTEIN_RULES, rest)
    as_dna = "" if letter == "p" else _first_reading(_DNA_RULES, rest.replace("U", "T"))
    if as_protein and as_dna:
        return _protein_or_dna(as_protein, as_dna)
    if as_protein or as_dna:
        return Change(f"p.{as_protein}" if as_protein else f"{letter or 'c'}.{as_dna}", _CLEAR)
    return _from_prose(text)


def in_three_letters(form: str) -> str:
    """`p.Val600Glu` for `p.V600E`. Any other form stays as it is."""
    if not form.startswith("p."):
        return form
    return re.sub(r"[A-Z*]", lambda letter: AMINO_ACIDS.get(letter[0], letter[0])[:3], form)


def _protein_or_dna(as_protein: str, as_dna: str) -> Change:
    """A, C, G and T are both bases and amino acids, as in C677T and A53T."""
    pair, place = as_protein[0] + as_protein[-1], int(re.sub(r"\D", "", as_protein)[:9])
    # No single change of a base turns these amino acids into each other.
    if set(pair) in ({"C", "T"}, {"A", "C"}, {"G", "T"}):
        return Change(f"c.{as_dna}", _FROM_PROSE)
    if set(pair) == {"A", "G"} or place > _LONGEST_USUAL_PROTEIN:
        return Change(f"c.{as_dna}", _GUESSED)
    return Change(f"p.{as_protein}", _GUESSED)


def _letter(residue: str) -> str:
    return "*" if residue == "X" else _LETTERS.get(residue.lower(), residue)


def _site(match: re.Match[str]) -> str:
    last = f"_{_letter(match['last'])}{int(match['end'])}" if match["last"] else ""
    return f"{_letter(match['first'])}{int(match['start'])}{last}"


def _replaced_residue(match: re.Match[str]) -> str:
    old, new = _letter(match["old"]), _letter(match["new"])
    return f"{old}{int(match['start'])}{'=' if new == old else new}"


def _inserted_residues(match: re.Match[str]) -> str:
    residues = "".join(map(_letter, re.findall(_RESIDUE, match["new"])))
    return f"{_site(match)}{match['how'].lower()}{residues}"


def _place(written: str) -> str:
    return re.sub(r"^IVS-?", "IVS", written.upper()).removeprefix("+")


def _range(match: re.Match[str], length: int) -> str:
    """`185delAG` names only the first of its bases, and `118-119insA` has a hyphen for `_`."""
    start, end = _place(match["start"]), _place(match["end"] or "")
    first, _, second = start.partition("-")
    if not end and first.isdecimal() and second and 0 < int(second) - int(first) <= max(length, 99):
        start, end = first, second
    elif not end and length > 1 and start.isdecimal():
        end = str(int(start) + length - 1)
    return f"{start}_{end}" if end else start


def _replaced_base(match: re.Match[str]) -> str:
    old, new = match["old"].upper(), match["new"].upper()
    return f"{_place(match['start'])}{old}>{new}" if old != new else ""


def _removed_or_doubled(match: re.Match[str]) -> str:
    bases = match["bases"] or ""
    length = int(bases) if bases.isdecimal() else len(bases)
    return f"{_range(match, length)}{match['how'].lower()}"


def _inserted_bases(match: re.Match[str]) -> str:
    return f"{_range(match, 2)}ins{match['new'].upper()}"


def _exchanged_bases(match: re.Match[str]) -> str:
    return f"{_range(match, len(match['old']))}delins{match['new'].upper()}"


_Rules = list[tuple[re.Pattern[str], Callable[[re.Match[str]], str]]]


def _compiled(*rules: tuple[str, Callable[[re.Match[str]], str]]) -> _Rules:
    return [(re.compile(pattern), write) for pattern, write in rules]


_OLD, _NEW = rf"(?P<old>{_RESIDUE})", rf"(?P<new>{_RESIDUE}|=)"
_PROTEIN_RULES = _compiled(
    (rf"{_OLD}-?(?P<start>{_NUMBER})[->]?{_NEW}", _replaced_residue),
    (rf"(?P<start>{_NUMBER})(?![ACGT][>/][ACGT]$){_OLD}[>/]{_NEW}", _replaced_residue),
    (rf"(?P<old>{_NAMED})[>/](?P<new>{_NAMED})(?P<start>{_NUMBER})", _replaced_residue),
    (
        rf"{_SITE}{_RESIDUE}?-?(?i:fs)(?:(?i:X|\*|Ter|stop)[\d?]*)?\d*",
        lambda match: f"{_site(match)}fs",
    ),
    (rf"{_SITE}(?P<how>(?i:del|dup))", lambda match: _site(match) + match["how"].lower()),
    (rf"(?i:delta|del|Δ|∆)-?{_SITE}", lambda match: f"{_site(match)}del"),
    (rf"{_SITE}(?P<how>(?i:delins|ins))(?P<new>(?>{_RESIDUE})+)", _inserted_residues),
)
_OLD_BASE, _NEW_BASE, _RUN = "(?P<old>[ACGTacgt])", "(?P<new>[ACGTacgt])", "[ACGTacgt]"
_DNA_RULES = _compiled(
    (rf"(?P<start>{_PLACE}){_OLD_BASE}[->/]{_NEW_BASE}", _replaced_base),
    (rf"{_OLD_BASE}(?P<start>{_PLACE})>?{_NEW_BASE}", _replaced_base),
    (rf"{_OLD_BASE}[>/]{_NEW_BASE}(?P<start>{_PLACE})", _replaced_base),
    (rf"{_RANGE}(?i:del)(?P<old>{_RUN}*)(?i:ins)(?P<new>{_RUN}+)", _exchanged_bases),
    (rf"{_RANGE}(?P<old>{_RUN}{{2,}})>(?P<new>{_RUN}+)", _exchanged_bases),
    (rf"{_RANGE}(?P<how>(?i:del|dup))(?P<bases>{_RUN}+|{_NUMBER})?(?:bp)?", _removed_or_doubled),
    (rf"(?P<how>(?i:del|dup)){_RANGE}(?P<bases>{_RUN}+)", _removed_or_doubled),
    (rf"{_RANGE}(?i:ins)(?P<new>{_RUN}+|{_NUMBER})", _inserted_bases),
)


def _first_reading(rules: _Rules, symbols: str) -> str:
    return next((write(match) for rule, write in rules if (match := rule.fullmatch(symbols))), "")


_PROSE_RESIDUE = re.compile(rf"(?<![A-Za-z]){_NAMED}(?![A-Za-z])")
_PROSE_BASE = re.compile(rf"(?<![A-Za-z])(?:[ACGT]|{'|'.join(_BASES)})(?![A-Za-z])")
_NOT_A_SUBSTITUTION = re.compile(r"del|ins|dup|frame|exon|intron|upstream|repeat", re.IGNORECASE)


def _from_prose(text: str) -> Change | None:
    """`Serine to glycine at position 51`: one number, and two residues or two bases."""
    places = re.findall(rf"(?:(?<!\w)[-+])?{_NUMBER}", text)
    if len(places) != 1 or _NOT_A_SUBSTITUTION.search(text):
        return None
    # `Alanine for valine` puts the new one first.
    order = -1 if re.search(r"\b(?:for|instead of|in place of)\b", text) else 1
    # Each may be given twice, as in `valine (Val)`.
    if len(residues := list(dict.fromkeys(map(_letter, _PROSE_RESIDUE.findall(text))))) == 2:
        old, new = residues[::order]
        return Change(f"p.{old}{abs(int(places[0]))}{new}", _FROM_PROSE)
    if len(bases := _PROSE_BASE.findall(text)) == 2 and "codon" not in text:
        old, new = (_BASES.get(base, base) for base in bases[::order])
        return Change(f"c.{_place(places[0])}{old}>{new}", _FROM_PROSE)
    return None
