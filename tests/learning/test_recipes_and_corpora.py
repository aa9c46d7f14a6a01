import gzip
import hashlib
import io
import re
import zipfile

import pytest

import bioner_core
from bioner_core import BionerError, Document
from bioner_core.learning import corpora
from bioner_core.learning.corpus_layouts import LAYOUTS
from bioner_core.learning.datasets import load_datasets, load_documents
from bioner_core.learning.overlaps import HeldOutText
from bioner_core.learning.recipe import bundled_recipes, load_recipe
from tests import toy
from tests.local_server import serving

PUBTATOR = b"1|t|Gout.\n1|a|Aspirin works.\n1\t0\t4\tGout\tSpecificDisease\tD1\n"


@pytest.mark.parametrize("name", bundled_recipes())
def test_bundled_recipes_name_known_corpora_and_train_on_no_test_split(name):
    recipe = load_recipe(
        name, ["data=biored/train", "name=x"] if re.match("fine-tune|adapt", name) else []
    )
    sources = [data.source for data in recipe.data + recipe.dev + recipe.keep_out]
    # Two of the papers' corpora are files that the user supplies.
    assert all(
        corpora.corpus_split(source) or ("paper" in name and "/" not in source)
        for source in sources
    )
    assert not any(data.source.endswith("/test") for data in recipe.data + recipe.dev)


def test_set_reaches_the_recipe_and_its_method():
    recipe = load_recipe(
        "token", ["epochs=0.5", "threshold = 0.6", "name=1.50", "data=my file.csv"]
    )
    assert (recipe.epochs, recipe.name, recipe.data[0].source) == (0.5, "1.50", "my file.csv")
    assert recipe.method_settings().threshold == 0.6


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("epoch=3", "no setting “epoch”. Did you mean “epochs”"),
        ("treshold=0.3", "Did you mean “threshold”"),
        ("settings=1", "must be a table"),
        ("data=[a.jsonl, b.jsonl]", "double quotes"),
        ("qlora=true", "token: qlora needs a lora_rank"),
        ("epochs=-1", "“epochs”.*greater than 0"),
        ("epochs", "KEY=VALUE"),
        ("name=../x", "“name” takes up to 80 letters"),
        ("method=magic", "no method 'magic'"),
    ],
)
def test_a_bad_setting_is_named(override, message):
    with pytest.raises(BionerError, match=message):
        load_recipe("token", [override])


def test_a_recipes_settings_must_be_a_table(tmp_path):
    (path := tmp_path / "mine.toml").write_text('extends = "token"\nsettings = 1')
    with pytest.raises(BionerError, match=r"mine\.toml.*must be a table"):
        load_recipe(str(path))


def test_a_folder_may_have_a_corpuss_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "biored").mkdir()
    (tmp_path / "biored" / "mine.pubtator").write_bytes(PUBTATOR)
    assert [document.id for document in load_documents("biored/", print)] == ["1"]
    with pytest.raises(BionerError, match="“biored/val” is no file and no split"):
        load_documents("biored/val", print)


def test_held_out_text_is_recognised_however_it_is_tokenised():
    sentence = "In all 12 of the wards, low-dose aspirin (ASA) eased the pain of gout within two days of the first dose."
    held_out = HeldOutText([Document(f"A title. {sentence} An end.", id="12345678")])
    assert held_out.overlaps(Document(sentence.replace("-", " - ").upper()))
    assert held_out.overlaps(Document("Other words come first here. " * 20 + sentence))
    assert held_out.overlaps(Document("Revised text.", id="12345678"))
    assert not held_out.overlaps(Document("Low-dose aspirin eased the pain of some other illness."))


def test_kept_out_documents_leave_the_training_data(tmp_path):
    documents = [
        Document(f"Sentence number {number}.", mentions=[bioner_core.Mention(0, 8, "X")])
        for number in range(5)
    ]
    bioner_core.write(documents, tmp_path / "train.jsonl")
    bioner_core.write(documents[:2], tmp_path / "test.jsonl")
    notices = []
    recipe = toy.recipe(
        "any", tmp_path / "train.jsonl", keep_out=str(tmp_path / "test.jsonl"), held_out=0
    )
    (train,), _ = load_datasets(recipe, notices.append)
    assert [document.text for document in train.documents] == [
        document.text for document in documents[2:]
    ]
    assert notices == ["train.jsonl: documents removed as also in held-out data: 2."]


