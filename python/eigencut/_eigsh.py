"""Eigenpairs of symmetric matrices."""

from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from . import _arguments, _native
from ._graph import Graph
from ._shift import Pairs, nearest

_WHICH = {"largest": "LA", "smallest": "SA", "magnitude": "LM"}
# The least that rounding lets the solver promise for every matrix.
_FINEST = 1e-12


@overload
def eigsh(
    A: Any, k: int = 6, *args: Any, return_eigenvectors: Literal[False], **options: Any
) -> NDArray[np.float64]: ...
@overload
def eigsh(A: Any, k: int = 6, *args: Any, **options: Any) -> Pairs: ...
def eigsh(  # type: ignore[misc]
    A: Any,
    k: int = 6,
    M: Any = None,
    sigma: float | None = None,
    which: Literal["LA", "SA", "LM", "SM", "largest", "smallest", "magnitude"] | None = None,
    v0: ArrayLike | None = None,
    ncv: int | None = None,
    maxiter: int | None = None,
    tol: float = 1e-8,
    return_eigenvectors: bool = True,
    *,
    random_state: _arguments.Seed = None,
    n_jobs: int | None = None,
) -> Pairs | NDArray[np.float64]:
    """Find k eigenpairs of a real symmetric matrix, with every copy of a repeated eigenvalue.

    Unlike SciPy's function, it finds the largest by default, and returns the wanted end first.

    Parameters
    ----------
    A : SciPy sparse matrix or array, dense array, LinearOperator, or Graph
        A Graph stands for its adjacency matrix.
    k : int
        From 1 to the number of rows.
    M : matrix, optional
        Solves Av = λMv. It must be diagonal and positive, as a matrix of degrees is.
    sigma : float, optional
        Finds the eigenvalues nearest to it. As in SciPy, `which` then refers to 1/(λ − sigma), and is "LM" by default.
    which : "LA", "SA", "LM" or "SM"
        The "largest", the "smallest", those of largest "magnitude", or those nearest to 0.
    v0 : array of shape (n,), optional
        A vector to start from. Eigenvectors that it has no part of are found too.
    ncv : int, optional
        Not used.
    tol : float
        Each residual ‖Av − λv‖ is measured, and is at most tol·‖A‖. Down to rounding, which is 2e-13·‖A‖, it is
        also at most √tol·|λ|, so that a small eigenvalue has correct digits. 0 is 1e-12.
    maxiter : int, optional
        The most passes over the matrix, after which ConvergenceError is raised. The default is 50,000.

    Returns
    -------
    values : ndarray of shape (k,)
    vectors : ndarray of shape (n, k)
        Orthonormal columns, under `M` if there is one. The largest entry of each is positive. They are left out if
        `return_eigenvectors` is false.

    Examples
    --------
    >>> eigsh(np.diag([3.0, -5.0, 3.0, 1.0]), 2)[0].round(9).tolist()
    [3.0, 3.0]
    """
    end = _WHICH.get(str(which), which) or ("LA" if sigma is None else "LM")
    if end not in ("LA", "SA", "LM", "SM") or (end == "SM" and sigma is not None):
        raise ValueError(f"which must be 'LA', 'SA', 'LM' or, without sigma, 'SM', not {which!r}")
    if sigma is not None and not np.isfinite(sigma):
        raise ValueError(f"sigma must be finite, not {sigma}")
    matrix = _symmetric(A)
    scale = None if M is None else _inverse_root(M, matrix.shape)
    if scale is not None:
        both = sparse.linalg.aslinearoperator(scale) if isinstance(matrix, LinearOperator) else scale
        matrix = both @ matrix @ both
    start = None if v0 is None else np.ascontiguousarray(_arguments.reals("v0", v0), float).ravel()
    if start is not None and not (np.isfinite(start).all() and start.any()):
        raise ValueError("v0 must be finite, and not all zeros")
    count, accuracy, threads = _arguments.whole("k", k), float(tol) or _FINEST, _arguments.threads(n_jobs)
    passes = None if maxiter is None else _arguments.whole("maxiter", maxiter)
    fixed = {"seed": _arguments.seed(random_state), "maxiter": passes, "v0": start}

    def solve(operator: Any, which: str, k: int = count, tol: float = accuracy) -> Pairs:
        return _native.eigsh(_native_form(operator), fixed | {"k": k, "which": which, "tol": tol}, threads)

    if sigma is None and end != "SM":
        values, vectors = solve(matrix, end)
    else:
        values, vectors = nearest(matrix, float(sigma or 0), "LM" if end == "SM" else end, count, accuracy, solve)
    return (values, vectors if scale is None else scale @ vectors) if return_eigenvectors else values


def _symmetric(A: Any) -> Any:
    """Sorted rows, or an operator that two random vectors show to be symmetric. The solver checks rows itself."""
    if isinstance(A, LinearOperator):
        if A.shape[0] != A.shape[1] or np.dtype(A.dtype).kind == "c":
            raise ValueError(f"the operator must be square and real, but is {A!r}")
        x, y = np.random.default_rng(0).normal(size=(2, A.shape[0]))
        images = A @ x, A @ y
        if abs(y @ images[0] - x @ images[1]) > 1e-5 * np.linalg.norm(images):
            raise ValueError("the operator is not symmetric")
        return A
    rows = A.to_scipy() if isinstance(A, Graph) else _arguments.square_rows(A)
    if rows.dtype == np.float32 and rows.nnz and abs(rows - rows.T).max() <= 1e-6 * abs(rows).max():
        # Single precision leaves more asymmetry than the solver, which works in double, takes for rounding.
        rows = _arguments.square_rows((rows.astype(float) + rows.T) / 2)
    return rows


def _inverse_root(M: Any, shape: tuple[int, int]) -> Any:
    rows = _arguments.square_rows(M)
    diagonal = rows.diagonal().astype(float)
    if rows.shape != shape or rows.count_nonzero() != len(diagonal) or not (diagonal > 0).all():
        raise ValueError("M must be diagonal and positive, and have the shape of A")
    return sparse.csr_array(sparse.diags(diagonal**-0.5))


def _native_form(matrix: Any) -> Any:
    if isinstance(matrix, LinearOperator):
        return matrix.shape[0], lambda block: np.ascontiguousarray(_product(matrix, block), float).ravel()
    rows = _arguments.sorted_rows(matrix)
    return rows.indptr.astype(np.uint64), rows.indices.astype(np.uint32), np.ascontiguousarray(rows.data, float)


def _product(operator: Any, block: NDArray[np.float64]) -> NDArray[Any]:
    """SciPy's solver gives an operator flat vectors, and many are written for nothing else."""
    return np.column_stack([operator.matvec(np.ascontiguousarray(vector)) for vector in block.T])
