"""From a request to a finished folder of shards, under either engine."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from threading import Event, Thread

from bioner_core.bulk.folder import RunFolder, RunSummary, earlier_shard_size
from bioner_core.bulk.job import Job
from bioner_core.bulk.parts import find_files
from bioner_core.bulk.pipeline import Pipeline
from bioner_core.errors import BionerError, InputError, Notify, warn
from bioner_core.formats import NATIVE, format_function
from bioner_core.formats.types_file import Types, to_types
from bioner_core.limits import Limits
from bioner_core.linking.terms import Terms, read_terms
from bioner_core.models.registry import model_address
from bioner_core.text.section_choice import SectionNames

FileName = str | os.PathLike[str]

_ENGINES = {"local": "bioner_core.bulk.on_cores:run", "ray": "bioner_core.bulk.on_ray:run"}
# About a minute of one core with `default`. A slower model gets smaller shards.
_SHARD_DOCUMENTS, _MIN_SHARD_DOCUMENTS = 500, 5
_PROGRESS_SECONDS = 2


def tag_files(
    inputs: FileName | Iterable[FileName],
    output: FileName,
    *,
    model: FileName = "default",
    types: Types | None = None,
    selector: FileName | None = None,
    terms: FileName | None = None,
    link: bool = False,
    qualify: bool = False,
    relate: FileName | None = None,
    only: Iterable[str] = (),
    min_score: float = 0,
    sections: SectionNames = None,
    input_format: str | None = None,
    output_format: str = "jsonl",
    engine: str = "local",
    workers: int | None = None,
    shard_size: int | None = None,
    notify: Notify = warn,
    on_progress: Callable[[int, float], object] | None = None,
) -> RunSummary:
    """Tag files, folders and patterns into a folder of shards. Called again, it goes on.

    It starts processes, so a script must call it under `if __name__ == "__main__"`.
    `on_progress` is told the shards so far, and the share of the input that is finished.
    """
    if output_format not in NATIVE:
        raise InputError(f"Shards are {' or '.join(NATIVE)}. For {output_format}, name a file.")
    if engine not in _ENGINES:
        raise InputError(f"There is no engine {engine!r}. Choose {' or '.join(_ENGINES)}.")
    if any(count is not None and count < 1 for count in (workers, shard_size)):
        raise InputError("The number of workers and the shard size must be at least 1.")
    if input_format:
        format_function(input_format, "reader")
    run = resolve_name(_ENGINES[engine])
    described = None if types is None else to_types(types)
    tagger_address, selector_address = model_address(model), selector and model_address(selector)
    relater_address = model_address(relate) if relate else None
    user_terms = read_terms(Path(terms), notify) if terms else Terms()
    pipeline = Pipeline.load(
        tagger_address,
        described,
        selector_address or None,
        user_terms,
        link=link,
        qualify=qualify,
        relate=relater_address,
        only=only,
        min_score=min_score,
        sections=sections,
    )
    given = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    warnings: list[str] = []
    files = find_files(
        (os.fspath(name) for name in given), Path(output), input_format, warnings.append
    )
    usual_size = max(_MIN_SHARD_DOCUMENTS, int(_SHARD_DOCUMENTS / pipeline.tagger.relative_work))
    job = Job(
        output=os.path.abspath(output),
        model=tagger_address,
        types=described,
        selector=selector_address or None,
        terms=user_terms.rows,
        link=link,
        qualify=qualify,
        relate=relater_address,
        only=pipeline.only,
        min_score=min_score,
        sections=pipeline.sections,
        hashes=pipeline.hashes,
        input_format=input_format,
        output_format=output_format,
        shard_documents=shard_size or earlier_shard_size(Path(output)) or usual_size,
        limits=Limits.from_environment().as_environment(),
    )
    folder = RunFolder(job)
    with folder.held():
        parts = folder.plan(files, notify)

        def tell_progress() -> None:
            if on_progress:
                left = sum(part.size for part in folder.unfinished(parts))
                total = sum(part.size for part in parts) or 1
                on_progress(folder.shard_counts().total(), 1 - left / total)

        try:
            if unfinished := folder.unfinished(parts):
                with _repeating(tell_progress):
                    run(job, pipeline, unfinished, workers)
            for notice in filter(None, [folder.repeats_notice(), folder.list_duplicates()]):
                notify(notice)
                warnings.append(notice)
        finally:
            summary = folder.write_report(warnings)
        if folder.unfinished(parts):
            raise BionerError(f"Shards are missing from {output}. Run the command again.")
    return summary


@contextmanager
def _repeating(action: Callable[[], None]) -> Iterator[None]:
    stopped = Event()

    def repeat() -> None:
        action()
        while not stopped.wait(_PROGRESS_SECONDS):
            action()

    (thread := Thread(target=repeat, daemon=True)).start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
