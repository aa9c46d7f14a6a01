"""Programs that follow the README and the reference page of 05ec73d still run."""

import gzip
import io
import json
import shlex
from pathlib import Path

import pytest
from gradio_client import Client

import bioner_core
from tests.web.driving import Server

ARTICLES = """<?xml version="1.0"?><PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID>
<Article><ArticleTitle>Aspirin eased gout.</ArticleTitle></Article>
</MedlineCitation></PubmedArticle></PubmedArticleSet>"""
OPTIONS = {
    "serve": "--host --port --open --public",
    "users": "add remove",
    "deploy": "--dry-run -o --hardware --user --bucket --private",
    "tag": "--text --model --types --selector --from --to -o --engine --workers --shard-size",
    "relate": "--model --from --to -o",
    "link": "--vocabulary --replace --from --to -o",
    "convert": "--from --to -o",
    "evaluate": "--model --predictions --types --type-map --relations --vocabulary --from --json",
    "adapt": "--name --start --only --types --from",
    "hardness": "--model --from --to -o",
    "train": "--set",
    "jobs": "check add cancel resume rerun delete log export hardware",
    "models": "--export --import --push --public --delete",
    "types": "list library import export history score draft send delete",
    "corpora": "fetch",
    "vocabularies": "fetch add search delete",
    "project": "list create set add remove tag improve adopt go-back export summary consistency "
    "rename delete backup restore",
}


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pubmed").mkdir()
    for name in ("abstracts.xml.gz", "pubmed/part.xml.gz"):
        Path(name).write_bytes(gzip.compress(ARTICLES.encode()))
    Path("abstracts.pubtator").write_text("1|t|Celecoxib inhibited COX-2.\n1|a|It eased gout.\n")
    Path("drugs.csv").write_text("id,name\nX1,celecoxib\n")


@pytest.mark.parametrize("command", OPTIONS)
def test_a_command_keeps_its_options(bioner, command):
    words = bioner(command, "--help")[1].replace(",", " ").split()
    assert [option for option in OPTIONS[command].split() if option not in words] == []


@pytest.mark.slow
def test_the_command_lines_run(bioner, files):
    def run(line):
        status, output, errors = bioner(*shlex.split(line))
        assert status == 0, errors
        return output

    assert len(json.loads(run('tag --text "Aspirin eased gout."'))["mentions"]) == 2
    run("tag abstracts.xml.gz -o mentions.csv")
    assert "Aspirin" in Path("mentions.csv").read_text(encoding="utf-8")
    run("tag pubmed/ -o tagged/")
    assert "Aspirin" in run("convert tagged/ --to pubtator")
    run("tag abstracts.pubtator -o found.jsonl")
    assert json.loads(run("relate found.jsonl"))["relations"][0]["type"] == "CPR:4"
    linked = json.loads(run("link found.jsonl --vocabulary Chemical=drugs.csv"))
    assert linked["mentions"][0]["concept_ids"] == ["X1"]
    assert json.loads(run("evaluate found.jsonl --predictions found.jsonl --json"))["f1"] == 1


@pytest.mark.slow
def test_the_python_names_work(files):
    tagger = bioner_core.load("default")
    (document,) = tagger.tag(["Aspirin eased gout."])
    found = [(mention.text, mention.type) for mention in document.mentions]
    assert found == [("Aspirin", "Chemical"), ("gout", "Disease")]
    documents = tagger.tag(bioner_core.read("abstracts.pubtator"))
    assert bioner_core.write(documents, "tagged.jsonl") == []
    stream = io.BytesIO(Path("tagged.jsonl").read_bytes())
    assert list(tagger.stream(bioner_core.read(stream, "jsonl", notify=print))) == documents
    assert bioner_core.load("chemprot").relate(documents)[0].relations
    assert bioner_core.load("selector").select(documents, threshold=0)[0].mentions
    (linked,) = bioner_core.link(documents, {"Chemical": "drugs.csv"}, replace=True, notify=print)
    assert linked.mentions[0].concept_ids == ["X1"]
    types = [bioner_core.EntityType("Drug", "A medicine, such as ibuprofen.")]
    assert bioner_core.load("zero-shot").tag(["We gave aspirin."], types=types)[0].mentions
    summary = bioner_core.tag_files(["pubmed"], "run", output_format="parquet", workers=1)
    assert (summary.documents, summary.shards, summary.failures) == (1, 1, 0)


@pytest.mark.slow
def test_the_web_api_answers_gradios_client(private_home):
    with Server(private_home) as server:
        client = Client(server.url, verbose=False)
        assert len(client.predict("Aspirin eased gout.", api_name="/tag")["mentions"]) == 2
        documents = client.predict(["Gout.", "Asthma."], model="default", api_name="/tag_many")
        assert [document["text"] for document in documents] == ["Gout.", "Asthma."]
