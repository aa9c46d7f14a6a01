"""A user's vocabulary in a Tantivy index, which is built as a stream. Each name is a document."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import astuple
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import tantivy
from tantivy import Occur, Query

from bioner_core.linking.concepts import Concept, bare_id
from bioner_core.linking.index import Entry, Index, Tallies, TallyCounter, concept_to_entries
from bioner_core.linking.names import Words, any_order, run_together, trigrams

_WRITER_BYTES = 200_000_000
_REPORTED_CONCEPTS, _SMALL_INDEX = 5000, 5000
_MIN_TERMS, _MAX_POSTINGS, _MAX_WITH_ONE_ID = 4, 150_000, 50


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in ("key", "id", "species"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in ("word", "trigram"):
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    builder.add_bytes_field("record", stored=True)
    return builder.build()


def build_index(folder: Path, concepts: Iterable[Concept]) -> Iterator[tuple[int, int]]:
    """Yields how many concepts and names it has taken so far, and once more when it is whole."""
    # One thread, so that ties between names fall the same way in every build.
    writer = tantivy.Index(_schema(), str(folder)).writer(_WRITER_BYTES, num_threads=1)
    tallies, count, names = TallyCounter(), 0, 0
    try:
        for count, concept in enumerate(concepts, start=1):
            writer.add_document(
                _document(astuple(concept), id=map(bare_id, [concept.id, *concept.other_ids]))
            )
            entries = concept_to_entries(concept)
            for entry in entries:
                words = entry.words
                document = _document(
                    entry,
                    key={any_order(words), run_together(words)},
                    word=[" ".join(words)],
                    trigram=[" ".join(trigrams(words))],
                    species=filter(None, [entry.species]),
                )
                writer.add_document(document)
            tallies.add(concept, entries)
            names += len(entries)
            if count % _REPORTED_CONCEPTS == 0:
                yield count, names
        writer.commit()
    finally:
        writer.wait_merging_threads()
    tallies.save(folder)
    yield count, names


def _document(record: Any, **fields: Iterable[str]) -> tantivy.Document:
    document = tantivy.Document()
    document.add_bytes("record", json.dumps(record).encode())
    for name, values in fields.items():
        for value in values:
            document.add_text(name, value)
    return document


class TantivyIndex(Index):
    def __init__(self, folder: Path, kind: str = "") -> None:
        super().__init__(kind)
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")
        self._schema, self._searcher = index.schema, index.searcher()
        self.tallies = Tallies.read(folder)
        self.has_species = bool(self._searcher.terms_with_prefix("species", "", limit=1))
        self.is_small = self._searcher.num_docs <= _SMALL_INDEX
        self._count = lru_cache(50_000)(self._searcher.doc_freq)
        self._entry = lru_cache(20_000)(self._read_entry)

    def has_genes_of(self, taxon: str) -> bool:
        return bool(self._count("species", taxon))

    def exact(
        self, keys: Collection[str], limit: int, species: Collection[str] = ()
    ) -> list[Entry]:
        query = self._any("key", keys)
        entries = self._entries(query, limit)
        if species and len(entries) == limit:
            # With thousands of species, the wanted ones may not be among the first.
            entries += self._entries(query.and_must_match(self._any("species", species)), limit)
        return entries

    def similar(self, words: Words, limit: int) -> list[Entry]:
        others = {other for word in words for other in (word, *self.word_synonyms(word))}
        queries = self._any_rare("trigram", trigrams(words)), self._any_rare("word", others)
        return [entry for query in queries for entry in self._entries(query, limit)]

    def with_id(self, concept_id: str) -> list[Concept]:
        query = self._any("id", [bare_id(concept_id)])
        hits = self._searcher.search(query, _MAX_WITH_ONE_ID, count=False).hits
        return [Concept(*self._record(address)) for _, address in hits]

    def _any_rare(self, field: str, values: Iterable[str]) -> Query:
        """A query for any of the rarer values. Common terms are slow to search, and tell little."""
        counts = sorted((self._count(field, value), value) for value in values)
        totals = accumulate(count for count, _ in counts)
        kept = max(_MIN_TERMS, sum(total <= _MAX_POSTINGS for total in totals))
        return self._any(field, (value for _, value in counts[:kept]))

    def _any(self, field: str, values: Iterable[str]) -> Query:
        terms = (Query.term_query(self._schema, field, value, "freq") for value in sorted(values))
        return Query.boolean_query([(Occur.Should, term) for term in terms])

    def _entries(self, query: Query, limit: int) -> list[Entry]:
        hits = self._searcher.search(query, limit, count=False).hits
        return [self._entry(address.segment_ord, address.doc) for _, address in hits]

    def _read_entry(self, segment: int, document: int) -> Entry:
        name, words, *rest = self._record(tantivy.DocAddress(segment, document))
        return Entry(name, tuple(words), *rest)

    def _record(self, address: tantivy.DocAddress) -> Any:
        return json.loads(self._searcher.doc(address)["record"][0])
