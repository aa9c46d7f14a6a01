"""The vocabularies that are here: those that users have indexed, and the bundled ones.

A stored vocabulary with a bundled one's name, such as `default-genes`, takes its place.

Each stored one has a folder, whose `vocabulary.json` names the index in use. That file is replaced
last, so a build that fails or is stopped leaves the earlier index as it was.
"""

import hashlib
import re
import shutil
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal
from uuid import uuid4

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from bioner_core import paths
from bioner_core.entity_types import common_name
from bioner_core.errors import BionerError, InputError, Notify, warn
from bioner_core.linking.bundled import bundled_vocabularies, default_vocabulary_name, open_bundled
from bioner_core.linking.concepts import About, Concept
from bioner_core.linking.downloadable import download, known_vocabularies
from bioner_core.linking.index import Index
from bioner_core.linking.readers import read_concepts
from bioner_core.linking.tantivy_index import TantivyIndex, build_index

_LISTING_FILE, _BUNDLED_INDEX = "vocabulary.json", "index-bundled"
_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,59}(?<!\.)")


class NameTakenError(InputError):
    """A vocabulary of that name is stored, and projects may be using it."""


class Vocabulary(BaseModel):
    format_version: Literal[1] = 1
    name: str
    types: list[str]
    """The entity types that it is for. Empty stands for any."""
    sources: list[str]
    is_known: bool = False
    """It was downloaded or is bundled, and so holds nothing private."""
    version: str
    """As the file states it, or else the file's date."""
    sha256: str
    concepts: int
    names: int
    index: str = Field(pattern=r"^index-\w+$")
    folder: Path = Field(Path(), exclude=True)

    @property
    def is_default(self) -> bool:
        """It is a bundled one, or has taken the place of one."""
        return self.name in bundled_vocabularies()

    @property
    def is_bundled(self) -> bool:
        return self.index == _BUNDLED_INDEX

    def open(self) -> Index:
        if self.is_bundled:
            return open_bundled(self.name)
        kind = common_name(self.types[0]) if len(self.types) == 1 else ""
        try:
            return _opened(self.folder / self.index, kind)
        except (ValueError, OSError) as error:
            raise BionerError(f"The index of {self.name} is damaged. Add it again.") from error


Building = Generator[str, None, Vocabulary]
"""Yields its progress, in words."""
_opened = lru_cache(16)(TantivyIndex)


