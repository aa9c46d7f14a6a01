import gzip
import subprocess
import sys
import time
from xml.sax.saxutils import escape

import bioner_core
from tests import toy


def write_pubmed(path, documents):
    articles = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{document.id}</PMID><Article><ArticleTitle>A case."
        f"</ArticleTitle><Abstract><AbstractText>{escape(document.text)}</AbstractText></Abstract>"
        "</Article></MedlineCitation></PubmedArticle>\n"
        for document in documents
    )
    path.write_bytes(gzip.compress(f"<PubmedArticleSet>\n{articles}</PubmedArticleSet>".encode()))


def write_inputs(folder, count=60):
    """Two compressed PubMed files, and JSON Lines in a folder below."""
    (folder / "more").mkdir(parents=True)
    documents, third = toy.documents(count), count // 3
    write_pubmed(folder / "a.xml.gz", documents[:third])
    write_pubmed(folder / "b.xml.gz", documents[third : 2 * third])
    (folder / "a.xml.gz.md5").write_text("MD5(a.xml.gz)= 0\n")
    bioner_core.write(documents[2 * third :], folder / "more/c.jsonl")
    return folder


def shards(folder):
    return sorted(folder.glob("part-*"))


def joined(folder):
    return b"".join(path.read_bytes() for path in shards(folder))


def in_one_process(bioner, inputs, model):
    status, output, _ = bioner("tag", inputs, "--model", model)
    assert status == 0
    assert '"Chemical"' in output
    return output.encode()


def start(*arguments, **options):
    command = [sys.executable, "-m", "bioner_ui.cli", "tag", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def wait_for(condition, process):
    deadline = time.monotonic() + 240
    while not (result := condition()):
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result
