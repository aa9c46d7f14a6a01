"""Which files are meant by a folder, an archive or a pattern."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from bioner_core.errors import InputError, Notify
from bioner_core.formats import READABLE, chemprot, format_by_suffix

RUN_REPORT = "_report.log"
"""The name of the log that a large run leaves among its shards."""
RUN_DUPLICATES = "_duplicates.log"
# brat's settings, and the checksums beside PubMed's files.
_NO_DOCUMENTS = (".conf", ".md5", RUN_REPORT, RUN_DUPLICATES)


def companions(name: str) -> list[str]:
    """The files that are read along with this one, if they are there."""
    return (
        [name.removesuffix(".txt") + ".ann"] if name.endswith(".txt") else chemprot.companions(name)
    )


def without_companions(names: Iterable[str]) -> list[str]:
    """Drop the files that another one's reader opens, such as the `.ann` of a brat `.txt`."""
    names = list(names)
    read_along = {other for name in names for other in companions(name)}
    return [name for name in names if name not in read_along]


def files_in(folder: Path) -> list[str]:
    """The files at any depth, as sorted paths relative to `folder`."""
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    return [file.relative_to(folder).as_posix() for file in files]


def document_files(
    container: str, members: Iterable[str], format: str | None, notify: Notify
) -> Iterator[str]:
    """The members of a folder or an archive that are to be read."""
    members = without_companions(members)
    # A browser saves a page's pictures, scripts and frames in a folder beside it.
    pages = (
        os.path.splitext(member)[0] for member in members if format_by_suffix(member) == "web-page"
    )
    page_folders = {f"{page}_files" for page in pages}
    for member in members:
        is_hidden = any(part.startswith((".", "__MACOSX")) for part in PurePath(member).parts)
        if is_hidden or os.path.dirname(member) in page_folders or member.endswith(_NO_DOCUMENTS):
            continue
        suffix_format = format_by_suffix(member)
        if format or suffix_format in READABLE:
            yield member
        elif suffix_format:
            notify(f"{container}/{member}: Left out, because this format is written, but not read.")
        else:
            notify(
                f"{container}/{member}: Left out, because its name is not that of a known format."
            )


def expand_patterns(inputs: Iterable[str]) -> list[str]:
    """Expand glob patterns that the shell has left alone. `**` goes to any depth."""
    names = []
    for name in inputs:
        if os.path.exists(name) or glob.escape(name) == name:
            names.append(name)
        elif matches := sorted(glob.glob(os.path.expanduser(name), recursive=True)):
            # `**` names a folder and its files too, which would then be read twice.
            names += filter(os.path.isfile, matches) if "**" in name else matches
        else:
            raise InputError("There is no such file, and none matches it.", source=name)
    # `pubmed/*` names each file's checksum too.
    checksums = {f"{name}.md5" for name in names}
    return without_companions(name for name in names if name not in checksums)
