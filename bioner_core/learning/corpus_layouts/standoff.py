"""Corpora that list their mentions by offset, each in a JSON or text layout of its own."""

import json
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from bioner_core.documents import Document, Mention
from bioner_core.learning.corpus_layouts.pieces import filled_lines, join_sentences

_VARIOME_FILLER = re.compile(r"(?:\*\* IGNORE LINE \*\*\n)*")


def read_cmeee(records: Path) -> list[Document]:
    return [
        Document(
            record["text"],
            id=str(number),
            mentions=[
                Mention(entity["start_idx"], entity["end_idx"], entity["type"])
                for entity in record["entities"]
            ],
        )
        for number, record in enumerate(json.loads("".join(filled_lines(records))), start=1)
    ]


def read_mutations(path: Path) -> list[Document]:
    """The JSON in which the mutationCorpora collection holds SETH, OSIRIS and others."""
    entries = json.loads("".join(filled_lines(path)))["documents"]
    return [
        Document(
            record["text"],
            id=record["ID"],
            mentions=[_mutation_mention(entity) for entity in record["entities"]],
        )
        for record in (entry["document"] for entry in entries)
    ]


def _mutation_mention(entity: dict[str, Any]) -> Mention:
    """Without the spaces that some of OSIRIS's spans take in."""
    quoted = entity["text"]
    start = entity["begin"] + len(quoted) - len(quoted.lstrip())
    return Mention(start, start + len(quoted.strip()), entity["type"])


def read_variome(whole: Path, named_variants: Path) -> list[Document]:
    """Variants come from Variome120, because Variome's own are mostly the word “mutation”."""
    variants = {document.id: document.mentions or [] for document in read_mutations(named_variants)}
    documents = []
    for document in read_mutations(whole):
        mentions = [mention for mention in document.mentions or [] if mention.type != "mutation"]
        text = _VARIOME_FILLER.sub("", document.text, count=1)
        cut = len(document.text) - len(text)
        moved = [
            replace(mention, start=mention.start - cut, end=mention.end - cut, id="")
            for mention in mentions + variants[document.id]
        ]
        documents.append(Document(text, id=document.id, mentions=moved))
    return documents


def read_ppr(*files: Path) -> list[Document]:
    """A line for each sentence, and under it its mentions and its relations, which are not read."""
    abstracts: dict[str, list[tuple[str, list[Mention]]]] = defaultdict(list)
    for line in (line for file in files for line in filled_lines(file)):
        match line.split("\t"):
            case [sentence_id, text]:
                abstracts[sentence_id.partition("_")[0]].append((text, []))
            case [pubmed_id, start, end, _, type_name]:
                _, mentions = abstracts[pubmed_id][-1]
                mentions.append(Mention(int(start), int(end), type_name))
    return [join_sentences(pubmed_id, sentences) for pubmed_id, sentences in abstracts.items()]
