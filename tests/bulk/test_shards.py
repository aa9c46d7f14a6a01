import heapq
import json
import signal

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

import bioner_core
from bioner_core import BionerError, Document, tag_files
from bioner_core.bulk import parts
from bioner_core.errors import ModelError
from bioner_core.methods.token.tagger import TokenTagger
from tests import toy
from tests.bulk.helpers import (
    in_one_process,
    joined,
    shards,
    start,
    wait_for,
    write_inputs,
    write_pubmed,
)


@pytest.fixture
def inputs(tmp_path):
    return write_inputs(tmp_path / "in")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(bioner, inputs, out, tiny_model):
    def run(*options, given=inputs):
        status, _, errors = bioner("tag", given, "--model", tiny_model, "-o", f"{out}/", *options)
        return status, errors

    return run


def ids(folder):
    return [document.id for document in bioner_core.read(folder)]


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in shards(folder)}


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 3])
def test_shards_in_order_are_the_single_process_output(
    bioner, run, inputs, out, tiny_model, workers
):
    assert run("--shard-size", 7, "--workers", workers) == (
        0,
        f"Documents tagged: 60, in 9 shards in {out}/\n",
    )
    assert joined(out) == in_one_process(bioner, inputs, tiny_model)
    assert sorted(out.rglob("*.jsonl")) == shards(out)


def test_parquet_shards_are_one_table_of_the_same_documents(run, inputs, out, tiny_model):
    assert run("--to", "parquet", "--shard-size", 25)[0] == 0
    expected = bioner_core.load(tiny_model).tag(bioner_core.read(inputs))
    assert bioner_core.read(out) == expected
    first = parquet.read_table(out).to_pylist()[0]
    assert first["mentions"][0]["text"] == expected[0].mentions[0].text


def test_patterns_are_expanded(bioner, run, inputs, out):
    assert run(given=inputs / "*.xml*")[0] == 0
    assert len(ids(out)) == 40
    assert bioner("convert", inputs / "**")[1].count("\n") == 60
    assert "MD5" in bioner("convert", inputs / "a.xml.gz.md5")[1]
    assert "none matches" in run(given=inputs / "*.nbib")[1]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.slow
def test_a_stopped_run_resumes_with_nothing_lost_or_repeated(
    bioner, tmp_path, out, tiny_model, stop
):
    inputs = write_inputs(tmp_path / "many", 1500)
    options = [inputs, "--model", tiny_model, "-o", f"{out}/", "--shard-size", 5]
    # A shell's background job would otherwise pass on that it ignores Ctrl-C.
    process = start(
        *options, "--workers", 2, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    wait_for(lambda: len(shards(out)) >= 5, process)
    workers = psutil.Process(process.pid).children()
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]
    for worker in psutil.wait_procs(workers, timeout=1)[1]:
        assert worker.status() == psutil.STATUS_ZOMBIE
    assert len(before := stamps(out)) < 300
    assert bioner("tag", *options, "--workers", 1)[0] == 0
    assert joined(out) == in_one_process(bioner, inputs, tiny_model)
    assert stamps(out).items() >= before.items()
    assert not list(out.rglob("*.part"))


