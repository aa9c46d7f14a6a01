"""A sample project whose two curators are bundled models, for trying agreement and settling."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from bioner_core.curation import tagging
from bioner_core.curation.importing import Importer
from bioner_core.curation.team.offline import import_work
from bioner_core.curation.workspace import Workspace, back_up
from bioner_core.entity_types import COMMON_TYPES
from bioner_core.models.registry import load
from bioner_core.models.tagger import as_tagger
from bioner_ui.web.page import examples

NAME = "Sample team (model-labelled)"
_CURATORS = ("token", "sru")
_GUIDELINE = """# Sample guideline

Both curators here are **models**, so their labels are guesses, and may be wrong in the same way.

- Mark the longest name that stands for one thing.
- Leave out words for how severe or how recent a disease is.
"""


@cache
def sample_team() -> bytes:
    """Its backup, so that the models run only once."""
    documents = list(examples().values())
    common = [entity_type.name for entity_type in COMMON_TYPES]
    with (
        TemporaryDirectory() as folder,
        Workspace(Path(folder)).create(NAME, with_ids=True) as project,
    ):
        project.settings.guideline = _GUIDELINE
        Importer(project).add(documents, source="examples")
        tagging.clear_queue(project)
        for model in _CURATORS:
            tagged = [
                replace(
                    document,
                    mentions=[each for each in document.mentions or [] if each.type in common],
                    labelled_types=common,
                )
                for document in as_tagger(load(model)).tag(documents)
            ]
            import_work(project, model, tagged, by_model=True)
        back_up(project, backup := Path(folder, "backup"))
        return backup.read_bytes()


def add_sample_team(workspace: Workspace) -> str:
    """Returns the new project's id."""
    with TemporaryDirectory() as folder:
        (backup := Path(folder, "sample")).write_bytes(sample_team())
        return workspace.restore(backup, notify=lambda notice: None).id
