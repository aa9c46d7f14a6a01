from uuid import uuid4

import pandas as pd
import pytest
from openpyxl import load_workbook

import bioner_core
from bioner_core import Document, Relation
from bioner_core.curation.edits import Edit, save_edit
from bioner_core.curation.relations import RelationChange, RelationKey
from bioner_core.curation.workspace import Workspace
from bioner_core.findings import workbook
from bioner_core.findings.building import build_in_folder, build_in_memory
from bioner_core.findings.counts import count_pairs
from bioner_core.findings.filters import Filters
from bioner_core.findings.library import Findings
from bioner_core.findings.project_source import project_collection
from bioner_core.linking.store import Vocabularies
from bioner_core.progress import run_to_end
from tests.curation.helpers import add, decide, marked, suggest
from tests.curation.team import annotate, seated, share
from tests.findings.helpers import concepts, pairs, written


@pytest.fixture
def tagged(tmp_path):
    causes = Relation("CID", "D002945", "D034381")
    documents = [
        written(
            "[CDDP|C|D002945] caused\x0b [hearing loss|D|D034381].",
            causes,
            id="a",
            pmid="11",
            year="2020",
        ),
        written(
            "=1+1 [Cisplatin|C|D002945] [hearing loss|D|D034381] and no [fever|D|D005334].",
            id="=b",
            doi="10.1/x y",
        ),
    ]
    bioner_core.write(documents, path := tmp_path / "tagged.jsonl")
    return path


def test_the_workbook_has_pairs_evidence_and_concepts_that_link_out(bioner, tagged, tmp_path):
    status, _, errors = bioner("findings", tagged, "-o", output := tmp_path / "findings.xlsx")
    assert (status, errors) == (0, f"Wrote the findings of 2 documents to {output}.\n")
    sheets = pd.read_excel(output, sheet_name=None)
    assert list(sheets) == ["Pairs", "Evidence", "Concepts", "About"]
    columns = ["From", "Relation", "To", "Documents", "Imported", "Same sentence"]
    assert sheets["Pairs"][columns].values.tolist() == [
        ["Cisplatin", "causes or worsens", "Hearing Loss", 1, 1, 2]
    ]
    assert sheets["Evidence"][["Relation", "Document"]].values.tolist() == [
        ["causes or worsens", "a"],
        ["only shares a sentence with", "=b"],
    ]
    assert sheets["Concepts"].set_index("Concept").loc[
        "Fever", ["Documents", "Negated"]
    ].tolist() == [0, 1]

    book = load_workbook(output, rich_text=True)
    links = {
        cell.value: cell.hyperlink
        for sheet in book
        for row in sheet
        for cell in row
        if cell.hyperlink
    }
    assert links["MESH:D002945"].target == "https://bioregistry.io/MESH:D002945"
    assert links["11"].target == "https://pubmed.ncbi.nlm.nih.gov/11"
    assert links[1].location == "Evidence!A2"
    assert [run.text for run in book["Evidence"]["D3"].value if not isinstance(run, str)] == [
        "Cisplatin",
        "hearing loss",
    ]
    assert "f" not in {cell.data_type for sheet in book for row in sheet for cell in row}


def test_a_workbook_says_what_it_has_no_room_for(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_SENTENCES", 3)
    documents = [written("[Zinc|C] for [acne|D].", id=str(number)) for number in range(5)]
    documents.append(written("[Iron|C] for [anemia|D].", id="iron"))
    notices = []
    bioner_core.explore(documents, link=False, notify=notices.append).write(
        output := tmp_path / "f.xlsx"
    )
    sheets = pd.read_excel(output, sheet_name=None)
    assert sheets["Evidence"]["From"].tolist() == ["Zinc", "Zinc", "Iron"]
    assert "at most 2 sentences" in notices[0]
    assert notices[0] in sheets["About"].values


def test_raw_text_is_tagged_linked_and_qualified(bioner, tmp_path):
    (tmp_path / "a.txt").write_text("Aspirin caused asthma. Aspirin did not cause seizures.")
    (tmp_path / "b.txt").write_text("Acetylsalicylic acid caused asthma in two children.")
    status, output, errors = bioner("findings", tmp_path)
    assert status == 0
    assert [" ".join(line.split()) for line in output.splitlines()[1:]] == [
        "Aspirin causes or worsens Asthma 2 1.0"
    ]
    assert "were tagged with" in errors


def test_the_pairs_alone_as_csv_and_as_a_dataframe(bioner, tagged, tmp_path):
    bioner(
        "findings",
        tagged,
        "--type",
        "disease",
        "--type",
        "chemical",
        "--first-year",
        2020,
        "-o",
        tmp_path / "p.csv",
    )
    table = pd.read_csv(tmp_path / "p.csv")
    assert table[["From id", "Same sentence"]].values.tolist() == [["MESH:D002945", 1]]
    found = bioner_core.explore(bioner_core.read(tagged))
    assert list(found.pairs()) == list(table)
    assert found.evidence(search="CDDP", only_related=True)["PMID"].tolist() == ["11"]
    assert found.concepts(search="pyrexia")["Concept"].tolist() == ["Fever"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "f.docx"], "must end in .xlsx"),
        (["--type", "Drug"], "no type “Drug”. They have “Disease”, “Chemical”"),
        (["--relation", "cures"], "They have “causes or worsens”"),
        (["--sections", "middle"], "no section “middle”"),
        (["--first-year", "-4"], "first year cannot be -4"),
        (["--project", "x"], "either files or --project"),
    ],
)
def test_slips_are_named(bioner, tagged, arguments, message):
    status, _, errors = bioner("findings", tagged, *arguments)
    assert (status, message in errors) == (1, True), errors


