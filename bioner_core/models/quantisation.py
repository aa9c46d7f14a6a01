"""Matrices as 8-bit integers, without losing what a short training changed in them.

A matrix `name` is stored as int8, with a float scale for each row under `name.scale`. That is what
a CPU multiplies by. What rounding left over is under `name.residual`, in 127ths of a step, so that
PyTorch, and so the next training, has the matrix as it was trained.
"""

import zlib
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Tensors = dict[str, Array]

SHAPES_TENSOR = "word_shapes.weight"
SCALE, RESIDUAL = ".scale", ".residual"

# x86 processors without VNNI add pairs of 8-bit products in 16 bits. Weights within ±63 cannot
# overflow that, so an old laptop gets the same answers as a new one, and at full speed.
_LARGEST_MULTIPLIED = 63
_LARGEST_LOOKED_UP = 127
_PARTS_OF_A_STEP = 127
# Weights that bear no relation to the grid are, in the mean square, 1/12 of a step away from it.
# Below this, rounding to the nearest would undo over 2% of the change since they were last on it.
_NEAR_THE_GRID = 0.0822


def quantised(tensors: Tensors) -> Tensors:
    """The tensors as they are stored: large matrices in int8, and the rest unchanged."""
    stored = {}
    for name, tensor in tensors.items():
        looked_up = "embeddings" in name or name == SHAPES_TENSOR
        if tensor.ndim != 2 or (looked_up and "word_embeddings" not in name):
            stored[name] = tensor
            continue
        largest = _LARGEST_LOOKED_UP if looked_up else _LARGEST_MULTIPLIED
        scale = np.maximum(np.abs(tensor).max(axis=1), 1e-8) / largest
        steps = tensor / scale[:, None]
        rounded = _rounded(steps, seed=zlib.crc32(name.encode()))
        residual = np.rint((steps - rounded) * _PARTS_OF_A_STEP)
        stored[name], stored[name + SCALE] = rounded.astype(np.int8), scale.astype(np.float32)
        if residual.any():
            stored[name + RESIDUAL] = residual.astype(np.int8)
    return stored


def dequantised(stored: Tensors) -> Tensors:
    return {name: matrix(stored, name) for name in stored if not name.endswith((SCALE, RESIDUAL))}


def matrix(stored: Tensors, name: str) -> Array:
    """One tensor, as floats."""
    if name + SCALE not in stored:
        return stored[name]
    steps = stored[name].astype(np.float32)
    if name + RESIDUAL in stored:
        steps += stored[name + RESIDUAL] / np.float32(_PARTS_OF_A_STEP)
    floats: Array = steps * stored[name + SCALE][:, None]
    return floats


def _rounded(steps: Array, *, seed: int) -> Array:
    """Whole numbers that keep the matrix's effect, however little it has moved off the grid.

    A fine-tune starts on its base's grid, and most of its updates are under half a step, so the
    nearest number is the one it started from. Such a matrix is rounded stochastically: a weight
    that moved a tenth of a step goes a whole step one time in ten.
    """
    nearest: Array = np.rint(steps)
    if np.mean(np.square(steps - nearest)) >= _NEAR_THE_GRID:
        return nearest
    # RandomState, since NumPy promises never to change its numbers.
    chance = np.random.RandomState(seed).randint(_PARTS_OF_A_STEP, size=steps.shape, dtype=np.int16)
    rounded: Array = (np.rint(steps * _PARTS_OF_A_STEP) + chance) // _PARTS_OF_A_STEP
    return rounded
