"""From WebAnno TSV to documents. Each sentence is a passage."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import PurePath

from bioner_core.documents import Document, Passage
from bioner_core.errors import InputError
from bioner_core.formats.source import Source
from bioner_core.formats.webanno.layers import Layer, Token, tokens_to_annotations
from bioner_core.formats.webanno.syntax import DOCUMENT_MARK, unescape, utf16_length

_LAYER = re.compile(r"#T_(SP|RL|CH)=([^|]+)\|?(.*)")
_ROW = re.compile(
    r"(?P<id>\d+-\d+(?:\.\d+)?)\t(?P<start>\d{1,12})-(?P<end>\d{1,12})\t(?P<word>[^\t]*)"
    r"(?:\t(?P<cells>.*))?",
    re.DOTALL,
)


@dataclass
class _Sentence:
    layers: list[Layer]
    id: str = ""
    lines: list[str] = field(default_factory=list)
    rows: list[tuple[int, re.Match[str]]] = field(default_factory=list)
    """Each token's line number, and its match of `_ROW`."""

    @property
    def start_in_file(self) -> int:
        _, first_row = self.rows[0]
        return int(first_row["start"])


@dataclass
class _Text:
    """A document, as its sentences are added."""

    id: str
    layers: list[Layer]
    end_in_file: int
    """Where its last sentence ends, in the file's offsets."""
    length: int = 0
    parts: list[str] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)

    def add(self, sentence: _Sentence, source: Source) -> None:
        text = "\n".join(sentence.lines)
        start_in_file = sentence.start_in_file
        gap = start_in_file - self.end_in_file
        # Some tools count each sentence's offsets from 0.
        gap = gap if gap >= 0 else min(self.length, 1)
        start = self.length + gap
        source.limits.check("document_chars", start + len(text), "The text")
        self.parts += [" " * gap, text]
        self.passages.append(Passage(start, start + len(text)))
        self.tokens += _tokens(sentence, text, start, source)
        self.length, self.end_in_file = start + len(text), start_in_file + utf16_length(text)

    def to_document(self) -> Document:
        mentions, relations = tokens_to_annotations(self.tokens, self.layers)
        is_labelled = any(layer.is_read and layer.kind == "SP" for layer in self.layers)
        return Document(
            "".join(self.parts),
            id=self.id,
            mentions=mentions if is_labelled else None,
            relations=relations,
            passages=self.passages,
        )


def read(source: Source) -> Iterator[Document]:
    text: _Text | None = None
    for sentence in _sentences(source):
        is_marked = sentence.id.startswith(DOCUMENT_MARK)
        if text is None or is_marked or sentence.layers is not text.layers:
            is_same_file = text is not None and sentence.layers is text.layers
            if text:
                yield text.to_document()
            document_id = sentence.id.removeprefix(DOCUMENT_MARK) if is_marked else _id(source)
            start_in_file = text.end_in_file + 1 if text and is_same_file else 0
            text = _Text(document_id, sentence.layers, start_in_file)
        with source.at(sentence.rows[0][0]):
            text.add(sentence, source)
    if text:
        yield text.to_document()


def _id(source: Source) -> str:
    """In INCEpTION's export of a project, a file is `annotation/DOCUMENT/CURATOR.tsv`."""
    folder = PurePath(source.name).parent
    if folder.parent.name in ("annotation", "curation"):
        return folder.stem
    return source.stem.removesuffix(".webanno")


def _sentences(source: Source) -> Iterator[_Sentence]:
    sentence = _Sentence([])
    for number, raw_line in chain(source.lines(), [(0, "")]):
        line = raw_line.lstrip("\ufeff").rstrip("\t")
        if row := _ROW.fullmatch(line):
            if not sentence.lines:
                raise source.error("The token has no #Text= line above it.", number)
            sentence.rows.append((number, row))
            continue
        if sentence.rows:
            yield sentence
            sentence = _Sentence(sentence.layers)
        if line.startswith("#FORMAT="):
            sentence = _Sentence([])
        elif declared := _LAYER.fullmatch(line):
            sentence.layers.append(_layer(declared, sentence.layers, source))
        elif line.startswith("#Text="):
            sentence.lines.append(unescape(line.removeprefix("#Text=")))
        elif line.startswith("#Sentence.id="):
            sentence.id = unescape(line.removeprefix("#Sentence.id="))
        elif line.strip() and not line.startswith("#"):
            raise source.error(
                f"“{line[:60]}” is not a token's row, with its number, offsets and text parted "
                "by tabs. The file may be cut off.",
                number,
            )
    if sentence.lines:
        raise source.error("The last sentence has no tokens, so the file may be cut off.")


def _layer(declared: re.Match[str], earlier: list[Layer], source: Source) -> Layer:
    features = [name for name in declared[3].strip().split("|") if name]
    layer = Layer(declared[1], declared[2].strip(), features, sum(other.width for other in earlier))
    if not layer.is_read:
        source.tell_once(f"The layer {layer.short_name} holds no entities, and is left out.")
    elif any(name.startswith("ROLE_") for name in features):
        source.tell_once(f"The slots of the layer {layer.short_name} are left out.")
    return layer


def _tokens(sentence: _Sentence, text: str, start: int, source: Source) -> Iterator[Token]:
    """`start` is the sentence's place in its document."""
    width = sum(layer.width for layer in sentence.layers)
    first_offset = sentence.start_in_file
    # The code point at each UTF-16 offset. One past U+FFFF takes two units.
    places = [
        index for index, character in enumerate(text) for _ in range(1 + (character > "\uffff"))
    ]
    places.append(len(text))
    token_start = token_end = 0
    for number, row in sentence.rows:
        token_id, word = row["id"], row["word"]
        cells = row["cells"].split("\t") if row["cells"] else []
        if len(cells) < width:
            problem = f"The row has {len(cells)} of its layers' {width} columns."
            raise source.error(f"{problem} The file may be cut off.", number)
        if row["start"] == row["end"]:
            source.notice("A span of no width is left out.", number)
            continue
        begin, end = int(row["start"]) - first_offset, int(row["end"]) - first_offset
        found = (places[begin], places[end]) if 0 <= begin < end < len(places) else (0, 0)
        is_sub_token = "." in token_id
        if text[slice(*found)] not in (word, unescape(word)) or not word:
            found = _found(unescape(word), text, token_start if is_sub_token else token_end, number)
            source.tell_once("Its offsets do not fit its text. Tokens are found by their words.")
        if not is_sub_token:
            token_start, token_end = found
        yield Token(token_id, start + found[0], start + found[1], cells, number)


def _found(word: str, text: str, after: int, line: int) -> tuple[int, int]:
    if not word or (start := text.find(word, after)) < 0:
        raise InputError(f"The token “{word[:60]}” is not in its sentence's text.", line=line)
    return start, start + len(word)
