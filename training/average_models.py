"""Average a model with the one that it was trained from, in place.

A last stage that teaches conventions also forgets some rare names. Halfway back, both are kept.
"""

import argparse

from safetensors.numpy import save

from bioner_core.models import weights
from bioner_core.models.card import write_card
from bioner_core.models.manifest import Manifest
from bioner_core.models.name_lists import KEYS_TENSOR, LISTS_TENSOR
from bioner_core.models.quantisation import Tensors, dequantised, quantised
from bioner_core.models.registry import find_model


def averaged(ours: Tensors, theirs: Tensors) -> Tensors:
    """The name lists are no weights, and are the same in both."""
    return {
        name: tensor if name in (KEYS_TENSOR, LISTS_TENSOR) else (tensor + theirs[name]) / 2
        for name, tensor in ours.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a trained model's name or folder")
    parser.add_argument("base", help="that of its base")
    options = parser.parse_args()
    folder, base = find_model(options.model), find_model(options.base)
    if not (folder and base):
        parser.error("Both must be stored models.")
    manifest, earlier = Manifest.read(folder), Manifest.read(base)
    if not manifest.base or manifest.base.sha256 != earlier.sha256:
        parser.error(f"{options.model} was not trained from {options.base}.")
    encoders, heads = (
        [dequantised(weights.read_tensors(source / file)) for source in (folder, base)]
        for file in (weights.ENCODER_FILE, weights.HEAD_FILE)
    )
    (folder / weights.ENCODER_FILE).write_bytes(save(quantised(averaged(*encoders))))
    (folder / weights.HEAD_FILE).write_bytes(save(averaged(*heads)))
    manifest.sha256, manifest.scores = weights.weights_hash(folder), []
    manifest.notes = f"Its weights are the mean of its last stage's and of {earlier.name}'s."
    manifest.write(folder)
    write_card(manifest, folder)


if __name__ == "__main__":
    main()
