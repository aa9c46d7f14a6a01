import numpy as np

from bioner_core.models.quantisation import Array


def linear(rows: Array, weight: Array, bias: Array) -> Array:
    """Not a BLAS product, whose idle threads would spin on the cores that the encoder needs."""
    outputs: Array = np.einsum("ri,oi->ro", rows, weight) + bias
    return outputs