def test_an_input_is_not_written_over(bioner, tagged, tmp_path):
    bioner("convert", tagged, "-o", table := tmp_path / "tagged.xlsx")
    status, _, errors = bioner("findings", table, "-o", table)
    assert (status, "also an input" in errors) == (1, True)


@pytest.mark.slow
def test_a_project_shows_corrections_and_keeps_guesses_apart(bioner, tmp_path):
    workspace = Workspace()
    entities = [("Celecoxib", "Chemical"), ("PTGS2", "Gene")]
    texts = [
        "Celecoxib inhibited PTGS2.",
        "Celecoxib is an inhibitor of PTGS2.",
        "Celecoxib inhibits PTGS2 in cells.",
    ]
    with workspace.create("Coxibs", model="", with_ids=True) as project:
        add(project, *(marked(text, *entities, score=0.9) for text in texts))
        project.settings.relation_model = "chemprot"
    worked_on = []

    def index():
        worked_on.clear()
        collection = project_collection(
            lambda: workspace.project(project.id),
            Vocabularies().named,
            bioner_core.load,
            lambda document, model: worked_on.append(document.text),
        )
        return run_to_end(build_in_folder(run_to_end(collection), tmp_path / "index"))

    def decide_relation(number, status):
        tail = texts[number - 1].index("PTGS2")
        key = RelationKey(head=(0, 9), tail=(tail, tail + 5), type="CPR:4")
        change = RelationChange(link=key, before=None, after=status)
        save_edit(project, Edit(name=uuid4().hex, document=number, links=[change]))

    assert pairs(index()) == {("Celecoxib", "PTGS2"): (3, {"inhibits": 3})}

    with project:
        decide_relation(1, "accepted")
        decide_relation(2, "rejected")
    ((relation,),) = [pair.relations for pair in count_pairs(index(), Filters(), limit=9).pairs]
    assert (relation.curated, relation.imported, relation.model) == (1, 0, 1)
    assert worked_on == texts[:2]

    with project:
        decide(project, 3, "PTGS2", "Gene", "rejected")
    assert concepts(index())["PTGS2"] == (2, 2, 0)
    assert "inhibits" in bioner("findings", "--project", "coxibs")[1]

    with project:
        decide(project, 1, "Celecoxib", "Chemical", concept_ids=["MESH:D001241"])
    assert concepts(index())["Aspirin"] == (3, 3, 0)


def test_a_curator_explores_their_own_work_and_nobody_elses():
    with Workspace().create("Blind", model="") as project:
        add(project, "Aspirin eased gout and asthma.")
        share(project, "ada", "bob")
        annotate(project, "ada", 1, ("Aspirin", "Chemical"), ("gout", "Disease"))
        annotate(project, "bob", 1, ("asthma", "Disease"))
    collection = project_collection(
        lambda: seated(project, "bob"), Vocabularies().named, bioner_core.load
    )
    found = Findings(run_to_end(collection), "Blind", lambda notice: None)
    assert found.concepts()["Concept"].tolist() == ["asthma"]


def test_a_projects_document_in_which_nothing_was_found_is_counted():
    workspace = Workspace()
    with workspace.create("Quiet", model="") as project:
        add(project, Document("Nothing is named here."), Document("Nobody has tagged this."))
        suggest(project, 1, "default")
    collection = project_collection(lambda: workspace.project(project.id), None, None)
    contents = run_to_end(build_in_memory(run_to_end(collection))).contents()
    assert contents.documents == 1
    assert "1 document that no model has tagged" in contents.notices[0]
