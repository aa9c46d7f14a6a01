"""Fits the linker's ranker against the bundled vocabularies, and writes it to `assets/linking/`.

It learns from the training splits of BC5CDR, NCBI Disease, BioRED and NLM-Gene, and from any other
corpora that are named, less every document that is in a development or test set. Each mention is
also shown with its concept taken out of the vocabulary, so that the ranker learns to give no id;
and with all that is known by ids hidden, as it is in a user's own vocabulary.
"""

import argparse
import gzip
import json
import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.linking_gold import FAMILY, Without, gold_documents, in_vocabulary
from bioner_core import paths
from bioner_core.documents import Document, Mention
from bioner_core.learning.overlaps import HeldOutText
from bioner_core.linking.bundled import default_vocabulary_name, open_bundled
from bioner_core.linking.candidates import INPUTS, KINDS
from bioner_core.linking.composites import readings_of_parts
from bioner_core.linking.concepts import bare_id
from bioner_core.linking.context import Context
from bioner_core.linking.document_links import DocumentLinks
from bioner_core.linking.genes import identity, orthologues
from bioner_core.linking.index import concept_to_entries
from bioner_core.linking.matching import match_order
from bioner_core.linking.memory import Memory
from bioner_core.linking.names import words_of
from bioner_core.linking.priors import Priors
from bioner_core.linking.ranking import NETWORK_INPUTS, WEIGHTS_FILE
from bioner_core.linking.spelling import likeness
from bioner_core.linking.usage import USAGE_FILE, Usage, counted_words, write_usage

# With their weights. NLM-Gene's abstracts were chosen for being ambiguous, as most are not.
CORPORA = {"bc5cdr-pubtator": 1, "ncbi-disease-pubtator": 1, "biored": 2, "nlm-gene": 0.7}
HELD_OUT = (
    *(f"{corpus}/{split}" for corpus in list(CORPORA)[:3] for split in ("dev", "test")),
    *("nlm-gene/test", "gnormplus/train", "gnormplus/test"),
)
INDEXES = {kind: open_bundled(default_vocabulary_name(kind)) for kind in KINDS}
FOLDS, FOLD_RUN, MIN_DOCUMENTS = 5, 40, 2
AS_BUNDLED, AS_OWN, TAKEN_OUT, AS_OWN_TAKEN_OUT = VIEWS = range(4)
# What an example counts for, beside one with the bundled vocabulary whole.
TAKEN_OUT_WEIGHTS = dict(zip(KINDS, (0.2, 0.03, 0.02, 0.07, 0.1), strict=True))
TAKEN_OUT_OF_ONE_SPECIES_WEIGHT = 0.01
OWN_WEIGHT, OTHER_TYPE_WEIGHT, MACHINE_WEIGHT = 0.3, 0.15, 0.4
OWN_TAKEN_OUT_FACTOR, OWN_NAMESAKE_FACTOR = 4, 0.1
# A name that is in many documents counts for less in each, since the rare ones are the hard ones.
REPEAT_EXPONENT = -0.3
BATCH, LEARNING_RATE, WEIGHT_DECAY = 256, 6e-3, 0.1
# The odd ones are left for development.
TRAINING_ACCESSION = re.compile(r"CVCL_[01]\d\d[02468]")
BY_CANDIDATE = ("rows", "is_right")
OTHER_SPECIES = "a gene that the vocabulary lacks"


class Examples(NamedTuple):
    """Each has an item for each mention, or else `BY_CANDIDATE`."""

    kinds: np.ndarray
    views: np.ndarray
    weights: np.ndarray
    sizes: np.ndarray
    rows: np.ndarray
    none_is_right: np.ndarray
    is_right: np.ndarray
    sources: np.ndarray
    repeats: np.ndarray
    """How many documents have the same name."""


@lru_cache(None)
def entry_of(kind, concept_id):
    return concept_to_entries(INDEXES[kind].concepts(concept_id)[0])[0]


