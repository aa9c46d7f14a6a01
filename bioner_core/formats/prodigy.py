"""Prodigy's JSON Lines. Only an accepted example is gold; the others stay unlabelled."""

from collections.abc import Iterator

from bioner_core.documents import Document, Mention, Relation
from bioner_core.formats.json_records import Record, read_records
from bioner_core.formats.source import Source

# Interfaces that ask yes or no about one span, and say nothing of the rest of the text.
_BINARY_VIEWS = ("ner", "spans")
_VIEWS_WITHOUT_SPANS = ("classification", "choice")


def read(source: Source) -> Iterator[Document]:
    return read_records(source, parse)


def recognises(record: Record) -> bool:
    return record.has("spans", "_input_hash") or record.peek("answer") in (
        "accept",
        "reject",
        "ignore",
    )


def parse(record: Record, source: Source, line: int) -> Iterator[Document]:
    text, document_id = record.take(str, "text"), record.name("id", default="")
    answer, view = record.peek("answer"), record.peek("_view_id")
    # Tokens only repeat the text, at ten times its size.
    record.take(object, "tokens", default=None)
    if answer not in (None, "accept") or view in _BINARY_VIEWS:
        verdict = "about one span only" if view in _BINARY_VIEWS else f"“{answer}”"
        source.notice(f"The answer is {verdict}, so the document is left unlabelled.", line)
        yield Document(text, id=document_id, meta=record.meta())
        return
    labelled = record.has("spans") or (answer == "accept" and view not in _VIEWS_WITHOUT_SPANS)
    mentions: list[Mention] = []
    for span in record.records("A span", "spans"):
        if span.peek("answer") in (None, "accept"):
            mentions.append(_mention(span, f"T{len(mentions) + 1}"))
            source.check_quotation(text, mentions[-1], line)
        else:
            source.notice(f"A span with the answer “{span.peek('answer')}” is left out.", line)
    ids = {(mention.start, mention.end): mention.id for mention in mentions}
    relations = []
    for item in record.records("A relation", "relations"):
        ends = [Record(item.take(dict, key), "A span") for key in ("head_span", "child_span")]
        head, tail = (ids.get((end.offset("start"), end.offset("end"))) for end in ends)
        if head and tail:
            relations.append(Relation(item.name("label"), head, tail))
        else:
            source.notice("A relation between words that are not mentions is left out.", line)
    yield Document(
        text,
        id=document_id,
        mentions=mentions if labelled else None,
        relations=relations,
        meta=record.meta(),
    )


def _mention(span: Record, mention_id: str) -> Mention:
    for token_position in ("token_start", "token_end"):
        span.take(object, token_position, default=None)
    return Mention(
        span.offset("start"),
        span.offset("end"),
        span.name("label", "type"),
        text=span.name("text", default=""),
        id=mention_id,
        score=span.score(),
        meta=span.meta(),
    )
