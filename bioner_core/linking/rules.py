"""What is added to a candidate's log odds by rule, because no labelled corpus can teach it."""

from functools import lru_cache

from bioner_core.linking.bundled import default_vocabulary_name, open_bundled
from bioner_core.linking.index import Index
from bioner_core.linking.match_features import Match
from bioner_core.linking.names import Words, run_together

USED_BY_CURATOR = 1.0
HUMAN_BY_DEFAULT = 1.0
"""For a human gene, in a text that names no organism. It was set on development data."""
_LOOK_ALIKE, _IN_SMALL_VOCABULARY = -2.5, 1.0


def rule_log_odds(
    index: Index, kind: str, words: Words, match: Match, *, is_own_name: bool
) -> float:
    """`is_own_name` is false where only the mention's abbreviation matches, or nothing does."""
    if is_own_name:
        # In a small, purpose-made vocabulary, an abbreviation rarely matches by chance.
        return _IN_SMALL_VOCABULARY if index.is_small else 0
    if match.features.same_sound or not (match.features.look_alike or match.features.other_prefix):
        return 0
    # Hypertensive is hypertension, but prednisolone is not prednisone, whatever it was tagged as.
    is_inflected = kind == "Disease" and not _is_chemical(words)
    return 0 if is_inflected else _LOOK_ALIKE


@lru_cache(1000)
def _is_chemical(words: Words) -> bool:
    chemicals = open_bundled(default_vocabulary_name("Chemical"))
    return bool(chemicals.exact([run_together(words)], 1))
