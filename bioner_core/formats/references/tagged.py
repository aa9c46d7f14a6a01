"""Files with a tag at the start of each field's line, such as RIS.

rispy is not used, because it silently drops a last record that lacks its `ER` and all but the
first of a repeated `AB`. It also holds the whole file, and knows no line numbers.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from bioner_core.documents import Document
from bioner_core.formats.references.records import Fields, Reference
from bioner_core.formats.source import Source


@dataclass(frozen=True)
class Dialect:
    field_line: re.Pattern[str]
    """Has the groups `tag` and `value`, and may have `gap`: the spaces after the tag."""
    first_tag: str | None
    """None where only boilerplate, such as a number, parts the records."""
    boilerplate: re.Pattern[str]
    """Lines that the exporter puts round the records."""
    to_reference: Callable[[Fields], Reference]
    last_tag: str | None = None


@dataclass
class _Record:
    gap: int
    """The spaces after its first tag. With fewer, `MS - multiple sclerosis` is running text."""
    lines: list[tuple[int, str]] = field(default_factory=list)
    values: list[tuple[str, list[str]]] = field(default_factory=list)
    has_first_tag: bool = False


def read_tagged(source: Source, dialect: Dialect) -> Iterator[Document]:
    count = 0
    for record in _records(source, dialect):
        # A bare type, with no field under it, is no reference.
        if all(tag == dialect.first_tag for tag, _ in record.values):
            continue
        count += 1
        first_line = record.lines[0][0]
        with source.one_document(first_line):
            for number, line in record.lines:
                source.check_line(line, number)
            fields = Fields()
            for tag, lines in record.values:
                fields.add(tag, "\n".join(lines))
            yield dialect.to_reference(fields).to_document(source, count, first_line)


def _records(source: Source, dialect: Dialect) -> Iterator[_Record]:
    record: _Record | None = None
    follows_blank = False
    for number, raw_line in source.lines(checked=False):
        # Exports that were joined end to end each keep their byte-order mark.
        line = raw_line.lstrip("\ufeff")
        if not line.strip():
            follows_blank = True
            continue
        tag, value, gap = _field(line, record, dialect)
        awaits_last_tag = record and dialect.last_tag
        if tag == dialect.last_tag or (not awaits_last_tag and dialect.boilerplate.match(line)):
            yield from filter(None, [record])
            record = None
        elif tag:
            if record and _begins_another(record, tag, follows_blank, dialect):
                yield record
                record = None
            record = record or _Record(min(gap, 2))
            record.has_first_tag |= tag == dialect.first_tag
            record.values.append((tag, [value]))
            record.lines.append((number, line))
        elif record:
            record.values[-1][1].append(line.strip())
            record.lines.append((number, line))
        else:
            source.check_line(line, number)
            source.notice(f"“{line[:60]}” is outside any record, and is passed.", number)
        follows_blank = False
    if record:
        if dialect.last_tag:
            problem = f"The last record has no {dialect.last_tag} line, so the file may be cut off."
            source.notify(str(source.error(problem, record.lines[0][0])))
        yield record


def _field(line: str, record: _Record | None, dialect: Dialect) -> tuple[str, str, int]:
    """The line's tag, value and gap. The tag is empty where the line only continues a value."""
    if not (match := dialect.field_line.fullmatch(line)):
        return "", "", 0
    tag, value = match["tag"].upper(), (match["value"] or "").strip()
    gap = len(match.groupdict().get("gap", "").expandtabs(2))
    is_running_text = record and gap < record.gap and len(tag) == 2 and value
    return "" if is_running_text and tag != dialect.first_tag else tag, value, gap


def _begins_another(record: _Record, tag: str, follows_blank: bool, dialect: Dialect) -> bool:
    """An abstract may hold a blank line, so that parts records only where nothing else does."""
    opened_with = record.values[0][0]
    if tag == dialect.first_tag and record.has_first_tag:
        return True
    return follows_blank and not dialect.last_tag and dialect.first_tag not in (opened_with, None)
