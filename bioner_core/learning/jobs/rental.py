"""Hardware that is rented from Hugging Face Jobs: its price, its terms, and what is sent to it."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, Self

import tomli_w
from filelock import FileLock
from pydantic import BaseModel, computed_field

from bioner_core import paths
from bioner_core.errors import InputError
from bioner_core.learning.jobs.bundle import DATA_FOLDER, FILE_SETTINGS, read_bundle, write_bundle
from bioner_core.learning.jobs.program_files import matching
from bioner_core.learning.recipe import Recipe
from bioner_core.models.hub_account import HubAccount
from bioner_core.models.manifest import Manifest
from bioner_core.models.packing import model_files
from bioner_core.models.registry import find_model, is_bundled
from bioner_core.models.weights import ADAPTER_FILE, find_encoder

MODELS_FOLDER = "models"
MAX_HOURS = 72
_RENTAL_FILE = "rental.json"
_UNITS_IN_AN_HOUR = {"second": 3600, "minute": 60, "hour": 1}


class Hardware(BaseModel):
    name: str
    title: str
    usd_per_hour: float
    has_gpu: bool


class Rental(BaseModel):
    """It is stored with the job. The token never is."""

    format_version: Literal[1] = 1
    hardware: Hardware
    hours: float
    """Hugging Face stops the job then, whatever becomes of this computer."""
    bucket: str = ""
    """It holds the job's files, until the model is back or the job is deleted."""
    remote_id: str = ""
    address: str = ""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def most_usd(self) -> float:
        return self.hours * self.hardware.usd_per_hour

    @property
    def namespace(self) -> str:
        return self.bucket.partition("/")[0]

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / _RENTAL_FILE).read_bytes())

    def write(self, folder: Path) -> None:
        with paths.replacing(folder / _RENTAL_FILE) as temporary:
            temporary.write_text(self.model_dump_json(exclude={"most_usd"}), encoding="utf-8")


def renting_lock(folder: Path) -> FileLock:
    """Held while a remote job or bucket is created and recorded, so a cancel cannot miss it."""
    return FileLock(folder / ".renting")


def offered_hardware(account: HubAccount) -> list[Hardware]:
    """At today's prices: GPUs first, and the cheapest first."""
    with account.api() as api:
        offered = [
            Hardware(
                name=offer.name,
                title=offer.pretty_name
                + (f", {offer.accelerator.vram}" if offer.accelerator else ""),
                usd_per_hour=offer.unit_cost_micro_usd * _UNITS_IN_AN_HOUR[offer.unit_label] / 1e6,
                has_gpu=bool(offer.accelerator),
            )
            for offer in api.list_jobs_hardware()
        ]
    return sorted(offered, key=lambda hardware: (not hardware.has_gpu, hardware.usd_per_hour))


def quote(account: HubAccount, hardware: str, hours: float) -> Rental:
    if not 0.1 <= hours <= MAX_HOURS:
        raise InputError(f"The time limit must be from 0.1 to {MAX_HOURS} hours.")
    offered = {offer.name: offer for offer in offered_hardware(account)}
    if hardware not in offered:
        raise InputError(f"There is no hardware {hardware!r}. Choose from {', '.join(offered)}.")
    return Rental(hardware=offered[hardware], hours=hours)


def files_to_send(folder: Path) -> tuple[bytes, dict[str, Path]]:
    """A job's recipe, rewritten for the rented machine, and the user's files by remote path."""
    table = read_bundle(folder)
    files = matching(folder, [f"{DATA_FOLDER}/**/*"])

    def sent(name: Any) -> Any:
        """Add the file or model that `name` refers to, and return what it is called there."""
        if not isinstance(name, str) or is_bundled(name):
            return name
        if (path := Path(name)).is_absolute() and path.exists():
            place = f"files/{len(files)}/{path.name}"
            inside = matching(path, ["**/*"]) if path.is_dir() else {"": path}
            files.update(
                {f"{place}/{relative}".rstrip("/"): file for relative, file in inside.items()}
            )
            return place
        if stored := find_model(name):
            files.update(
                {f"{MODELS_FOLDER}/{name}/{file.name}": file for file in model_files(stored)}
            )
            base = Manifest.read(stored).base if (stored / ADAPTER_FILE).exists() else None
            if base and (encoder := find_encoder(base)):
                sent(encoder.name)
        return name

    table["base"] = sent(table["base"])
    if table.get("compare") and "compare_with" in table:
        table["compare_with"] = sent(table["compare_with"])
    table["teachers"] = list(map(sent, table.get("teachers", [])))
    for key in FILE_SETTINGS & table["settings"].keys():
        table["settings"][key] = sent(table["settings"][key])
    return tomli_w.dumps(table).encode(), files


def describe_upload(recipe: Recipe) -> list[tuple[str, int]]:
    """A description and the size in bytes of each thing of the user's that would be sent."""
    with TemporaryDirectory() as folder:
        write_bundle(recipe, Path(folder))
        sent, files = files_to_send(Path(folder))
        sizes = {"The recipe": len(sent)}
        for place, file in files.items():
            kind, *parts = place.split("/")
            description = f"Your model {parts[0]}" if kind == MODELS_FOLDER else parts[1]
            sizes[description] = sizes.get(description, 0) + file.stat().st_size
    return list(sizes.items())
