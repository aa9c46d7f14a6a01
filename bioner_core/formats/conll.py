"""CoNLL: a token and its tag on each line, and a blank line between sentences.

`-DOCSTART-` begins a document; in a file without it, each sentence is one. The text is the tokens
with a space between them, and each sentence is a passage.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, pairwise
from typing import BinaryIO

from bioner_core.documents import Document, Mention, Passage
from bioner_core.formats.losses import Losses
from bioner_core.formats.source import Source
from bioner_core.formats.tags import is_tag, spans_to_tags, tags_to_spans
from bioner_core.limits import Limits
from bioner_core.text.sentences import sentence_ranges
from bioner_core.text.words import word_ranges

SENTENCE = "sentence"
_DOCUMENT_START = "-DOCSTART-"
_TOKEN = re.compile(r"[^ \t\r\n]+")

_Sentence = list[tuple[str, str]]


def read(source: Source) -> Iterator[Document]:
    # None until the first `-DOCSTART-`.
    document_sentences: list[_Sentence] | None = None
    for sentence in _sentences(source):
        if sentence is None:
            if document_sentences:
                yield _document(document_sentences)
            document_sentences = []
        elif document_sentences is None:
            yield _document([sentence])
        else:
            document_sentences.append(sentence)
    if document_sentences:
        yield _document(document_sentences)


def _sentences(source: Source) -> Iterator[_Sentence | None]:
    """The sentences, and None at each `-DOCSTART-`."""
    sentence: _Sentence = []
    started = False
    for number, line in chain(source.lines(), [(0, "")]):
        columns = _TOKEN.findall(line)
        if not columns or columns[0] == _DOCUMENT_START:
            if sentence:
                yield sentence
            if columns:
                yield None
            sentence = []
        elif len(columns) > 1 and (tag := _tag(columns)):
            sentence.append((columns[0], tag))
            started = True
        elif line.startswith("#") and not sentence:
            continue
        elif not started:
            source.notice(f"“{line[:60]}” comes before the first token, and is passed.", number)
        elif len(columns) == 1 and is_tag(columns[0]) and line[0].isspace():
            source.notice("A tag without a token is passed.", number)
        else:
            raise source.error(
                f"“{line[:60]}” is not a token followed by a tag such as O or B-Gene. "
                "The file may be cut off.",
                number,
            )


def _tag(columns: list[str]) -> str | None:
    """The last column if it is a tag. Other columns may follow it only where it is the second."""
    for column in (columns[-1], columns[1]):
        if is_tag(tag := column[0].upper() + column[1:]):
            return tag
    return None


def _document(sentences: list[_Sentence]) -> Document:
    """The text is the tokens with spaces between, and each sentence is a passage."""
    tokens = [token for sentence in sentences for token, _ in sentence]
    starts = [0, *accumulate(len(token) + 1 for token in tokens)]
    mentions, passages, first = [], [], 0
    for sentence in sentences:
        for start, end, type_name in tags_to_spans([tag for _, tag in sentence]):
            mentions.append(Mention(starts[first + start], starts[first + end] - 1, type_name))
        passages.append(Passage(starts[first], starts[first + len(sentence)] - 1, SENTENCE))
        first += len(sentence)
    return Document(" ".join(tokens), mentions=mentions, passages=passages)


def write(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    max_chars = Limits.from_environment().document_chars
    for number, document in enumerate(documents, start=1):
        sentences = list(tagged_sentences(document, losses))
        if not sentences:
            losses.add("documents without a word", document.id)
            continue
        if document.id not in ("", str(number)):
            losses.add("document ids")
        if document.text != " ".join(token for sentence in sentences for token, _ in sentence):
            losses.add("the spacing of a text, so that its offsets change")
        if document.mentions is None:
            losses.add("that a document is unlabelled; its tags are all O", document.id)
        other_passages = sum(passage.type != SENTENCE for passage in document.passages)
        losses.add("the edges of passages", count=other_passages)
        parts = list(_parts_within_limit(sentences, max_chars))
        if len(parts) > 1:
            losses.add("that a text is one document, where its tokens are too long", document.id)
        for part in parts:
            blocks = ["".join(f"{token}\t{tag}\n" for token, tag in rows) for rows in part]
            output.write("\n".join([f"{_DOCUMENT_START}\tO\n", *blocks, ""]).encode())


def _parts_within_limit(sentences: list[_Sentence], max_chars: int) -> Iterator[list[_Sentence]]:
    """Groups of sentences, each short enough to be read back as one document.

    The spaces that are put between tokens can take a text past the limit on its length.
    """
    pieces = (piece for sentence in sentences for piece in _split_to_fit(sentence, max_chars))
    part: list[_Sentence] = []
    chars = 0
    for piece in pieces:
        if part and chars + _chars(piece) > max_chars + 1:
            yield part
            part, chars = [], 0
        part.append(piece)
        chars += _chars(piece)
    yield part


def _split_to_fit(sentence: _Sentence, max_chars: int) -> list[_Sentence]:
    """A sentence that is too long by itself is halved, between mentions."""
    if _chars(sentence) <= max_chars + 1:
        return [sentence]
    cuts = [index for index in range(1, len(sentence)) if not sentence[index][1].startswith("I-")]
    if not cuts:
        return [sentence]
    cut = cuts[len(cuts) // 2]
    return _split_to_fit(sentence[:cut], max_chars) + _split_to_fit(sentence[cut:], max_chars)


def _chars(sentence: _Sentence) -> int:
    return sum(len(token) + 1 for token, _ in sentence)


def is_tokenised(document: Document) -> bool:
    return bool(document.passages) and all(
        passage.type == SENTENCE for passage in document.passages
    )


def token_ranges(document: Document) -> list[tuple[int, int]]:
    """A CoNLL document's own tokens; any other document's words."""
    if is_tokenised(document):
        return [match.span() for match in _TOKEN.finditer(document.text)]
    return word_ranges(document.text)


def tagged_sentences(document: Document, losses: Losses) -> Iterator[_Sentence]:
    """Sentences of (token, IOB2 tag). Tokens are cut at mentions, and no sentence ends in one."""
    mentions = _flat_mentions(document, losses)
    tokens = tokens_cut_at_mentions(document, mentions)
    starts = [start for start, _ in tokens]
    spans = []
    for mention in mentions:
        first, last = bisect_left(starts, mention.start), bisect_left(starts, mention.end)
        if first == last:
            losses.add_mention("mentions without a word", document, mention)
            continue
        if (type_name := re.sub(r"\s", "_", mention.type)) != mention.type:
            losses.add("spaces in type names, written as _", mention.type)
        spans.append((first, last, type_name))
    tags = spans_to_tags(spans, len(tokens))
    inside = {index for index, tag in enumerate(tags) if tag.startswith("I-")}
    for first, last in pairwise(sentence_cuts(document, tokens, inside)):
        yield [(document.text[slice(*tokens[index])], tags[index]) for index in range(first, last)]


def tokens_cut_at_mentions(document: Document, mentions: list[Mention]) -> list[tuple[int, int]]:
    edges = sorted({edge for mention in mentions for edge in (mention.start, mention.end)})
    return [
        piece
        for start, end in token_ranges(document)
        for piece in pairwise(
            [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
        )
    ]


def sentence_cuts(document: Document, tokens: list[tuple[int, int]], inside: set[int]) -> list[int]:
    """The index of each sentence's first token, and the end. `inside` continue a mention."""
    starts = [start for start, _ in tokens]
    sentences = (
        [(passage.start, passage.end) for passage in document.passages]
        if is_tokenised(document)
        else sentence_ranges(document.text, document.passages)
    )
    cuts = {bisect_left(starts, start) for start, _ in sentences}
    return sorted({0, len(tokens), *(cuts - inside)})


def _flat_mentions(document: Document, losses: Losses) -> list[Mention]:
    """The mentions that tags can express: continuous ones, and the longest of any that overlap."""
    taken = bytearray(len(document.text))
    kept = []
    for mention in sorted(
        document.mentions or [], key=lambda mention: (mention.start - mention.end, mention.start)
    ):
        if len(mention.ranges) > 1:
            losses.add_mention("discontinuous mentions", document, mention)
        elif taken.find(1, mention.start, mention.end) >= 0:
            losses.add_mention("mentions that overlap a longer one", document, mention)
        else:
            taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
            kept.append(mention)
    return kept
