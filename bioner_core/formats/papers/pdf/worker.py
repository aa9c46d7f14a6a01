"""The process that reads one PDF: its bytes on standard input, and JSON on standard output.

PDFium is native code and not thread-safe, and a small file can make it use any amount of time
and memory. Here it can crash or be killed without harm to its caller.
"""

import faulthandler
import json
import sys
from dataclasses import asdict
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from bioner_core.errors import InputError, LimitError
from bioner_core.formats.papers.pdf.analysis import pdf_to_document
from bioner_core.limits import NARROWED, Limits

_GRACE_SECONDS = 10


def _opened(content: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(
                "The PDF is locked with a password. Open it, and save a copy without one."
            ) from None
        raise InputError("The PDF is damaged or cut off. Download it again.") from None


def _reply(content: bytes, limits: Limits) -> dict[str, Any]:
    notices: list[str] = []
    try:
        with _opened(content) as pdf:
            document = pdf_to_document(pdf, limits, notices.append)
    except InputError as error:
        return {"problem": error.problem, "is_limit": isinstance(error, LimitError)}
    passages = list(map(asdict, document.passages))
    return {"text": document.text, "passages": passages, "meta": document.meta, "notices": notices}


def main() -> None:
    settings = json.loads(sys.argv[1])
    limits = Limits(**settings["limits"])
    if settings["is_narrowed"]:
        NARROWED.set(limits)
    # The caller keeps the time, unless it is killed first.
    faulthandler.dump_traceback_later(limits.pdf_seconds + _GRACE_SECONDS, exit=True)
    json.dump(_reply(sys.stdin.buffer.read(), limits), sys.stdout)
