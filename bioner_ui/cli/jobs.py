"""`bioner jobs …`: the Train tab's queue, from a shell."""

from pathlib import Path
from typing import Annotated

import typer

from bioner_core import paths
from bioner_core.learning.jobs.bundle import zip_bundle
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.learning.recipe import load_recipe
from bioner_ui.cli.console import notify, print_table
from bioner_ui.cli.train import Overrides, RecipeName

jobs = typer.Typer(rich_markup_mode=None)
JobId = Annotated[int, typer.Argument(metavar="ID", min=1, max=2**53)]


@jobs.callback(invoke_without_command=True)
def list_jobs(context: typer.Context) -> None:
    """List the training jobs that run in the background, or manage them."""
    if context.invoked_subcommand:
        return
    queue, rows = JobQueue(), []
    listed = queue.jobs()
    with queue.store(writing=False) as store:
        for job in listed:
            steps = f"{pace.step:,} of {pace.steps:,}" if (pace := store.pace(job)) else ""
            rows.append((job.id, job.name, job.status, " ".join(job.devices), steps, job.failure))
    print_table(("Id", "Model", "Status", "Devices", "Steps", "Failure"), rows)


@jobs.command()
def check(recipe: RecipeName, overrides: Overrides = None) -> None:
    """Count what a recipe's data holds, and warn of its faults."""
    from bioner_core.learning.data_check import check_data

    checked = check_data(load_recipe(recipe, overrides or []))
    rows = [("Documents", checked.documents), *checked.mentions.items()]
    print_table(("", "Training", "Held out"), [(name, *counts) for name, counts in rows])
    for notice in checked.notices:
        notify(notice)


@jobs.command()
def add(
    recipe: RecipeName,
    overrides: Overrides = None,
    device: Annotated[
        list[str] | None, typer.Option(help="cpu, or cuda:N. Repeat it for several GPUs.")
    ] = None,
) -> None:
    """Queue a recipe, and print the job's id."""
    loaded = load_recipe(recipe, overrides or [])
    print(JobQueue().add(loaded, title=Path(recipe).stem, devices=device or []))


@jobs.command()
def cancel(job: JobId) -> None:
    """Stop a job. It can be resumed."""
    JobQueue().cancel(job)


@jobs.command()
def resume(job: JobId) -> None:
    """Queue a stopped job again. It goes on from its last checkpoint."""
    JobQueue().resume(job)


@jobs.command()
def rerun(job: JobId) -> None:
    """Queue a copy of a job, and print its id."""
    print(JobQueue().rerun(job))


@jobs.command()
def delete(job: JobId) -> None:
    """Delete a job, with its data and log. A model that it made stays."""
    JobQueue().delete(job)


@jobs.command()
def log(job: JobId) -> None:
    """Print a job's log."""
    with (queue := JobQueue()).store(writing=False) as store:
        print(queue.log(store.job(job).id, most_bytes=None), end="")


@jobs.command()
def export(job: JobId, file: Path) -> None:
    """Write a zip of a job's recipe and data, with the command that repeats it."""
    with (queue := JobQueue()).store(writing=False) as store, paths.replacing(file) as temporary:
        zip_bundle(queue.folder(store.job(job).id), temporary)