def identity_of(kind, concept_id):
    return identity(INDEXES[kind], entry_of(kind, concept_id))


@lru_cache(None)
def taken_out(kind, concept_id):
    """A gene goes with its orthologues."""
    genes = orthologues(INDEXES[kind], entry_of(kind, concept_id)) if kind == "Gene" else {}
    return Without(INDEXES[kind], concept_id, *(gene.id for gene in genes.values()))


@lru_cache(None)
def without(gene_id):
    return Without(INDEXES["Gene"], gene_id)


def uses_in(document):
    """What the document adds to the counts of `Usage`: each use once."""
    context, uses = Context(document.text, document.mentions), set()
    for mention in document.mentions:
        if mention.type in KINDS and len(mention.concept_ids) == 1:
            kind, name = mention.type, context.in_full(mention.text)
            uses.update(_uses_of(kind, name, mention.concept_ids[0]))
    return uses


@lru_cache(None)
def _uses_of(kind, name, gold_id):
    if not (concepts := INDEXES[kind].concepts(gold_id)):
        return []
    concept = concepts[0]
    named = _words_of_concept(kind, concept.id)
    key = identity_of(kind, concept.id)
    uses = [(kind, "concepts", key)]
    counted, words = counted_words(kind, name), words_of(name)
    uses += [(kind, "words", word) for word in {*counted, *words}]
    uses += [(kind, "meanings", word, key) for word in counted]
    for word in words:
        if word not in named and not any(likeness(word, other) for other in named):
            uses.append((kind, "dropped", word))
    return uses


@lru_cache(None)
def _words_of_concept(kind, concept_id):
    concept = INDEXES[kind].concepts(concept_id)[0]
    return set(words_of(" ".join([concept.name, *concept.synonyms])))


def counts_to_usage(counts):
    """What only one document shows is left out."""
    by_kind = defaultdict(Usage)
    for (kind, table, key, *concept_id), count in sorted(counts.items()):
        if count >= MIN_DOCUMENTS and concept_id:
            by_kind[kind].meanings.setdefault(key, {})[concept_id[0]] = count
        elif count >= MIN_DOCUMENTS:
            getattr(by_kind[kind], table)[key] = count
    # Other types' mentions are phrases too, with the same words to spare.
    by_kind[""] = Usage(words=by_kind["Disease"].words, dropped=by_kind["Disease"].dropped)
    return dict(by_kind)


def right_id(mention, name):
    """Its one concept; nothing, if it should get no id; or None, if it can teach nothing."""
    kind, ids = mention.type, mention.concept_ids
    if len(ids) > 1:
        return None if readings_of_parts(name, are_symbols=kind != "Disease") else ""
    if not ids:
        return "" if kind in ("Chemical", "Disease") or mention.meta.get(FAMILY) else None
    if mention.meta.get(FAMILY) and re.search(r"[^si]s$", mention.text):
        return ""
    # Any id but a gene's that the vocabulary lacks has been retired since the labelling.
    return in_vocabulary(INDEXES[kind], ids[0]) or (OTHER_SPECIES if kind == "Gene" else None)


def concept_example(kind, view, candidates, concept_id):
    """The right candidate's place, or -1 if none is right, or None if that is not known."""
    keys = [identity(INDEXES[kind], match.entry) for match in candidates.matches]
    if concept_id and view < TAKEN_OUT and identity_of(kind, concept_id) in keys:
        return keys.index(identity_of(kind, concept_id))
    # The corpora have only MeSH's ids, even for a name that is Mondo's or ChEBI's alone.
    for place, (entry, features, _) in enumerate(candidates.matches):
        is_spelt_out = features.same_letters and features.shortness < 0.5
        if is_spelt_out and entry.id.startswith(("MONDO:", "CHEBI:")):
            return place if view < TAKEN_OUT else None
    return -1


