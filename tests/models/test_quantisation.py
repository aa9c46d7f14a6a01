import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_core.models.quantisation import RESIDUAL, SCALE, dequantised, quantised

NAME = "dense.weight"


def on_the_grid(seed=0, shape=(384, 384)):
    """A matrix as a stored base has it, and the size of each row's step."""
    matrix = np.random.default_rng(seed).normal(size=shape).astype(np.float32)
    stored = quantised({NAME: matrix})
    return multiplied(stored), stored[NAME + SCALE][:, None]


def multiplied(stored):
    """The matrix that a CPU runs."""
    return stored[NAME] * stored[NAME + SCALE][:, None]


@given(st.integers(0, 2**32 - 1), st.sampled_from([0, 0.01, 0.2, 3]))
def test_stored_matrices_come_back_whole_and_cannot_overflow_without_vnni(seed, update_steps):
    base, step = on_the_grid(seed, (8, 50))
    matrix = base + update_steps * step * np.random.default_rng(seed + 1).normal(size=base.shape)
    stored = quantised({NAME: matrix.astype(np.float32)})
    assert 2 * 255 * int(np.abs(stored[NAME]).max()) <= np.iinfo(np.int16).max
    error = np.abs(dequantised(stored)[NAME] - matrix)
    assert (error <= stored[NAME + SCALE][:, None] / 250 + 1e-6).all()


@pytest.mark.parametrize("update_steps", [0.03, 0.1, 0.3, 0.5, 2])
def test_the_matrix_that_a_cpu_runs_keeps_an_update_of_any_size(update_steps):
    base, step = on_the_grid()
    update = update_steps * step * np.random.default_rng(1).normal(size=base.shape)
    kept = multiplied(quantised({NAME: (base + update).astype(np.float32)})) - base
    assert (kept * update).sum() / (update * update).sum() == pytest.approx(1, abs=0.05)


def test_a_matrix_that_was_not_trained_is_stored_as_it_was():
    base, _ = on_the_grid()
    stored = quantised({NAME: base})
    assert NAME + RESIDUAL not in stored
    np.testing.assert_allclose(multiplied(stored), base, rtol=1e-6)


def test_updates_add_up_over_many_stages():
    base, step = on_the_grid()
    matrix, update = base, 0.05 * step * np.random.default_rng(1).normal(size=base.shape)
    for _ in range(10):
        matrix = dequantised(quantised({NAME: (matrix + update).astype(np.float32)}))[NAME]
    assert np.abs((matrix - base - 10 * update) / step).max() < 0.05
