"""The optional parts of an installation, and what to tell a user who lacks one."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Literal

from bioner_core.errors import BionerError

Extra = Literal["train", "spacy"]
_TITLES = {"train": "PyTorch", "spacy": "spaCy"}
_PACKAGES: dict[Extra, tuple[str, ...]] = {
    "train": ("torch", "transformers", "peft", "accelerate", "seqeval"),
    "spacy": ("spacy",),
}


class MissingExtraError(BionerError):
    def __init__(self, extra: Extra, subject: str) -> None:
        super().__init__(
            f"{subject} needs {_TITLES[extra]}, which a light installation leaves out. To add it, "
            f'run pip install "bioner-workbench[{extra}]", and start again.'
        )


def is_installed(extra: Extra) -> bool:
    """It imports nothing."""
    return all(map(find_spec, _PACKAGES[extra]))


def require(extra: Extra, subject: str) -> None:
    if not is_installed(extra):
        raise MissingExtraError(extra, subject)


@contextmanager
def missing_extras_explained(subject: str) -> Iterator[None]:
    """For code that imports an extra's packages only on some of its paths."""
    try:
        yield
    except ModuleNotFoundError as error:
        for extra, packages in _PACKAGES.items():
            if (error.name or "").partition(".")[0] in packages:
                raise MissingExtraError(extra, subject) from None
        raise
