"""A light installation, which these tests imitate by making the extras' imports fail."""

import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests import toy
from tests.web.driving import Server, chromium

pytestmark = pytest.mark.slow


@pytest.fixture
def light(tmp_path, monkeypatch):
    left_out = ["torch", "transformers", "peft", "accelerate", "seqeval", "sklearn", "spacy"]
    (tmp_path / "sitecustomize.py").write_text(
        f"import sys\nsys.modules.update(dict.fromkeys({left_out}))"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def run(*arguments):
        command = [sys.executable, "-m", "bioner_ui.cli", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("model", ["default", "sru", "zero-shot"])
def test_the_encoder_models_tag_link_and_relate(light, model):
    steps = ("--link", "--relate", "associations", "--selector", "selector", "--model", model)
    done = light("tag", "--text", "Aspirin caused asthma in six patients.", *steps)
    assert json.loads(done.stdout)["relations"][0]["head"] == "MESH:D001241"


def test_chemprot_relates_and_hardness_is_scored(light, tmp_path):
    done = light("tag", "--text", "Imatinib inhibits ABL1.", "--relate", "chemprot")
    assert [relation["type"] for relation in json.loads(done.stdout)["relations"]] == ["CPR:4"]
    done = light("hardness", toy.write_corpus(tmp_path / "gold.jsonl", 20), "--to", "jsonl")
    assert done.returncode == 0
    assert "hardness" in json.loads(done.stdout.splitlines()[0])["meta"]


def test_conll_is_scored_without_seqeval(light, tmp_path):
    (gold := tmp_path / "gold.conll").write_text("Aspirin\tB-Chemical\nhelps\tO\n")
    done = light("evaluate", gold, "--model", "default", "--json")
    assert json.loads(done.stdout)["f1"] == 1
    assert "bioner-workbench[train]" in done.stderr


def test_whatever_needs_an_extra_names_it(light, tmp_path):
    data = toy.write_corpus(tmp_path / "gold.jsonl", 10)
    for extra, *command in [
        ("train", "train", "fine-tune", "--set", f"data={data}", "--set", "name=mine"),
        ("train", "jobs", "add", "fine-tune", "--set", f"data={data}", "--set", "name=mine"),
        ("train", "adapt", data, "--name", "mine"),
        ("train", "tag", "--text", "Gout.", "--model", "llm"),
        ("train", "tag", "--text", "Gout.", "--model", "hf:org/model"),
        ("spacy", "convert", data, "-o", tmp_path / "gold.spacy"),
    ]:
        done = light(*command)
        assert (done.returncode, f"bioner-workbench[{extra}]" in done.stderr) == (1, True), command
        assert "Traceback" not in done.stderr


def test_every_tab_opens(light, private_home):
    with Server(private_home) as server, chromium() as browser:
        page = browser.new_page()
        page.goto(server.url)
        expect(page.locator("#tag-viewer mark").first).to_be_visible()
        for name, sign in [
            ("Curate", "#curate button"),
            ("Explore", "#explore .listing"),
            ("Zero-shot", "#zero-shot .type-card"),
            ("Architectures", "#architectures .main-svg"),
            ("Train", "#train button"),
            ("Hardness", "#hardness button"),
        ]:
            page.get_by_role("tab", name=name).click()
            expect(page.locator(sign).first).to_be_visible()
            expect(page.get_by_text("a fault of its own")).to_have_count(0)
