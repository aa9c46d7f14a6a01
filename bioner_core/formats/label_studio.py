"""Label Studio's JSON export. A task's last annotation that was not cancelled is its gold."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bioner_core.documents import NEGATED, UNCERTAIN, Attributes, Document, Mention, Relation
from bioner_core.errors import InputError
from bioner_core.formats.attributes import text_to_value
from bioner_core.formats.json_records import Record, read_records, to_name
from bioner_core.formats.source import Source

_ADDRESS = re.compile(r"(?:/data/|[a-z0-9-]+://)\S+")


def read(source: Source) -> Iterator[Document]:
    return read_records(source, parse)


def recognises(record: Record) -> bool:
    return isinstance(record.peek("data"), dict) and not record.has("text")


def parse(record: Record, source: Source, line: int) -> Iterator[Document]:
    task = record.name("id", default="")
    data = record.take(dict, "data")
    annotations = record.records("An annotation", "annotations", "completions")
    done = [annotation for annotation in annotations if not annotation.peek("was_cancelled")]
    if len(done) > 1:
        source.notice(f"Task {task} has {len(done)} annotations. The last one is used.", line)
        record.rest["other_annotations"] = [annotation.rest for annotation in done[:-1]]
    if not done and record.peek("predictions"):
        source.notice(f"Task {task} has only predictions, so it is left unlabelled.", line)
    results = done[-1].records("A result", "result") if done else []
    spans = [result for result in results if result.peek("type") == "labels"]
    relation_results = [result for result in results if result.peek("type") == "relation"]
    attributes: dict[str, Attributes] = {str(span.peek("id")): {} for span in spans}
    others = []
    for result in results:
        if (region := str(result.peek("id"))) in attributes and (choice := _choice(result)):
            attributes[region] |= choice
        elif result.peek("type") not in ("labels", "relation"):
            others.append(result.rest)
    if others:
        record.rest["other_results"] = others
    if any(
        isinstance(value := result.get("value"), dict) and "start" in value for result in others
    ):
        source.notice(f"Task {task} has spans that are not Labels. They are kept in meta.", line)
    if len({str(span.peek("to_name")) for span in spans}) > 1:
        raise InputError(f"Task {task} has spans in several texts. Export one text at a time.")
    target = str(spans[0].peek("to_name")) if spans else ""
    mentions = [
        mention for span in spans for mention in _mentions(span, attributes[str(span.peek("id"))])
    ]
    key = _text_key(data, mentions, target)
    text = data[key]
    if _ADDRESS.fullmatch(text):
        raise InputError(
            f"Task {task} holds its text's address, and not the text. Put the text in “{key}”."
        )
    mentions = [_in_code_points(text, mention) for mention in mentions]
    for mention in mentions:
        source.check_quotation(text, mention, line)
    yield Document(
        text,
        id=task,
        mentions=mentions if done else None,
        relations=[relation for result in relation_results for relation in _relations(result)],
        meta={
            name: content
            for name, content in (record.meta() | data).items()
            if name != key and content not in ([], None)
        },
    )


def _choice(result: Record) -> Attributes:
    """A single choice that was made for a region, under the name of its control."""
    value, name = result.peek("value"), str(result.peek("from_name") or "")
    choices = value.get("choices") if isinstance(value, dict) else None
    if not (name and isinstance(choices, list) and len(choices) == 1):
        return {}
    text = to_name(choices[0], "choices")
    if text.lower() in (NEGATED, UNCERTAIN):
        return {text.lower(): True}
    return {name: text_to_value(name, text)}


def _mentions(result: Record, attributes: Attributes) -> Iterator[Mention]:
    value = Record(result.take(dict, "value"), "A span")
    start, end, text = value.offset("start"), value.offset("end"), value.name("text", default="")
    region, score = result.name("id", default=""), result.score()
    for index, label in enumerate(value.take(list, "labels")):
        mention_id = "" if index else region
        yield Mention(
            start,
            end,
            to_name(label, "labels"),
            text=text,
            id=mention_id,
            score=score,
            attributes=dict(attributes),
        )


def _relations(result: Record) -> Iterator[Relation]:
    head, tail = result.name("from_id"), result.name("to_id")
    if result.peek("direction") == "left":
        head, tail = tail, head
    for label in result.take(list, "labels", default=[]) or ["related"]:
        yield Relation(to_name(label, "labels"), head, tail)


def _text_key(data: dict[str, object], mentions: list[Mention], target: str) -> str:
    """Which of a task's strings was annotated: the one that its spans quote best."""
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    if not texts:
        raise InputError("The task's “data” holds no text.")
    return max(
        texts,
        key=lambda key: (
            sum(texts[key][mention.start : mention.end] == mention.text for mention in mentions),
            key == target,
            key == "text",
            len(texts[key]),
        ),
    )


def _in_code_points(text: str, mention: Mention) -> Mention:
    """Some versions count UTF-16 units, as browsers do. The span's own text shows which."""
    if not mention.text or text[mention.start : mention.end] == mention.text:
        return mention
    start = len(text.encode("utf-16-le")[: 2 * mention.start].decode("utf-16-le", "ignore"))
    if not text.startswith(mention.text, start):
        return mention
    return replace(mention, start=start, end=start + len(mention.text))
