"""Other ways to write a name that leave its meaning as it is, for each kind of thing."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from bioner_core.linking.names import Words, lexicon, run_together, words_of
from bioner_core.linking.spelling import sound_of

_GREEK = {
    "alpha": "a",
    "beta": "b",
    "gamma": "g",
    "delta": "d",
    "epsilon": "e",
    "zeta": "z",
    "theta": "q",
    "kappa": "k",
    "lambda": "l",
    "lamda": "l",
    "sigma": "s",
}
_GREEK_NAME = re.compile("|".join(_GREEK))
_GREEK_NAMES_BY_LETTER = {letter: name for name, letter in _GREEK.items()}
_NUMERALS = {"i": "1", "v": "5", "x": "10", "xi": "11", "xii": "12", "xiii": "13"}
# As in hMre11, p-Akt, pSTAT3 and rhEPO. A name like mTOR is found as written before this is tried.
_GENE_PREFIX = re.compile(r"(?:rh|hsa|mmu|rno|Hs|Mm|At|Sc|Dm|sh|si|[hmrdzxp])(?:-|(?=[A-Z]))")
_MICRO_RNA = re.compile(r"^(?:hsa|mmu)?(?:microrna|mirna|mir|(?=let\d))(.+?)(?:[35]\.p)?$")
_STEREO = frozenset(("l", "dl", "racemic"))
_MAX_WORDS = 12


@cache
def _word_set(name: str) -> frozenset[str]:
    return frozenset(words_of(lexicon()["words"][name]))


def without_salts(words: Words) -> Words:
    """`Morphine` for `morphine sulfate`. `Sodium chloride` and `zinc sulfate` stay whole."""
    salts, hydrates = _word_set("salts"), _word_set("hydrates")
    start, end = 0, len(words)
    while end > 1 and (words[end - 1] in salts or words[end - 1] in hydrates):
        end -= 1
    if end > 1 and words[0] in _word_set("counterions"):
        start = 1
    kept = words[start:end]
    is_ion = len(kept) == 1 and (kept[0] in salts or kept[0] in _word_set("ions"))
    # Ethyl acetate is no salt of ethyl, but any hydrochloride is one.
    is_ester = bool(kept) and kept[-1].endswith("yl") and "hydro" not in "".join(words[end:])
    return words if is_ion or is_ester else kept


@lru_cache(50_000)
def core_of(kind: str, words: Words) -> str:
    """A key that is equal for two names that differ only in ways that do not matter."""
    if kind == "Gene":
        kept = _without(words, _word_set("around_genes"))
        key = run_together(tuple(_NUMERALS.get(word, word) for word in kept))
        return _MICRO_RNA.sub(r"mir\1", _GREEK_NAME.sub(lambda name: _GREEK[name[0]], key))
    if kind == "Species":
        return run_together(_without(words, _word_set("around_species")))
    if kind == "CellLine":
        return run_together(_without(words, _word_set("around_cell_lines"))).replace(".", "")
    if kind == "Disease":
        return " ".join(sorted(sound_of(word) for word in _normalised(words) if word != "type"))
    joined = run_together(_parent_substance(words))
    return (
        sound_of(re.sub(r"icacid$", "ate", joined))
        if joined.isalpha()
        else joined.replace("icacid", "ate")
    )


def rewordings(kind: str, words: Words) -> Iterator[Words]:
    """Other wordings to look up if the name is missing as written. Most share its `core_of`."""
    if len(words) > _MAX_WORDS:
        return
    if kind == "Gene":
        yield from _gene_rewordings(words)
    elif kind == "Species":
        yield _without(words, _word_set("around_species"))
    elif kind == "CellLine":
        yield (kept := _without(words, _word_set("around_cell_lines")))
        # Numbers may be parted where the vocabulary has them joined: MDA-MB-2-31.
        yield tuple(re.findall(r"\d+|\D+", "".join(kept)))
    elif kind == "Disease":
        yield (arabic := _normalised(words))
        yield tuple(word for word in arabic if word != "type") or words
        yield (*arabic, "type")
    else:
        yield (parent := _parent_substance(words))
        if parent[-1].endswith("ate"):
            yield (*parent[:-1], f"{parent[-1][:-3]}ic", "acid")
        elif parent[-1] == "acid" and len(parent) > 1 and parent[-2].endswith("ic"):
            yield (*parent[:-2], f"{parent[-2][:-2]}ate")


def without_gene_prefix(text: str) -> str:
    """`Mre11` for `hMre11`, or nothing if it has no such prefix."""
    prefix = _GENE_PREFIX.match(text)
    return text[prefix.end() :] if prefix and len(text) - prefix.end() > 1 else ""


def _normalised(words: Words) -> Words:
    """The words with Arabic numerals, and `apnea` for `apnoea`."""
    return tuple(_NUMERALS.get(word) or re.sub(r"oea$", "ea", word) for word in words)


def _gene_rewordings(words: Words) -> Iterator[Words]:
    """Other ways to write a gene's name, such as with “5” for “V”, or “alpha” for “a”."""
    kept = _without(words, _word_set("around_genes"))
    yield kept
    yield (*kept, "protein")
    yield tuple(_NUMERALS.get(word, word) for word in kept)
    yield tuple("i" if word == "1" else word for word in kept)
    # A key is its own run-together form.
    yield (core_of("Gene", words),)
    for position, word in enumerate(kept):
        if word in _GREEK_NAMES_BY_LETTER:
            yield (*kept[:position], _GREEK_NAMES_BY_LETTER[word], *kept[position + 1 :])
        elif len(word) > 3 and word[-1] in _GREEK_NAMES_BY_LETTER and len(kept) <= 2:
            yield (
                *kept[:position],
                word[:-1],
                _GREEK_NAMES_BY_LETTER[word[-1]],
                *kept[position + 1 :],
            )


def _parent_substance(words: Words) -> Words:
    """Without a salt, a charge, or the mark of its natural form."""
    kept = _without(words, _word_set("around_chemicals"))
    if len(kept) == 3 and len(kept[2]) == 3 and (number := kept[1] + kept[2]).isdigit():
        # A maker's code, as in SR 48,968.
        kept = (kept[0], number)
    if len(kept) > 1 and kept[0] in _STEREO:
        kept = kept[1:]
    if len(kept) > 1 and kept[-1] == "+" and len(kept[0]) <= 2:
        kept = kept[:1] if len(kept) == 2 or (len(kept) == 3 and kept[1].isdigit()) else kept
    return without_salts(kept)


def _without(words: Words, dropped: frozenset[str]) -> Words:
    return tuple(word for word in words if word not in dropped) or words
