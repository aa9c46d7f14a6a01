from collections.abc import Iterator

from bioner_core.documents import Document
from bioner_core.qualifying import qualified
from bioner_ui.cli.console import notify
from bioner_ui.cli.files import FromFormat, Inputs, Output, ToFormat, read_inputs, write_output
from bioner_ui.cli.overwriting import check_output


def qualify(
    inputs: Inputs, to: ToFormat = None, output: Output = None, from_format: FromFormat = None
) -> None:
    """Mark the input's mentions as negated or uncertain, where the text says so."""
    check_output(inputs, from_format, output, to)

    def documents() -> Iterator[Document]:
        is_tagged = False
        for document in read_inputs(inputs, from_format):
            is_tagged = is_tagged or document.mentions is not None
            yield qualified(document)
        if not is_tagged:
            notify("The input has no mentions to qualify. Use `bioner tag --qualify`.")

    write_output(documents(), output, to)
