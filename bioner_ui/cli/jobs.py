"""`bioner jobs …`: the Train tab's queue, from a shell."""

from pathlib import Path
from typing import Annotated

import typer

from bioner_core import paths
from bioner_core.learning.jobs.bundle import zip_bundle
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.learning.jobs.rental import Rental, describe_upload, offered_hardware, quote
from bioner_core.learning.recipe import bundled_recipes, load_recipe, recipe_table
from bioner_core.models.hub_account import HubAccount
from bioner_ui.cli.console import notify, print_table
from bioner_ui.cli.train import Overrides, RecipeName

_UNNAMED = "unnamed"

jobs = typer.Typer(rich_markup_mode=None)
JobId = Annotated[int, typer.Argument(metavar="ID", min=1, max=2**53)]
Yes = Annotated[bool, typer.Option("--yes", help="Rent without asking.")]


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

    # No model is made, so none need be named. A name that the user has chosen must be free.
    is_named = recipe not in bundled_recipes() and "name" in recipe_table(recipe)
    loaded = load_recipe(recipe, overrides or [], changes={} if is_named else {"name": _UNNAMED})
    queue = JobQueue()
    if loaded.name != _UNNAMED:
        queue.check_name(loaded.name)
    checked = check_data(loaded, queue.being_made())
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
    rent: Annotated[
        str | None, typer.Option(metavar="HARDWARE", help="Run it on Hugging Face Jobs.")
    ] = None,
    hours: Annotated[float, typer.Option(help="A rented job's time limit.")] = 1,
    yes: Yes = False,
) -> None:
    """Queue a recipe, and print the job's id."""
    loaded, rental = load_recipe(recipe, overrides or []), None
    if rent:
        rental = quote(HubAccount.of_this_computer(), rent, hours)
        sent = "; ".join(
            f"{description} ({size:,} bytes)" for description, size in describe_upload(loaded)
        )
        typer.echo(f"This leaves your computer, with the program itself: {sent}.", err=True)
        _confirm_cost(rental, yes)
    print(_queue().add(loaded, title=Path(recipe).stem, devices=device or [], rental=rental))


@jobs.command()
def hardware() -> None:
    """List what Hugging Face Jobs has to rent, with today's prices."""
    offered = offered_hardware(HubAccount.of_this_computer())
    rows = [(offer.name, offer.title, f"{offer.usd_per_hour:.2f}") for offer in offered]
    print_table(("Name", "Hardware", "US$ an hour"), rows)


def _queue() -> JobQueue:
    return JobQueue(HubAccount.of_this_computer())


def _queue_after_consent(job_id: int, yes: bool) -> JobQueue:
    """The queue, once the user has accepted the cost of the job, if it is a rented one."""
    with (queue := _queue()).store(writing=False) as store:
        rental = queue.rental(store.job(job_id))
    if rental:
        _confirm_cost(rental, yes)
    return queue


def _confirm_cost(rental: Rental, yes: bool) -> None:
    typer.echo(
        f"{rental.hardware.title} costs US${rental.hardware.usd_per_hour:.2f} an hour. "
        f"With a limit of {rental.hours:g} h, that is at most US${rental.most_usd:.2f}.",
        err=True,
    )
    if not yes:
        typer.confirm("Rent it?", abort=True, err=True)


@jobs.command()
def cancel(job: JobId) -> None:
    """Have a job write a checkpoint, and stop. It can be resumed."""
    _queue().cancel(job)


@jobs.command()
def resume(job: JobId, yes: Yes = False) -> None:
    """Queue a stopped job again. It goes on from its last checkpoint."""
    with (queue := _queue_after_consent(job, yes)).store(writing=False) as store:
        starts_afresh = queue.would_start_afresh(store.job(job))
    queue.resume(job)
    if starts_afresh:
        notify("It stopped before its first checkpoint, so it starts from the beginning.")


@jobs.command()
def rerun(job: JobId, yes: Yes = False) -> None:
    """Queue a copy of a job, and print its id."""
    print(_queue_after_consent(job, yes).rerun(job))


@jobs.command()
def delete(job: JobId) -> None:
    """Delete a job, with its data and log. A model that it made stays."""
    _queue().delete(job)


@jobs.command()
def log(job: JobId) -> None:
    """Print a job's log."""
    with (queue := JobQueue()).store(writing=False) as store:
        print(queue.log(store.job(job).id, max_bytes=None), end="")


@jobs.command()
def export(job: JobId, file: Path) -> None:
    """Write a zip of a job's recipe and data, with the command that repeats it."""
    with (queue := JobQueue()).store(writing=False) as store, paths.replacing(file) as temporary:
        zip_bundle(queue.folder(store.job(job).id), temporary)