def test_bad_documents_and_files_are_reported_and_the_rest_is_tagged(run, inputs, out, monkeypatch):
    monkeypatch.setenv("BIONER_MAX_DOCUMENT_CHARS", "500")
    lines = [b'{"id": "cut", "text": ', b'{"id": "x1", "text": "Gout."}', b'{"id": "no text"}']
    lines += [b'{"text": "caf\x81"}', b'{"id": "long", "text": "%s"}' % (b"a " * 300)]
    (inputs / "x.jsonl").write_bytes(b"\n".join([*lines, b'{"id": "x2", "text": "Fever."}']))
    (inputs / "y.pubtator").write_text(
        "y1|t|Gout.\ny1|a|Yes.\ny1\t0\t99\tGout\tDisease\n\ny2|t|A\ny2|a|B\n"
    )
    (inputs / "z.csv").write_text("id,text\nz1,a,b\nz2,Gout.\n")
    (inputs / "zz.xml.gz").write_bytes((inputs / "a.xml.gz").read_bytes()[:80])
    (inputs / "picture.png").write_bytes(b"\0")
    status, errors = run()
    assert (status, ids(out)[60:]) == (0, ["x1", "x2", "y2", "z2"])
    assert "not tagged: 7. Other warnings: 1." in errors
    report = (out / "_report.log").read_text().replace(f"{inputs}/", "").splitlines()
    assert [line.split(": ")[1] for line in report] == [
        *("x.jsonl, line 1", "x.jsonl, line 3", "x.jsonl, line 4", "x.jsonl"),
        *("y.pubtator, line 3", "z.csv, line 2", "zz.xml.gz", "picture.png"),
    ]
    assert run() == (status, errors)

    monkeypatch.delenv("BIONER_MAX_DOCUMENT_CHARS")
    (inputs / "zz.xml.gz").unlink()
    assert "not tagged: 5." in run()[1]
    assert ids(out)[60:] == ["x1", "long", "x2", "y2", "z2"]

    (inputs / "x.jsonl").unlink()
    assert "x.jsonl, which is not among the inputs" in run()[1]
    assert "x2" in ids(out)


def test_a_stray_line_is_a_warning_and_costs_no_document(run, inputs, out):
    (inputs / "x.pubtator").write_text("x|t|Gout.\nx|a|Yes.\nPage 2\n")
    (inputs / "y.nbib").write_text("PMID- 7\nTI  - Gout.\nPage 2\nAB  - Yes.\n")
    assert "not tagged: 0. Other warnings: 2." in run()[1]
    assert ids(out)[60:] == ["x", "7"]


@pytest.mark.parametrize("part_bytes", [1, 10**6])
def test_a_record_that_a_later_file_revises_is_reported(run, inputs, out, monkeypatch, part_bytes):
    monkeypatch.setattr(parts, "_PART_BYTES", part_bytes)
    write_pubmed(inputs / "x.xml.gz", [Document("Old.", id="17"), Document("Once.", id="18")])
    write_pubmed(inputs / "y.xml.gz", [Document("New.", id="17"), Document("New.", id="case-1")])
    notice = "Repeated in more than one file: 2 document ids, such as 17. Every version is kept."
    assert notice in run("--workers", 1)[1]
    assert notice in (out / "_report.log").read_text()
    write_pubmed(inputs / "y.xml.gz", [Document("Another.", id="19")])
    assert "Repeated" not in run("--workers", 1)[1]


def test_a_newer_parquet_file_asks_for_an_upgrade(tmp_path):
    bioner_core.write(toy.documents(1), path := tmp_path / "a.parquet")
    newer = parquet.read_table(path).replace_schema_metadata({"bioner.format_version": "99"})
    parquet.write_table(newer, path)
    with pytest.raises(BionerError, match="Upgrade"):
        bioner_core.read(path)


def failing_on(monkeypatch, text, error):
    find = TokenTagger._find_mentions

    def failing(self, documents):
        if any(text in document.text for document in documents):
            raise error
        return find(self, documents)

    monkeypatch.setattr(TokenTagger, "_find_mentions", failing)


def test_a_document_that_breaks_the_model_costs_only_itself(inputs, out, tiny_model, monkeypatch):
    failing_on(monkeypatch, "Case 0-7.", IndexError("odd"))
    summary = tag_files(inputs, out, model=tiny_model)
    assert (summary.documents, summary.failures) == (59, 1)
    assert "a.xml.gz: Document case-7: IndexError('odd')" in summary.report.read_text()
    assert ids(out) == [f"case-{number}" for number in range(60) if number != 7]


@pytest.mark.parametrize("error", [ModelError("The server is down."), RuntimeError("No GPU.")])
def test_a_model_that_fails_stops_the_run_and_blames_no_document(run, out, monkeypatch, error):
    with monkeypatch.context() as patch:
        failing_on(patch, "Case 0-5", error)
        status, errors = run("--shard-size", 10)
    assert status == 1
    assert str(error) in errors
    assert run()[0] == 0
    assert "case-50" in ids(out)