class Vocabularies:
    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or paths.home() / "vocabularies"

    def available(self, notify: Notify = warn, *, only_public: bool = False) -> list[Vocabulary]:
        """The defaults, then the rest. One that is made from a user's own file is not public."""
        stored = (
            vocabulary
            for vocabulary in self.listed(notify)
            if vocabulary.is_known or not only_public
        )
        by_name = {name: _bundled(name) for name in bundled_vocabularies()}
        return list((by_name | {vocabulary.name: vocabulary for vocabulary in stored}).values())

    def defaults(self) -> list[Vocabulary]:
        """One for each common type."""
        return list(map(self.named, bundled_vocabularies()))

    def listed(self, notify: Notify = warn) -> list[Vocabulary]:
        """The stored ones."""
        listed = []
        for path in sorted(self._folder.glob(f"*/{_LISTING_FILE}")):
            try:
                listed.append(self.named(path.parent.name))
            except InputError as error:
                notify(str(error))
        return listed

    def has(self, name: str) -> bool:
        """Whether there is a stored vocabulary of this name."""
        return bool(_NAME.fullmatch(name)) and (self._folder / name / _LISTING_FILE).is_file()

    def is_taken(self, name: str) -> bool:
        return self.has(name) or name in bundled_vocabularies()

    def named(self, name: str) -> Vocabulary:
        if not self.has(name):
            if name in bundled_vocabularies():
                return _bundled(name)
            raise InputError(f"There is no vocabulary “{name}” here.")
        path = self._folder / name / _LISTING_FILE
        try:
            stored = Vocabulary.model_validate_json(path.read_bytes())
        except ValidationError:
            problem = "It is damaged, or a newer BioNER Workbench saved it."
            raise InputError(problem, source=str(path)) from None
        return stored.model_copy(update={"folder": path.parent})

    def delete(self, name: str) -> None:
        """A bundled one that it had replaced is then in use again."""
        if not self.has(name):
            if name in bundled_vocabularies():
                raise InputError(f"{name} is bundled, and cannot be deleted.")
            raise InputError(f"There is no vocabulary “{name}” here.")
        with self._changing(name) as folder:
            (folder / _LISTING_FILE).unlink()

    def add(
        self,
        files: Sequence[Path],
        name: str,
        notify: Notify,
        *,
        types: Sequence[str] = (),
        replace: bool = False,
    ) -> Building:
        """A name that is taken is refused before any work is done, unless `replace`."""
        with self._changing(name) as folder:
            if self.is_taken(name) and not replace:
                raise NameTakenError(
                    f"There is a vocabulary “{name}” already. Choose another name, or replace it "
                    "in every project that uses it."
                )
            built = yield from _build(folder, dict.fromkeys(files, ""), notify)
            return _put_in_use(built, types=_types_of_default(name) or list(types) or built.types)

    def fetch(self, name: str, notify: Notify, *, replacing: str = "") -> Building:
        """In place of any earlier version, or else of the default one that `replacing` names."""
        if not (known := known_vocabularies().get(name)):
            raise InputError(f"“{name}” is not one of {', '.join(known_vocabularies())}.")
        types = _types_of_default(replacing) if replacing else known.types
        if not (types and set(types) <= set(known.types)):
            fitting = " or ".join(map(default_vocabulary_name, known.types))
            raise InputError(f"{name} can replace {fitting}, but not “{replacing}”.")
        notify(f"{known.title} has terms of its own. {known.terms}")
        with self._changing(replacing or name) as folder:
            (downloads := folder / f"downloads-{uuid4().hex}").mkdir()
            files = []
            for url in known.urls:
                files.append((yield from download(known, url, downloads)))
            built = yield from _build(folder, dict(files), notify)
            return _put_in_use(built, types=types, sources=known.urls, is_known=True)

    @contextmanager
    def _changing(self, name: str) -> Iterator[Path]:
        """Lock a vocabulary's folder for a change, and then delete all but the index in use."""
        if not _NAME.fullmatch(name):
            raise InputError("A vocabulary's name takes small letters, digits, dots, - and _.")
        (folder := self._folder / name).mkdir(parents=True, exist_ok=True)
        # The page drives a build a step at a time, each on any thread.
        lock = FileLock(self._folder / f".{name}.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise BionerError(f"{name} is being indexed. Try again after that.") from None
        try:
            yield folder
        finally:
            # What a killed build left goes too. A listing that cannot be read keeps everything.
            with suppress(InputError):
                kept = self.named(name).index if self.has(name) else ""
                for path in folder.iterdir():
                    if path.name != kept:
                        shutil.rmtree(path, ignore_errors=True)
            lock.release()


@cache
def _bundled(name: str) -> Vocabulary:
    bundled = bundled_vocabularies()[name]
    concepts, names = bundled.counts()
    return Vocabulary(
        name=name,
        types=[bundled.type],
        sources=[credit.source for credit in bundled.credits],
        is_known=True,
        version="; ".join(f"{credit.source} {credit.version}" for credit in bundled.credits),
        sha256="",
        concepts=concepts,
        names=names,
        index=_BUNDLED_INDEX,
        folder=bundled.folder or Path(),
    )


def _types_of_default(name: str) -> list[str]:
    """A vocabulary that replaces a default one serves that one's type, and no other."""
    return [bundled_vocabularies()[name].type] if name in bundled_vocabularies() else []


def _build(folder: Path, dated_files: dict[Path, str], notify: Notify) -> Building:
    """Indexes the files into `folder`, yielding progress. A file's date stands in for a version."""
    abouts = {path: About() for path in dated_files}

    def concepts() -> Iterator[Concept]:
        for path, about in abouts.items():
            yield from read_concepts(path, about, notify, name=path.name)

    if missing := [path for path in dated_files if not path.is_file()]:
        raise InputError("There is no such file.", source=str(missing[0]))
    (index := folder / f"index-{uuid4().hex}").mkdir()
    for counts in build_index(index, concepts()):
        yield f"{counts[1]:,} names indexed"
    digest = hashlib.sha256()
    for path, about in abouts.items():
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
        saved = date.fromtimestamp(path.stat().st_mtime).isoformat()
        about.version = about.version or dated_files[path] or saved
    return Vocabulary(
        name=folder.name,
        types=list(dict.fromkeys(name for about in abouts.values() for name in about.types)),
        sources=[path.name for path in abouts],
        version="; ".join(dict.fromkeys(about.version for about in abouts.values())),
        sha256=digest.hexdigest(),
        concepts=counts[0],
        names=counts[1],
        index=index.name,
        folder=folder,
    )


def _put_in_use(built: Vocabulary, **changes: object) -> Vocabulary:
    """Writes the vocabulary's listing, with these changes. From then on its new index is used."""
    built = built.model_copy(update=changes)
    with paths.replacing(built.folder / _LISTING_FILE) as temporary:
        temporary.write_text(built.model_dump_json(indent=1), encoding="utf-8")
    return built


def find_vocabulary(wanted: str | Path, notify: Notify) -> Building:
    """One that is here; a known one, which is downloaded; or a file, whose index is cached."""
    stored, path = Vocabularies(), Path(wanted).expanduser()
    if path.is_file():
        cached = Vocabularies(paths.home() / "cache" / "vocabularies")
        with path.open("rb") as file:
            name = hashlib.file_digest(file, "sha256").hexdigest()[:32]
        vocabulary = (
            cached.named(name)
            if cached.has(name)
            else (yield from cached.add([path], name, notify, replace=True))
        )
        return vocabulary.model_copy(update={"name": path.name})
    if stored.is_taken(name := str(wanted).lower()):
        return stored.named(name)
    if name in known_vocabularies():
        return (yield from stored.fetch(name, notify))
    raise InputError(f"“{wanted}” is no file and no vocabulary. `bioner vocabularies` lists them.")


def name_for(path: Path) -> str:
    """`My Drugs.csv` is `my-drugs`."""
    return (
        re.sub(r"[^a-z0-9_]+", "-", path.name.lower().partition(".")[0]).strip("-_")[:60] or "own"
    )
