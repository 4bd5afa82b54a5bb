"""Sums over long arrays, a block at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

# Short enough that a formula's intermediate arrays stay in the processor's cache. That keeps the
# cost per row the same, and the memory small, however many rows there are.
BLOCK = 8192


def summed(function: Callable[..., tuple[Any, ...]], *arrays: Any) -> list[Any]:
    """Add up each of the sums that `function` returns, over blocks of the arrays' last axis."""
    length = max(array.shape[-1] for array in arrays if np.ndim(array))
    sliced = [bool(np.ndim(array)) for array in arrays]
    parts = [
        function(*(a[..., i : i + BLOCK] if s else a for a, s in zip(arrays, sliced, strict=True)))
        for i in range(0, length, BLOCK)
    ]
    return [sum(column) for column in zip(*parts, strict=True)]
