"""The user's own models on the Hugging Face Hub: pushing one, and fetching it back."""

from pathlib import Path

from bioner_core.errors import InputError, ModelError
from bioner_core.models.hub_account import HubAccount
from bioner_core.models.manifest import MANIFEST_FILE
from bioner_core.models.packing import MODEL_FILES, model_files
from bioner_core.models.registry import find_model
from bioner_core.models.remote_names import HUB_PREFIX


def push_model(name: str, repository: str, account: HubAccount, *, public: bool = False) -> str:
    """Gives the name that loads it from there."""
    if (folder := find_model(name)) is None:
        raise ModelError(f"There is no stored model {name!r}.")
    repository = repository.strip().removeprefix(HUB_PREFIX)
    with account.api() as api:
        repository = api.create_repo(repository, private=not public, exist_ok=True).repo_id
        existing = api.model_info(repository)
        if not public and not existing.private:
            raise InputError(f"{repository} is there already, and is public. Choose another name.")
        files = {file.rfilename for file in existing.siblings or []} - {".gitattributes"}
        if files and MANIFEST_FILE not in files:
            raise InputError(f"{repository} holds something else. Choose another name.")
        api.upload_folder(
            repo_id=repository,
            folder_path=folder,
            allow_patterns=[path.name for path in model_files(folder)],
            # An earlier model's adapter would otherwise be read with this one's encoder.
            delete_patterns=list(MODEL_FILES),
            commit_message=f"Push {name}",
        )
    return HUB_PREFIX + repository


def fetch_model(name: str) -> Path | None:
    """The folder of one that was pushed. None if the repository holds another kind of model."""
    from bioner_core.models.hub import fetch_file, fetch_folder

    if fetch_file(name, MANIFEST_FILE) is None:
        return None
    return fetch_folder(name, patterns=MODEL_FILES)[0]