def species_example(candidates, concept_id):
    """The rows for the mention's gene, and which of them may be right, after “another species”."""
    for match in sorted(candidates.matches, key=match_order):
        genes, rows = candidates.species(match.entry)
        if concept_id == OTHER_SPECIES and match.is_exact:
            return rows, [True, *(gene is None for gene in genes)]
        if any(is_right := [bool(gene) and gene.id == concept_id for gene in genes]):
            return rows, [False, *is_right]
    return None


def examples_of(document, usage):
    """Each has its network's name, a kind, a view, a weight, rows, and which of them are right."""
    mentions = [mention for mention in document.mentions if mention.type in KINDS]
    indexes = {mention.type: INDEXES[mention.type] for mention in mentions}
    taxa = {
        mention.end: bare_id(mention.concept_ids[0])
        for mention in mentions
        if mention.type == "Species" and mention.concept_ids
    }
    without_meanings = {kind: replace(counts, meanings={}) for kind, counts in usage.items()}
    for view, known in ((AS_BUNDLED, usage), (AS_OWN, without_meanings)):
        links = DocumentLinks(document.text, mentions, indexes, {}, 0, usage=known)
        links.set_species(taxa)
        queries = [links.query(mention) for mention in mentions]
        labelled = Counter(
            (query, right_id(mention, query.name))
            for query, mention in zip(queries, mentions, strict=True)
        )
        for query in dict.fromkeys(queries):
            links.generator.note(indexes[query.type], query.type, query)
        for (query, concept_id), count in labelled.items():
            kind, shown = query.type, {view: indexes[query.type]}
            if concept_id is None:
                continue
            if concept_id not in ("", OTHER_SPECIES):
                shown[view + TAKEN_OUT] = taken_out(kind, concept_id)
            for shown_view, index in shown.items():
                candidates = links.generator.candidates(index, kind, query, Memory())
                about = KINDS.index(kind), shown_view, count**0.5, query.name
                teaches_species = candidates.species and shown_view == AS_BUNDLED
                if teaches_species and (example := species_example(candidates, concept_id)):
                    yield "species", *about, *example
                if teaches_species and concept_id not in ("", OTHER_SPECIES):
                    # The gene is taken out for its own species only, and its orthologues remain.
                    others = links.generator.candidates(without(concept_id), kind, query, Memory())
                    if example := species_example(others, OTHER_SPECIES):
                        yield "species", about[0], TAKEN_OUT, *about[2:], *example
                if not candidates.matches or concept_id == OTHER_SPECIES:
                    continue
                if (right := concept_example(kind, shown_view, candidates, concept_id)) is not None:
                    places = range(-1, len(candidates.rows))
                    yield "concepts", *about, candidates.rows, [place == right for place in places]


