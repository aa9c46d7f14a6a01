"""Putting the app on a Hugging Face Space."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from bioner_core import paths
from bioner_core.errors import InputError
from bioner_core.learning.jobs.program_files import engine_files, matching
from bioner_core.models.hub_account import HubAccount

_CODE = [f"bioner_ui/**/*.{suffix}" for suffix in ("py", "js", "css", "html")]
# What an earlier release left there, and nothing that the Space's owner added.
_REPLACED = ["bioner_core/*", "bioner_ui/*", "assets/*", "training/recipes/*"]


def stage(folder: Path) -> None:
    """Fills a new folder with all that a Space needs."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError("It is not empty. Choose another folder.", source=str(folder))
    files = engine_files() | matching(Path(__file__).parents[1], _CODE)
    for name, source in (files | {"app.py": paths.bundled("app.py")}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
    # Its settings and introduction. The rest links to docs that are not there.
    opening = paths.bundled("README.md").read_text(encoding="utf-8").partition("\n```")[0]
    (folder / "README.md").write_text(opening, encoding="utf-8")


def upload(
    folder: Path,
    space: str,
    account: HubAccount,
    *,
    hardware: str | None = None,
    private: bool = False,
    users: Sequence[str] = (),
    bucket: str | None = None,
) -> str:
    """Makes the Space, or updates it. Gives its address."""
    from huggingface_hub import SpaceHardware, Volume

    with account.api() as api:
        chosen = SpaceHardware(hardware) if hardware else None
        repo = api.create_repo(
            space,
            repo_type="space",
            space_sdk="gradio",
            space_hardware=chosen,
            private=private,
            exist_ok=True,
        )
        # `create_repo` does not change the visibility or hardware of a Space that exists.
        if private:
            api.update_repo_settings(repo.repo_id, repo_type="space", private=True)
        if chosen:
            api.request_space_hardware(repo.repo_id, chosen)
        # By default only the owner may sign in, and an organisation never does.
        is_owner = repo.namespace.casefold() == (deployer := api.whoami()["name"]).casefold()
        if not (users or is_owner or "BIONER_USERS" in api.get_space_variables(repo.repo_id)):
            users = [deployer]
        if users:
            api.add_space_variable(repo.repo_id, "BIONER_USERS", ",".join(users))
        if bucket:
            source = api.create_bucket(bucket, private=True, exist_ok=True).bucket_id
            if not api.bucket_info(source).private:
                raise InputError(f"The bucket {source} is public, and would hold your projects.")
            volume = Volume(type="bucket", source=source, mount_path="/data", read_only=False)
            mounted = api.get_space_runtime(repo.repo_id).volumes or []
            others = [other for other in mounted if other.mount_path != volume.mount_path]
            api.set_space_volumes(repo.repo_id, [*others, volume])
        api.upload_folder(
            repo_id=repo.repo_id,
            repo_type="space",
            folder_path=folder,
            delete_patterns=_REPLACED,
            commit_message="Deploy BioNER Workbench",
        )
    return str(repo)
