"""Training data that is made from what the program holds, and is the same every time."""

import re
import string
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from random import Random

from bioner_core import paths
from bioner_core.documents import Document, Mention
from bioner_core.learning.bundled_names import (
    BINOMIAL,
    HUMAN_AND_MOUSE,
    bundled_concepts,
    is_symbol,
)

_TEMPLATES_FILE = "training/recipes/parts/templates.toml"
_DOCUMENTS, _SENTENCES_EACH = 1500, 4
_NAMES_OF_A_KIND = 6000
_SLOT = re.compile(r"\{(\w+)\}|\[([^\[\]|]*(?:\|[^\[\]|]*)+)\]")
_PLAIN_WORD = re.compile(r"[a-z]+(?: |$)")
_DRUG_NAME = re.compile(r"[A-Za-z][a-z]{4,19}(?: [a-z]{4,14})?")
_DRUG_CODE = re.compile(r"[A-Z]{2,4}[ -]?\d{3,7}")
_DISEASE_NAME = re.compile(r"[A-Za-z][a-z'-]+(?: [a-z'-]+){0,3}")
_GENE_SYMBOL = re.compile(r"(?!LOC|LINC|Gm\d|MIR|Mir|RNU|Olfr|OR\d|.*\dP\d*$)[A-Z][A-Za-z0-9]{2,6}")
# Biobanks' numbers, such as GM12878, are most of Cellosaurus and little of the literature.
_CELL_LINE = re.compile(r"(?![A-Z]{2}\d{4,})\S{3,9}")


def listed_names() -> list[Document]:
    """Names to swap into training text. Each is a document."""
    templates, random = Templates(), Random(1)
    variants = {templates.filled(["{Variant}"], random).text for _ in range(_NAMES_OF_A_KIND)}
    pools = {"Variant": sorted(variants), **_name_pools()}
    return [
        Document(name, mentions=[Mention(0, len(name), kind.partition("_")[0])])
        for kind, names in pools.items()
        for name in names
    ]


def filled_templates() -> list[Document]:
    templates, random = Templates(), Random(1)
    documents = []
    for _ in range(_DOCUMENTS):
        topic = random.choices(templates.topics, [len(topic) for topic in templates.topics])[0]
        documents.append(templates.filled(random.sample(topic, _SENTENCES_EACH), random))
    return documents


class Templates:
    """The file's own comment explains its notation."""

    def __init__(self, own_slots: Mapping[str, str] | None = None) -> None:
        table = tomllib.loads(paths.bundled(_TEMPLATES_FILE).read_text(encoding="utf-8"))
        self.topics = [sentences.strip().splitlines() for sentences in table["sentences"].values()]
        slots = {**table["slots"], **(own_slots or {})}
        written = {slot: re.split(r"\s*;\s*", text.strip()) for slot, text in slots.items()}
        characters = {"d": string.digits, "n": "123456789", "u": string.ascii_uppercase}
        self._slots: Mapping[str, Sequence[str]] = {**written, **characters, **_name_pools()}

    def text(self, template: str, random: Random) -> str:
        return "".join(piece for piece, _ in self._pieces(template, random, {}))

    def filled(
        self, sentences: Sequence[str], random: Random, names: Mapping[str, str] | None = None
    ) -> Document:
        """`names` are those that some slots keep throughout."""
        text, mentions = "", []
        for sentence in sentences:
            start = len(text)
            for piece, type_name in self._pieces(sentence, random, names or {}):
                if type_name:
                    mentions.append(Mention(len(text), len(text) + len(piece), type_name))
                is_capitalised = len(text) == start and _PLAIN_WORD.match(piece)
                text += piece[0].upper() + piece[1:] if is_capitalised else piece
            text += " "
        return Document(text.rstrip(), mentions=mentions)

    def _pieces(
        self, template: str, random: Random, names: Mapping[str, str]
    ) -> Iterator[tuple[str, str]]:
        """Each stretch of text, with its type if it is a mention."""
        copied = 0
        for match in _SLOT.finditer(template):
            yield template[copied : match.start()], ""
            slot, copied = match[1] or "", match.end()
            choice = names.get(slot) or random.choice(
                self._slots[slot] if slot else match[2].split("|")
            )
            if slot[:1].isupper():
                yield self.text(choice, random), slot.partition("_")[0]
            else:
                yield from self._pieces(choice, random, names)
        yield template[copied:], ""


@cache
def _name_pools() -> dict[str, list[str]]:
    """Names that look like those of running text, by a type and what sort of name they are."""
    # MeSH's descriptors are the well-known chemicals, and its other records hold the newer drugs.
    chemicals = [
        (concept.id.startswith("MESH:D"), name)
        for concept in bundled_concepts("default-chemicals")
        if concept.id.startswith("MESH:") and not concept.name.endswith(("ase", "ases", "rotein"))
        for name in (concept.name, *concept.synonyms)
    ]
    diseases = [n for c in bundled_concepts("default-diseases") for n in (c.name, *c.synonyms)]
    genes = [c.name for c in bundled_concepts("default-genes") if c.species in HUMAN_AND_MOUSE]
    species = [c.name for c in bundled_concepts("default-species") if BINOMIAL.fullmatch(c.name)]
    cell_lines = [concept.name for concept in bundled_concepts("default-cell-lines")]
    drug_names = [name for _, name in chemicals if _DRUG_NAME.fullmatch(name)]
    pools = {
        "Chemical_known": [
            n.lower()
            for known, n in chemicals
            if known and n.isalpha() and n.istitle() and not n.endswith("s")
        ],
        "Chemical_rare": drug_names,
        "Chemical_antibody": [name.lower() for name in drug_names if name.endswith("mab")],
        "Chemical_code": [name for _, name in chemicals if _DRUG_CODE.fullmatch(name)],
        "Disease_listed": list(filter(_DISEASE_NAME.fullmatch, diseases)),
        "Gene_listed": list(filter(_GENE_SYMBOL.fullmatch, genes)),
        "Species_listed": species,
        "Species_short": [BINOMIAL.sub(r"\1. \2", name) for name in species],
        "CellLine_listed": [n for n in cell_lines if _CELL_LINE.fullmatch(n) and is_symbol(n)],
    }
    random = Random(1)
    plain = {
        kind: sorted({n for n in names if not {*n} & {*"[]{}"}}) for kind, names in pools.items()
    }
    return {
        kind: random.sample(names, min(len(names), _NAMES_OF_A_KIND))
        for kind, names in plain.items()
    }
