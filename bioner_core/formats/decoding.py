"""From bytes to text: the one place that knows a file's encoding."""

import codecs
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, BinaryIO, cast

from charset_normalizer import from_bytes

from bioner_core.errors import InputError

_ENCODINGS = ["utf_16", "utf_8", "cp1252"]
"""In order of preference, since nearly any bytes are valid in the last."""
_BLOCK_BYTES = 1 << 16
_LAST_CHARACTER = re.compile(rb"[\xc0-\xff][\x80-\xbf]{0,3}\Z")

OnWindowsLine = Callable[[int, str], None]
"""Called with the number and the text of a line that was in Windows-1252."""


def _encoding(content: bytes) -> str | None:
    # The library's test of plausibility is off: it rejects short texts such as “5 µg ± 1”.
    matches = from_bytes(
        content, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=_ENCODINGS
    )
    return min((match.encoding for match in matches), key=_ENCODINGS.index, default=None)


def as_utf8(binary: BinaryIO, on_windows_line: OnWindowsLine = lambda *line: None) -> BinaryIO:
    """A stream of the same text in UTF-8, from UTF-8, UTF-16 or Windows-1252.

    A line that is in none of them comes unchanged, for its reader to refuse by its number.
    """
    return cast(BinaryIO, io.BufferedReader(_Joined(_utf8_blocks(binary, on_windows_line))))


def head_to_text(head: bytes) -> str:
    """The first bytes of a file, for recognising its format. They may end inside a character."""
    utf8 = next(_utf8_blocks(io.BytesIO(head), lambda *line: None), b"")
    return utf8.decode("utf-8-sig", "replace")


def _utf8_blocks(binary: BinaryIO, on_windows_line: OnWindowsLine) -> Iterator[bytes]:
    """The file's bytes as UTF-8, whether it is in UTF-8, UTF-16 or Windows-1252."""
    rest = iter(partial(binary.read, _BLOCK_BYTES), b"")
    first = next(rest, b"")
    blocks = chain([first], rest)
    if _encoding(first[:2]) == "utf_16":
        try:
            yield from map(str.encode, codecs.iterdecode(blocks, "utf_16"))
        except UnicodeDecodeError:
            raise InputError("The file is cut off or damaged: this is not valid UTF-16.") from None
        return
    # Line by line: the first non-ASCII byte may come very late, and files of both kinds get joined.
    number = 1
    for block in _whole_characters(blocks):
        lines = [block] if block.isascii() else block.splitlines(keepends=True)
        for index, line in enumerate(lines):
            if not line.isascii() and _encoding(line) == "cp1252":
                on_windows_line(number + index, text := line.decode("cp1252"))
                lines[index] = text.encode()
        number += block.count(b"\n") or block.count(b"\r")
        yield b"".join(lines)


def _whole_characters(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, in blocks that do not end inside a UTF-8 character."""
    carried = b""
    for block in blocks:
        block, carried = carried + block, b""
        if len(block) >= _BLOCK_BYTES and (last := _LAST_CHARACTER.search(block[-4:])):
            block, carried = block[: -len(last[0])], last[0]
        yield block
    yield carried


class _Joined(io.RawIOBase):
    """A readable stream over blocks of bytes."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._unread = filter(None, blocks), b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._unread or next(self._blocks, b"")
        size = min(len(block), len(buffer))
        buffer[:size], self._unread = block[:size], block[size:]
        return size
