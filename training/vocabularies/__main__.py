"""Builds the bundled vocabularies: `python -m training.vocabularies SOURCES [NAME...]`.

SOURCES is a folder with the files that `README.md` here lists. Only names, ids and
cross-references are taken from them. It takes a few minutes and 2 GB of memory.
"""

import argparse
import shutil
from pathlib import Path

from bioner_core import paths
from bioner_core.linking.compact.layout import Layout
from bioner_core.linking.compact.writing import write_compact
from training.vocabularies import background, cell_lines, chemicals, diseases, genes, species
from training.vocabularies.sources import Sources

BUILDS = {
    "chemicals": (chemicals.concepts, "letters"),
    "diseases": (diseases.concepts, "words"),
    "genes": (genes.concepts, "any order"),
    "species": (species.concepts, "letters"),
    "cell-lines": (cell_lines.concepts, "letters"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("names", nargs="*", help=f"Of {', '.join(BUILDS)} and background.")
    parser.add_argument("--output", type=Path, default=paths.bundled("assets/vocabularies"))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - {*BUILDS, "background"}:
        parser.error(f"There is nothing to build called {', '.join(sorted(unknown))}.")
    sources = Sources(arguments.sources)
    for name, (concepts, matching) in BUILDS.items():
        if name in arguments.names or not arguments.names:
            read, folder = concepts(sources), arguments.output / name
            shutil.rmtree(folder, ignore_errors=True)
            write_compact(folder, read, matching)
            layout, size = (
                Layout.read(folder),
                sum(file.stat().st_size for file in folder.iterdir()),
            )
            print(f"{name}: {layout.concepts:,} concepts, {layout.names:,} names, {size:,} bytes")
    if "background" in arguments.names or not arguments.names:
        background.write(sources, arguments.output)


if __name__ == "__main__":
    main()
