import json
from dataclasses import replace
from itertools import pairwise
from typing import Annotated

import typer

from bioner_core.documents import Document
from bioner_core.entity_types import common_name, mapped_name
from bioner_core.errors import InputError
from bioner_core.extras import is_installed
from bioner_core.linking.linker import Linker
from bioner_core.models.relation_model import as_relation_model
from bioner_core.text.plurals import counted
from bioner_core.text.ranges import difference
from bioner_core.text.section_choice import ALL_SECTIONS
from bioner_core.text.unlabelled import labelled_part
from bioner_ui.cli.console import notify, progress
from bioner_ui.cli.files import FromFormat, read_inputs
from bioner_ui.cli.link import VOCABULARY_OPTION, chosen_linker
from bioner_ui.cli.tag import MODEL_HELP, TypesFile


def evaluate(
    gold: Annotated[str, typer.Argument(help="A labelled file, or a corpus such as biored/dev.")],
    model: Annotated[str | None, typer.Option(help=MODEL_HELP)] = None,
    types: TypesFile = None,
    predictions: Annotated[str | None, typer.Option(help="A file of predictions.")] = None,
    type_map: Annotated[
        list[str] | None, typer.Option(metavar="A=B", help="Score type A as B, on both sides.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, scored from 0 to 1.")
    ] = False,
    from_format: FromFormat = None,
    relations: Annotated[
        bool, typer.Option("--relations", help="Score the relations in --predictions.")
    ] = False,
    vocabularies: Annotated[list[str] | None, VOCABULARY_OPTION] = None,
) -> None:
    """Score a model, or its predictions, against gold: exact span and type, and any concept ids.

    A vocabulary links the mentions that lack ids, and makes a concept's other ids count as its own.
    """
    # Imported here and below, so that `bioner --help` does not wait for pandas.
    from bioner_core.evaluation.concept_relations import score_concept_relations
    from bioner_core.evaluation.pairing import pair_by_text
    from bioner_core.evaluation.relation_scores import score_relations
    from bioner_core.evaluation.tables import score_table
    from bioner_core.models.registry import load

    if (model is None) == (predictions is None):
        raise InputError("Give either --model or --predictions.")
    if types and not model:
        raise InputError("--types needs --model.")
    renames = _parsed_map(type_map or [])
    labelled = _labelled_documents(gold, from_format)
    loaded = None if model is None else load(model)
    if loaded is not None and loaded.manifest.role == "selects":
        raise InputError(
            f"{model} filters mentions. Run `bioner tag --selector {model}` on the gold, and give "
            "its output as --predictions."
        )
    relations = relations or (loaded is not None and loaded.manifest.role == "relates")
    if relations and (types or vocabularies):
        raise InputError("--types and --vocabulary are for scoring mentions, not relations.")
    if loaded is None:
        pairs = list(pair_by_text(labelled, read_inputs([predictions or ""], None), notify))
    else:
        if relations:
            unrelated = (replace(document, relations=[]) for document in labelled)
            predicted = as_relation_model(loaded).stream_related(unrelated)
        else:
            parts = map(labelled_part, labelled)
            predicted = loaded.stream(parts, types=types, sections=ALL_SECTIONS)
        pairs = list(zip(labelled, progress(predicted), strict=True))
    _tell_of_passed_over_text(pairs)
    _warn_of_unused_map_entries(
        renames, [document for pair in pairs for document in pair], relations=relations
    )
    if relations:
        if loaded.manifest.relates_concepts if loaded else _predicts_concept_relations(pairs):
            report = score_concept_relations(pairs, type_map=renames)
        else:
            symmetric = loaded is not None and loaded.manifest.settings["pairs"] == "symmetric"
            report = score_relations(pairs, symmetric=symmetric, type_map=renames)
        if as_json:
            print(json.dumps(report.to_json(), indent=2))
        else:
            print(score_table(report).to_string(index=False))
    else:
        _print_mention_scores(pairs, renames, vocabularies, as_json=as_json)


def _predicts_concept_relations(pairs: list[tuple[Document, Document]]) -> bool:
    for _, predicted in pairs:
        mention_ids = {mention.id for mention in predicted.mentions or []}
        if any(relation.head not in mention_ids for relation in predicted.relations):
            return True
    return False


def _labelled_documents(gold: str, from_format: str | None) -> list[Document]:
    from bioner_core.formats.listing import expand_patterns
    from bioner_core.formats.reading import with_labelled_types
    from bioner_core.learning.datasets import load_documents

    if gold == "-":
        documents = with_labelled_types(list(read_inputs([gold], from_format)))
    else:
        documents = [
            document
            for name in expand_patterns([gold])
            for document in load_documents(name, notify, from_format)
        ]
    labelled = [document for document in documents if document.mentions is not None]
    if not labelled:
        raise InputError("No document is labelled, so there is nothing to score.", source=gold)
    if unlabelled := len(documents) - len(labelled):
        notify(f"Unlabelled gold documents, which are not scored: {unlabelled:,}.")
    return labelled


