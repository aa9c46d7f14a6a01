"""OBO, as the Disease Ontology, Mondo, ChEBI and Cellosaurus publish it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from bioner_core.formats.source import Source
from bioner_core.linking.concepts import About, Concept

_TYPES = {
    **dict.fromkeys(("doid", "mondo", "hp"), "Disease"),
    "chebi": "Chemical",
    "cellosaurus": "CellLine",
    "ncbitaxon": "Species",
    "pr": "Gene",
}
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(\w*)')
_TRAILING = re.compile(r"\s(?:!\s.*|\{\w[\w:]*=.*)$")
_Stanza = defaultdict[str, list[tuple[int, str]]]


def read(source: Source, about: About) -> Iterator[Concept]:
    obsolete = 0
    for kind, line, tags in _stanzas(source):
        if not kind:
            about.version = _plain(tags, "data-version") or _plain(tags, "date")
            ontology = re.split(r"\W", _plain(tags, "ontology").lower())[0]
            about.types = [_TYPES[ontology]] if ontology in _TYPES else []
        elif kind == "term" and _plain(tags, "is_obsolete").lower() == "true":
            obsolete += 1
        elif kind == "term" and not _plain(tags, "id"):
            raise source.error("The term has no id. The file may be cut off.", line)
        elif kind == "term" and not _plain(tags, "name"):
            source.notice(f"{_plain(tags, 'id')} has no name, and is left out.", line)
        elif kind == "term":
            yield _concept(source, tags)
    if obsolete:
        source.notify(f"{source.name}: obsolete terms, which are left out: {obsolete:,}.")


def _stanzas(source: Source) -> Iterator[tuple[str, int, _Stanza]]:
    """The header is the first, and has no kind."""
    kind, start, tags = "", 1, _Stanza(list)
    for number, line in source.lines():
        if (line := line.strip()).startswith("["):
            yield kind, start, tags
            kind, start, tags = line.strip("[]").lower(), number, _Stanza(list)
        else:
            tag, _, value = line.partition(":")
            tags[tag.strip().lower()].append((number, value.strip()))
    yield kind, start, tags


def _concept(source: Source, tags: _Stanza) -> Concept:
    concept = Concept(_plain(tags, "id"), _plain(tags, "name"))
    for tag in ("def", "synonym", "exact_synonym", "related_synonym"):
        for line, value in tags[tag]:
            if not (quoted := _QUOTED.match(value)):
                raise source.error(f"The {tag} must be in double quotes.", line)
            if tag == "def":
                concept.definition = _unescaped(quoted[1])
            else:
                is_exact = quoted[2].upper() == "EXACT" or tag == "exact_synonym"
                (concept.synonyms if is_exact else concept.related).append(_unescaped(quoted[1]))
    other_ids = (value.split()[0] for _, value in tags["alt_id"] + tags["xref"] if value)
    # The Disease Ontology writes `MIM:` for what the corpora and CTD call `OMIM:`.
    concept.other_ids = [re.sub("^MIM:", "OMIM:", other_id) for other_id in other_ids]
    concept.parents = [value.split()[0] for _, value in tags["is_a"] if value]
    return concept


def _plain(tags: _Stanza, tag: str) -> str:
    """The first value of a tag, without its trailing comment or qualifiers."""
    return _unescaped(_TRAILING.sub("", tags[tag][0][1])).strip() if tags[tag] else ""


def _unescaped(value: str) -> str:
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "ntW" else escape[1], value)
