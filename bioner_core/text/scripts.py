"""Noticing text in a script that a model never learnt to read."""

from collections.abc import Sequence

import regex

from bioner_core.text.plurals import counted

# Below this, foreign letters are a symbol or a name in passing, such as the Greek in TNF-α.
_SHORTEST_RUN = 4
_NOTICED_SHARE = 0.1


def unreadable_notice(text: str, scripts: Sequence[str], model_name: str) -> str | None:
    """A notice if a real part of `text` is in none of `scripts` (Unicode names, such as Latin)."""
    if not scripts or text.isascii():
        return None
    known = "".join(rf"\p{{{script}}}" for script in [*scripts, "Common"])
    foreign_letter = rf"[\p{{L}}--[{known}]]"
    runs = regex.findall(rf"(?V1){foreign_letter}++(?:[\p{{M}}\s]*+{foreign_letter}++)*+", text)
    foreign = [
        run for run in runs if len(run) >= _SHORTEST_RUN or not regex.match(r"\p{Greek}", run)
    ]
    length = sum(map(len, foreign))
    if not foreign or (length < _NOTICED_SHARE * len(text) and length < 50):
        return None
    return (
        f"The model {model_name} reads only {' and '.join(scripts)} script. It cannot find "
        f"mentions in {counted(length, 'character')} of this text, such as “{foreign[0][:20]}”."
    )
