from bioner_ui.cli.files import FromFormat, Inputs, Output, ToFormat, read_inputs, write_output
from bioner_ui.cli.overwriting import check_output


def convert(
    inputs: Inputs, to: ToFormat = None, output: Output = None, from_format: FromFormat = None
) -> None:
    """Write documents in another format, and list whatever it cannot hold."""
    check_output(inputs, from_format, output, to)
    write_output(read_inputs(inputs, from_format), output, to)
