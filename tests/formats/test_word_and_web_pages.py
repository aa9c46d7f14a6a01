"""Reading Word files and saved web pages."""

import io
import zipfile

import pytest

import bioner_core
from bioner_core.errors import InputError
from tests.formats.helpers import cells, parse, parts

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
STYLES = '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>'


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*runs, style=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{"".join(runs)}</w:p>'


def word_file(*blocks, footnotes=""):
    members = {
        "document": f"<w:body>{''.join(blocks)}</w:body>",
        "styles": STYLES,
        "footnotes": footnotes,
    }
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        for name, xml in members.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {NAMESPACE}>{xml}</w:{name}>")
    return content.getvalue()


def test_a_word_file_is_read_as_it_is_shown():
    def row(*texts):
        return f"<w:tr>{''.join(f'<w:tc>{paragraph(run(text))}</w:tc>' for text in texts)}</w:tr>"

    content = word_file(
        paragraph(run("Colchicine in gout")),
        paragraph(run("Methods"), style="berschrift1"),
        paragraph(run("Dosing", "<w:b/>")),
        paragraph(
            run("We gave "),
            "<w:del><w:r><w:delText>aspirin</w:delText></w:r></w:del>",
            f"<w:ins>{run('colchi')}{run('cine')}</w:ins>",
            run("3,4", '<w:vertAlign w:val="superscript"/>'),
            run(" to lower TNF-"),
            run("a", '<w:rFonts w:ascii="Symbol"/>'),
            run("."),
        ),
        paragraph(run("Table 1. Doses.")),
        f"<w:tbl>{row('Drug', 'mg')}{row('Colchicine', '0.5')}</w:tbl>",
        paragraph(run("References")),
        paragraph(run("Poe B. Old remedies. 2004.")),
        footnotes=f"<w:footnote>{paragraph(run('Or a placebo.'))}</w:footnote>",
    )
    (document,), _ = parse(content, "draft.docx")
    assert [part for part in parts(document) if part[0] != "table_cell"] == [
        ("title", "title", "Colchicine in gout"),
        ("heading", "methods", "Methods"),
        ("heading", "methods", "Dosing"),
        ("paragraph", "methods", "We gave colchicine [3,4] to lower TNF-α."),
        ("caption", "methods", "Table 1. Doses."),
        ("heading", "references", "References"),
        ("reference", "references", "Poe B. Old remedies. 2004."),
        ("paragraph", "other", "Or a placebo."),
    ]
    assert cells(document) == {(0, 0): "Drug", (0, 1): "mg", (1, 0): "Colchicine", (1, 1): "0.5"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.docx", word_file(paragraph()), "has no text"),
        ("a.docx", word_file(paragraph(run("Gout")))[:-30], "cut off or damaged"),
        ("a.docx", "Gout", "not the .*Word file"),
        ("a.html", "<html><script>draw()</script></html>", "If a script draws it"),
    ],
    ids=["empty", "cut off", "misnamed", "drawn by a script"],
)
def test_a_file_without_readable_text_says_why(name, content, message):
    with pytest.raises(InputError, match=message):
        parse(content, name)


PAGE = """<!DOCTYPE html><html><head><meta charset="ENCODING"><title>Gout in cafés | Joint Letters</title>
<meta name="citation_doi" content="10.9999/joint.42"><meta name="citation_author" content="Ann Roe">
<style>p { color: red }</style></head>
<body><nav><a href="/">Cancer</a></nav><main><h1>Gout in cafés</h1>
<h2>Abstract</h2><p>Coffee did no
harm.<script>track()</script>
<h2>Results</h2><h3>Pain</h3><p>Warfarin<sup><a href="#r1">1</a></sup> &amp; tea did.</p>
<table><caption>Table 1. Cups.</caption><tr><th>Drink<th>Cups<tr><td>Tea<td>3</table>
<h2>References</h2><ol><li>Poe B. Old remedies. 2004.</ol></main>
<footer>Subscribe to Diabetes Weekly</footer></body></html>"""


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252", "utf-16"])
def test_a_web_page_is_read_without_its_site(encoding):
    (document,), _ = parse(PAGE.replace("ENCODING", encoding).encode(encoding), "saved.htm")
    assert [part for part in parts(document) if part[0] != "table_cell"] == [
        ("title", "title", "Gout in cafés"),
        ("heading", "abstract", "Abstract"),
        ("abstract", "abstract", "Coffee did no harm."),
        ("heading", "results", "Results"),
        ("heading", "results", "Pain"),
        ("paragraph", "results", "Warfarin [1] & tea did."),
        ("caption", "results", "Table 1. Cups."),
        ("heading", "references", "References"),
        ("reference", "references", "Poe B. Old remedies. 2004."),
    ]
    assert cells(document)[1, 1] == "3"
    assert document.meta == {"doi": "10.9999/joint.42", "authors": ["Ann Roe"]}


def test_a_folder_is_read_without_a_pages_own_files_or_a_report(tmp_path):
    (tmp_path / "saved_files").mkdir()
    (tmp_path / "saved_files" / "advert.html").write_text("<html><p>Buy now</p></html>")
    (tmp_path / "saved.html").write_text(PAGE, encoding="utf-8")
    (tmp_path / "draft.docx").write_bytes(word_file(paragraph(run("Gout."))))
    bioner_core.write(bioner_core.Document("Asthma."), tmp_path / "report.html")
    notices = []
    documents = bioner_core.read(tmp_path, notify=notices.append)
    assert [document.id for document in documents] == ["draft", "saved"]
    assert len(notices) == 1
    assert "it is a report" in notices[0]
