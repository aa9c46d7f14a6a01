"""The known vocabularies: their terms, and downloading their files. None is bundled."""

import os
import tomllib
from collections.abc import Generator
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from bioner_core import paths
from bioner_core.errors import BionerError


class KnownVocabulary(BaseModel):
    name: str
    title: str
    types: list[str]
    terms: str
    urls: list[str]
    archived: dict[str, str] = {}
    """Parts of its addresses, and what they become once a newer edition is out."""


@cache
def known_vocabularies() -> dict[str, KnownVocabulary]:
    listing = paths.bundled("assets/linking/vocabularies.toml").read_text(encoding="utf-8")
    return {
        name: KnownVocabulary(name=name, **fields)
        for name, fields in tomllib.loads(listing).items()
    }


def download(
    known: KnownVocabulary, url: str, folder: Path
) -> Generator[str, None, tuple[Path, str]]:
    """Yields its progress. Gives the file, and the date that its server gave it."""
    name = url.rpartition("/")[2]
    if corpora := os.environ.get("BIONER_CORPORA"):
        for file_name in (name, f"{name}.gz"):
            if (present := Path(corpora).expanduser() / known.name / file_name).is_file():
                return present, ""
    try:
        return (yield from _download(url, folder / name))
    except BionerError:
        moved = [url.replace(old, new) for old, new in known.archived.items() if old in url]
        if not moved:
            raise
    return (yield from _download(moved[0], folder / name))


def _download(url: str, path: Path) -> Generator[str, None, tuple[Path, str]]:
    import httpx

    try:
        with (
            httpx.stream("GET", url, follow_redirects=True, timeout=60) as response,
            path.open("wb") as file,
        ):
            # NLM answers for a missing file with a page, and no error.
            if response.raise_for_status().headers.get("content-type", "").startswith("text/html"):
                raise httpx.HTTPError("a web page came in its place")
            for chunk in response.iter_bytes(2**22):
                file.write(chunk)
                yield f"{path.name}: {file.tell() / 1e6:,.0f} MB downloaded"
    except httpx.HTTPError as error:
        reason = str(error).partition("\n")[0]
        raise BionerError(
            f"{url} could not be downloaded ({reason}). Try again, or add the file yourself."
        ) from error
    return path, response.headers.get("last-modified", "")