def test_new_files_are_added_and_changed_ones_done_again(run, inputs, out, monkeypatch):
    monkeypatch.setattr(parts, "_PART_BYTES", 1)
    run()
    before = stamps(out)
    (inputs / "0.txt").write_text("Gout.")
    toy.write_corpus(inputs / "more/c.jsonl", 1)
    assert "c.jsonl has changed" in run()[1]
    assert ids(out) == [*(f"case-{number}" for number in range(40)), "case-0", "0"]
    assert len(stamps(out).items() & before.items()) == 2


def test_shards_inside_the_input_folder_are_no_input(bioner, inputs, tiny_model):
    for _ in range(2):
        errors = bioner("tag", inputs, "--model", tiny_model, "-o", f"{inputs}/out/")[2]
        assert errors.startswith("Documents tagged: 60,")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--to", "parquet"], "another output format"),
        (["--model", "default"], "another model"),
        (["--shard-size", 3], "another shard size"),
        (["--to", "csv"], "jsonl or parquet"),
        (["--engine", "spark"], "local or ray"),
        (["--model", "chemprot"], "relat"),
        (["--selector", "default"], "not a selector"),
        (["--text", "Gout."], "made from files"),
        (["-"], "pipe"),
    ],
)
def test_another_job_is_refused_and_changes_nothing(run, out, options, cause):
    run()
    before = stamps(out)
    status, errors = run(*options)
    assert (status, stamps(out)) == (1, before)
    assert cause in errors


def test_other_inputs_and_other_peoples_folders_are_refused(run, inputs, out, tiny_model):
    run()
    assert "not among the inputs" in run(given=inputs / "a.xml.gz")[1]
    with pytest.raises(BionerError, match="would pass for shards"):
        tag_files(inputs, inputs / "more", model=tiny_model)


def test_one_run_at_a_time(inputs, out, tiny_model):
    refusals = []

    def run_again(*_):
        with pytest.raises(BionerError, match="Another run") as refusal:
            tag_files(inputs, out, model=tiny_model)
        refusals.append(refusal)

    tag_files(inputs, out, model=tiny_model, on_progress=run_again)
    assert refusals


def test_a_run_with_nothing_to_show_fails(run, inputs, out):
    status, errors = run("--from", "bioc-json", given=inputs / "a.xml.gz")
    assert status == 1
    assert "_report.log says why" in errors
    assert run()[0] == 0


def test_a_folder_of_format_1_goes_on(run, inputs, out):
    run("--shard-size", 25)
    whole, plan = joined(out), json.loads((out / ".run/plan.json").read_text())
    assert plan.keys() == {
        *("format_version", "release", "hashes", "types", "input_format", "output_format"),
        *("shard_documents", "limits", "parts"),
    }
    shards(out)[1].unlink()
    assert (run()[0], joined(out)) == (0, whole)
    (out / ".run/plan.json").write_text(json.dumps(plan | {"format_version": 2}))
    assert "Upgrade" in run()[1]


@given(st.lists(st.integers(0, 5_000_000)), st.integers(1, 70))
def test_every_shard_of_every_file_is_in_exactly_one_task(sizes, workers):
    files = [parts.InputFile(str(number), size, "") for number, size in enumerate(sizes)]
    planned = list(parts.files_to_parts(files, first_number=3))
    assert [file for part in planned for file in part.files] == files
    tasks = parts.parts_to_tasks(planned, workers)
    for part in planned:
        part_tasks = [task for task in tasks if task.part == part]
        assert [(task.turn, task.turns) for task in part_tasks] == [
            (number, len(part_tasks)) for number in range(len(part_tasks) or 1)
        ]


@pytest.mark.parametrize(("sizes", "workers"), [([30, 30, 30, 10], 2), ([30] * 1300, 64)])
def test_no_worker_is_left_alone_with_the_last_files(sizes, workers):
    files = [parts.InputFile(str(number), size * 10**6, "") for number, size in enumerate(sizes)]
    busy = [0] * workers
    for task in parts.parts_to_tasks(list(parts.files_to_parts(files, first_number=0)), workers):
        heapq.heapreplace(busy, busy[0] + task.part.size / task.turns)
    assert max(busy) <= 1.01 * sum(busy) / workers
