"""IDP4 (Cejuela et al., 2017): papers that up to four people annotated, each on their own.

It is read from the folder `idp4` in `BIONER_CORPORA`. That holds `idp4.tar.gz`, the corpus as
tagtog exported it, and `iaa-doc-ids.txt.gz`, the 53 documents of the authors' agreement study.
"""

import gzip
import html
import json
import os
import re
import tarfile
from collections import defaultdict
from pathlib import Path

from bioner_core import Document, Mention

TYPES = {"e_1": "Gene", "e_2": "Mutation", "e_3": "Organism"}
_PART = re.compile(r'<(\w+) id="(s\d+\w+)"[^>]*>(.*?)</\1>', re.DOTALL)


def annotators_work(*, only_agreement_study=False):
    """Each annotator's documents, by the annotator's name."""
    folder = Path(os.environ["BIONER_CORPORA"], "idp4")
    studied = gzip.decompress((folder / "iaa-doc-ids.txt.gz").read_bytes()).decode().split()
    with tarfile.open(folder / "idp4.tar.gz") as archive:
        files = {
            Path(member.name): archive.extractfile(member).read()
            for member in archive
            if member.isfile()
        }
    pages = {
        path.name.removesuffix(".plain.html"): content.decode()
        for path, content in files.items()
        if path.name.endswith(".plain.html")
    }
    work = defaultdict(list)
    for path, content in sorted(files.items()):
        name = path.name.removesuffix(".ann.json")
        paper = name.partition("-")[2]
        if name in pages and (paper in studied or not only_agreement_study):
            work[path.parent.name].append(_document(paper, pages[name], json.loads(content)))
    return dict(work)


def _document(paper, page, annotations):
    """tagtog's offsets count from the start of each heading or paragraph."""
    text, starts = "", {}
    for _, part, content in _PART.findall(page):
        starts[part] = len(text)
        text += html.unescape(content) + "\n\n"
    places = {
        (start := starts[entity["part"]] + offsets["start"], start + len(offsets["text"]), kind)
        for entity in annotations["entities"]
        if (kind := TYPES.get(entity["classId"]))
        for offsets in entity["offsets"]
    }
    return Document(text, id=paper, mentions=[Mention(*place) for place in sorted(places)])
