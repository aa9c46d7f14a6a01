"""The known corpora: their terms, and fetching them from their public sources.

A corpus is a folder of gzip files. `BIONER_CORPORA` names a folder of such folders to use instead.
"""

import gzip
import hashlib
import io
import os
import re
import tarfile
import tomllib
import zipfile
import zlib
from functools import cache
from pathlib import Path, PurePosixPath

from pydantic import BaseModel

from bioner_core import paths
from bioner_core.documents import Document
from bioner_core.errors import BionerError, InputError
from bioner_core.formats.reading import with_labelled_types
from bioner_core.learning.corpus_layouts import LAYOUTS
from bioner_core.learning.corpus_layouts.formats import PATH_IN_ARCHIVE


class CorpusFile(BaseModel):
    url: str
    sha256: str = ""
    """Of the content as it is stored, unpacked. Without one, only the URL's commit pins it."""
    member: str = ""
    """The file's name, where the URL is an archive."""
    members: str = ""
    """Or a pattern for the paths in a zip to store as one tar, each under the pattern's group."""
    renamed_types: dict[str, str] = {}


class Corpus(BaseModel):
    name: str
    title: str
    credit: str
    terms: str
    types: list[str]
    layout: str = "file"
    type_map: dict[str, str] = {}
    """Its own names for common types, where other corpora may mean something else by them."""
    splits: dict[str, list[str]]
    only: dict[str, str] = {}
    """For a split that is part of its files: a pattern for its documents' archive paths or ids."""
    files: dict[str, CorpusFile] = {}
    """Empty, for a corpus that its layout generates from what the program holds."""


@cache
def known_corpora() -> dict[str, Corpus]:
    table = tomllib.loads(paths.bundled("assets/corpora.toml").read_text(encoding="utf-8"))
    return {name: Corpus(name=name, **entry) for name, entry in table.items()}


@cache
def _overlapping_ids() -> dict[str, set[str]]:
    """By corpus, the documents that are also in a test set."""
    table = tomllib.loads(paths.bundled("assets/corpus_overlaps.toml").read_text(encoding="utf-8"))
    return {name: set(ids.split()) for name, ids in table.items()}


def find_corpus(name: str) -> Corpus:
    if name not in known_corpora():
        raise InputError(f"There is no corpus {name!r}. `bioner corpora` lists them.")
    return known_corpora()[name]


def corpus_split(source: str) -> tuple[Corpus, str] | None:
    """The corpus and split that `NAME/SPLIT` stands for, unless it is a file's path."""
    name, _, split = source.partition("/")
    if name not in known_corpora() or os.path.isfile(source):
        return None
    corpus = known_corpora()[name]
    if split not in corpus.splits:
        # The user's own folder may well be called after the corpus that it holds.
        if os.path.isdir(source):
            return None
        splits = ", ".join(f"{name}/{known}" for known in corpus.splits)
        raise InputError(f"“{source}” is no file and no split of a corpus. Name one of: {splits}.")
    return corpus, split


def corpus_folder(corpus: Corpus) -> Path:
    chosen = os.environ.get("BIONER_CORPORA")
    return (Path(chosen).expanduser() if chosen else paths.home() / "corpora") / corpus.name


def is_present(corpus: Corpus) -> bool:
    return all((corpus_folder(corpus) / f"{name}.gz").is_file() for name in corpus.files)


def load_corpus(corpus: Corpus, split: str) -> list[Document]:
    """A split's documents, labelled for the corpus's types. It is fetched first if need be.

    Documents that are known to be in another corpus's test set are left out.
    """
    files = [fetch_file(corpus, name) for name in corpus.splits[split]]
    documents = LAYOUTS[corpus.layout](*files)
    overlapping = _overlapping_ids().get(corpus.name, set())
    documents = [document for document in documents if document.id not in overlapping]
    if pattern := corpus.only.get(split):
        documents = [
            document
            for document in documents
            if re.search(pattern, document.meta.get(PATH_IN_ARCHIVE, document.id))
        ]
    for document in documents:
        for mention in document.mentions or []:
            mention.type = corpus.type_map.get(mention.type, mention.type)
        if corpus.types:
            document.labelled_types = list(corpus.types)
    return with_labelled_types(documents)


def fetch_file(corpus: Corpus, name: str) -> Path:
    """The path of one of the corpus's files, which is downloaded first if need be."""
    path = corpus_folder(corpus) / f"{name}.gz"
    if path.is_file():
        return path
    if os.environ.get("BIONER_CORPORA"):
        raise BionerError(f"{path} is missing. Unset BIONER_CORPORA to download {corpus.name}.")
    url = corpus.files[name].url
    downloaded = _download(url)
    # An archive holds several of a corpus's files, and is downloaded once for all of them.
    for other_name, file in corpus.files.items():
        if file.url == url:
            _store(_unpacked(downloaded, file), file, path.with_name(f"{other_name}.gz"))
    return path


def _store(content: bytes, file: CorpusFile, path: Path) -> None:
    for old, new in file.renamed_types.items():
        for prefix in ("\tB-", "\tI-"):
            content = content.replace((prefix + old).encode(), (prefix + new).encode())
    if file.sha256 and hashlib.sha256(content).hexdigest() != file.sha256:
        raise BionerError(f"{file.url} does not match its checksum, so it was not kept.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with paths.replacing(path) as temporary:
        temporary.write_bytes(gzip.compress(content))


def _download(url: str) -> bytes:
    import httpx

    try:
        return httpx.get(url, follow_redirects=True, timeout=60).raise_for_status().content
    except httpx.HTTPError as error:
        reason = str(error).partition("\n")[0]
        raise BionerError(
            f"{url} could not be downloaded ({reason}). Without a connection, set BIONER_CORPORA "
            "to a folder that holds the corpora."
        ) from error


def folder_to_tar(files: dict[str, bytes]) -> bytes:
    """The same files always give the same bytes, so they can have a checksum."""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name in sorted(files):
            (member := tarfile.TarInfo(name)).size = len(files[name])
            archive.addfile(member, io.BytesIO(files[name]))
    return packed.getvalue()


def _unpacked(content: bytes, file: CorpusFile) -> bytes:
    """The file's content, taken out of the download if that is an archive."""

    def is_wanted(name: str) -> bool:
        return PurePosixPath(name).name == file.member

    try:
        if file.url.endswith(".zip"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if file.members:
                    matches = (re.fullmatch(file.members, name) for name in archive.namelist())
                    return folder_to_tar(
                        {match[1]: archive.read(match[0]) for match in matches if match}
                    )
                return archive.read(next(filter(is_wanted, archive.namelist())))
        if file.url.endswith(".tgz"):
            with tarfile.open(fileobj=io.BytesIO(content)) as tar:
                member = tar.extractfile(next(filter(is_wanted, tar.getnames())))
                return member.read() if member else b""
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, StopIteration) as error:
        wanted = file.member or "the corpus"
        raise BionerError(f"{file.url} is damaged or does not hold {wanted}.") from error
    return content
