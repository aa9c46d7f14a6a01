import pytest

from bioner_core.learning.corpora import corpus_split
from bioner_core.learning.recipe import bundled_recipes, load_recipe


@pytest.mark.parametrize("name", bundled_recipes())
def test_a_bundled_recipe_on_your_files_names_no_corpus_and_stores_a_whole_model(name):
    recipe = load_recipe(name, ["data=mine.jsonl", "name=mine"])
    sources = [data.source for data in [*recipe.data, *recipe.dev, *recipe.keep_out]]
    assert not any(map(corpus_split, sources))
    assert (recipe.summary, recipe.notes, recipe.store_adapter) == ("", "", False)


def test_what_you_set_yourself_stays(tmp_path):
    (file := tmp_path / "mine.toml").write_text('extends = "chemprot"\nkeep_out = "chemprot/test"')
    recipe = load_recipe(str(file), ["data=mine.jsonl", "summary=Mine."])
    assert [data.source for data in recipe.keep_out] == ["chemprot/test"]
    assert (recipe.dev, recipe.summary) == ([], "Mine.")


def test_test_sets_are_still_kept_out_of_a_known_corpus():
    recipe = load_recipe("sru", ['data=["mine.jsonl", "biored/train"]'])
    assert recipe.keep_out == load_recipe("sru").keep_out != []


def test_a_number_of_epochs_that_you_ask_for_is_not_raised():
    given = ["data=mine.jsonl", "name=mine"]
    assert load_recipe("fine-tune", given).least_steps > 0
    assert load_recipe("fine-tune", [*given, "epochs=1"]).least_steps == 0
