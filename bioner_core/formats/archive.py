"""Compressed input, opened within limits. Nothing is ever unpacked to disk."""

import io
import zipfile
from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Any, BinaryIO

from bioner_core.errors import InputError, LimitError
from bioner_core.limits import Limits

# Text packs about 4 to 1, and repetitive XML 20 to 1.
_BOMB_RATIO = 200
_BOMB_BYTES = 10_000_000


class Metered(io.RawIOBase):
    """A stream that begins with `head`, goes on with `rest`, and tells `meter` of every read."""

    def __init__(
        self, head: bytes, rest: BinaryIO, meter: Callable[[int], None] = lambda size: None
    ) -> None:
        self._head, self._rest, self._meter = io.BytesIO(head), rest, meter

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        self._meter(len(data))
        buffer[: len(data)] = data
        return len(data)


def checked_members(archive: zipfile.ZipFile, limits: Limits) -> list[zipfile.ZipInfo]:
    """The archive's files. The declared sizes can be trusted, as zipfile reads no further."""
    members = [member for member in archive.infolist() if not member.is_dir()]
    unpacked = sum(member.file_size for member in members)
    limits.check("unpacked_bytes", unpacked, "The unpacked archive")
    check_ratio(sum(member.compress_size for member in members), unpacked)
    for member in members:
        path = PureWindowsPath(member.filename)
        if path.anchor or ".." in path.parts:
            raise InputError(f"The path “{member.filename}” leaves the archive, so it is refused.")
        if member.header_offset < 0:
            raise zipfile.BadZipFile("its start is missing")
        if member.flag_bits & 1:
            raise InputError("The archive has a password. Unpack it first.")
        check_ratio(member.compress_size, member.file_size)
    return members


def check_ratio(packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(_BOMB_BYTES, _BOMB_RATIO * packed_bytes):
        raise LimitError(
            f"It unpacks to over {_BOMB_RATIO} times its size, the limit that stops zip bombs. "
            "If it is real data, unpack it first."
        )
