"""The process that trains on rented hardware. It has the job's bucket, its log, and no token."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from bioner_core import paths
from bioner_core.errors import ModelError
from bioner_core.learning.jobs.local import CHECKPOINTS_FOLDER
from bioner_core.learning.jobs.rental import MODELS_FOLDER
from bioner_core.learning.records import RECORD_FILE
from bioner_core.models.devices import chosen_device
from bioner_core.models.registry import trained_models_folder

PROGRESS, FAILURE = "[bioner progress] ", "[bioner failure] "
RESULT_FILE = "model.zip"


def main(bucket: Path) -> None:
    from filelock import FileLock

    from bioner_core.learning.jobs.worker import failure_of, train_in

    model_folder = Path(gettempdir(), "bioner-model")
    # A bucket takes only writes from start to end, so all is made on the disk and then copied.
    checkpoints = model_folder.with_name("bioner-checkpoints")
    bucket_checkpoints = bucket / CHECKPOINTS_FOLDER
    copied: dict[Path, int] = {}

    def report(figures: dict[str, Any]) -> None:
        if os.environ.get("RANK", "0") == "0":
            _copy_if_newer(checkpoints, bucket_checkpoints, copied)
        print(PROGRESS + json.dumps(figures))

    os.chdir(bucket)
    try:
        _refuse_an_unusable_gpu()
        with FileLock(f"{model_folder}.lock"):
            for source, target in (
                (bucket / MODELS_FOLDER, trained_models_folder()),
                (bucket_checkpoints, checkpoints),
            ):
                if source.is_dir() and not target.exists():
                    shutil.copytree(source, target)
        if train_in(bucket, model_folder, checkpoints, report):
            shutil.copyfile(
                shutil.make_archive(str(model_folder), "zip", model_folder), bucket / RESULT_FILE
            )
    except Exception as error:
        print(FAILURE + " ".join(failure_of(error).split()))
        raise SystemExit(1) from None


def _refuse_an_unusable_gpu() -> None:
    """Training would fall back to the CPU, at the GPU's price."""
    import torch

    if not shutil.which("nvidia-smi") or chosen_device() != "cpu":
        return
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    card = subprocess.run(query, capture_output=True, text=True, check=False).stdout
    name_and_driver = card.partition("\n")[0].replace(", ", ", driver ")
    raise ModelError(
        f"PyTorch {torch.__version__} cannot use the rented GPU ({name_and_driver}): the card or "
        "its driver is too old for it. The job was stopped before training. Rent other hardware."
    )


def _copy_if_newer(checkpoints: Path, bucket_checkpoints: Path, copied: dict[Path, int]) -> None:
    """Copy each new checkpoint after its record, since the record must never be behind it."""
    for checkpoint in checkpoints.glob("*/*.pt"):
        if copied.get(checkpoint) != (saved := checkpoint.stat().st_mtime_ns):
            folder = bucket_checkpoints / checkpoint.parent.name
            folder.mkdir(parents=True, exist_ok=True)
            for file in filter(Path.exists, (checkpoint.with_name(RECORD_FILE), checkpoint)):
                with paths.replacing(folder / file.name) as temporary:
                    shutil.copyfile(file, temporary)
            copied[checkpoint] = saved


if __name__ == "__main__":
    main(Path(sys.argv[1]))
