"""Cellosaurus's cell lines. The source has no synonyms, so the usual short forms are derived."""

import re

from bioner_core.linking.concepts import Concept
from training.vocabularies.sources import Sources

# Cellosaurus began with the lines in common use, which have accessions of four digits.
EARLY_ACCESSION = re.compile(r"CVCL_\d{4}")
# A laboratory's prefix, as in NCI-H1299 and HEK293T; and a collection's suffix, as in U-87MG ATCC.
PREFIX = re.compile(r"^(?:[A-Z]{2,4}[-: ]|h[A-Z]+[- ]|[A-Z]{3}(?=\d{3}))(?=.*\d)")
SUFFIX = re.compile(r"(?<=\w)(?: [A-Za-z]+|(?<=\d)-?[A-Z]{2}|[ ./](?:clone )?\w+)$")
# A subline goes by its own part of the name, as C4-2B does of LNCaP C4-2B.
SUBLINE = re.compile(r" ([A-Za-z]+-?\d\S*)$")
MIN_LETTERS = 3


def concepts(sources: Sources) -> list[Concept]:
    lines = []
    for accession, term in sources.json("CVCL-ontology-*.json").items():
        if not term["deprecated"]:
            # Namesakes are told apart in brackets: HK-2 [Human kidney].
            name = term["label"].partition(" [")[0]
            short = _short_forms(name) if EARLY_ACCESSION.fullmatch(accession) else []
            lines.append(Concept(accession, term["label"], [name], short))
    return lines


def _short_forms(name: str) -> list[str]:
    once = SUFFIX.sub("", name)
    forms = [PREFIX.sub("", name), once, SUFFIX.sub("", once), *SUBLINE.findall(name)]
    return [form for form in forms if len(re.sub(r"\W", "", form)) >= MIN_LETTERS]
