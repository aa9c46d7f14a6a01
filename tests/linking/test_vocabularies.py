import gzip
import io
import shutil
import string
import tarfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from bioner_core import BionerError
from bioner_core.linking import downloadable
from bioner_core.linking.concepts import About, Concept
from bioner_core.linking.linker import linker_of
from bioner_core.linking.names import words_of
from bioner_core.linking.ranking import search
from bioner_core.linking.readers import read_concepts
from bioner_core.linking.store import NameTakenError, Vocabularies
from bioner_core.maintenance.snapshots import Snapshots
from bioner_core.progress import run_to_end
from tests.curation.helpers import marked
from tests.linking.samples import CTD, GENES, ILLNESSES, MESH, OBO, SPECIES, saved, stored
from tests.local_server import serving


def read(folder, content, notices=None):
    about, notify = About(), (notices if notices is not None else []).append
    return list(read_concepts(saved(folder, "file", content), about, notify)), about


def test_obo_keeps_scopes_and_says_what_it_left_out(tmp_path):
    gout = Concept(
        "X:6",
        "gout",
        ["podagra"],
        ["sore toe"],
        'Crystals in a "hot" joint.',
        ["MESH:D000006"],
        ["X:0"],
    )
    assert read(tmp_path, OBO, notices := []) == ([gout], About("releases/2031-01-05", ["Disease"]))
    assert "obsolete terms, which are left out: 1" in notices[0]


def test_ctd_and_mesh(tmp_path):
    (gout,), about = read(tmp_path, CTD)
    assert (gout.id, gout.synonyms, gout.other_ids) == (
        "MESH:D000006",
        ["podagra", "Gout; Acute"],
        ["OMIM:6"],
    )
    assert (gout.definition, about) == (
        '"Hot" joints; sore.',
        About("Sun Jan 05 2031", ["Disease"]),
    )
    assert read(tmp_path, MESH)[0] == [
        Concept("MESH:D000006", "Gout", ["podagra"], definition="Sore.")
    ]


def test_ncbi_genes_and_species_also_from_their_archive(tmp_path):
    (mouse, *_, bare), about = read(tmp_path, GENES)
    assert (mouse.id, mouse.synonyms, mouse.species) == (
        "NCBIGene:21",
        ["zork", "Zk", "zork kinase 1"],
        "10090",
    )
    assert (bare.synonyms, about.version) == ([], "20310105")
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        archive.add(saved(tmp_path, "names.dmp", SPECIES), "names.dmp")
    dormouse, human = read(tmp_path, packed.getvalue())[0]
    assert dormouse == Concept("NCBITaxon:77", "Glis fictus", ["paper dormouse"], ["G. fictus"])
    assert "patient" in human.synonyms


@pytest.mark.parametrize(
    "content",
    [
        GENES.replace("\t", ","),
        GENES.replace("\t", " \t").replace("GeneID", "Gene ID"),
        "\n".join(";".join(reversed(row.split("\t"))) for row in GENES[1:].splitlines()),
        "#Format: " + GENES[1:].replace("\t", " ", 7),
    ],
    ids=["commas", "spaced header", "reordered", "older header"],
)
def test_gene_info_in_another_shape_keeps_its_genes_ids(tmp_path, content):
    assert read(tmp_path, content) == read(tmp_path, GENES)


def test_a_taxons_id_is_a_tables_id_only_where_it_has_no_other(tmp_path):
    assert read(tmp_path, "tax_id,GeneID,Symbol\n9606,11,ZRK1\n")[0] == [Concept("11", "ZRK1")]
    assert read(tmp_path, "tax_id,name\n77,Glis\n")[0] == [Concept("77", "Glis")]


@pytest.mark.parametrize("content", [ILLNESSES, OBO, CTD, MESH, GENES, SPECIES], ids=range(6))
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    clean = read(tmp_path, content)
    for other in (
        "\ufeff" + content.replace("\n", "\r\n") + "\r\n",
        gzip.compress(content.encode()),
        content.replace("\n", "\r\n").encode("utf-16"),
    ):
        assert read(tmp_path, other) == clean


