"""JSON as tools save it: an object a line, a list of objects, or one object over many lines."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, dropwhile, islice
from typing import Any, TypeVar

from bioner_core.errors import InputError
from bioner_core.formats.source import Source, is_fence

Item = TypeVar("Item")

_SPACE = re.compile(r"\s*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SAMPLE_LINES = 6
_REQUIRED: Any = object()
_KINDS: dict[type, str] = {str: "text", list: "a list", dict: "an object"}


class Record:
    """A JSON object whose known keys, in any letter case, are taken out one by one and checked."""

    def __init__(self, value: Any, what: str) -> None:
        if not isinstance(value, dict):
            raise InputError(f"{what} must be a JSON object, not {_excerpt(value)}.")
        self.rest: dict[str, Any] = dict(value)
        self._what = what

    def has(self, *keys: str) -> bool:
        return self._key(keys) is not None

    def peek(self, *keys: str) -> Any:
        return self.rest.get(self._key(keys) or "")

    def take(self, kind: type, *keys: str, default: Any = _REQUIRED) -> Any:
        """The value of the first of `keys` that is there. Null counts as missing."""
        value = self.rest.pop(self._key(keys) or "", None)
        if value is None and default is _REQUIRED:
            other_keys = ", ".join(list(self.rest)[:8]) or "none"
            raise InputError(f"{self._what} needs “{keys[0]}”. Its other keys: {other_keys}.")
        if value is None:
            return default
        if not isinstance(value, kind):
            raise InputError(f"“{keys[0]}” must be {_KINDS[kind]}, not {_excerpt(value)}.")
        return value

    def offset(self, *keys: str) -> int:
        return to_offset(self.take(object, *keys), keys[0])

    def name(self, *keys: str, default: Any = _REQUIRED) -> str:
        """An id or a type, which some tools write as a number."""
        return to_name(self.take(object, *keys, default=default), keys[0])

    def ranges(self, key: str) -> list[tuple[int, int]]:
        pairs = self.take(list, key, default=[])
        if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
            raise InputError(f"“{key}” must be a list of [start, end].")
        return [(to_offset(start, key), to_offset(end, key)) for start, end in pairs]

    def score(self) -> float | None:
        value = self.take(object, "score", default=None)
        return None if value is None else to_score(value)

    def records(self, what: str, *keys: str) -> list["Record"]:
        return [Record(item, what) for item in self.take(list, *keys, default=[])]

    def meta(self) -> dict[str, Any]:
        """The `meta` object, with every key that was not taken."""
        given = self.take(dict, "meta", default={}) if isinstance(self.peek("meta"), dict) else {}
        return self.rest | given

    def _key(self, keys: tuple[str, ...]) -> str | None:
        for key in keys:
            if key in self.rest:
                return key
        return next((name for name in self.rest if name.strip().lower() in keys), None)


def to_offset(value: Any, name: str) -> int:
    if type(value) is int:
        return value
    if not re.fullmatch(r"\s*-?\d{1,15}(?:[.,]0*)?\s*", str(value)):
        raise InputError(f"“{name}” must be a whole number, not {_excerpt(value)}.")
    return int(re.split(r"[.,]", str(value))[0])


def to_score(value: Any) -> float:
    try:
        if math.isfinite(score := float(str(value).replace(",", "."))):
            return score
    except ValueError:
        pass
    raise InputError(f"“score” must be a number, not {_excerpt(value)}.")


def to_name(value: Any, name: str) -> str:
    if isinstance(value, list | dict):
        raise InputError(f"“{name}” must be text or a number, not {_excerpt(value)}.")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def read_records(
    source: Source, parse: Callable[[Record, Source, int], Iterable[Item]]
) -> Iterator[Item]:
    """What `parse` makes of each JSON object in the file. Its errors get the object's line."""
    for line, value in _values(source):
        in_list = isinstance(value, list)
        for number, item in enumerate(value if in_list else [value], start=1):
            with source.one_document(line, f"Item {number}" if in_list else ""):
                yield from parse(Record(item, "An entry"), source, line)


def _values(source: Source) -> Iterator[tuple[int, Any]]:
    """Each top-level JSON value, with the line that it starts on."""
    unfenced = (
        (number, "" if is_fence(line) else line) for number, line in source.lines(checked=False)
    )
    rest = dropwhile(lambda pair: not pair[1].strip(), unfenced)
    top = list(islice(rest, _SAMPLE_LINES))
    if _spans_lines([line for _, line in top]):
        lines = [*top, *rest]
        for number, line in lines:
            source.check_line(line, number)
        yield from _decoded(source, "\n".join(line for _, line in lines), top[0][0])
        return
    for number, line in chain(top, rest):
        with source.one_document(number):
            source.check_line(line, number)
            yield from list(_decoded(source, line, number))


def _spans_lines(top: list[str]) -> bool:
    """Whether the first line opens a longer value, and is not a damaged line of JSON Lines."""
    filled = [line for line in top if line.strip()]
    if not filled or _is_complete_json(filled[0]):
        return False
    # Within one value, two whole objects cannot follow each other without a comma.
    return len(filled) < 2 or not all(map(_is_complete_json, filled[1:3]))


def _is_complete_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


def _decoded(source: Source, text: str, line: int) -> Iterator[tuple[int, Any]]:
    """Each JSON value in `text`, with its line number. `text` starts on the file's `line`."""
    first_line, position, counted_to = line, 0, 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line, counted_to = line + text.count("\n", counted_to, position), position
        try:
            value, position = json.JSONDecoder().raw_decode(text, position)
            if _ESCAPED_SURROGATE.search(text, counted_to, position):
                # Raises `UnicodeEncodeError` if an escaped surrogate has no partner.
                json.dumps(value, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            cut_off = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
            problem = (
                "The JSON stops early, so the file may be cut off."
                if cut_off
                else f"This is not valid JSON: {error.msg} (column {error.colno})."
            )
            raise source.error(problem, first_line + error.lineno - 1) from None
        except UnicodeEncodeError:
            raise source.error("A \\u escape gives only half of a character.", line) from None
        except (RecursionError, ValueError):
            raise source.error("The JSON is nested too deep or has a huge number.", line) from None
        yield line, value


def _excerpt(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)[:60]
