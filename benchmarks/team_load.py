"""Ten curators in a large project: how soon edits are saved, and agreement is measured.

Two curators have finished each of its documents. All ten then edit further documents at once, over
HTTP, until the server is killed. Give a number to try fewer documents than 10,000.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from os import environ
from random import Random
from tempfile import TemporaryDirectory
from uuid import uuid4

import httpx

from benchmarks.common import machine, p95
from benchmarks.editor_latency import abstracts
from bioner_core import paths
from bioner_core.curation.importing import Importer
from bioner_core.curation.team.agreement import project_agreement
from bioner_core.curation.team.assignments import Sharing, share_out
from bioner_core.curation.team.members import add_member
from bioner_core.curation.team.offline import import_work
from bioner_core.curation.workspace import Workspace
from bioner_ui.users import Users
from tests.hosting.clients import Browser
from tests.web.driving import Server

CURATORS = [f"curator{number}" for number in range(10)]
UNFINISHED_DOCUMENTS, EDITS_FOR_A_DOCUMENT, EDITING_SECONDS = 500, 6, 60
MEAN_PAUSE_SECONDS = 0.5
"""Between one curator's edits. People are several times slower."""
MISSED_SHARE = 0.05


def fill(project, finished_count):
    documents, random = list(abstracts(finished_count + UNFINISHED_DOCUMENTS)), Random(0)
    Importer(project, "suggestions").add(documents, source="model")
    work = {name: [] for name in CURATORS}
    for document in documents[:finished_count]:
        for name in random.sample(CURATORS, 2):
            kept = [mention for mention in document.mentions if random.random() > MISSED_SHARE]
            work[name].append(replace(document, mentions=kept, relations=[]))
    for name, finished in work.items():
        add_member(project, name, "curator")
        import_work(project, name, finished)
    share_out(project, Sharing(curators=CURATORS, each=2))


def edit_until_cut_off(browser, project_id, seed):
    """Works as the page does. Returns each acknowledged edit's name, and its seconds."""
    random, saved = Random(seed), {}
    values = {"project_id": project_id, "chosen": {}}

    def save(**edit):
        time.sleep(random.expovariate(1 / MEAN_PAUSE_SECONDS))
        name, started = uuid4().hex, time.perf_counter()
        answer = browser.call("save", project_id=project_id, edits=[edit | {"name": name}])
        if answer["result"]["refusal"]:
            raise RuntimeError(answer)
        saved[name] = time.perf_counter() - started

    try:
        while view := browser.call("open_document", move="unfinished", **values)["result"]:
            browser.call("queue_page", around=view["id"], **values)
            changes = [
                {"before": None, "after": suggestion | {"status": "accepted"}}
                for suggestion in view["suggestions"]
            ]
            for change in changes[: EDITS_FOR_A_DOCUMENT - 1]:
                save(document=view["id"], changes=[change])
            save(document=view["id"], changes=changes[EDITS_FOR_A_DOCUMENT - 1 :], finished=True)
    except httpx.TransportError:
        pass
    return saved


def main():
    finished_count = int(sys.argv[1]) if sys.argv[1:] else 10_000
    with TemporaryDirectory() as environ["BIONER_HOME"]:
        with Workspace().create("Abstracts", model="") as project:
            fill(project, finished_count)
            started, cpu_started = time.perf_counter(), time.process_time()
            agreement, _ = project_agreement(project)
            seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
        print(machine())
        print(
            f"Agreement on {agreement.pooled.documents:,} documents and "
            f"{agreement.pooled.mentions:,} mentions: {seconds:.1f} s ({cpu_seconds:.1f} s of CPU)"
        )
        for name in CURATORS:
            Users().register(name, password := uuid4().hex)
        with Server(paths.home()) as server, ThreadPoolExecutor(len(CURATORS)) as pool:
            server.config = httpx.get(f"{server.url}/config", auth=(name, password)).json()
            browsers = [
                Browser(server, cookie=f"bioner-user={Users().new_session(name)}")
                for name in CURATORS
            ]
            running = [
                pool.submit(edit_until_cut_off, browser, project.id, seed)
                for seed, browser in enumerate(browsers)
            ]
            time.sleep(EDITING_SECONDS)
            server.kill()
            saved = {name: seconds for each in running for name, seconds in each.result().items()}
        with project:
            stored = {name for (name,) in project.rows("SELECT name FROM edits")}
    print(
        f"{len(saved):,} edits, 95% of them saved within {1000 * p95(list(saved.values())):.0f} ms"
    )
    print(f"Acknowledged, and missing after the server was killed: {len(saved.keys() - stored)}")


if __name__ == "__main__":
    main()
