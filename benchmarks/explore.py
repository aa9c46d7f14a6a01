"""How long Explore takes to index generated abstracts, and to answer over them.

python -m benchmarks.explore --abstracts 100000

The abstracts are tagged and linked as they are generated, and written as a large run's shards.
Indexing runs in a process of its own, so that its peak memory is its own.
"""

import argparse
import random
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate, islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import bioner_core
from bioner_core import ConceptCandidate, Document, Mention, Passage, Relation
from bioner_core.findings import charts
from bioner_core.findings.building import build_in_folder
from bioner_core.findings.counts import count_concepts, count_pairs
from bioner_core.findings.evidence import Subject, find_evidence
from bioner_core.findings.filters import Filters
from bioner_core.findings.index import FindingsIndex
from bioner_core.findings.sources import folder_collection
from bioner_core.linking.store import Vocabularies
from bioner_core.progress import run_to_end

SHARD_DOCUMENTS = 5000
# Each type's form of id, number of concepts, and share of an abstract's concepts.
TYPES = {
    "Chemical": ("MESH:C{:06d}", 30_000, 3),
    "Disease": ("MESH:D{:06d}", 10_000, 3),
    "Gene": ("NCBIGene:{}", 30_000, 3),
    "Species": ("NCBITaxon:{}", 2_000, 1),
}
SENTENCES, CONCEPTS_IN_AN_ABSTRACT = 10, 12
WORDS = ("the", "of", "in", "after", "with", "was", "rose", "than", "dose", "cohort", "treated")
RELATIONS = ("Association", "Positive_Correlation", "Negative_Correlation")


def abstracts(count: int) -> Iterator[Document]:
    """About 1,500 characters, 25 mentions and 5 relations each. Concepts follow Zipf's law."""
    generator = random.Random(0)
    weights = {
        name: list(accumulate(1 / rank for rank in range(1, size + 1)))
        for name, (_, size, _) in TYPES.items()
    }
    shares = [share for *_, share in TYPES.values()]
    for number in range(count):
        concepts = []
        for name in generator.choices(list(TYPES), shares, k=CONCEPTS_IN_AN_ABSTRACT):
            form, size, _ = TYPES[name]
            (rank,) = generator.choices(range(1, size + 1), cum_weights=weights[name])
            concepts.append((name, form.format(rank), f"{name.lower()}{rank}"))
        text, mentions, title_end = "", [], 0
        for _ in range(SENTENCES):
            text += f"Study {generator.randrange(10**6)} "
            for name, concept_id, written in generator.sample(concepts, generator.randint(0, 5)):
                text += " ".join(generator.choices(WORDS, k=5)) + " "
                mention = Mention(len(text), len(text) + len(written), name)
                mention.score, mention.concept_ids = generator.uniform(0.6, 1), [concept_id]
                mention.candidates = [ConceptCandidate(concept_id, written, 0.95)]
                mention.attributes = {"negated": True} if generator.random() < 0.03 else {}
                mentions.append(mention)
                text += f"{written} "
            text += " ".join(generator.choices(WORDS, k=9)) + ". "
            title_end = title_end or len(text) - 1
        ids = sorted({mention.concept_ids[0] for mention in mentions})
        relations = [
            Relation(generator.choice(RELATIONS), *generator.sample(ids, 2), score=0.8)
            for _ in range(5 if len(ids) > 1 else 0)
        ]
        yield Document(
            text,
            id=str(number + 1),
            mentions=mentions,
            relations=relations,
            passages=[Passage(0, title_end, "title"), Passage(title_end, len(text), "abstract")],
            meta={"pmid": str(number + 1), "year": str(generator.randint(1990, 2025))},
        )


def open_index(run: Path, folder: Path) -> FindingsIndex:
    return run_to_end(build_in_folder(folder_collection(run, Vocabularies().defaults()), folder))


def index_alone(run: Path, folder: Path) -> tuple[float, float, float]:
    """Seconds, CPU seconds and the peak memory in MB."""
    started, cpu_started = time.perf_counter(), time.process_time()
    open_index(run, folder).close()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - started, time.process_time() - cpu_started, megabytes


def questions(index: FindingsIndex) -> dict[str, Callable[[], object]]:
    drugs = Filters(types=("Chemical", "Disease"))
    narrow = drugs.model_copy(update={"first_year": 2000, "lowest_score": 0.7, "search": "1"})
    (top,) = count_pairs(index, drugs, limit=1).pairs
    relation = index.contents().relations[0]
    concept = Subject(concept=top.first.key)
    pair = Subject(concept=top.first.key, other=top.second.key)
    return {
        "what there is to choose from": index.contents,
        "pairs of chemicals and diseases": lambda: count_pairs(index, drugs, limit=50),
        "pairs of any types": lambda: count_pairs(index, Filters(), limit=50),
        "pairs of any types, by chance": lambda: count_pairs(
            index, Filters(), order="chance", limit=50
        ),
        "pairs of any types, with a year and a score": lambda: count_pairs(
            index, Filters(first_year=1991, lowest_score=0.61), limit=50
        ),
        "pairs of any types, with one relation": lambda: count_pairs(
            index, Filters(relation=relation), limit=50
        ),
        "pairs, with a search and filters": lambda: count_pairs(index, narrow, limit=50),
        "concepts": lambda: count_concepts(index, Filters(), limit=50),
        "evidence of the commonest pair": lambda: find_evidence(index, Filters(), pair),
        "evidence of its chemical": lambda: find_evidence(index, Filters(), concept),
        "heat map": lambda: charts.heat_map(index, drugs),
        "network around that chemical": lambda: charts.network(index, Filters(), top.first.key),
        "years": lambda: charts.count_years(index, Filters()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--abstracts", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the shards and index")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        run, folder = (Path(options.keep or temporary, name) for name in ("run", "index"))
        if not run.exists():
            run.mkdir(parents=True)
            documents = abstracts(options.abstracts)
            for first in range(0, options.abstracts, SHARD_DOCUMENTS):
                bioner_core.write(islice(documents, SHARD_DOCUMENTS), run / f"{first:07d}.jsonl")
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds, cpu_seconds, peak = pool.submit(index_alone, run, folder).result()
        index, size = open_index(run, folder), sum(file.stat().st_size for file in folder.iterdir())
        print(
            f"{index.value('SELECT count(*) FROM papers'):,} abstracts, "
            f"{index.value('SELECT count(*) FROM mentions'):,} mentions, "
            f"{count_pairs(index, Filters(), limit=1).total:,} pairs\n"
            f"Indexing: {seconds:.1f} s ({cpu_seconds:.1f} s of CPU), "
            f"peak memory {peak:,.0f} MB, {size / 1e6:,.0f} MB on disk\n\n"
            "| Question | Slowest of 3, ms | Its CPU time, ms |\n|---|---|---|"
        )
        for name, ask in questions(index).items():
            timings = []
            for _ in range(3):
                started, cpu_started = time.perf_counter(), time.process_time()
                ask()
                timings.append((time.perf_counter() - started, time.process_time() - cpu_started))
            print(
                "| {} | {:.0f} | {:.0f} |".format(name, *(1000 * taken for taken in max(timings)))
            )
        index.close()


if __name__ == "__main__":
    main()
