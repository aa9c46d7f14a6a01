"""Saying why training failed, and what to try."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from bioner_core.errors import ModelError


@contextmanager
def failures_explained() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        advice = "Lower batch_subwords, or train with LoRA or QLoRA."
        raise ModelError(f"The GPU ran out of memory. {advice}") from error
    except (OSError, RuntimeError, MemoryError) as error:
        # PyTorch wraps a failed write, and a failed allocation, in errors of its own.
        codes = (getattr(cause, "errno", None) for cause in (error, error.__context__))
        if any(code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) for code in codes):
            raise ModelError("The disk is full. Free some space, and resume.") from error
        if isinstance(error, MemoryError) or "DefaultCPUAllocator" in str(error):
            raise ModelError("The computer ran out of memory. Lower batch_subwords.") from error
        raise
