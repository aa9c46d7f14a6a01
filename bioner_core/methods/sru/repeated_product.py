"""Multiplying by the same matrix at every step of a loop, with one gradient for all the steps."""

from typing import Any

import torch
from torch import Tensor

# Each step's input, and the gradient of its output.
_Factors = list[tuple[Tensor, Tensor]]


class RepeatedProduct:
    """`inputs @ matrix`, where a step has only a few rows of inputs.

    Autograd would make a gradient as large as the matrix at each step, and add them up.
    """

    def __init__(self, matrix: Tensor) -> None:
        self._matrix = matrix.detach().contiguous()
        self._factors: _Factors = []
        # Every step depends on this, so its backward pass runs after all of theirs.
        self._link = _AllSteps.apply(matrix, self._factors)

    def __call__(self, inputs: Tensor) -> Tensor:
        product: Tensor = _OneStep.apply(inputs, self._link, self._matrix, self._factors)
        return product


class _OneStep(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, inputs: Tensor, _link: Tensor, matrix: Tensor, factors: _Factors
    ) -> Tensor:
        context.save_for_backward(inputs, matrix)
        context.factors = factors
        return inputs @ matrix

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, None, None, None]:
        inputs, matrix = context.saved_tensors
        context.factors.append((inputs, gradient))
        return gradient @ matrix.mT if context.needs_input_grad[0] else None, None, None, None


class _AllSteps(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: Tensor, factors: _Factors) -> Tensor:
        context.factors = factors
        return matrix.new_zeros(())

    @staticmethod
    def backward(context: Any, _gradient: Tensor) -> tuple[Tensor, None]:
        steps = zip(*context.factors, strict=True)
        inputs, gradients = (torch.cat(rows, dim=-2) for rows in steps)
        context.factors.clear()
        return inputs.mT @ gradients, None
