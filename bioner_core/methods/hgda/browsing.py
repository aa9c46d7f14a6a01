"""Reading a meta-training's record: all of its episodes in brief, or one step's in full."""

from functools import lru_cache
from itertools import dropwhile, groupby, takewhile
from pathlib import Path
from typing import Any

from bioner_core.errors import InputError
from bioner_core.learning.corpora import corpus_split, is_present, load_corpus
from bioner_core.learning.records import Entry, read_entries
from bioner_core.methods.hgda.sentences import text_hash

_SUMMARY_KEYS = ("step", "domain", "source", "tagging_loss", "domain_loss", "weights", "density")


def episodes_in_brief(path: Path) -> list[Entry]:
    """A summary of each episode, with its `place` among the episodes of its step."""
    stat = path.stat()
    return _summarise(path, (stat.st_size, stat.st_mtime_ns))


@lru_cache(maxsize=4)
def _summarise(path: Path, version: tuple[int, int]) -> list[Entry]:
    """`version` is only a cache key, so that a record that has grown is read again."""
    return [
        {key: entry[key] for key in _SUMMARY_KEYS} | {"place": place}
        for _, entries in groupby(read_entries(path), key=lambda entry: entry["step"])
        for place, entry in enumerate(entries)
    ]


def read_episode(path: Path, step: int, place: int, *, fetch: bool = False) -> Entry:
    """Sentences of a known corpus get their `text` only if it is here, or with `fetch`."""
    later = dropwhile(lambda entry: entry["step"] < step, read_entries(path))
    entries = list(takewhile(lambda entry: entry["step"] == step, later))
    if place >= len(entries):
        raise InputError("This run no longer has that episode.")
    episode = entries[place]
    referred = [sentence for sentence in episode["support"] + episode["query"] if "at" in sentence]
    known = corpus_split(episode["source"]) if referred else None
    if known and not (fetch or is_present(known[0])):
        return episode | {"missing_corpus": known[0].title}
    for sentence in referred if known else ():
        document, start, end = sentence["at"]
        sentence["text"] = _texts_by_hash(episode["source"]).get(document, "")[start:end]
    return episode


@lru_cache(maxsize=8)
def _texts_by_hash(source: str) -> dict[str, str]:
    known: Any = corpus_split(source)
    texts = (
        text
        for document in load_corpus(*known)
        for text in (
            document.text,
            *(document.text[passage.start : passage.end] for passage in document.passages),
        )
    )
    return {text_hash(text): text for text in texts}
