"""The 19 decisions that make an architecture, and the spaces of them. Needs no torch.

Two entities cut a sentence into five pieces. e1 and e2 are the relation's arguments, in its order;
c0, c1 and c2 are the contexts, in the text's order.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from bioner_core.errors import InputError

FORMAT_VERSION = 1
PIECES = ("c0", "e1", "c1", "e2", "c2")
CONTEXTS = ("c0", "c1", "c2")
INTERACTIONS = (
    "e1_e2",
    *(f"{entity}_{context}" for entity in ("e1", "e2") for context in CONTEXTS),
)

Choice = str | bool
Architecture = dict[str, Choice]

DECISIONS: dict[str, tuple[Choice, ...]] = {
    "identification": ("standard", "entity_markers", "entity_tokens"),
    "positions": ("none", "add_to_embedding", "concat_to_output"),
    **{f"pool_{piece}": ("avg", "max", "self_attn", "start", "dr") for piece in PIECES},
    **{f"use_{piece}": (False, True) for piece in PIECES},
    **dict.fromkeys(INTERACTIONS, ("none", "dot", "minus")),
}
_PLAIN: Architecture = {name: choices[0] for name, choices in DECISIONS.items()}
_MARKED: Architecture = _PLAIN | {
    "identification": "entity_markers",
    "use_e1": True,
    "use_e2": True,
}
BASELINES: dict[str, Architecture] = {
    "r-bert": _MARKED | {"pool_c0": "start", "use_c0": True},
    "bert-entity": _MARKED | {"pool_e1": "start", "pool_e2": "start"},
}


def features(architecture: Architecture) -> list[str]:
    """The pieces and interactions that reach the classifier. With none, it is invalid."""
    used = [piece for piece in PIECES if architecture[f"use_{piece}"]]
    return used + [name for name in INTERACTIONS if architecture[name] != "none"]


def pooled_pieces(architecture: Architecture) -> list[str]:
    return [piece for piece in PIECES if any(piece in name for name in features(architecture))]


def canonical(architecture: Architecture) -> Architecture:
    """One form for all architectures that differ only in the pooler of an unused piece."""
    idle = [f"pool_{piece}" for piece in PIECES if piece not in pooled_pieces(architecture)]
    return architecture | {name: _PLAIN[name] for name in idle}


def to_architecture(given: str | Mapping[str, object]) -> Architecture:
    """A baseline's name, a JSON file, or decisions. One left out takes its first choice."""
    if isinstance(given, str) and given.lower().endswith(".json"):
        try:
            given = dict(json.loads(Path(given).expanduser().read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"This is not an exported architecture: {error}", source=str(given)
            ) from None
    if isinstance(given, str):
        if given.lower() not in BASELINES:
            raise InputError(
                f"An architecture is {', '.join(BASELINES)}, a JSON file, or decisions."
            )
        return dict(BASELINES[given.lower()])
    decisions = dict(given)
    if decisions.pop("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError("A newer BioNER Workbench wrote this architecture. Upgrade to use it.")
    architecture = _PLAIN | {
        name: _checked(name, [choice])[0] for name, choice in decisions.items()
    }
    if not features(architecture):
        raise InputError("This architecture gives the classifier nothing. Use at least one piece.")
    return architecture


def _checked(name: str, choices: Sequence[object]) -> tuple[Choice, ...]:
    """The choices, in the search space's own order. An unknown decision or choice is an error."""
    if name not in DECISIONS:
        raise InputError(f"There is no decision “{name}”. They are: {', '.join(DECISIONS)}.")
    if not choices or any(choice not in DECISIONS[name] for choice in choices):
        allowed = ", ".join(str(choice).lower() for choice in DECISIONS[name])
        raise InputError(f"“{name}” must be among: {allowed}.")
    return tuple(choice for choice in DECISIONS[name] if choice in choices)


@dataclass(frozen=True, slots=True)
class Space:
    choices: dict[str, tuple[Choice, ...]]
    ties: dict[str, str] = field(default_factory=dict)
    """A decision that follows another, and that other."""

    @property
    def free(self) -> list[str]:
        """The decisions that a controller makes, in order."""
        return [
            name
            for name, choices in self.choices.items()
            if len(choices) > 1 and name not in self.ties
        ]

    @property
    def size(self) -> int:
        return math.prod(len(self.choices[name]) for name in self.free)

    def completed(self, chosen: Mapping[str, Choice]) -> Architecture:
        """A whole architecture, from the choices for the free decisions."""
        architecture = {
            name: chosen.get(name, choices[0]) for name, choices in self.choices.items()
        }
        return architecture | {
            follower: architecture[leader] for follower, leader in self.ties.items()
        }

    def narrowed(self, only: Mapping[str, Sequence[object]], ties: Mapping[str, str]) -> Self:
        """This space with fewer choices for the decisions in `only`, and with more `ties`."""
        choices = self.choices | {name: _checked(name, allowed) for name, allowed in only.items()}
        tied = {name: leader for name, leader in self.ties.items() if name not in only} | dict(ties)
        for follower, leader in tied.items():
            if leader in tied or DECISIONS.get(follower, ()) != DECISIONS.get(leader):
                raise InputError(f"“{follower}” can only follow a free decision of its own kind.")
        return type(self)(choices, tied)


_FULL = Space(DECISIONS)
_M1 = _FULL.narrowed({name: ["none"] for name in INTERACTIONS}, {})
_M2 = _M1.narrowed({f"pool_{piece}": ["start"] for piece in PIECES}, {})
SPACES = {
    "full": _FULL,
    # The paper's list of choices and its stated size disagree. These are the two readings.
    "as-listed": _FULL.narrowed({}, {f"e2_{context}": f"e1_{context}" for context in CONTEXTS}),
    "as-counted": _FULL.narrowed({"use_e1": [True], "use_e2": [True], "e1_e2": ["none"]}, {}),
    "m1": _M1,
    "m2": _M2,
    "m3": _M2.narrowed({f"use_{context}": [False] for context in CONTEXTS}, {}),
}
ONE_ENTITY = {name: [choice] for name, choice in _PLAIN.items() if "e2" in name or "c1" in name}
"""A span has no second entity, and so no middle context."""
