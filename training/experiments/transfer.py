"""`sru` against `token` on corpora that neither learnt from."""

import bioner_core
from benchmarks.common import dataset, figures, scored
from bioner_core.learning.recipe import Data

# UMLS's chemicals without proteins, nucleic acids and materials; its disorders without findings.
SEMANTIC_TYPES = {
    "Chemical": "T103 T104 T109 T120 T121 T123 T125 T127 T130 T131 T195 T196 T197 T200",
    "Disease": "T019 T020 T037 T046 T047 T048 T184 T190 T191",
}
CORPORA = [
    Data(source="nlm-chem/test", types=["Chemical"]),
    Data(
        source="medmentions/test",
        types=list(SEMANTIC_TYPES),
        type_map={code: name for name, codes in SEMANTIC_TYPES.items() for code in codes.split()},
    ),
]

if __name__ == "__main__":
    for data in CORPORA:
        documents = dataset(data).documents
        for model in ("token", "sru"):
            report = scored(bioner_core.load(model), documents)
            print(f"{data.source}, {model}: {figures(report)}", flush=True)
