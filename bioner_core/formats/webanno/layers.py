"""A file's layers, and the mentions and relations that their columns hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bioner_core.documents import Mention, Relation
from bioner_core.errors import InputError
from bioner_core.formats.attributes import text_to_value
from bioner_core.formats.concept_ids import split_ids
from bioner_core.formats.tags import UNNAMED_TYPE
from bioner_core.formats.webanno.syntax import NAMED_ENTITY, unescape

_TYPE_FEATURE = re.compile(r"value|label|.*(?:type|tag|category|class)|entity", re.IGNORECASE)
_ID_FEATURE = re.compile(r"identifier|(?:concept|kb)_?(?:id)?|iri|cui", re.IGNORECASE)
_REMARK_FEATURE = re.compile(r"(?:note|comment|remark)s?", re.IGNORECASE)
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"((?:\\.|[^\\\[])*)(?:\[(\d+)\])?")
_RELATION_SOURCE = re.compile(r"([\d.-]+)(?:\[(\d+)_(\d+)\])?")


class Token(NamedTuple):
    """A row, with its place in code points."""

    id: str
    start: int
    end: int
    cells: list[str]
    line: int


class _Annotation(NamedTuple):
    number: str
    """Ties together the rows of a span. It is empty for one that has a row to itself."""
    features: dict[str, str]


@dataclass(frozen=True)
class Layer:
    kind: str
    """`SP` for spans, `RL` for relations, `CH` for chains."""
    name: str
    features: list[str]
    first_column: int

    @property
    def width(self) -> int:
        return len(self.features) or 1

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_read(self) -> bool:
        """The built-in layers, but for named entities, hold grammar, such as parts of speech."""
        is_grammar = ".dkpro.core.api." in f".{self.name}" and self.name != NAMED_ENTITY
        return self.kind != "CH" and not is_grammar

    @property
    def plain_features(self) -> list[str]:
        """Not a slot's two columns, nor a relation's source, whose names hold those of layers."""
        return [name for name in self.features if "." not in name]

    @property
    def type_feature(self) -> str | None:
        """Without one, as in a layer called Drug, the layer's name is the type."""
        names = [name for name in self.plain_features if not _ID_FEATURE.fullmatch(name)]
        likely = (
            name
            for name in names
            if _TYPE_FEATURE.fullmatch(name) or name.lower() == self.short_name.lower()
        )
        return next(likely, names[0] if len(names) == 1 else None)

    def cell(self, token: Token, feature: str) -> str:
        return token.cells[self.first_column + self.features.index(feature)]

    def annotations(self, token: Token) -> Iterator[_Annotation]:
        """Those on one row. Each column lists them in the same order, parted by `|`."""
        cells = {name: self.cell(token, name) for name in self.plain_features}
        cells = cells or {"": token.cells[self.first_column]}
        stacks = {name: _STACKED.findall(cell) for name, cell in cells.items() if cell != "_"}
        for depth in range(max(map(len, stacks.values()), default=0)):
            number, features = "", {}
            for name, stack in stacks.items():
                item = stack[depth] if depth < len(stack) else "*"
                match = _NUMBERED.fullmatch(item)
                value, number = (match[1], match[2] or number) if match else (item, number)
                if name and value not in ("*", "_", ""):
                    features[name] = unescape(value)
            yield _Annotation(number, features)

    def take_type(self, features: dict[str, str]) -> str:
        unnamed = UNNAMED_TYPE if self.name == NAMED_ENTITY else self.short_name
        # A tick box, such as “negated”, is no type.
        if features.get(self.type_feature or "", "true") in ("true", "false"):
            return unnamed
        return features.pop(self.type_feature or "")


def tokens_to_annotations(
    tokens: Sequence[Token], layers: Sequence[Layer]
) -> tuple[list[Mention], list[Relation]]:
    # By its layer, and by its number or else its token.
    mentions: dict[tuple[str, str], Mention] = {}
    first_on_token: dict[tuple[str, str], Mention] = {}
    span_layers = [layer for layer in layers if layer.is_read and layer.kind == "SP"]
    for token in tokens:
        for layer in span_layers:
            for depth, (number, features) in enumerate(layer.annotations(token)):
                key = (layer.name, number or f"{token.id}/{depth}")
                if mention := mentions.get(key):
                    mention.start = min(mention.start, token.start)
                    mention.end = max(mention.end, token.end)
                else:
                    mention = mentions[key] = _mention(layer, token, features)
                    mention.id = f"T{len(mentions)}"
                first_on_token.setdefault((layer.name, token.id), mention)

    relations = []
    for layer in layers:
        base = layer.features[-1].removeprefix("BT_") if layer.features else ""
        if layer.is_read and layer.kind == "RL" and any(base == span.name for span in span_layers):
            for token in tokens:
                for features, ends in _relation_ends(layer, token):
                    head, tail = (
                        mentions.get((base, number)) or first_on_token.get((base, token_id))
                        for token_id, number in ends
                    )
                    if not head or not tail:
                        raise InputError("A relation ends at no annotation.", line=token.line)
                    type_name = layer.take_type(features)
                    relations.append(Relation(type_name, head.id, tail.id, meta=dict(features)))
    return list(mentions.values()), relations


def _mention(layer: Layer, token: Token, features: dict[str, str]) -> Mention:
    type_name = layer.take_type(features)
    id_features = [name for name in features if _ID_FEATURE.fullmatch(name)]
    concept_ids = [
        concept_id for name in id_features for concept_id in split_ids(features.pop(name))
    ]
    meta = {name: features.pop(name) for name in list(features) if _REMARK_FEATURE.fullmatch(name)}
    attributes = {name: text_to_value(name, text) for name, text in features.items()}
    return Mention(
        token.start, token.end, type_name, concept_ids=concept_ids, attributes=attributes, meta=meta
    )


def _relation_ends(
    layer: Layer, token: Token
) -> Iterator[tuple[dict[str, str], list[tuple[str, str]]]]:
    """A relation is on its tail's row. The last column names its head's token, as `1-3[2_0]`."""
    sources = layer.cell(token, layer.features[-1])
    if sources == "_":
        return
    values = [features for _, features in layer.annotations(token)] if layer.plain_features else []
    for depth, source in enumerate(sources.split("|")):
        if not (match := _RELATION_SOURCE.fullmatch(source)):
            raise InputError(
                f"“{source[:60]}” does not name a token, as 1-3 does.", line=token.line
            )
        features = values[depth] if depth < len(values) else {}
        yield features, [(match[1], match[2] or ""), (token.id, match[3] or "")]
