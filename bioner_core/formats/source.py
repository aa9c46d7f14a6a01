"""An open file as a reader sees it: its lines, and a way to say what is wrong and where."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import PurePath
from typing import BinaryIO

from bioner_core.documents import Document, Mention
from bioner_core.errors import InputError, LimitError, Notify
from bioner_core.formats.decoding import as_utf8
from bioner_core.limits import Limits
from bioner_core.text.plurals import counted

# What `surrogateescape` makes of undecodable bytes. Searching each line gives the line's number.
_NOT_TEXT = re.compile("[\udc80-\udcff]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_FENCE = re.compile(r"```\w*\s*")
_MAX_NOTICES = 20
_LOOK_AHEAD_DOCUMENTS = 500


@dataclass
class Source:
    name: str
    binary: BinaryIO
    limits: Limits
    notify: Notify
    beside: Callable[[str], "Source | None"] = lambda name: None
    """Opens the file of that name in the same folder, if there is one."""
    on_bad_document: Callable[[InputError], None] | None = None
    """Called with a bad document's error, and reading goes on. Without it, the error is raised."""
    on_format: Callable[[str], None] = lambda format: None
    """Called with the name of each format that the content turns out to have."""
    on_pubmed_row: Callable[[Document], None] = lambda document: None
    """Called with each table row that is a PMID with its abstract, before that is yielded."""
    _notices: int = field(default=0, init=False)
    _told: set[str] = field(default_factory=set, init=False)
    _told_encoding: bool = field(default=False, init=False)

    @property
    def stem(self) -> str:
        return PurePath(self.name.removesuffix(".gz")).stem

    def numbered_id(self, number: int) -> str:
        """For a row that has no id. The file's name tells it from the rows of other files."""
        return f"{self.stem}-{number}" if PurePath(self.name).suffix else str(number)

    def sibling(self, suffix: str) -> "Source | None":
        """The file beside this one that differs only in its suffix."""
        return self.beside(PurePath(self.name).stem + suffix)

    def utf8(self) -> BinaryIO:
        """The file's text in UTF-8, whichever encoding it was saved in."""
        return as_utf8(self.binary, self._tell_encoding)

    def _tell_encoding(self, number: int, line: str) -> None:
        """Text in another code page passes for Windows-1252, so a person is shown a sample."""
        if not self._told_encoding and (non_ascii := _NOT_ASCII.search(line)):
            self._told_encoding = True
            sample = line[max(0, non_ascii.start() - 15) : non_ascii.end() + 15].strip()
            problem = (
                f"The text is read as Windows-1252: “{sample}”. "
                "If that looks wrong, save the file as UTF-8."
            )
            self.notify(str(self.error(problem, number)))

    def raw_lines(self, *, max_chars: int | None = None, checked: bool = True) -> Iterator[str]:
        """Lines with their own endings. A line longer than `max_chars` comes in parts.

        A reader that can go on after a bad line takes them unchecked, and calls `check_line`.
        """
        text = io.TextIOWrapper(self.utf8(), "utf-8-sig", "surrogateescape", newline="")
        longest = self.limits.upload_bytes
        for number, line in enumerate(iter(partial(text.readline, max_chars or longest), ""), 1):
            if len(line) >= longest:
                raise LimitError(f"The line is over {longest:,} characters.", source=self.name)
            if checked:
                self.check_line(line, number)
            yield line

    def lines(self, *, checked: bool = True) -> Iterator[tuple[int, str]]:
        """Numbered lines, without their endings."""
        return enumerate((line.rstrip("\r\n") for line in self.raw_lines(checked=checked)), 1)

    def check_line(self, line: str, number: int) -> None:
        if not line.isascii() and _NOT_TEXT.search(line):
            raise self.error(
                "This is not text in UTF-8, UTF-16 or Windows-1252. Save the file as UTF-8.", number
            )

    def document_text(self) -> str:
        """The whole file, unchanged, as the text of one document."""
        parts, length = [], 0
        for line in self.raw_lines(max_chars=self.limits.document_chars + 1):
            parts.append(line)
            length += len(line)
            self.limits.check("document_chars", length, "The text", source=self.name)
        return "".join(parts)

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(problem, source=self.name, line=line)

    @contextmanager
    def at(self, line: int | None, part: str = "") -> Iterator[None]:
        """Add this file, line and part to any input error that is raised without a source."""
        try:
            yield
        except InputError as error:
            if error.source:
                raise
            problem = f"{part}: {error.problem}" if part else error.problem
            raise type(error)(problem, source=self.name, line=error.line or line) from None

    @contextmanager
    def one_document(self, line: int | None, part: str = "") -> Iterator[None]:
        """Like `at`, but the error goes to `on_bad_document`, if set, so that reading can go on."""
        try:
            with self.at(line, part):
                yield
        except InputError as error:
            if not self.on_bad_document:
                raise
            self.on_bad_document(error)

    def stray_line(self, problem: str, line: int) -> None:
        """Report a line outside any document: a warning with `on_bad_document`, else an error."""
        if not self.on_bad_document:
            raise self.error(problem, line)
        self.notice(f"{problem} The line is passed.", line)

    def notice(self, problem: str, line: int | None = None) -> None:
        """Warn about a line. After `_MAX_NOTICES`, warnings are only counted."""
        self._notices += 1
        if self._notices <= _MAX_NOTICES:
            self.notify(str(self.error(problem, line)))

    def tell_once(self, notice: str) -> None:
        """Warn once about the whole file. Warnings on single lines cannot crowd it out."""
        if notice not in self._told and len(self._told) < _MAX_NOTICES:
            self._told.add(notice)
            self.notify(f"{self.name}: {notice}")

    def finish_notices(self) -> None:
        if self._notices > _MAX_NOTICES:
            more = counted(self._notices - _MAX_NOTICES, "more warning")
            self.notify(f"{self.name}: {more} like these.")

    def check_quotation(self, text: str, mention: Mention, line: int | None = None) -> None:
        """Report a mention whose own `text` is not what its offsets point at. The offsets win."""
        actual = " ".join(text[start:end] for start, end in mention.ranges)
        with_gaps = text[mention.start : mention.end]
        if mention.text and mention.text.split() not in (actual.split(), with_gaps.split()):
            self.notice(
                f"The mention at {mention.start}-{mention.end} is given as “{mention.text[:80]}”, "
                f"but the text there is “{actual[:80]}”. The offsets were kept.",
                line,
            )


def is_fence(line: str) -> bool:
    """A language model's answer is often saved with the lines of backticks round it."""
    return _FENCE.fullmatch(line) is not None


def unlabelled_if_bare(documents: Iterable[Document]) -> Iterator[Document]:
    """For formats that cannot say "nobody has looked": a file with no mention is unlabelled.

    Memory stays bounded, so a file whose first mention comes very late is unlabelled up to there.
    """
    rest = iter(documents)
    while True:
        pending: list[Document] = []
        try:
            for document in islice(rest, _LOOK_AHEAD_DOCUMENTS):
                pending.append(document)
                if document.mentions or document.labelled_types is not None:
                    break
        except InputError:
            # The documents before a fault are still given.
            yield from _as_unlabelled(pending)
            raise
        if not pending:
            return
        if pending[-1].mentions or pending[-1].labelled_types is not None:
            yield from chain(pending, rest)
            return
        yield from _as_unlabelled(pending)


def _as_unlabelled(documents: list[Document]) -> list[Document]:
    return [replace(document, mentions=None) for document in documents]
