"""Copy a trained model into assets/models, in place of any of that name."""

import argparse
import shutil

from safetensors.numpy import save

from bioner_core import paths
from bioner_core.models import weights
from bioner_core.models.card import write_card
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import RESIDUAL
from bioner_core.models.registry import find_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a trained model's name or folder")
    parser.add_argument("name", help="its name as a bundled model")
    options = parser.parse_args()
    if (source := find_model(options.model)) is None:
        parser.error(f"There is no stored model {options.model}.")
    target = paths.bundled("assets/models") / options.name
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target)
    if (encoder_file := target / weights.ENCODER_FILE).exists():
        # What rounding left over doubles the file's size, and a CPU does not tag with it.
        stored = weights.read_tensors(encoder_file)
        kept = {name: tensor for name, tensor in stored.items() if not name.endswith(RESIDUAL)}
        encoder_file.write_bytes(save(kept))
    manifest = Manifest.read(target)
    manifest.name, manifest.sha256 = options.name, weights.weights_hash(target)
    manifest.write(target)
    write_card(manifest, target)


if __name__ == "__main__":
    main()