def toy_corpus(url, **file):
    files = {"dev.pubtator": {"url": url, "sha256": hashlib.sha256(PUBTATOR).hexdigest(), **file}}
    facts = {"name": "toy", "title": "Toy", "credit": "", "terms": "", "types": ["Disease", "Gene"]}
    return corpora.Corpus(**facts, splits={"dev": ["dev.pubtator"]}, files=files)


def test_a_corpus_is_downloaded_once_unpacked_and_checked():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("Toy/Dev.PubTator", PUBTATOR)
    with serving(lambda request: (200, packed.getvalue())) as server:
        corpus = toy_corpus(f"{server.url}/toy.zip", member="Dev.PubTator")
        first, second = (corpora.load_corpus(corpus, "dev") for _ in range(2))
    assert len(server.requests) == 1
    assert first == second
    assert (first[0].text, first[0].labelled_types) == ("Gout. Aspirin works.", ["Disease", "Gene"])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, PUBTATOR[:-5]), "does not match its checksum"),
        ((404, b""), "could not be downloaded"),
    ],
)
def test_a_bad_download_is_not_kept(answer, message):
    with serving(lambda request: answer) as server:
        corpus = toy_corpus(f"{server.url}/dev.txt")
        with pytest.raises(BionerError, match=message):
            corpora.load_corpus(corpus, "dev")
    assert not corpora.is_present(corpus)


def test_a_folder_of_corpora_replaces_the_download(tmp_path, monkeypatch, bioner):
    monkeypatch.setenv("BIONER_CORPORA", str(tmp_path))
    assert "is missing" in bioner("evaluate", "ncbi-disease-pubtator/dev", "--model", "default")[2]
    (tmp_path / "nlm-chem").mkdir()
    (tmp_path / "nlm-chem" / "test.pubtator.gz").write_bytes(gzip.compress(PUBTATOR))
    rows = {line.split()[0]: line for line in bioner("corpora")[1].splitlines()}
    assert " yes " in rows["nlm-chem"]
    assert " no " in rows["bionlp13cg"]
    assert "CC BY-SA" in rows["bionlp13cg"]
    assert bioner("corpora", "fetch", "nlm-chem")[1].strip() == str(tmp_path / "nlm-chem")


def read_layout(layout, tmp_path, *contents):
    files = [tmp_path / f"{index}.gz" for index in range(len(contents))]
    for file, content in zip(files, contents, strict=True):
        file.write_bytes(gzip.compress(content.encode()))
    return [
        (mention.text, mention.type)
        for document in LAYOUTS[layout](*files)
        for mention in document.mentions
    ]


def test_corpora_in_layouts_of_their_own(tmp_path):
    cmeee = '[{"text": "头痛三天", "entities": [{"start_idx": 0, "end_idx": 2, "type": "sym"}]}]'
    assert read_layout("cmeee", tmp_path, cmeee) == [("头痛", "sym")]
    xml = """<set><article><articleinfo><bibliomisc>M:1</bibliomisc></articleinfo>
    <sentence>It rose.</sentence><sentence>The <cons sem="G#DNA_domain"><cons sem="G#protein_x">ZZ1</cons>
    gene</cons> <cons sem="G#other_name">fell</cons>.</sentence></article></set>""".replace(
        "\n   ", ""
    )
    assert read_layout("genia", tmp_path, xml, "M:1\n") == [("ZZ1", "protein"), ("ZZ1 gene", "DNA")]
    tree = "D1\tFever, Invented\tC01.1\nD2\tMadeupase\tD08.1\nD3\tFicta bacillus\tB03.1\n"
    assert read_layout("mesh-names", tmp_path, tree) == [
        ("invented fever", "Disease"),
        ("Ficta bacillus", "Species"),
        ("F. bacillus", "Species"),
    ]


def test_data_that_is_limited_still_has_a_held_out_part(tmp_path):
    data = {"source": str(toy.write_corpus(tmp_path / "toy.jsonl")), "most_documents": 10}
    (train,), (dev,) = load_datasets(toy.recipe("base", [data]), print)
    assert len(train.documents) == 10
    assert not {document.id for document in train.documents} & {
        document.id for document in dev.documents
    }
