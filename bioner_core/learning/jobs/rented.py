"""Running a job on rented hardware. A process on this computer follows it there."""

from pathlib import Path

from bioner_core.learning.jobs.local import FOLLOWER, LocalRunner, start_detached
from bioner_core.learning.jobs.rental import Rental, renting_lock
from bioner_core.models.hub_account import HubAccount

ACTIVE_STAGES = ("SCHEDULING", "RUNNING")


class RentedRunner(LocalRunner):
    def __init__(self, account: HubAccount) -> None:
        self._account = account

    def start(self, folder: Path) -> None:
        start_detached(FOLLOWER, folder, secret=self._account.checked_token())

    def stop(self, folder: Path) -> None:
        """Cancel the remote job first: if that is refused, it is still running and followed."""
        with renting_lock(folder):
            if (rental := Rental.read(folder)).remote_id:
                job = {"job_id": rental.remote_id, "namespace": rental.namespace}
                with self._account.api() as api:
                    if api.inspect_job(**job).status.stage in ACTIVE_STAGES:
                        api.cancel_job(**job)
            super().stop(folder)

    def discard(self, folder: Path) -> None:
        if (rental := Rental.read(folder)).bucket:
            with self._account.api() as api:
                api.delete_bucket(rental.bucket, missing_ok=True)
            rental.bucket = rental.remote_id = ""
            rental.write(folder)
