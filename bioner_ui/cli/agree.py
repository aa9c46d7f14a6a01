"""`bioner agree`: how far curators agree, from a file for each."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from bioner_core.errors import InputError
from bioner_core.evaluation.agreement import from_documents
from bioner_core.evaluation.agreement.measuring import Agreement, PairAgreement
from bioner_core.formats.listing import expand_patterns
from bioner_ui.cli.console import notify, print_table
from bioner_ui.cli.files import FromFormat, read_inputs

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, with figures from 0 to 1.")]
_LISTED_ROWS = 10


def agree(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE FILE...", help="A file or folder for each curator.")
    ],
    from_format: FromFormat = None,
    as_json: AsJson = False,
) -> None:
    """Measure how far curators agree, on the documents that both of a pair have finished."""
    sources = list(expand_patterns(files))
    if len(set(sources)) < len(sources):
        raise InputError("A file is given twice. Give one for each curator.")
    work = {
        name: read_inputs([source], from_format)
        for name, source in zip(_curator_names(sources), sources, strict=True)
    }
    print_agreement(from_documents.agree(work, notify=notify), as_json=as_json)


def _curator_names(sources: list[str]) -> list[str]:
    """The files' own names, or their whole paths if those alone tell them apart."""
    stems = [Path(source.removesuffix(".gz")).stem for source in sources]
    return stems if all(stems) and len(set(stems)) == len(stems) else sources


def print_agreement(agreement: Agreement, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(asdict(agreement), indent=2))
        return
    pooled, pairs = agreement.pooled, agreement.pairs
    rows = [_row(" and ".join(pair.curators), pair) for pair in pairs if pair.documents]
    if len(rows) > 1:
        rows.append(_row("All pairs", pooled))
    if rows:
        header = ("Curators", "Documents", "F1", "Overlap F1", "Kappa", "Same ids", "Relation F1")
        print_table(header, rows)
    for pair in pairs if rows else [pooled]:
        if pair.remark and (pair.documents or not rows):
            print(f"{', '.join(pair.curators)}: {pair.remark}")
    by_type = [
        (score.type, score.mentions, _percent(score.f1), _percent(score.overlap_f1))
        for score in pooled.types
    ]
    confused = [
        (confusion.types[1], confusion.types[0] or "(unmarked)", confusion.count)
        for confusion in agreement.confusions[:_LISTED_ROWS]
    ]
    disputed = [
        (" ".join(string.text.split())[:60], string.count, string.documents)
        for string in agreement.disputed[:_LISTED_ROWS]
    ]
    _print_any(("Type", "Mentions", "F1", "Overlap F1"), by_type)
    _print_any(("Type", "Confused with", "Times"), confused)
    _print_any(("Disputed most", "Times", "Documents"), disputed)


def _print_any(header: tuple[str, ...], rows: Sequence[tuple[object, ...]]) -> None:
    if rows:
        print()
        print_table(header, rows)


def _row(name: str, pair: PairAgreement) -> tuple[object, ...]:
    kappa = "–" if pair.kappa is None else f"{pair.kappa:.2f}"
    spans = _percent(pair.f1), _percent(pair.overlap_f1)
    return name, pair.documents, *spans, kappa, _percent(pair.same_ids), _percent(pair.relation_f1)


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.1f}"
