"""The local process of a rented job: it sends the files, follows the log and fetches the model.

It is given the token on standard input, and outlives the app.
"""

import json
import secrets
import shutil
import sys
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import Volume
from huggingface_hub.utils.tqdm import disable_progress_bars
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from bioner_core.errors import BionerError, ModelError
from bioner_core.learning.jobs.bundle import RECIPE_FILE, read_bundle
from bioner_core.learning.jobs.local import NEW_MODEL_FOLDER
from bioner_core.learning.jobs.program_files import engine_files
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.learning.jobs.rental import Rental, files_to_send, renting_lock
from bioner_core.learning.jobs.rented import ACTIVE_STAGES, RentedRunner
from bioner_core.learning.jobs.rented_worker import FAILURE, PROGRESS, RESULT_FILE
from bioner_core.models.hub_account import HubAccount, HubError

_IMAGE, _MOUNT = "python:3.12", "/bioner-job"
_SCRIPT = (
    'echo "Installing. This takes a few minutes." && '
    'python -m pip install --quiet --requirement "$0/program/requirements.txt" "${@:1}" && '
    'PYTHONPATH="$0/program" exec python -m accelerate.commands.launch '
    f'-m {__package__}.rented_worker "$0"'
)
_ENVIRONMENT = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1"}
# About ten minutes in all, for a laptop that changes networks.
_RETRYING = Retrying(
    retry=retry_if_exception(lambda error: isinstance(error, HubError) and error.may_pass),
    wait=wait_exponential(max=60),
    stop=stop_after_attempt(15),
    reraise=True,
)


class _Follower:
    def __init__(self, folder: Path, account: HubAccount) -> None:
        self._folder, self._account, self._queue = folder, account, JobQueue()
        self._id, self._rental = int(folder.name), Rental.read(folder)
        self._lines_read, self._failure = 0, ""

    def run(self) -> None:
        try:
            if not (self._folder / NEW_MODEL_FOLDER).exists():
                self._train()
            self._queue.complete(self._id)
        except (BionerError, OSError) as error:
            print(error)
            # If contact was lost, the remote job may well be running still.
            lost = isinstance(error, HubError) and self._rental.remote_id
            with self._queue.store() as store:
                store.move(self._id, "running", "interrupted" if lost else "failed", str(error))

    def _train(self) -> None:
        if not self._rental.remote_id or self._status().stage not in (*ACTIVE_STAGES, "COMPLETED"):
            self._send()
            self._rent()
        print(f"Following {self._rental.address}")
        while (status := _RETRYING(self._follow)).stage in ACTIVE_STAGES:
            time.sleep(1)
        if status.stage != "COMPLETED":
            raise ModelError(
                self._failure
                or f"Hugging Face ended it ({status.message or str(status.stage).lower()}). If it "
                "reached its time limit, resume it: it goes on from its last checkpoint."
            )
        _RETRYING(self._fetch)
        try:
            RentedRunner(self._account).discard(self._folder)
        except HubError as error:
            print(f"The bucket {self._rental.bucket} still holds your data. {error}")

    def _status(self) -> Any:
        with self._account.api() as api:
            rental = self._rental
            return api.inspect_job(job_id=rental.remote_id, namespace=rental.namespace).status

    def _send(self) -> None:
        rental, (recipe, files) = self._rental, files_to_send(self._folder)
        files |= {f"program/{name}": path for name, path in engine_files().items()}
        with self._account.api() as api:
            with renting_lock(self._folder):
                name = rental.bucket or f"bioner-job-{secrets.token_hex(6)}"
                rental.bucket = api.create_bucket(name, private=True, exist_ok=True).bucket_id
                rental.remote_id = ""
                rental.write(self._folder)
            print(f"Sending the job to the private bucket {rental.bucket}.")
            sent = [(path, place) for place, path in files.items()]
            api.batch_bucket_files(rental.bucket, add=[*sent, (recipe, RECIPE_FILE)])

    def _rent(self) -> None:
        rental = self._rental
        extras = ["bitsandbytes"] if read_bundle(self._folder).get("qlora") else []
        volume = Volume(type="bucket", source=rental.bucket, mount_path=_MOUNT, read_only=False)
        with self._account.api() as api, renting_lock(self._folder):
            job = api.run_job(
                image=_IMAGE,
                command=["bash", "-c", _SCRIPT, _MOUNT, *extras],
                env=_ENVIRONMENT,
                flavor=rental.hardware.name,
                timeout=round(rental.hours * 3600),
                name=rental.bucket.partition("/")[2],
                volumes=[volume],
                namespace=rental.namespace,
            )
            rental.remote_id, rental.address = job.id, job.url
            rental.write(self._folder)

    def _follow(self) -> Any:
        """Read the log, and return the job's status from before that, so no last line is missed."""
        status, rental = self._status(), self._rental
        with self._account.api() as api:
            lines = api.fetch_job_logs(
                job_id=rental.remote_id,
                namespace=rental.namespace,
                follow=status.stage in ACTIVE_STAGES,
            )
            for line in islice(lines, self._lines_read, None):
                self._lines_read += 1
                self._handle_log_line(line)
        return status

    def _handle_log_line(self, line: str) -> None:
        if line.startswith(PROGRESS):
            # A line that other output has garbled costs only one point of a curve.
            with suppress(ValueError), self._queue.store() as store:
                store.report(self._id, **json.loads(line.removeprefix(PROGRESS)))
        elif line.startswith(FAILURE):
            self._failure = line.removeprefix(FAILURE)
        else:
            print(line)

    def _fetch(self) -> None:
        """A bucket may show a file a while after it was written."""
        with self._account.api() as api, TemporaryDirectory(dir=self._folder) as staging:
            wanted = [(RESULT_FILE, packed := Path(staging, RESULT_FILE))]
            api.download_bucket_files(self._rental.bucket, [*wanted], raise_on_missing_files=True)
            shutil.unpack_archive(packed, unpacked := Path(staging, NEW_MODEL_FOLDER))
            unpacked.rename(self._folder / NEW_MODEL_FOLDER)


if __name__ == "__main__":
    disable_progress_bars()
    _Follower(Path(sys.argv[1]), HubAccount(sys.stdin.read())).run()