@pytest.mark.parametrize(
    "content",
    [
        "My terms\n\nConcept ID;Preferred Name;Synonyms\n7;Gout;podagra | toe pain\n",
        "Name\tSynonym 1\tSynonym 2\tCODE\nGout\tpodagra\ttoe pain\t7.0\n",
        'id,label,aliases\n7,Gout,"podagra; toe pain"\n,,\n',
        "id,name\n7,Gout\n7,podagra\n7,toe pain\n",
        None,
    ],
)
def test_a_users_table_in_its_usual_shapes(tmp_path, content):
    if content is None:
        workbook = Workbook()
        for row in (["Terms"], ["ID", "Name", "Synonyms"], [7, "Gout", "podagra\ntoe pain"]):
            workbook.active.append(row)
        workbook.save(file := io.BytesIO())
        content = file.getvalue()
    assert read(tmp_path, content)[0] == [Concept("7", "Gout", ["podagra", "toe pain"])]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("7,Gout\n", "No row names the columns"),
        ("id,name\n", "holds no concept"),
        ("id,name\n7,Gout\n,Asthma\n", "line 3.*no id"),
        ("id,name,synonyms\n7,Gout,podagra,toe pain\n", "line 2.*more cells"),
        (OBO[: OBO.index("podagra")], "line 9.*double quotes"),
        (GENES[:-20], "line 6.*cut off"),
        (SPECIES[:-22], "line 4.*cut off"),
        (MESH[:-30], "cut off"),
        (gzip.compress(GENES.encode())[:-12], "cut off"),
        ('[{"id": "7", "name": "Gout"}]', "JSON is not read"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_with_its_place_and_leaves_the_earlier_index(
    tmp_path, content, problem
):
    earlier = stored(tmp_path)
    with pytest.raises(BionerError, match=f"own.csv.*{problem}"):
        stored(tmp_path, content=content)
    assert Vocabularies().listed() == [earlier]
    assert {path.name for path in earlier.folder.iterdir()} == {earlier.index, "vocabulary.json"}


def test_a_damaged_or_interrupted_download_leaves_the_earlier_index_working(monkeypatch):
    whole, replies = gzip.compress(CTD.encode()), []

    def fetch(body, length=None, status=200):
        replies.append((status, body, ("Content-Length", length or len(body))))
        return Vocabularies().fetch("ctd-medic", print)

    with serving(lambda request: replies[-1]) as server:
        monkeypatch.setattr(
            downloadable.known_vocabularies()["ctd-medic"], "urls", [f"{server.url}/d.tsv.gz"]
        )
        monkeypatch.delenv("BIONER_CORPORA", raising=False)
        first = run_to_end(fetch(whole))
        for failure in (
            (whole[:99], len(whole)),
            (whole[:99],),
            (b"<html>Busy</html>",),
            (b"x", 1, 503),
        ):
            with pytest.raises(BionerError):
                run_to_end(fetch(*failure))
        next(stopped := fetch(whole))
        with pytest.raises(BionerError, match="is being indexed"):
            next(fetch(whole))
        stopped.close()
        assert Vocabularies().listed() == [first]
        assert [concept.name for concept in search(first.open(), "podagra")] == ["Gout"]
        newer = run_to_end(fetch(gzip.compress(CTD.replace("2031", "2032").encode())))
    assert (newer.version, newer.is_known) == ("Sun Jan 05 2032", True)
    assert {path.name for path in newer.folder.iterdir()} == {newer.index, "vocabulary.json"}


def test_an_edition_that_has_moved_to_the_archive_is_found_there(monkeypatch):
    def answer(request):
        is_archive = request.path == "/2026/desc.xml"
        return (200, MESH.encode()) if is_archive else (200, b"Gone", ("Content-Type", "text/html"))

    with serving(answer) as server:
        mesh = downloadable.known_vocabularies()["mesh"]
        monkeypatch.setattr(mesh, "urls", [f"{server.url}/MESH_FILES/desc.xml"])
        assert run_to_end(Vocabularies().fetch("mesh", print)).types == ["Chemical", "Disease"]
        assert [request.path for request in server.requests] == [
            "/MESH_FILES/desc.xml",
            "/2026/desc.xml",
        ]


def test_omim_has_one_prefix(tmp_path):
    (concept,), _ = read(tmp_path, "format-version: 1.2\n[Term]\nid: X:1\nname: a\nxref: MIM:1\n")
    assert concept.other_ids == ["OMIM:1"]


def test_a_snapshot_brings_a_vocabulary_back(tmp_path, monkeypatch):
    stored(tmp_path)
    Snapshots(tmp_path / "bucket").take()
    monkeypatch.setenv("BIONER_HOME", str(tmp_path / "wiped"))
    Snapshots(tmp_path / "bucket").restore()
    assert search(Vocabularies().named("illnesses").open(), "x:6")[0].name == "Gout"


def test_the_commands_add_list_search_and_delete(bioner, tmp_path):
    assert (
        "11 concepts" in bioner("vocabularies", "add", saved(tmp_path, "My Ills.csv", ILLNESSES))[1]
    )
    listing = bioner("vocabularies")[1]
    assert all(expected in listing for expected in ("my-ills", "ctd-medic", "All rights reserved"))
    assert bioner("vocabularies", "search", "my-ills", "podagra")[1].splitlines()[1] == "X:6  Gout"
    assert bioner("vocabularies", "add", tmp_path / "My Ills.csv", "--name", "../up")[0] == 1
    assert bioner("vocabularies", "delete", "my-ills")[0] == 0
    assert "my-ills" not in bioner("vocabularies")[1]


def test_a_vocabulary_that_another_shuts_out_is_named(bioner, tmp_path):
    first, second = saved(tmp_path, "a.obo", OBO), saved(tmp_path, "b.tsv", CTD)
    link = ("link", saved(tmp_path, "in.txt", "Gout."), "--vocabulary", first, "--vocabulary")
    assert "b.tsv is not used" in bioner(*link, second)[2]
    assert "is not used" not in bioner(*link, f"Symptom={second}")[2]


def test_a_name_that_is_taken_is_refused_unless_it_is_to_be_replaced(bioner, tmp_path):
    earlier, other = stored(tmp_path), saved(tmp_path, "illnesses.csv", "id,name\n7,Gout\n")
    with pytest.raises(NameTakenError):
        run_to_end(Vocabularies().add([other], "illnesses", print))
    status, _, errors = bioner("vocabularies", "add", other)
    assert (status, "--replace" in errors) == (1, True)
    assert Vocabularies().named("illnesses") == earlier
    assert bioner("vocabularies", "add", other, "--replace")[0] == 0
    assert Vocabularies().named("illnesses").concepts == 1


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_a_table_as_windows_saves_it_keeps_its_accents(tmp_path, encoding):
    content = "ID\tName\r\n7\tSjögren’s syndrome\r\n".encode(encoding)
    assert read(tmp_path, content)[0] == [Concept("7", "Sjögren’s syndrome")]


def test_vocabularies_that_the_first_release_stored_open_whole_and_abstain(private_home):
    shutil.unpack_archive(Path(__file__).with_name("vocabularies-format-1.zip"), private_home)
    drugs, genes = Vocabularies().listed()
    assert drugs.open().concepts("CAS:1") == [
        Concept("D:1", "citalopram", ["Celexa"], [], "An antidepressant.", ["CAS:1"])
    ]
    names = ["Celexa", "Sjogren drop", "escitalopram"]
    entities = [*((name, "Chemical") for name in names), ("Zork", "Gene")]
    document = marked(f"{', '.join(names)} and Zork in mice.", *entities)
    linked = linker_of([("", drugs), ("", genes)]).linked(document)
    assert [mention.concept_ids for mention in linked.mentions] == [
        ["D:1"],
        ["D:2"],
        [],
        ["NCBIGene:21"],
    ]


@given(st.text(string.printable))
def test_plain_names_are_parted_into_the_words_that_any_other_would_be(name):
    # The dash takes a name off the path for ASCII, and is no word.
    assert words_of(name) == words_of(f"{name} –")
