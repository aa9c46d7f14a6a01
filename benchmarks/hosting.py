"""A public server under load: its waits with many visitors, and its memory as they come and go."""

import argparse
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from benchmarks.common import HELD_OUT_BC5CDR, dataset, machine, p95
from bioner_core.models.registry import list_models
from tests.hosting.clients import Browser
from tests.web.driving import Server

VISITORS, PERIOD_SECONDS = 20, 5
RELATIONS = "associations"
HEAVY_CHARS = 45_000
# Every visitor here has the same address, so these are raised. No other limit is.
ALLOWANCES = dict.fromkeys(
    ("BIONER_MAX_PUBLIC_MINUTE_REQUESTS", "BIONER_MAX_PUBLIC_MINUTE_SECONDS"), "100000"
)


def press_tag(visitor, text, **choices):
    """Every event that the button starts. Gives the time at which the mentions arrived."""
    if error := visitor.tag(text, **choices).get("error"):
        raise RuntimeError(error)
    assert visitor.run("show", [None, visitor.types, 0, None, 1])[-1]["success"]
    arrived = time.perf_counter()
    for event, data in (
        ("drop_unused_uploads", [text]),
        ("tell_losses", ["csv", None, visitor.types, 0, None, 1]),
        ("show_fold_outs", [None, ["abstract"], ""]),
    ):
        assert visitor.run(event, data)[-1]["success"]
    return arrived


def waits(server, texts, seconds):
    """A wait counts from when the request was due, so a slow answer also delays the next."""
    visitors = [Browser(server) for _ in range(VISITORS)]
    started = time.perf_counter()

    def visit(number):
        random, waited = Random(number), []
        first = started + random.uniform(0, PERIOD_SECONDS)
        for turn in range(seconds // PERIOD_SECONDS):
            time.sleep(max(0, (due := first + turn * PERIOD_SECONDS) - time.perf_counter()))
            waited.append(
                press_tag(visitors[number], random.choice(texts), relations=RELATIONS) - due
            )
        return waited

    with ThreadPoolExecutor(VISITORS) as pool:
        waited = [
            wait for visitor_waits in pool.map(visit, range(VISITORS)) for wait in visitor_waits
        ]
    return f"{len(waited)} answers, median {median(waited):.2f} s, 95% within {p95(waited):.2f} s"


def latency(server, texts, arguments):
    press_tag(Browser(server), texts[0], model="zero-shot", relations=RELATIONS)
    print(f"Alone: {waits(server, texts, arguments.seconds)}", flush=True)
    stop, long_text = threading.Event(), "\n".join(texts)[:HEAVY_CHARS]

    def be_heavy():
        visitor, done = Browser(server), 0
        while not stop.is_set():
            # Another text each time, since `zero-shot` caches what it has read.
            press_tag(visitor, long_text.replace(". ", f" {done}. "), model="zero-shot")
            done += 1
        return done

    with ThreadPoolExecutor(1) as pool:
        heavy = pool.submit(be_heavy)
        try:
            beside = waits(server, texts, arguments.seconds)
        finally:
            stop.set()
    print(f"Beside {heavy.result()} heavy requests: {beside}")


def memory(server, texts, arguments):
    process, text = psutil.Process(server.process.pid), texts[0]
    sizes, stop = [0], threading.Event()

    def watch():
        while not stop.wait(0.05):
            sizes.append(process.memory_info().rss / 1e9)

    threading.Thread(target=watch, daemon=True).start()
    choice = {"tags": "model", "relates": "relations", "selects": "selector"}
    for model in (stored.manifest for stored in list_models(print) if stored.bundled):
        visitor = Browser(server)
        assert visitor.run("list_menus", [""])[-1]["success"]
        press_tag(visitor, text, **{choice[model.role]: model.name})
        print(f"With {model.name}: {sizes[-1]:.2f} GB", flush=True)

    def come_and_go(text):
        visitor = Browser(server)
        with closing(visitor.http):
            press_tag(visitor, text)
            assert "error" not in visitor.call("list_projects")

    unread, share = cycle(texts), arguments.visitors // 5
    with ThreadPoolExecutor(2) as pool:
        for gone in range(share, arguments.visitors + 1, share):
            list(pool.map(come_and_go, [next(unread) for _ in range(share)]))
            print(f"After {gone:,} visitors: {sizes[-1]:.2f} GB", flush=True)
    stop.set()
    print(f"At most {max(sizes):.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["latency", "memory"])
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--visitors", type=int, default=1000)
    arguments = parser.parse_args()
    abstracts = [document.text for document in dataset(HELD_OUT_BC5CDR).documents]
    print(machine())
    with TemporaryDirectory() as home, Server(Path(home), "--public", **ALLOWANCES) as running:
        (latency if arguments.measure == "latency" else memory)(running, abstracts, arguments)
