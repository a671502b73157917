"""Arguments that several functions share."""

import os
import sys
import warnings
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from . import EigencutWarning

Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None


def is_a(value: object, module: str, name: str) -> bool:
    """A library that has not been imported has no instances."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def warn(message: str) -> None:
    """At the caller's line. Python shows a warning once for each line, so at one of ours it would hide repeats."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, EigencutWarning, stacklevel=level)


def whole(name: str, value: Any, least: int = 1) -> int:
    """Counts may be written as 1e6."""
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not is_whole or not least <= int(value) < 2**64:
        raise ValueError(f"{name} must be a whole number from {least} to 2**64 - 1, not {value!r}")
    return int(value)


def seed(random_state: Seed) -> int:
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(8), "little")
    return 0 if random_state is None else whole("random_state", random_state, least=0)


def threads(n_jobs: int | None) -> int:
    """The native module takes 0 for one on each core."""
    if n_jobs is None or n_jobs == -1:
        return 0
    if not isinstance(n_jobs, Integral) or n_jobs == 0 or n_jobs > 4096:
        raise ValueError(f"n_jobs must be None, negative, or from 1 to 4096, not {n_jobs!r}")
    return int(n_jobs) if n_jobs > 0 else max(1, (os.cpu_count() or 1) + 1 + int(n_jobs))


def shape(values: Any) -> tuple[int, ...]:
    return tuple(values.shape) if hasattr(values, "shape") else np.asarray(values).shape


def reals(name: str, values: Any) -> NDArray[Any]:
    array = np.asarray(np.ma.filled(values, 0) if np.ma.isMaskedArray(values) else values)
    if array.dtype.kind not in "biufO":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    try:
        return array if array.dtype.kind in "biu" or array.dtype == np.float32 else array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from None


def square_rows(matrix: Any, advice: str = "") -> sparse.csr_array:
    if _is_matrix(matrix) and (len(shape := np.shape(matrix)) != 2 or shape[0] != shape[1]):
        raise ValueError(f"the matrix must be square, but its shape is {shape}{advice}")
    return sorted_rows(matrix)


def _is_matrix(matrix: Any) -> bool:
    return sparse.issparse(matrix) or hasattr(matrix, "__array__") or isinstance(matrix, list | tuple)


def sorted_rows(matrix: Any) -> sparse.csr_array:
    """Rows without repeats. They may share the caller's arrays, which are never changed."""
    if not _is_matrix(matrix):
        raise TypeError(f"expected a sparse matrix, an array or a graph, not {type(matrix).__name__}")
    if len(shape := np.shape(matrix)) != 2:
        raise ValueError(f"a matrix has two dimensions, but this shape is {shape}")
    if max(shape) >= 2**32 - 1:
        raise ValueError(f"the matrix may have at most {2**32 - 2} rows")
    rows = sparse.csr_array(matrix if sparse.issparse(matrix) else reals("the matrix", matrix))
    rows.data = reals("the matrix", rows.data)
    rows.check_format()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows
