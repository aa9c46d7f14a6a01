"""Readers for the corpora that come in a layout of their own. Checksums vouch for their files."""

from collections.abc import Callable

from bioner_core.documents import Document
from bioner_core.learning.corpus_layouts import (
    formats,
    generated,
    genia,
    hunflair,
    names,
    standoff,
    stories,
    unlabelled,
)

LAYOUTS: dict[str, Callable[..., list[Document]]] = {
    "file": formats.read_file,
    "brat": formats.read_brat,
    "chemprot": formats.read_chemprot,
    "cmeee": standoff.read_cmeee,
    "ddi": formats.read_ddi,
    "genia": genia.read_genia,
    "hunflair": hunflair.read_hunflair,
    "listed-names": generated.listed_names,
    "machine-pubtator": formats.read_machine_pubtator,
    "mesh-names": names.read_mesh_names,
    "mutations": standoff.read_mutations,
    "obo-diseases": names.read_obo_diseases,
    "paragraphs": unlabelled.read_paragraphs,
    "ppr": standoff.read_ppr,
    "stories": stories.told_stories,
    "templates": generated.filled_templates,
    "variome": standoff.read_variome,
}
