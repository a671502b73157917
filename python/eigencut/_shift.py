"""The eigenpairs nearest to a shift σ."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, splu

from ._native import ConvergenceError

Pairs: TypeAlias = tuple[NDArray[np.float64], NDArray[np.float64]]
Solve: TypeAlias = Callable[..., Pairs]


def nearest(A: Any, sigma: float, which: str, k: int, tol: float, solve: Solve) -> Pairs:
    """`which` refers to 1/(λ − σ), and `solve(matrix, which, k, tol)` finds pairs at one end of a spectrum."""
    if which == "LM" and (pairs := _from_an_end(A, sigma, tol, solve)):
        return pairs
    norm = abs(solve(A, "LM", 1, 1e-2)[0][0])
    for basis in _subspaces(A, sigma, which, k, norm, solve):
        # Rayleigh-Ritz takes the pairs back to A, where their residuals are measured.
        basis = np.linalg.qr(basis)[0]
        image = np.column_stack([A @ vector for vector in basis.T])
        values, rotation = np.linalg.eigh(basis.T @ image)
        residuals = np.linalg.norm(image @ rotation - basis @ rotation * values, axis=0)
        offsets = values - sigma
        is_far = {"LM": np.zeros(len(values), bool), "LA": offsets < 0, "SA": offsets > 0}[which]
        # A Ritz value within the spectrum may belong to no eigenvalue, but one lies within its residual.
        order = np.lexsort((np.where(is_far, -1, 1) * np.hypot(offsets, residuals), is_far))[:k]
        if (residuals[order] <= tol * norm).all():
            vectors = basis @ rotation[:, order]
            return values[order], vectors * np.sign(vectors[abs(vectors).argmax(axis=0), range(k)])
    raise ConvergenceError(f"not converged: the pairs nearest to {sigma} did not reach tol={tol}")


def _from_an_end(A: Any, sigma: float, tol: float, solve: Solve) -> Pairs | None:
    """If σ lies outside the spectrum, as it does for a Laplacian, nothing need be inverted. The diagonal lies inside."""
    diagonal = A.diagonal() if sparse.issparse(A) else np.array([sigma])
    for end, side in ("SA", 1), ("LA", -1):
        if (side * (diagonal - sigma) >= 0).all():
            values, vectors = solve(A, end)
            # Those that are left lie beyond the last one found.
            if side * (values[-1] - sigma) >= abs(values[0] - sigma) - tol * abs(values).max():
                order = np.argsort(abs(values - sigma), kind="stable")
                return values[order], vectors[:, order]
    return None


def _subspaces(A: Any, sigma: float, which: str, k: int, norm: float, solve: Solve) -> Iterator[NDArray[np.float64]]:
    """Bases that should hold the wanted vectors, one attempt after another."""
    n = A.shape[0]
    if isinstance(A, LinearOperator):
        if which != "LM":
            raise ValueError("with sigma, an operator takes only which='LM'; pass its matrix")
        # The least eigenvalues of (A − σ)² mix σ + d with σ − d, and one product more parts them.
        shifted = LinearOperator(A.shape, lambda x: A @ x - sigma * x, dtype=float)
        vectors = solve(shifted @ shifted, "SA", k, 1e-12)[1]
        yield vectors
        yield np.column_stack([vectors, *(shifted @ vector for vector in vectors.T)])
        return
    # If σ is an eigenvalue, or all but one, the inverse has no digits left for the others. Then the pole moves aside. It is
    # never σ itself, since SuperLU can crash where zeros on the diagonal make the pattern singular.
    probe = np.random.default_rng(0).normal(size=n)
    for aside in 1e-13, 1e-6, -1e-4:
        try:
            factors = splu(sparse.csc_matrix(A - (sigma + aside * (norm or 1)) * sparse.identity(n), dtype=float))
        except RuntimeError:
            continue
        # A solve loses as many digits as the condition number has, so no more can be asked of the inverse.
        if (condition := norm * np.linalg.norm(factors.solve(probe))) < 1e8:
            inverse = LinearOperator(A.shape, factors.solve, dtype=float)
            basis = solve(inverse, which, min(2 * k + 2, n), max(1e-13 * condition, 1e-12))[1]
            # Where the nearest are wanted, each step of inverse iteration gains digits.
            for _ in range(20 if which == "LM" else 1):
                yield basis
                basis = np.linalg.qr(factors.solve(basis))[0]
