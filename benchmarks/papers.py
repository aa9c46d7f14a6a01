"""How well and how fast PDFs and JATS are read, on articles that exist as both.

The folder has NAME.pdf and NAME.xml (or .nxml) for each article, gzipped or not. The texts that
the readers are held against come straight from the XML, and not from the JATS reader.
"""

import argparse
import gzip
import io
import os
import re
import time
import unicodedata
from collections import Counter
from pathlib import Path
from statistics import mean

import pypdfium2 as pdfium
from defusedxml.ElementTree import fromstring

import bioner_core
from benchmarks.common import machine
from bioner_core.passages import REFERENCES, section_of

FLOATS = {"fig", "table-wrap", "supplementary-material", "disp-formula", "tex-math"}
BLOCKS = {"p", "title", "label", "td", "th", "article-title", "kwd", "surname", "given-names"}
SHORT_PAGES, LONG_PAGES = 15, 150
TIMED_RUNS = 3


def content_of(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def pairs_in(folder):
    for pdf in sorted(folder.glob("*.pdf*")):
        name = pdf.name.partition(".pdf")[0]
        for xml in folder.glob(f"{name}.*xml*"):
            yield name, content_of(pdf), content_of(xml)


def read(content):
    return bioner_core.read(io.BytesIO(content), notify=lambda notice: None)[0]


def five_grams(text):
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower())
    return [tuple(words[start : start + 5]) for start in range(len(words) - 4)]


def xml_text(element, without):
    inner = (
        (" " if child.tag in without else xml_text(child, without)) + (child.tail or "")
        for child in element
    )
    gap = " " if element.tag in BLOCKS or element.get("ref-type") == "bibr" else ""
    return gap + (element.text or "") + "".join(inner) + gap


def body_paragraphs(element):
    for child in element:
        if child.tag == "p":
            yield xml_text(child, FLOATS)
        elif child.tag not in FLOATS:
            yield from body_paragraphs(child)


def percent_in(grams, text):
    known = set(five_grams(text))
    return 100 * mean(gram in known for gram in grams)


def outside_references(document):
    kept = (passage for passage in document.passages if section_of(passage) != REFERENCES)
    return " ".join(document.text[passage.start : passage.end] for passage in kept)


def mention_f1(tagger, one, other):
    bags = [Counter((m.text, m.type) for m in d.mentions) for d in tagger.tag([one, other])]
    return 200 * (bags[0] & bags[1]).total() / (bags[0].total() + bags[1].total())


def article_figures(pdf_content, xml_content, tagger):
    article = fromstring(xml_content)
    pdf, jats = read(pdf_content), read(xml_content)
    body = [gram for text in body_paragraphs(article.find("body")) for gram in five_grams(text)]
    whole = xml_text(article, {"ref-list", "tex-math"})
    figures = {
        "PDF holds": percent_in(body, pdf.text),
        "PDF is the article's": percent_in(five_grams(outside_references(pdf)), whole),
        "JATS holds": percent_in(body, jats.text),
    }
    return figures | ({"mention F1": mention_f1(tagger, pdf, jats)} if tagger else {})


def pdf_of_length(contents, pages):
    """The first `SHORT_PAGES` of the longest article, over and over."""
    longest = max(map(pdfium.PdfDocument, contents), key=len)
    made = pdfium.PdfDocument.new()
    made.import_pages(longest, [n % min(SHORT_PAGES, len(longest)) for n in range(pages)])
    made.save(output := io.BytesIO())
    return output.getvalue()


def seconds_to_read(content):
    """Wall and CPU time, the worker's start included. The least of several runs."""
    runs = []
    for _ in range(TIMED_RUNS):
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        read(content)
        runs.append((time.perf_counter() - wall, sum(os.times()[:4]) - cpu))
    return tuple(map(min, zip(*runs, strict=True)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="default", help="“none” leaves out the mentions")
    parser.add_argument("--no-timing", action="store_true")
    arguments = parser.parse_args()
    pairs = list(pairs_in(arguments.folder))
    if not pairs:
        parser.error(f"{arguments.folder} has no PDF with an XML file of the same name")
    tagger = None if arguments.model == "none" else bioner_core.load(arguments.model)
    print(machine())
    rows = []
    for name, pdf_content, xml_content in pairs:
        rows.append(figures := article_figures(pdf_content, xml_content, tagger))
        print(name, *(f"{label} {value:.1f}" for label, value in figures.items()), sep="; ")
    print("mean", *(f"{label} {mean(r[label] for r in rows):.1f}" for label in rows[0]), sep="; ")
    if not arguments.no_timing:
        for pages in (SHORT_PAGES, LONG_PAGES):
            wall, cpu = seconds_to_read(pdf_of_length([pair[1] for pair in pairs], pages))
            print(f"{pages} pages: {wall:.2f} s, of CPU {cpu:.2f} s")


if __name__ == "__main__":
    main()
