"""Cutting the lines of a CSV file into rows, so that a stray quote affects only its own row."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress

from bioner_core.errors import InputError
from bioner_core.formats.source import Source
from bioner_core.formats.table_rows import Row


class _Lines:
    """Remembers the lines of the row being read, so that all but its first can be read again."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self._to_read_again: deque[str] = deque()
        self.of_row: list[str] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._to_read_again.popleft() if self._to_read_again else next(self._lines)
        self.of_row.append(line)
        return line

    def keep_only_first(self) -> None:
        self._to_read_again.extendleft(reversed(self.of_row[1:]))
        del self.of_row[1:]


class RowCutter:
    """Quotes are as in RFC 4180 where they fit it. Any others are part of the text."""

    def __init__(self, source: Source, separator: str, header: list[str]) -> None:
        self._source, self._separator, self._width = source, separator, len(header)
        self._skips_spaces = any(cell.startswith(" ") for cell in header[1:])
        # Our own exports follow the rules, and their texts may hold anything.
        self._may_be_unquoted = separator == "\t" and "document_text" not in header
        delimiter, spaces = re.escape(separator), " *" if self._skips_spaces else ""
        self._cell = re.compile(rf'{spaces}(?:"((?:[^"]|"")*+)"|([^{delimiter}]*+)){delimiter}')

    def rows(self, all_lines: Iterable[str]) -> Iterator[Row]:
        csv.field_size_limit(max(csv.field_size_limit(), 2 * self._source.limits.document_chars))
        lines, number = _Lines(all_lines), 1
        reader = csv.reader(
            lines, delimiter=self._separator, skipinitialspace=self._skips_spaces, strict=True
        )
        while True:
            lines.of_row = []
            cells: list[str] | None = None
            with suppress(csv.Error):
                cells = next(reader, None)
            if not lines.of_row:
                return
            if cells is not None and len(lines.of_row) == 1 and lines.of_row[0].isascii():
                yield number, cells
            else:
                with self._source.one_document(number):
                    yield number, self._checked(cells, lines, number)
            number += len(lines.of_row)

    def _checked(self, cells: list[str] | None, lines: _Lines, number: int) -> list[str]:
        """The cells of a row that may have a stray quote, mended or reported.

        `cells` is None where the quotes broke the rules.
        """
        first, *others = lines.of_row
        others = [line for line in others if line.strip()]
        if cells is None:
            is_too_long = sum(map(len, lines.of_row)) > csv.field_size_limit()
            is_stray = self._is_row(others[0]) if others else self._is_whole_line(first)
            if is_too_long and not (others and is_stray):
                self._source.limits.check("document_chars", csv.field_size_limit(), "A cell")
            lines.keep_only_first()
            if not is_stray:
                raise InputError("A quoted cell is not closed properly. The file may be cut off.")
            if not self._is_whole_line(first):
                self._source.notice("A quote is not closed, so it is read as text.", number)
            cells = self._split_leniently(first)
        elif others and self._width and all(map(self._is_row, [first, *others])):
            if self._may_be_unquoted and self._width > 1:
                lines.keep_only_first()
                cells = self._split_leniently(first)
            elif len(others) > 1 or self._width == 1 or self._are_alike(first, others[0]):
                self._source.notice(
                    f"A quoted cell runs on to line {number + len(lines.of_row) - 1}, over lines "
                    "that look like rows. If they are, close the quote.",
                    number,
                )
        for index, line in enumerate(lines.of_row):
            self._source.check_line(line, number + index)
        return cells

    def _is_whole_line(self, line: str) -> bool:
        """With tabs, a lone quote is ordinary. With commas, it is the sign of a file cut off."""
        is_ended = self._may_be_unquoted and line.endswith(("\r", "\n"))
        return is_ended or line.count('"') % 2 == 0

    def _is_row(self, line: str) -> bool:
        return len(self._split_leniently(line)) >= self._width

    def _are_alike(self, line: str, other: str) -> bool:
        """Rows have a single word, such as an id, in the same column. Prose rarely does."""
        pairs = zip(self._split_leniently(line), self._split_leniently(other), strict=False)
        return any(len(cell.split()) == len(below.split()) == 1 for cell, below in pairs)

    def _split_leniently(self, line: str) -> list[str]:
        """One line's cells, with any quote that does not enclose a whole cell kept as text."""
        matches = self._cell.findall(line.rstrip("\r\n") + self._separator)
        return [quoted.replace('""', '"') or plain for quoted, plain in matches]
