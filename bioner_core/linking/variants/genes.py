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
# Between a gene and a variant, these separate two items of a list, or two clauses.
_PARTING = re.compile(r";|,(?! (?:including|such as|namely))|\b(?:and|or|but|while|whereas|nor)\b")
_LONGEST_GAP, _LONGEST_CLAUSE = 40, 300
# How far each kind of evidence for the gene lowers a score.
_ADJACENT, _ONLY_IN_DOCUMENT, _ONLY_IN_SENTENCE = 0.99, 0.93, 0.85


class PlacedGene(NamedTuple):
    start: int
    end: int
    symbol: str
    """Its official symbol, or "" if the mention has no single id."""


class _GeneGuess(NamedTuple):
    gene: str
    confidence: float


# An id without a gene is incomplete, so it is never sure enough to be accepted unseen.
_NO_GENE = _GeneGuess("", 0.85)


def variant_candidates(
    text: str,
    variants: Sequence[Mention],
    genes: Sequence[PlacedGene],
    symbol_of: Callable[[str], str],
) -> list[list[ConceptCandidate]]:
    """For each variant, its concept if it can be read. `symbol_of` checks a word for a symbol."""
    placed = _Genes(text, genes)
    read = [read_with_gene(mention.text) for mention in variants]
    nearby, previous = [_NO_GENE] * len(variants), None
    for index in sorted(range(len(variants)), key=lambda index: variants[index].start):
        mention, written = variants[index], read[index][1]
        word = _WORD_BEFORE.search(text, max(0, mention.start - _LONGEST_GAP), mention.start)
        beside = (written and symbol_of(written)) or placed.beside(mention)
        if beside := beside or (symbol_of(word[1]) if word else ""):
            nearby[index] = _GeneGuess(beside, _ADJACENT)
        elif previous is not None and _joined_by(
            _IN_A_LIST, text, variants[previous].end, mention.start
        ):
            # As in `KRAS G12D and G13D`.
            nearby[index] = nearby[previous]
        else:
            nearby[index] = placed.earlier(mention)
        previous = index
    genes_of_form = defaultdict(set)
    for (change, _), guess in zip(read, nearby, strict=True):
        if change and guess.confidence == _ADJACENT:
            genes_of_form[change.form].add(guess.gene)
    candidates = []
    for (change, _), guess in zip(read, nearby, strict=True):
        if change and guess.confidence != _ADJACENT and (gene := _only(genes_of_form[change.form])):
            guess = _GeneGuess(gene, _ONLY_IN_DOCUMENT)
        candidates.append([_candidate(change, guess)] if change else [])
    return candidates


def _candidate(change: Change, guess: _GeneGuess) -> ConceptCandidate:
    concept = change_to_concept(change, guess.gene)
    score = change.score if change.form.startswith("rs") else change.score * guess.confidence
    return ConceptCandidate(concept.id, concept.name, round(score, 3))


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
        self._only_in_document = _only({gene.symbol for gene in genes})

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

    def earlier(self, variant: Mention) -> _GeneGuess:
        """The document's only gene, or the sentence's. One that merely follows is another topic."""
        if not (after := bisect_left(self._starts, variant.start)):
            return _NO_GENE
        gene, sentence = self._genes[after - 1], bisect_right(self._sentence_ends, variant.start)
        is_in_clause = (
            bisect_right(self._sentence_ends, gene.start) == sentence
            and variant.start - gene.end <= _LONGEST_CLAUSE
            and not _PARTING.search(self._text, gene.end, variant.start)
        )
        is_introduced = bisect_right(self._sentence_ends, self._starts[0]) < sentence
        if self._only_in_document and (is_in_clause or is_introduced):
            return _GeneGuess(self._only_in_document, _ONLY_IN_DOCUMENT)
        if is_in_clause and _only(self._in_sentence[sentence]):
            return _GeneGuess(gene.symbol, _ONLY_IN_SENTENCE)
        return _NO_GENE