def synonym_documents(path):
    """Corpora name few cell lines, so Cellosaurus's synonyms of the common ones stand in."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        for name, accession, *_ in (line.rstrip("\n").split("\t") for line in lines):
            if TRAINING_ACCESSION.fullmatch(accession):
                mention = Mention(0, len(name), "CellLine", concept_ids=[accession])
                yield Document(name, mentions=[mention])


def gather(labelled, machine_labelled, cell_line_synonyms):
    """The usage that all documents show, and each network's examples as arrays."""
    held_out = HeldOutText(chain.from_iterable(map(gold_documents, HELD_OUT)))
    sources = [*(f"{corpus}/train" for corpus in CORPORA), *labelled, *machine_labelled]
    documents, fold_by_text = [], {}
    for number, source in enumerate(sources):
        for place, document in enumerate(gold_documents(source)):
            if source in machine_labelled:
                # Those labels give every cell line the id of the nearest name.
                document.mentions = [
                    mention for mention in document.mentions if mention.type != "CellLine"
                ]
            if not held_out.overlaps(document):
                # An article's passages stay together, as do one abstract's copies in two corpora.
                fold = fold_by_text.setdefault(document.text[:40], place // FOLD_RUN % FOLDS)
                documents.append((document, number, fold))
    by_fold = [Counter() for _ in range(FOLDS)]
    for document, _, fold in documents:
        by_fold[fold].update(uses_in(document))
    counts = sum(by_fold, Counter())
    # A document's own counts would give its answers away.
    usages = [counts_to_usage(counts - fold_counts) for fold_counts in by_fold]
    # Only now, so that none of their words is counted, and so stored.
    for document in synonym_documents(cell_line_synonyms) if cell_line_synonyms else ():
        documents.append((document, len(sources), 0))
    counts_of_names = Counter(
        name
        for document, *_ in documents
        for name in {(mention.type, mention.text) for mention in document.mentions}
    )
    examples = defaultdict(list)
    for document, source, fold in documents:
        for network, kind, view, weight, name, rows, right in examples_of(document, usages[fold]):
            repeats = counts_of_names[KINDS[kind], name]
            candidates = len(rows), np.float16(rows), right[0], right[1:]
            examples[network].append((kind, view, weight, *candidates, source, max(1, repeats)))
    print(f"{len(documents):,} documents, {len(examples['concepts']):,} examples")
    arrays = {}
    for network, listed in examples.items():
        for name, values in zip(Examples._fields, zip(*listed, strict=True), strict=True):
            join = np.concatenate if name in BY_CANDIDATE else np.array
            arrays[f"{network}.{name}"] = join(values)
    return counts_to_usage(counts), arrays


def with_views(examples):
    """With their final weights, and with what each view hides set to 0."""
    kinds, views, weights, sizes, rows = examples[:5]

    def any_of_each(flags):
        return np.logical_or.reduceat(flags, np.cumsum(sizes) - sizes)

    def hide(rows, names, which):
        rows[np.ix_(which, [INPUTS.index(name) for name in names])] = 0

    is_user_vocabulary, is_taken_out = (
        np.isin(views, (AS_OWN, AS_OWN_TAKEN_OUT)),
        views >= TAKEN_OUT,
    )
    when_taken_out = np.array([TAKEN_OUT_WEIGHTS[kind] for kind in KINDS])[kinds]
    # A user's vocabulary lacks more, but is mostly too small for two concepts to share a name.
    has_namesake = any_of_each(rows[:, INPUTS.index("same_core")] > 0)
    own_factor = np.where(has_namesake, OWN_NAMESAKE_FACTOR, OWN_TAKEN_OUT_FACTOR)
    when_taken_out = when_taken_out * np.where(is_user_vocabulary, own_factor, 1)
    weights = (
        weights
        * np.where(is_user_vocabulary, OWN_WEIGHT, 1)
        * np.where(is_taken_out, when_taken_out, 1)
    )
    hide(rows, Priors._fields, np.repeat(is_user_vocabulary, sizes))
    # Many a user's table has neither synonyms nor parents.
    is_bare = is_user_vocabulary & (np.random.default_rng(0).random(len(views)) < 0.5)
    hide(rows, ("many_names", "many_children", "general_and_wider"), np.repeat(is_bare, sizes))
    # Chemicals and diseases together stand for every other type.
    is_reused = is_user_vocabulary & (kinds <= KINDS.index("Disease"))
    # Such a type may be of drugs, so a look-alike is never to be taken there.
    is_alike = examples.is_right & (rows[:, INPUTS.index("look_alike")] > 0)
    is_reused &= ~any_of_each(is_alike)
    examples = examples._replace(weights=weights)
    others = Examples(
        *(
            values[np.repeat(is_reused, sizes) if name in BY_CANDIDATE else is_reused]
            for name, values in examples._asdict().items()
        )
    )
    others.weights[:] *= OTHER_TYPE_WEIGHT / OWN_WEIGHT
    hide(others.rows, KINDS, np.ones(len(others.rows), bool))
    return Examples(*map(np.concatenate, zip(examples, others, strict=True)))


def fit(examples, inputs, *, hidden_size, epochs):
    """A softmax over each example's rows and “none is right”, whose log odds are 0."""
    import torch

    torch.manual_seed(0)
    sizes, weights, rows = examples.sizes, examples.weights, torch.from_numpy(examples.rows)
    starts = np.cumsum(sizes) - sizes
    hidden, output = torch.nn.Linear(len(inputs), hidden_size), torch.nn.Linear(hidden_size, 1)
    parameters = [*hidden.parameters(), *output.parameters()]
    optimizer = torch.optim.AdamW(parameters, weight_decay=WEIGHT_DECAY)
    steps = epochs * round(weights.sum() / BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, total_steps=steps)
    # Drawn in proportion to their weights, so that no step is spent on what counts for little.
    drawn = np.random.default_rng(0).choice(len(sizes), (steps, BATCH), p=weights / weights.sum())
    for batch in drawn:
        example, place = np.nonzero(np.arange(sizes[batch].max()) < sizes[batch, None])
        row, shape = starts[batch][example] + place, (BATCH, place.max() + 2)
        log_odds, is_right = torch.full(shape, -1e4), np.zeros(shape, bool)
        log_odds[:, 0], is_right[:, 0] = 0, examples.none_is_right[batch]
        log_odds[example, place + 1] = output(hidden(rows[row].float()).relu())[:, 0]
        is_right[example, place + 1] = examples.is_right[row]
        of_right = log_odds.masked_fill(torch.from_numpy(~is_right), -1e4)
        optimizer.zero_grad()
        (log_odds.logsumexp(1) - of_right.logsumexp(1)).mean().backward()
        optimizer.step()
        schedule.step()

    def rounded(values):
        return values.detach().double().round(decimals=3).tolist()

    return {
        "hidden_weights": dict(zip(inputs, rounded(hidden.weight.T), strict=True)),
        "hidden_biases": rounded(hidden.bias),
        "output_weights": rounded(output.weight[0]),
        "output_bias": rounded(output.bias[0]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--labelled", nargs="*", default=[], help="More corpora or files, with ids."
    )
    parser.add_argument("--machine-labelled", nargs="*", default=[], help="They count for less.")
    parser.add_argument("--cell-line-synonyms", type=Path, help="A TSV of names and accessions.")
    parser.add_argument("--cache", type=Path, help="An .npz of examples, to fit again in seconds.")
    arguments = parser.parse_args()
    if arguments.cache and arguments.cache.exists():
        arrays = dict(np.load(arguments.cache))
    else:
        usage, arrays = gather(
            arguments.labelled, arguments.machine_labelled, arguments.cell_line_synonyms
        )
        write_usage(usage, paths.bundled(USAGE_FILE))
        if arguments.cache:
            np.savez(arguments.cache, **arrays)
    concepts, species = (
        Examples(*(arrays[f"{network}.{field}"] for field in Examples._fields))
        for network in ("concepts", "species")
    )
    by_source = [*CORPORA.values(), *[1] * len(arguments.labelled)]
    by_source = np.array(by_source + [MACHINE_WEIGHT] * len(arguments.machine_labelled) + [1])
    concepts.weights[:] *= by_source[concepts.sources] * concepts.repeats**REPEAT_EXPONENT
    species.weights[species.views == TAKEN_OUT] *= TAKEN_OUT_OF_ONE_SPECIES_WEIGHT
    networks = {
        "concepts": fit(with_views(concepts), INPUTS, hidden_size=48, epochs=20),
        "species": fit(species, NETWORK_INPUTS["species"], hidden_size=16, epochs=40),
    }
    fitted = json.dumps(networks, separators=(",", ":"))
    paths.bundled(WEIGHTS_FILE).write_text(fitted.replace("],", "],\n") + "\n")


if __name__ == "__main__":
    main()
