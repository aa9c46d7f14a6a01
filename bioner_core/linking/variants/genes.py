"""Giving a document's variants their ids, each with its gene where the text makes that clear."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from bioner_core.documents import ConceptCandidate, Mention
from bioner_core.linking.context import sentence_ends
from bioner_core.linking.variants.index import change_to_concept, read_with_gene
from bioner_core.linking.variants.notation import Change

_KIND = r"(?:gene|mutations?|mutants?|variants?|polymorphisms?|substitutions?|alleles?|SNPs?)"
_AFTER_GENE = re.compile(rf"[\s(\[:,-]*(?:{_KIND}[\s(\[:,-]*){{0,2}}")
_BEFORE_GENE = re.compile(rf"[)\]]?\s*(?:{_KIND}\s+)?(?:in|of)\s+(?:the\s+)?(?:human\s+)?")
_IN_A_LIST = re.compile(r"[\s(),/;\[\]]*(?:(?:and|or)\s+)?")
_WORD_BEFORE = re.compile(r"([A-Z][A-Za-z\d-]+)[ :(-]{0,2}\Z")
_LONGEST_GAP = 40
# How far each kind of evidence for the gene lowers a score.
_ADJACENT, _ONLY_IN_DOCUMENT, _ONLY_IN_SENTENCE = 0.99, 0.93, 0.85


class PlacedGene(NamedTuple):
    start: int
    end: int
    symbol: str
    """Its official one; or nothing, if the mention has no single id."""


def variant_candidates(
    text: str,
    variants: Sequence[Mention],
    genes: Sequence[PlacedGene],
    symbol_of: Callable[[str], str],
) -> list[list[ConceptCandidate]]:
    """For each variant, its concept, if it can be read. `symbol_of` knows a gene by a name."""
    placed = _Genes(text, genes)
    order = sorted(range(len(variants)), key=lambda at: variants[at].start)
    changes: dict[int, Change] = {}
    beside: dict[int, str] = {}
    previous = None
    for at in order:
        mention = variants[at]
        change, written = read_with_gene(mention.text)
        word = _WORD_BEFORE.search(text, max(0, mention.start - _LONGEST_GAP), mention.start)
        beside[at] = (
            (written and symbol_of(written))
            or placed.beside(mention)
            or (symbol_of(word[1]) if word else "")
        )
        if not beside[at] and previous is not None:
            # As in `KRAS G12D and G13D`.
            is_listed = _joined_by(_IN_A_LIST, text, variants[previous].end, mention.start)
            beside[at] = beside[previous] if is_listed else ""
        if change:
            changes[at] = change
        previous = at
    genes_of_form = defaultdict(set)
    for at, change in changes.items():
        if gene := beside[at]:
            genes_of_form[change.form].add(gene)
    in_sentences = defaultdict(set)
    for at, change in changes.items():
        if gene := placed.only_in_sentence(variants[at]):
            in_sentences[change.form].add(gene)
    found: list[list[ConceptCandidate]] = [[] for _ in variants]
    for at, change in changes.items():
        choices = (
            (beside[at], _ADJACENT),
            (_only(genes_of_form[change.form]), _ONLY_IN_DOCUMENT),
            (placed.only_in_document, _ONLY_IN_DOCUMENT),
            (_only(in_sentences[change.form]), _ONLY_IN_SENTENCE),
        )
        gene, sureness = next((choice for choice in choices if choice[0]), ("", 1.0))
        concept = change_to_concept(change, gene)
        score = change.score if change.form.startswith("rs") else change.score * sureness
        found[at] = [ConceptCandidate(concept.id, concept.name, round(score, 3))]
    return found


def _only(genes: set[str]) -> str:
    return next(iter(genes)) if len(genes) == 1 else ""


def _joined_by(joint: re.Pattern[str], text: str, start: int, end: int) -> bool:
    return 0 <= end - start <= _LONGEST_GAP and bool(joint.fullmatch(text, start, end))


class _Genes:
    def __init__(self, text: str, genes: Sequence[PlacedGene]) -> None:
        self._text, self._genes = text, sorted(genes)
        self._starts = [gene.start for gene in self._genes]
        self._sentence_ends = sentence_ends(text)
        self._in_sentence: defaultdict[int, set[str]] = defaultdict(set)
        for gene in genes:
            self._in_sentence[bisect_right(self._sentence_ends, gene.start)].add(gene.symbol)
        self.only_in_document = _only({gene.symbol for gene in genes})

    def beside(self, variant: Mention) -> str:
        """As in `BRAF V600E`, or `the V600E mutation of BRAF`."""
        after = bisect_left(self._starts, variant.start)
        for gene in self._genes[max(0, after - 1) : after]:
            if _joined_by(_AFTER_GENE, self._text, gene.end, variant.start):
                return gene.symbol
        for gene in self._genes[after : after + 1]:
            if _joined_by(_BEFORE_GENE, self._text, variant.end, gene.start):
                return gene.symbol
        return ""

    def only_in_sentence(self, variant: Mention) -> str:
        return _only(self._in_sentence[bisect_right(self._sentence_ends, variant.start)])
