"""Exact-span F1 on raw test abstracts. `--int8-cost` also runs it in float32, in PyTorch."""

import argparse
import json

import bioner_core
from benchmarks.common import dataset
from bioner_core.evaluation.scores import score_documents
from bioner_core.learning.training import measure, to_measured
from bioner_core.methods.token.tagger import TokenTagger
from bioner_core.models import weights
from bioner_core.models.card import write_card
from bioner_core.models.encoders import Encoder, read_subwords
from bioner_core.models.registry import find_model
from bioner_core.models.torch_encoder import WordEncoder
from bioner_core.models.torch_runtime import TorchRuntime

CORPORA = ["bc5cdr-pubtator", "ncbi-disease-pubtator", "biored", "nlm-gene", "gnormplus"]


def in_float32(folder, manifest):
    config = json.loads((folder / weights.CONFIG_FILE).read_bytes())
    network = WordEncoder.from_stored(config, weights.read_encoder(folder, manifest))
    encoder = Encoder(read_subwords(folder), TorchRuntime.placed(network, "cpu"))
    return TokenTagger(manifest, encoder, weights.read_tensors(folder / weights.HEAD_FILE))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--model", default="default")
    parser.add_argument("--int8-cost", action="store_true")
    parser.add_argument("--record", action="store_true", help="put the scores on the model's card")
    options = parser.parse_args()
    tagger, folder = bioner_core.load(options.model), find_model(options.model)
    exact = in_float32(folder, tagger.manifest) if options.int8_cost else None
    scores = []
    for name in options.corpora:
        test = dataset(f"{name}/test")
        report = score_documents(zip(test.documents, tagger.stream(test.documents), strict=True))
        scores.append(to_measured(report, test.name, "test"))
        overall = report.overall
        line = (
            f"{name}: P {100 * overall.precision:.1f}, R {100 * overall.recall:.1f}, "
            f"F1 {100 * overall.f1:.2f} ({'–'.join(f'{100 * x:.1f}' for x in overall.f1_interval)})"
        )
        if exact:
            line += f"; in float32 {100 * measure(exact, [test], {})[0].f1:.2f}"
        by_type = ", ".join(f"{kind} {100 * score.f1:.1f}" for kind, score in report.types.items())
        print(f"{line}; {by_type}", flush=True)
    if options.record:
        manifest = tagger.manifest
        manifest.scores = scores + [score for score in manifest.scores if score.split != "test"]
        manifest.write(folder)
        write_card(manifest, folder)


if __name__ == "__main__":
    main()
