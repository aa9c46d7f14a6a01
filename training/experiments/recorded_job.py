"""Runs the job that a public demo's Train tab shows, and records it in `assets`."""

import json
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic_core import to_jsonable_python

import bioner_core
from benchmarks.common import jnlpba_genes
from benchmarks.fine_tuning import queued
from bioner_core import paths
from bioner_ui.web.caller import Caller
from bioner_ui.web.hosting.mode import Hosting
from bioner_ui.web.train.job_calls import RECORDED_JOB, watch

ABOUT = "A real run on a CPU: the default model learns JNLPBA's gene spans from 100 abstracts."

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ.setdefault("BIONER_CORPORA", str(bioner_core.paths.home() / "corpora"))
        os.environ["BIONER_HOME"] = folder
        job_id = queued(Path(folder), jnlpba_genes("train").documents[:100])
        while (shown := watch(Caller(Hosting()), job_id, [])).jobs[0].status == "running":
            time.sleep(2)
    if not shown.result:
        raise SystemExit(shown.log)
    recorded = to_jsonable_python(shown) | {"about": ABOUT}
    paths.bundled(RECORDED_JOB).write_text(json.dumps(recorded) + "\n")
