"""One plain spelling for a word, however it was typeset.

Stored name lists are keyed by these functions, so what they give for a word must not change.
"""

import re
import unicodedata
from functools import lru_cache

_ASCII_SIGNS = str.maketrans(
    dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys("‘’′", "'")
    | dict.fromkeys("“”", '"')
    | dict.fromkeys("\u00ad\u200c\u200d\u2060", "")
)
_GREEK_LETTER = re.compile("[Α-ΡΣ-Ωα-ω]")
_NOT_IN_KEY = re.compile(r"[^a-z0-9+]")
_BRITISH_SPELLINGS = {"ae": "e", "oe": "e", "our": "or", "sulph": "sulf"}
_BRITISH = re.compile("|".join(_BRITISH_SPELLINGS))
_LONGEST_SYMBOL = 5


@lru_cache(maxsize=20_000)
def plain_spelling(word: str) -> str:
    """As PubMed's older abstracts have it: `ﬁbrin` is `fibrin`, and `κB` is `kappaB`."""
    plain = unicodedata.normalize("NFKC", word).translate(_ASCII_SIGNS)
    return _GREEK_LETTER.sub(_letter_name, plain) or word


def _letter_name(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0]).rpartition(" ")[2].replace("LAMDA", "LAMBDA")
    return name.lower() if letter[0].islower() else name.title()


def word_key(word: str) -> str:
    """Its letters and digits, in lower case and American spelling. Punctuation has no key."""
    if not word.isascii():
        word = unicodedata.normalize("NFKD", plain_spelling(word))
    key = _NOT_IN_KEY.sub("", word.lower())
    if len(key) <= _LONGEST_SYMBOL:
        return key
    return _BRITISH.sub(lambda british: _BRITISH_SPELLINGS[british[0]], key)
