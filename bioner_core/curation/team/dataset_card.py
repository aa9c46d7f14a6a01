"""A release's dataset card: what it holds, who made it and how, and how far they agreed."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from bioner_core.curation.project import Project, now
from bioner_core.curation.project_terms import TERMS
from bioner_core.curation.project_types import active_types
from bioner_core.curation.team.agreement import project_agreement, suggestion_sway
from bioner_core.curation.team.members import members
from bioner_core.curation.team.splits import Split, SplitPlan
from bioner_core.documents import Document
from bioner_core.evaluation.agreement.measuring import PairAgreement
from bioner_core.release import RELEASE
from bioner_core.text.plurals import counted

BySplit = Mapping[Split, Mapping[int, Document]]
"""Each split's documents, by their ids in the project."""

# A suggestion counts if it was there to be seen: made before the document was first finished,
# and not hidden from all of its curators.
_FROM_A_MODEL = """SELECT count(*), total(was_suggested), total(was_suggested AND how = 'bulk')
    FROM (SELECT how, EXISTS (SELECT 1 FROM taggings t JOIN suggestions s ON s.tagging = t.id
            WHERE t.document = x.document AND model != :terms AND NOT may_echo
            AND (s.start, s.end, s.type, s.fragments) = (x.start, x.end, x.type, x.fragments)
            AND NOT EXISTS (SELECT 1 FROM progress
                WHERE document = x.document AND finished_at < t.at)
        ) AND NOT coalesce((SELECT min(unaided) FROM assignments WHERE document = x.document), 0)
        AS was_suggested
    FROM decisions x WHERE layer = :layer AND status = 'accepted'
    AND document IN (SELECT value FROM json_each(:documents)))"""


def dataset_card(project: Project, name: str, by_split: BySplit, plan: SplitPlan) -> str:
    """In Markdown."""
    documents = {key: each for held in by_split.values() for key, each in held.items()}
    blocks = [
        f"# {_plain(project.settings.name)}, {_plain(name)}",
        f"{counted(len(documents), 'document')}, released on {now()[:10]} with BioNER Workbench "
        f"{RELEASE}. Offsets count Unicode code points, and exclude the end.",
        "## Contents",
        _contents(by_split),
        f"New documents were dealt into splits with the seed {plan.seed}, aiming at "
        f"{plan.dev:.0%} for development and {plan.test:.0%} for testing. A document has the "
        "same split in every release of this project.",
        "## Entity types",
        _table(["Type", "Description"], [(t.name, t.description) for t in active_types(project)]),
        "## How it was made",
        *_making(project, documents),
        "## Agreement",
        *_agreement(project),
    ]
    return "\n\n".join(blocks) + "\n"


def _contents(by_split: BySplit) -> str:
    counts = {split: Counter[str]() for split in by_split}
    for split, held in by_split.items():
        for document in held.values():
            mentions = document.mentions or []
            counts[split]["Documents"] += 1
            counts[split]["Mentions"] += len(mentions)
            counts[split]["Mentions with concept ids"] += sum(bool(m.concept_ids) for m in mentions)
            counts[split]["Relations"] += len(document.relations)
            counts[split].update(f"{mention.type} mentions" for mention in mentions)
    totals = sum(counts.values(), Counter[str]())
    rows = [
        (label, *(f"{count[label]:,}" for count in (*counts.values(), totals))) for label in totals
    ]
    return _table(["", *by_split, "all"], rows)


def _making(project: Project, documents: Mapping[int, Document]) -> list[str]:
    blocks = []
    query = """SELECT document, layer FROM assignments JOIN progress USING (document, layer)
        WHERE status = 'finished'"""
    finished = [row for row in project.rows(query) if row["document"] in documents]
    by_layer = Counter(row["layer"] for row in finished)
    if curators := [member for member in members(project) if by_layer[member.layer]]:
        if models := [_plain(member.name) for member in curators if member.kind == "model"]:
            blocks.append(f"**Model-labelled.** These curators are models: {', '.join(models)}.")
        rows = [(member.label, f"{by_layer[member.layer]:,}") for member in curators]
        blocks.append(_table(["Curator", "Documents"], rows))
        several = sum(count > 1 for count in Counter(row["document"] for row in finished).values())
        blocks.append(
            f"Documents that two curators or more marked: {several:,}. What they agreed on was "
            "merged, and a reviewer settled the rest."
        )
    values = {"terms": TERMS, "layer": project.layer, "documents": json.dumps(list(documents))}
    mentions, suggested, in_bulk = project.db.execute(_FROM_A_MODEL, values).fetchone()
    if mentions:
        blocks.append(
            f"A model had suggested {suggested / mentions:.1%} of the mentions. "
            f"{in_bulk / mentions:.1%} of the mentions were accepted only by finishing a document "
            "that showed them, and not one by one."
        )
    versions = Counter(each.meta.get("guideline_version", 0) for each in documents.values())
    if any(versions):
        rows = [
            (str(version or "none on record"), f"{count:,}")
            for version, count in sorted(versions.items(), reverse=True)
        ]
        blocks.append(_table(["The guideline's version at finishing", "Documents"], rows))
    return blocks


def _agreement(project: Project) -> list[str]:
    agreement, _ = project_agreement(project)
    pooled = agreement.pooled
    if pooled.f1 is None:
        return [f"Not measured. {pooled.remark}"]
    pairs = [_pair_row(" and ".join(p.curators), p) for p in agreement.pairs if p.documents]
    header = ["Curators", "Documents", "F1", "Overlap F1", "κ", "Same ids", "Relation F1"]
    by_type = [(t.type, _percent(t.f1), _percent(t.overlap_f1)) for t in pooled.types]
    blocks = [
        "Before settling, on all the documents that two curators had finished. F1 needs the same "
        "span and type, and overlap F1 the same type. κ is Cohen's, over characters.",
        _table(header, [*pairs, _pair_row("All pairs", pooled)] if len(pairs) > 1 else pairs),
        _table(["Type", "F1", "Overlap F1"], by_type),
    ]
    if sway := suggestion_sway(project):
        rows = [
            (
                "shown" if each.suggestions_shown else "hidden",
                f"{each.documents:,}",
                *map(_percent, (each.with_model, each.between_curators)),
            )
            for each in sway
        ]
        header = ["Suggestions", "Documents", "F1 with the model", "F1 between curators"]
        blocks.append(_table(header, rows))
    return blocks


def _pair_row(name: str, pair: PairAgreement) -> tuple[str, ...]:
    kappa = "–" if pair.kappa is None else f"{pair.kappa:.2f}"
    spans = map(_percent, (pair.f1, pair.overlap_f1))
    links = map(_percent, (pair.same_ids, pair.relation_f1))
    return name, f"{pair.documents:,}", *spans, kappa, *links


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.1f}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(map(_plain, cells))} |" for cells in (header, *rows)]
    return "\n".join([lines[0], f"|{'---|' * len(header)}", *lines[1:]])


def _plain(text: str) -> str:
    """A user's words, which must not be read as Markdown or HTML."""
    return re.sub(r"[\\`*_\[\]<>|&~#]", r"\\\g<0>", " ".join(text.split()))
