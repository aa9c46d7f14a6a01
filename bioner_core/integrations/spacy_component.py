"""The spaCy component `bioner`. spaCy finds it through the package's entry point."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, tee

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from bioner_core.bulk.pipeline import Pipeline
from bioner_core.documents import Document, Mention
from bioner_core.errors import warn
from bioner_core.formats.spacy_json import SPANS_KEY
from bioner_core.linking.terms import Terms

_EXTENSIONS = ("score", "concept_ids", "attributes")
for _name in _EXTENSIONS:
    if not Span.has_extension(_name):
        Span.set_extension(_name, default=None)


class SpacyComponent:
    """Adds every mention to `doc.spans`, and to `doc.ents` those that overlap no other entity."""

    def __init__(
        self, model: str, link: bool, qualify: bool, spans_key: str, split_tokens: bool
    ) -> None:
        self._settings = (model, link, qualify, spans_key, split_tokens)
        self._pipeline = Pipeline.load(model, None, None, Terms(), link=link, qualify=qualify)
        self._spans_key, self._split_tokens = spans_key, split_tokens

    def __reduce__(self) -> tuple[object, ...]:
        """Another process loads the model and the vocabularies for itself."""
        return SpacyComponent, self._settings

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 0) -> Iterator[Doc]:
        """The tagger makes its own batches."""
        to_tag, to_fill = tee(docs)
        tagged = self._pipeline.stream(Document(doc.text) for doc in to_tag)
        for document, doc in zip(tagged, to_fill, strict=True):
            for notice in document.notices:
                warn(notice)
            yield self._filled(doc, document.mentions or [])

    def _filled(self, doc: Doc, mentions: list[Mention]) -> Doc:
        if self._split_tokens:
            _split_at(doc, {edge for mention in mentions for edge in (mention.start, mention.end)})
        spans = [span for mention in mentions if (span := _span_of(doc, mention)) is not None]
        doc.spans[self._spans_key] = [*doc.spans.get(self._spans_key, ()), *spans]
        taken = {token.i for entity in doc.ents for token in entity}
        free = [span for span in spans if taken.isdisjoint(range(span.start, span.end))]
        doc.set_ents([*doc.ents, *filter_spans(free)])
        return doc


def _split_at(doc: Doc, edges: set[int]) -> None:
    """So that `TNF` can be a span of its own in the token `TNF/IL6`."""
    sentence_starts = {token.idx: token.is_sent_start for token in doc}
    has_sentences = doc.has_annotation("SENT_START")
    with doc.retokenize() as retokenizer:
        for token in doc:
            cuts = [cut for cut in range(1, len(token)) if token.idx + cut in edges]
            # Splitting would break up an entity that another component has found.
            if not cuts or token.ent_type:
                continue
            parts = [token.text[start:end] for start, end in pairwise([0, *cuts, len(token)])]
            last = (token, len(cuts))
            heads = [*[last] * len(cuts), last if token.head == token else token.head]
            retokenizer.split(token, parts, heads=heads)
    # spaCy copies a token's mark to each of its parts, or takes them for sentences of their own.
    if len(doc) > len(sentence_starts) and not doc.has_annotation("DEP"):
        for token in doc:
            token.is_sent_start = sentence_starts.get(token.idx, False if has_sentences else None)


def _span_of(doc: Doc, mention: Mention) -> Span | None:
    first_id = next(iter(mention.concept_ids), "")
    span = doc.char_span(
        mention.start, mention.end, mention.type, first_id, alignment_mode="expand"
    )
    if span is not None:
        for name in _EXTENSIONS:
            span._.set(name, getattr(mention, name))
    return span


@Language.factory(
    "bioner",
    default_config={
        "model": "default",
        "link": True,
        "qualify": True,
        "spans_key": SPANS_KEY,
        "split_tokens": True,
    },
    assigns=["doc.ents", "doc.spans", "token.ent_type", "token.ent_iob", "token.ent_kb_id"],
    retokenizes=True,
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    link: bool,
    qualify: bool,
    spans_key: str,
    split_tokens: bool,
) -> SpacyComponent:
    return SpacyComponent(model, link, qualify, spans_key, split_tokens)
