from typing import Annotated

import typer
from tqdm import tqdm

from bioner_core.documents import Document, Mention
from bioner_core.formats.reading import with_labelled_types
from bioner_core.methods.hgda.scoring import score_hardness
from bioner_core.models.registry import load
from bioner_core.models.tagger import as_tagger
from bioner_core.progress import run_to_end
from bioner_ui.cli.console import notify
from bioner_ui.cli.files import FromFormat, Inputs, Output, ToFormat, read_inputs, write_output
from bioner_ui.cli.overwriting import check_output


def hardness(
    inputs: Inputs,
    model: Annotated[str, typer.Option(help="An HGDA model.")] = "few-shot",
    to: ToFormat = None,
    output: Output = None,
    from_format: FromFormat = None,
) -> None:
    """List labelled sentences, hardest first. The hardest are often mislabelled."""
    check_output(inputs, from_format, output, to, replaces=lambda document: "its documents")
    documents = with_labelled_types(list(read_inputs(inputs, from_format)))
    with tqdm(total=100, unit="%", disable=None, leave=False, delay=1) as bar:
        work = score_hardness(documents, as_tagger(load(model)), notify)
        scored = run_to_end(work, lambda share: bar.update(round(100 * share) - bar.n))
    sentences = (
        Document(
            item.sentence.segments.text,
            id=f"{item.sentence.document.id}@{item.sentence.start_char}",
            mentions=[Mention(*span) for span in item.gold],
            labelled_types=list(item.sentence.spans),
            meta={"hardness": round(item.hardness, 3), "found": list(map(list, item.found))},
        )
        for item in sorted(scored, key=lambda item: -item.hardness)
    )
    write_output(sentences, output, to)
