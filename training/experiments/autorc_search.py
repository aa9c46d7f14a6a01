"""The Architectures tab's recorded runs: two searches on ChemProt, and the paper's other uses."""

import argparse

from bioner_core.learning.records import RECORD_FILE
from bioner_core.methods.autorc.browsing import search_in_brief
from training.experiments.common import bundle_record, trained_folder

RUNS = {
    "chemprot-search-1": ("autorc-chemprot", 1),
    "chemprot-search-2": ("autorc-chemprot", 2),
    "coreference-search": ("autorc-coreference", 1),
    "span-search": ("autorc-spans", 1),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=RUNS)
    for name in parser.parse_args().runs:
        recipe, seed = RUNS[name]
        bundle_record(folder := trained_folder(recipe, name, seed=seed))
        for trial in search_in_brief(folder / RECORD_FILE)["trained"]:
            print(name, trial["origin"], trial["f1"], trial["architecture"], flush=True)
