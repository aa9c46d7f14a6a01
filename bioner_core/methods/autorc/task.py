"""From AutoRC's settings to a search, or to the training of one architecture."""

from bioner_core.learning.training_setup import TrainingSetup
from bioner_core.methods.autorc.search import SearchTask
from bioner_core.methods.autorc.settings import AutoRcTraining
from bioner_core.methods.autorc.space import ONE_ENTITY, SPACES, Space, to_architecture
from bioner_core.methods.autorc.training import AutoRcTask, ChildTask, RunResources
from bioner_core.models.method_table import METHODS


def make_task(setup: TrainingSetup, settings: AutoRcTraining) -> AutoRcTask:
    is_spans = METHODS[setup.recipe.method].role == "tags"
    space = SPACES[settings.space].narrowed(settings.only, settings.ties)
    if settings.architecture != "search":
        space = Space(
            {name: (choice,) for name, choice in to_architecture(settings.architecture).items()}
        )
    if is_spans:
        space = space.narrowed(ONE_ENTITY, {})
    identifications, positions = space.choices["identification"], space.choices["positions"]
    if is_spans and (identifications != ("standard",) or "add_to_embedding" in positions):
        setup.notify(
            "With markers, placeholders or added positions, the encoder runs once for every span, "
            "which takes some hundred times as long."
        )
    resources = RunResources(setup, settings, apart="entity_tokens" in identifications)
    if settings.architecture == "search":
        return SearchTask(resources, space)
    return ChildTask(resources, space.completed({}), settings.batch_pairs)
