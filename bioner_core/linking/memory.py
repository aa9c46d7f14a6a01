"""The concepts that a curator has chosen for names, which count for more than a vocabulary's."""

from collections import defaultdict
from collections.abc import Iterator

from rapidfuzz import fuzz, process

from bioner_core.linking.concepts import bare_id
from bioner_core.linking.names import Words, any_order

Ids = tuple[str, ...]
"""Empty stands for the choice that the name has no id."""
_MAX_SIMILAR, _MIN_SIMILARITY = 6, 55


class Memory:
    def __init__(self) -> None:
        self._choices: defaultdict[str, list[Ids]] = defaultdict(list)
        self._keys: list[str] = []
        self.used: set[str] = set()
        """Every id that has been chosen, in its bare form."""

    def add(self, key: str, ids: Ids) -> None:
        """A key is a name's `any_order`. Of its choices, the first that is added comes first."""
        if key not in self._choices:
            self._keys.append(key)
        self._choices[key].append(ids)
        self.used.update(map(bare_id, ids))

    def choices(self, words: Words) -> list[Ids]:
        return self._choices.get(any_order(words), [])

    def similar(self, words: Words) -> Iterator[tuple[Words, str]]:
        """Names that are like this one, each with its one id."""
        matches = process.extract(
            any_order(words),
            self._keys,
            scorer=fuzz.ratio,
            limit=_MAX_SIMILAR,
            score_cutoff=_MIN_SIMILARITY,
        )
        endings = (any_order(words[start:]) for start in range(max(1, len(words) - 4), len(words)))
        for key in dict.fromkeys([*(match[0] for match in matches), *endings]):
            if (choices := self._choices.get(key)) and len(choices[0]) == 1 and key:
                yield tuple(key.split()), choices[0][0]
