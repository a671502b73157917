"""Eigenpairs of symmetric matrices."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _arguments, _native
from ._graph import Graph


def eigsh(
    A: Any,
    k: int = 6,
    *,
    which: Literal["LA", "SA", "LM", "largest", "smallest", "magnitude"] = "LA",
    tol: float = 1e-8,
    maxiter: int | None = None,
    random_state: _arguments.Seed = None,
    n_jobs: int | None = None,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Find k eigenpairs of a real symmetric matrix, with every copy of a repeated eigenvalue.

    Unlike SciPy's function, it finds the largest by default, and returns the wanted end first.

    Parameters
    ----------
    A : SciPy sparse matrix or array, dense array, or Graph
        A Graph stands for its adjacency matrix.
    k : int
        From 1 to the number of rows.
    which : "LA", "SA" or "LM"
        The "largest", the "smallest", or those of largest "magnitude".
    tol : float
        Each residual ‖Av − λv‖ is measured, and is at most tol·‖A‖. Down to rounding, which is 2e-13·‖A‖, it is
        also at most √tol·|λ|, so that a small eigenvalue has correct digits.
    maxiter : int, optional
        The most passes over the matrix, after which ConvergenceError is raised. The default is 50,000.

    Returns
    -------
    values : ndarray of shape (k,)
    vectors : ndarray of shape (n, k)
        Orthonormal columns. The largest entry of each is positive.

    Examples
    --------
    >>> eigsh(np.diag([3.0, -5.0, 3.0, 1.0]), 2)[0].round(9).tolist()
    [3.0, 3.0]
    """
    rows = A.to_scipy() if isinstance(A, Graph) else _arguments.square_rows(A)
    if rows.dtype == np.float32 and rows.nnz and abs(rows - rows.T).max() <= 1e-6 * abs(rows).max():
        # Single precision leaves more asymmetry than the solver, which works in double, takes for rounding.
        rows = _arguments.square_rows((rows.astype(float) + rows.T) / 2)
    wanted = {
        "k": _arguments.whole("k", k),
        "which": str(which),
        "tol": float(tol),
        "seed": _arguments.seed(random_state),
        "maxiter": None if maxiter is None else _arguments.whole("maxiter", maxiter),
    }
    arrays = rows.indptr.astype(np.uint64), rows.indices.astype(np.uint32), np.ascontiguousarray(rows.data, float)
    return _native.eigsh(arrays, wanted, _arguments.threads(n_jobs))
