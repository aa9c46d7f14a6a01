"""Tagging with a trained SRU model."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path

from bioner_core.documents import Document, Mention
from bioner_core.methods.consistency import fill_repeats
from bioner_core.methods.spans import Candidates, WordSpan, likeliest, spans_to_mentions
from bioner_core.methods.sru.actions import rows_to_spans
from bioner_core.methods.sru.generation import Generated, Generator
from bioner_core.methods.sru.settings import SruSettings
from bioner_core.models.encoders import Encoder, load_encoder
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import Tensors
from bioner_core.models.tagger import Found, Tagger
from bioner_core.models.weights import HEAD_FILE, read_tensors
from bioner_core.text.segments import Segments, segment
from bioner_core.text.windows import Window

CORPORA = "corpora"
"""The key of `Mention.meta` that lists the corpora under whose conventions it was found."""
_WINDOWS_IN_LOCKSTEP = 32


class SruTagger(Tagger):
    def __init__(self, manifest: Manifest, encoder: Encoder, head: Tensors) -> None:
        super().__init__(manifest, memory_bytes=encoder.memory_bytes)
        self.settings = SruSettings.model_validate(manifest.settings)
        self._encoder = encoder
        self._generator = Generator(head, entity_bias=self.settings.entity_bias)

    def generate(self, texts: Sequence[Segments]) -> Iterator[tuple[int, Window, Generated]]:
        """Each window's actions. A batch holds one text's windows, so no other text matters."""
        windows = self._encoder.read(
            texts, max_subwords=self.settings.max_subwords, pack=self.settings.pack_sentences
        )
        for index, text_windows in groupby(windows, key=lambda read: read.text_index):
            remaining = iter(text_windows)
            while batch := list(islice(remaining, _WINDOWS_IN_LOCKSTEP)):
                generated = self._generator.generate([read.vectors for read in batch])
                yield from (
                    (index, read.window, actions)
                    for read, actions in zip(batch, generated, strict=True)
                )

    def _find_mentions(self, documents: Sequence[Document]) -> Iterable[Found]:
        texts = [segment(document) for document in documents]
        spans: list[Candidates] = [{} for _ in texts]
        unfinished: Counter[int] = Counter()
        for index, window, generated in self.generate(texts):
            unfinished[index] += not generated.finished
            breaks = texts[index].paragraph_starts
            window_spans = rows_to_spans(generated.rows, window.end - window.start)
            for (first, last, label), score in window_spans.items():
                start, end = window.start + first, window.start + last
                in_one_paragraph = bisect_right(breaks, start) == bisect_right(breaks, end - 1)
                if window.own_start <= start < window.own_end and in_one_paragraph:
                    spans[index][start, end, label] = score
        for index, text in enumerate(texts):
            notice = (
                f"Stretches that {self.manifest.name} did not finish reading: {unfinished[index]}."
            )
            filled = fill_repeats(spans[index], text, share=self.settings.repeat_share)
            yield Found(self.merged(filled, text), [notice] if unfinished[index] else [])

    def merged(self, spans: Candidates, text: Segments) -> list[Mention]:
        """One mention for each span and type. A corpus that did not find it scores it 0."""
        names = [entity_type.name for entity_type in self.manifest.types]
        voters = Counter(type_name for _, type_name in self.settings.labels)
        scores: defaultdict[WordSpan, float] = defaultdict(float)
        corpora = defaultdict(list)
        for (start, end, label), score in sorted(spans.items()):
            corpus, type_name = self.settings.labels[label]
            scores[span := (start, end, names.index(type_name))] += score / voters[type_name]
            corpora[span].append(corpus)
        chosen = {span: score for span, score in scores.items() if score >= self.settings.threshold}
        if not self.settings.overlaps:
            chosen = likeliest(chosen, threshold=0, types_overlap=False)
        mentions = spans_to_mentions(chosen, text, self.manifest.types)
        if len({corpus for corpus, _ in self.settings.labels}) > 1:
            for mention, span in zip(mentions, chosen, strict=True):
                mention.meta[CORPORA] = corpora[span]
        return mentions


def disjoint(document: Document, corpus: str) -> Document:
    """Only what was found under one corpus's conventions: the paper's "disjoint" scoring."""
    mentions = [
        mention
        for mention in document.mentions or []
        if corpus in mention.meta.get(CORPORA, [corpus])
    ]
    return replace(document, mentions=mentions)


def load_sru_tagger(folder: Path, manifest: Manifest) -> SruTagger:
    # A bundled head may be stored in half precision, in which NumPy is slow.
    stored = read_tensors(folder / HEAD_FILE)
    head = {name: tensor.astype("float32") for name, tensor in stored.items()}
    return SruTagger(manifest, load_encoder(folder, manifest), head)
