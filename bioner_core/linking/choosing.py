"""From the vocabularies that a user names, or from none, to a linker."""

from collections.abc import Callable, Iterable
from pathlib import Path

from bioner_core.errors import Notify, warn
from bioner_core.linking.linker import Linker, linker_of
from bioner_core.linking.scores import MIN_SCORE
from bioner_core.linking.store import Building, Vocabularies, Vocabulary, find_vocabulary
from bioner_core.progress import run_to_end

ALL_DEFAULTS = "default"
Choice = tuple[str, str | Path]
"""A type, or "" for the vocabulary's own types; and a vocabulary's name or file."""


def text_to_choice(text: str) -> Choice:
    """`[TYPE=]NAME` or `[TYPE=]FILE`, as the command line takes it."""
    type_name, equals, wanted = text.partition("=")
    return (type_name.strip(), wanted) if equals and not Path(text).is_file() else ("", text)


def choose_linker(
    choices: Iterable[Choice] = (),
    notify: Notify = warn,
    *,
    min_score: float = MIN_SCORE,
    finish: Callable[[Building], Vocabulary] = run_to_end,
) -> Linker:
    """With no choices, the default vocabularies. `finish` runs any download or indexing."""
    stored, chosen = Vocabularies(), list[tuple[str, Vocabulary]]()
    for type_name, wanted in list(choices) or [("", ALL_DEFAULTS)]:
        is_taken = stored.has(ALL_DEFAULTS) or Path(wanted).is_file()
        if str(wanted) == ALL_DEFAULTS and not type_name and not is_taken:
            chosen += [("", vocabulary) for vocabulary in stored.defaults()]
        else:
            chosen.append((type_name, finish(find_vocabulary(wanted, notify))))
    return linker_of(chosen, notify, min_score=min_score)
