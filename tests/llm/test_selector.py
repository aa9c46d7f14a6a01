import json
from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch

import bioner_core
from bioner_core import BionerError, Document, Mention, Relation
from bioner_core.curation.suggestions import current_taggings
from bioner_core.curation.workspace import Workspace
from bioner_core.methods.llm.answers.reading import Span
from bioner_core.methods.probabilities import sigmoid
from bioner_core.methods.selector.candidates import (
    Candidate,
    drawn_examples,
    gold_mentions,
    in_context,
    wrong_guesses,
)
from bioner_core.methods.selector.on_chat import ChatJudge
from bioner_core.methods.selector.settings import ChatSelectorSettings
from bioner_core.models.chat import load_chat
from bioner_core.text.segments import segment
from tests import toy, toy_chat

TEXT = "Here aspirin eased lung cancer."
CANDIDATES = [(5, 12, "Chemical"), (5, 18, "Chemical"), (19, 30, "Disease"), (19, 30, "Chemical")]


def negatives(text, *spans, types=("X",)):
    """In words, of the first span. Each word has one letter."""
    mentions = [Mention(2 * start, 2 * end - 1, "X") for start, end in spans]
    gold, *_ = gold_mentions(Document(text, mentions=mentions, labelled_types=list(types)))
    return sorted((span.start // 2, (span.end + 1) // 2, span.type) for span in gold.negatives)


def test_negatives_move_one_edge_by_one_or_two_words_or_change_the_type():
    def edges(*arguments):
        return [span[:2] for span in negatives(*arguments)]

    assert edges("a b c d e f", (2, 4)) == [(0, 4), (1, 4), (2, 3), (2, 5), (2, 6), (3, 4)]
    assert edges("a b c d e", (0, 2)) == [(0, 1), (0, 3), (0, 4), (1, 2)]
    assert edges("a b c d e", (0, 2), (0, 1)) == [(0, 3), (0, 4), (1, 2)]
    assert negatives("a", (0, 1), types="XY") == [(0, 1, "Y")]


def test_half_of_the_examples_are_negatives_and_chinese_moves_by_characters():
    document = Document("肺部感染", mentions=[Mention(0, 2, "X")], labelled_types=["X"])
    examples = drawn_examples(list(gold_mentions(document)) * 60, 100, Random(0))
    assert sum(is_right for _, is_right in examples) == 50 == len(examples) / 2
    assert {candidate.marked for candidate, is_right in examples if not is_right} == {
        *("[肺]部感染", "肺[部]感染", "[肺部感]染", "[肺部感染]")
    }


def test_a_candidate_is_shown_in_its_sentence_with_brackets_escaped():
    segments = segment(Document("It rose. Give [3H]zinc\nnow. " + "So " * 500))
    assert in_context(segments, Span(14, 22, "X")).marked == r"Give [\[3H\]zinc] now."
    assert 290 < len(in_context(segments, Span(628, 630, "X")).marked) < 310
    assert in_context(segments, Span(28, 400, "X")) is None


def test_the_loss_and_the_padding_side(tiny_chat):
    assert sigmoid(np.array([2.0])) == pytest.approx(0.880797, abs=1e-6)
    chat = load_chat(str(tiny_chat), precision="fp32")
    judge = ChatJudge(chat, toy_chat.TYPES, ChatSelectorSettings())
    short, long = (
        Candidate("[a]", "a", "Disease"),
        Candidate("We saw [gout] here.", "gout", "Disease"),
    )
    torch.nn.init.constant_(judge.head.bias, 2)
    losses = [judge(judge.training_batch([(short, is_right)])).item() for is_right in (True, False)]
    assert losses == pytest.approx([0.126928, 2.126928], abs=1e-6)
    torch.nn.init.normal_(judge.head.weight)
    left = judge.inputs([short, long])
    gap = int((left["attention_mask"][0] == 0).sum())
    rows = {name: tensor for name, tensor in left.items() if name != "opening"}
    right = left | {
        name: torch.stack([tensor[0].roll(-gap), tensor[1]]) for name, tensor in rows.items()
    }
    alone = [judge.logits(judge.inputs([candidate])).item() for candidate in (short, long)]
    assert gap
    assert judge.logits(left).tolist() == pytest.approx(alone, abs=1e-3)
    assert judge.logits(right).tolist() == pytest.approx(alone, abs=1e-3)


def test_a_taggers_mistakes_are_half_of_the_negatives_and_rare_types_are_drawn_more():
    text = "aspirin gout " * 50 + "HeLa"
    mentions = [Mention(start, start + 7, "Chemical") for start in range(0, 650, 13)]
    mentions.append(Mention(650, 654, "CellLine"))
    document = Document(text, mentions=mentions, labelled_types=["Chemical", "CellLine"])
    # The right one is no mistake, and nobody has said that gout is not a disease.
    guesses = [Span(0, 7, "Chemical"), Span(8, 12, "Disease"), Span(8, 12, "CellLine")]
    (mistake,) = wrong_guesses(document, guesses)
    assert (mistake.text, mistake.type) == ("gout", "CellLine")
    gold = list(gold_mentions(document))
    examples = drawn_examples(gold, 40, Random(0), mistakes=[mistake] * 99)
    assert Counter(is_right for _, is_right in examples) == {True: 20, False: 20}
    assert examples.count((mistake, False)) == 10
    favoured = drawn_examples(gold, 102, Random(0), favour_rare=True)
    assert sum(is_right and example.text == "HeLa" for example, is_right in favoured) > 2


def test_a_selector_only_removes_and_says_why(tiny_selector):
    selector = bioner_core.load(tiny_selector)
    mentions = [Mention(*span) for span in (*CANDIDATES, (0, 4, "Place"))]
    relations = [Relation("treats", "T1", "T3"), Relation("treats", "T2", "T3")]
    given = Document(TEXT, mentions=mentions, relations=relations)
    (kept,) = selector.select(given)
    assert [replace(mention, score=None) for mention in kept.mentions] == given.mentions[::2]
    assert kept.relations == relations[:1]
    assert "cannot judge, and keeps: 1" in kept.notices[1]
    assert [reason.rpartition(" ")[0] for _, reason in selector.removals(given, kept)] == [
        "“aspirin” is likelier",
        "It is likelier as Disease",
    ]
    assert len(selector.select(given, threshold=0)[0].mentions) == 5
    with pytest.raises(BionerError, match="finds none itself"):
        selector.tag(TEXT)


@pytest.mark.slow
@pytest.mark.parametrize("verdict", ["head", "generated"])
def test_a_chat_model_learns_to_select(tiny_chat, tmp_path, verdict):
    bioner_core.write(
        [Document("Gout.", mentions=[Mention(0, 4, "Disease")])], dev := tmp_path / "dev.jsonl"
    )
    options = {"method": "llm-selector", "lora_rank": 8, "dev": str(dev), "epochs": 80}
    folder = toy.train(
        tiny_chat, toy_chat.selector_data(tmp_path), settings={"verdict": verdict}, **options
    )
    given = Document(TEXT, mentions=[Mention(*span) for span in CANDIDATES])
    selector = bioner_core.load(folder)
    assert [mention.id for mention in selector.select(given)[0].mentions] == ["T1", "T3"]
    assert [score.data for score in selector.manifest.scores] == ["dev.jsonl"]


def test_the_command_line_filters_and_a_project_only_scores(
    bioner, tiny_selector, tiny_llm, tmp_path
):
    def kept_texts(*options):
        status, output, errors = bioner(
            "tag", "--text", "We saw lung cancer.", "--model", tiny_llm, *options
        )
        return errors if status else [mention["text"] for mention in json.loads(output)["mentions"]]

    assert kept_texts() == ["lung cancer", "lung"]
    assert kept_texts("--selector", tiny_selector) == ["lung cancer"]
    assert "is not a selector" in kept_texts("--selector", "default")
    (text := tmp_path / "a.txt").write_text("We saw lung cancer.")
    types = toy.write_types(
        tmp_path / "types.json",
        {entity_type.name: entity_type.description for entity_type in toy_chat.TYPES},
    )
    bioner("project", "create", "P", "--model", tiny_llm, "--types", types)
    bioner("project", "set", "P", "--selector", tiny_selector)
    assert bioner("project", "add", "P", text)[0] == 0
    with Workspace().named("P") as project:
        (tagging,) = current_taggings(project, 1)
        assert sorted(suggestion.score > 0.5 for suggestion in tagging.suggestions) == [False, True]
        assert project.value("SELECT uncertainty FROM documents") > 0.5 / 3
