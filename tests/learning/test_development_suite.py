from benchmarks.unfamiliar_text import PART, suite, where_labelled
from bioner_core.documents import Document, Mention
from bioner_core.learning.corpora import corpus_split
from bioner_core.learning.recipe import load_recipe


def recipe_extending(part):
    needed = {"method": "token", "name": "mine", "base": "token", "data": "biored/train"}
    return load_recipe(str(part), changes=needed)


def test_the_suites_recipe_part_keeps_out_all_of_the_suite_and_all_that_is_held_out():
    part, held_out = recipe_extending(PART), recipe_extending(PART.with_name("held-out.toml"))
    assert all(data in part.dev for data in held_out.dev)
    kept_out = {data.source for data in part.keep_out}
    assert kept_out >= {data.source for data in suite() + held_out.keep_out}
    assert all(corpus_split(data.source) for data in part.dev + part.keep_out)


def test_where_only_plants_are_marked_a_rat_is_no_mistake_and_a_wrong_edge_is():
    text = "Rats ate wild sage."
    gold = Document(text, mentions=[Mention(14, 18, "Species")])
    predicted = Document(text, mentions=[Mention(0, 4, "Species"), Mention(9, 18, "Species")])
    assert [mention.text for mention in where_labelled(gold, predicted).mentions] == ["wild sage"]
