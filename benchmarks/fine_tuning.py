"""Fine-tuning `default` with the default settings, as a queued job.

`genes` is 100 JNLPBA abstracts, which mark other spans as genes than the corpora that `default`
learnt from. `anatomy` is a new type, from 150 AnatEM sentences. `beside` times the app while the
first job runs.
"""

import argparse
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from gradio_client import Client

import bioner_core
from benchmarks.common import anatem_documents, dataset, figures, jnlpba_genes, machine, p95, scored
from benchmarks.editor_latency import EDIT_KEYS, TIMER, timed
from bioner_core.curation.importing import Importer
from bioner_core.curation.workspace import Workspace
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.learning.recipe import Data, load_recipe
from tests.jobs.helpers import job_of, step_of, wait_for
from tests.web.driving import Server, chromium, open_curate

TIMED_DOCUMENTS = 20


def queued(home, documents):
    bioner_core.write(documents, home / "gold.jsonl")
    recipe = load_recipe("fine-tune", changes={"data": str(home / "gold.jsonl"), "name": "tuned"})
    return JobQueue().add(recipe, title="fine-tune", devices=["cpu"])


def gains(home, documents, test):
    queue, job_id = JobQueue(), queued(home, documents)
    while (job := job_of(queue, job_id)).status == "running":
        time.sleep(2)
    print(f"{machine()}: {job.status} in {job.ended_at - job.started_at:.0f} s. {job.failure}")
    for gold in (test, dataset("biored/test")):
        for model in ("default", "tuned"):
            report = scored(bioner_core.load(model), gold.documents)
            print(f"{gold.name}, {model}: {figures(report)}", flush=True)


def genes(home):
    gains(home, jnlpba_genes("train").documents[:100], jnlpba_genes("test"))


def anatomy(home):
    gains(home, anatem_documents(150), dataset(Data(source="anatem/test", rare=True)))


def beside(home):
    abstracts = [
        document
        for document in dataset("bc5cdr-pubtator/dev").documents
        if len(document.mentions) >= 6
    ]
    with Workspace().create("Abstracts", model="") as project:
        Importer(project, "suggestions").add(abstracts, source="gold")
    with Server(home) as server, chromium() as browser:
        open_curate(page := browser.new_page(), server, project.id, after_example=True)
        page.evaluate(TIMER)
        client, queue = Client(server.url, verbose=False), JobQueue()
        job_id = queued(home, jnlpba_genes("train").documents[:100])
        wait_for(lambda: step_of(queue, job_id))
        saves, taggings = [], []
        for document in abstracts[:TIMED_DOCUMENTS]:
            saves += [timed(page, key)[1] for key in EDIT_KEYS]
            timed(page, "f")
            started = time.perf_counter()
            client.predict(document.text, api_name="/tag")
            taggings.append(1000 * (time.perf_counter() - started))
        # This fails if the job ended first, as the times would then mean nothing.
        queue.cancel(job_id)
    print(f"{machine()}; 95th percentiles while a job runs")
    print(f"Saving an edit: {p95(saves):.0f} ms. Tagging an abstract: {p95(taggings):.0f} ms.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    measures = {"genes": genes, "anatomy": anatomy, "beside": beside}
    parser.add_argument("measure", choices=measures)
    measure = measures[parser.parse_args().measure]
    with TemporaryDirectory() as folder:
        # Corpora that were fetched before stay in reach.
        os.environ.setdefault("BIONER_CORPORA", str(bioner_core.paths.home() / "corpora"))
        os.environ["BIONER_HOME"] = folder
        measure(Path(folder))