def _print_mention_scores(
    pairs: list[tuple[Document, Document]],
    renames: dict[str, str],
    vocabularies: list[str] | None,
    *,
    as_json: bool,
) -> None:
    """Each pair is a gold document and its prediction."""
    from bioner_core.evaluation.concept_scores import score_concepts
    from bioner_core.evaluation.error_classes import ERROR_CLASSES
    from bioner_core.evaluation.scores import score_documents
    from bioner_core.evaluation.tables import score_table
    from bioner_core.evaluation.tag_scores import seqeval_scores
    from bioner_core.formats.conll import is_tokenised

    linker = Linker({})
    if vocabularies:
        linker = chosen_linker(vocabularies)
        pairs = [(gold, linker.linked(predicted)) for gold, predicted in pairs]
    report = score_documents(pairs, type_map=renames)
    concepts = score_concepts(pairs, type_map=renames, other_ids=linker.own_ids)
    known = {
        mapped_name(name, renames)
        for _, predicted in pairs
        for name in predicted.labelled_types or []
    }
    if unknown := [
        name for name, score in report.types.items() if not score.predicted and name not in known
    ]:
        notify(
            f"Nothing was predicted as {', '.join(unknown[:10])}, so those count as missed. "
            "If a predicted type means the same, add --type-map A=B."
        )
    is_flat = all(is_tokenised(gold) and not _has_overlaps(gold) for gold, _ in pairs)
    by_tokens = None
    if is_flat and is_installed("train"):
        by_tokens = seqeval_scores(pairs, type_map=renames)
    elif is_flat:
        notify('For the score by seqeval too, run pip install "bioner-workbench[train]".')
    if as_json:
        scores = report.to_json()
        if by_tokens:
            scores["seqeval"] = by_tokens
        if concepts:
            scores["concepts"] = concepts.to_json()
        print(json.dumps(scores, indent=2))
        return
    print(score_table(report).to_string(index=False), end="\n\n")
    for name, count in report.errors.items():
        print(f"{count:>7,}  {name.replace('_', ' ')}: {ERROR_CLASSES[name]}")
    if report.unscored_types:
        print(f"\nNot scored, as the gold does not label them: {', '.join(report.unscored_types)}.")
    if by_tokens:
        print(f"\nF1 by seqeval, over the file's own tokens: {100 * by_tokens['f1']:.1f}.")
    if concepts:
        print(f"\nWith concept ids:\n{score_table(concepts.with_spans).to_string(index=False)}")
        print(
            f"\nOf {counted(concepts.mentions, 'right mention')}, {concepts.top_1:.1%} have the "
            f"right ids, and {concepts.top_5:.1%} have them among five candidates."
        )


def _has_overlaps(document: Document) -> bool:
    spans = sorted((mention.start, mention.end) for mention in document.mentions or [])
    return any(following[0] < first[1] for first, following in pairwise(spans))


def _tell_of_passed_over_text(pairs: list[tuple[Document, Document]]) -> None:
    if count := sum(bool(gold.unlabelled_ranges) for gold, _ in pairs):
        notify(f"Gold documents with unlabelled sections, which are not scored: {count:,}.")
    if count := sum(
        bool(difference(predicted.unlabelled_ranges, gold.unlabelled_ranges))
        for gold, predicted in pairs
    ):
        notify(
            f"Predicted documents with sections that were not tagged, and are not scored: "
            f"{count:,}. To score those too, tag with `--sections {ALL_SECTIONS}`."
        )


def _warn_of_unused_map_entries(
    type_map: dict[str, str], documents: list[Document], *, relations: bool
) -> None:
    """A misspelt type would otherwise leave the scores as they were, with no sign."""
    if relations:
        present = {relation.type for document in documents for relation in document.relations}
    else:
        present = {name for document in documents for name in document.labelled_types or []}
        present |= {mention.type for document in documents for mention in document.mentions or []}
        present |= set(map(common_name, present))
    if unused := [name for name in type_map if name not in present]:
        notify(f"--type-map names {', '.join(unused)}, which neither side has as a type.")


def _parsed_map(entries: list[str]) -> dict[str, str]:
    names = {}
    for entry in entries:
        old, _, new = (part.strip() for part in entry.partition("="))
        if not old or not new:
            raise InputError(f"--type-map needs A=B, not {entry!r}.")
        names[old] = new
    return names
