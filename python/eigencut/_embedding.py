"""Laplacian eigenmaps, with scikit-learn's names."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from . import _arguments, _native
from ._affinity import PRECOMPUTED, Affinity, affinities, doubt_gamma, table, takes_gamma
from ._graph import Graph


def spectral_embedding(
    adjacency: Any,
    *,
    n_components: int = 8,
    eigen_solver: str | None = None,
    random_state: _arguments.Seed = None,
    eigen_tol: float | Literal["auto"] = "auto",
    norm_laplacian: bool = True,
    drop_first: bool = True,
    n_jobs: int | None = None,
) -> NDArray[np.floating[Any]]:
    """The first eigenvectors of a graph's Laplacian, as coordinates.

    Parameters
    ----------
    adjacency : anything that Graph takes
    n_components : int
        The number of columns.
    eigen_solver : str or None
        Not used.
    eigen_tol : float or "auto"
        As `tol` in `eigsh`. "auto" and 0 are 1e-8.
    norm_laplacian : bool
        Whether the vectors are those of the normalised Laplacian, with each row divided by the root of its degree.
    drop_first : bool
        Whether to leave out the first, which is constant if the graph is connected.

    Examples
    --------
    >>> path = np.eye(3, k=1) + np.eye(3, k=-1)
    >>> abs(spectral_embedding(path, n_components=1).ravel()).round(3).tolist()
    [0.707, 0.0, 0.707]
    """
    count = _arguments.whole("n_components", n_components) + bool(drop_first)
    tol, seed = 1e-8 if eigen_tol in ("auto", 0) else float(eigen_tol), _arguments.seed(random_state)
    graph = Graph(adjacency, n_jobs=n_jobs)._core
    if graph.kind[0] == "directed":
        raise ValueError("a directed graph has no Laplacian eigenmap; SpectralClustering gives it an embedding_")
    vectors = _native.eigenmap(graph, count, bool(norm_laplacian), tol, seed, _arguments.threads(n_jobs))
    return _in_precision_of(adjacency, vectors[:, bool(drop_first) :])


def _in_precision_of(data: Any, values: NDArray[Any]) -> NDArray[np.floating[Any]]:
    return values.astype(np.float32 if getattr(data, "dtype", None) == np.float32 else np.float64, copy=False)


class SpectralEmbedding(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Coordinates for points or nodes from `spectral_embedding`, in place of scikit-learn's estimator.

    Parameters
    ----------
    n_components : int
        The number of coordinates.
    affinity : str or callable
        As in `SpectralClustering`, but a function is given all of `X`, and returns the matrix.
    gamma : float or None
        That of the kernel. None is 1 over the number of features.
    n_neighbors : int or None
        None is a tenth of the points, as in scikit-learn, but 20 with "adaptive". Large sets need far fewer than a tenth.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        In single precision if `X` is.
    affinity_matrix_ : array or sparse matrix of shape (n_samples, n_samples)
    n_neighbors_ : int
        Only with "nearest_neighbors".
    gamma_ : float
        Only with a kernel that has one.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        affinity: Affinity = "nearest_neighbors",
        gamma: float | None = None,
        random_state: _arguments.Seed = None,
        eigen_solver: str | None = None,
        eigen_tol: float | Literal["auto"] = "auto",
        n_neighbors: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.affinity = affinity
        self.gamma = gamma
        self.random_state = random_state
        self.eigen_solver = eigen_solver
        self.eigen_tol = eigen_tol
        self.n_neighbors = n_neighbors
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: object = None) -> "SpectralEmbedding":
        """Embed `X`. `y` is not used."""
        neighbors = None if self.n_neighbors is None else _arguments.whole("n_neighbors", self.n_neighbors)
        if self.affinity == "nearest_neighbors":
            neighbors = self.n_neighbors_ = neighbors or max(sum(_arguments.shape(X)[:1]) // 10, 2)
        doubt_gamma(self.gamma, self.affinity)
        if callable(self.affinity):
            self._affinities = affinities(self, self.affinity(X), "precomputed", None, "euclidean", {})
            self.n_features_in_ = np.shape(X)[1]
        else:
            self._affinities = affinities(self, X, self.affinity, neighbors, "euclidean", {"gamma": self.gamma})
        if takes_gamma(self.affinity):
            self.gamma_ = 1 / self.n_features_in_ if self.gamma is None else self.gamma
        vectors = spectral_embedding(
            self._affinities.graph,
            n_components=self.n_components,
            random_state=self.random_state,
            eigen_tol=self.eigen_tol,
            n_jobs=self.n_jobs,
        )
        self.embedding_ = _in_precision_of(X if self._affinities.points is None else self._affinities.points, vectors)
        return self

    def fit_transform(self, X: Any, y: object = None) -> NDArray[np.floating[Any]]:
        """Fit, and return `embedding_`."""
        return self.fit(X).embedding_

    @available_if(lambda self: isinstance(self.affinity, str) and self.affinity not in PRECOMPUTED)  # type: ignore[untyped-decorator]
    def transform(self, X: Any) -> NDArray[np.floating[Any]]:
        """Coordinates for new points: a mean of those of their nearest fitted points, in which the nearer count for more."""
        check_is_fitted(self)
        fitted, threads = self._affinities, _arguments.threads(self.n_jobs)
        new, rows = fitted.new_points(self, X), self.embedding_.astype(float).ravel()
        means = _native.interpolate((table(fitted.points), rows), new, {"metric": fitted.search["metric"]}, threads)
        return means.reshape(-1, self.embedding_.shape[1]).astype(self.embedding_.dtype)

    @property
    def affinity_matrix_(self) -> Any:
        """The weights between the points."""
        return self._affinities.to_matrix()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.input_tags.pairwise = True, self.affinity in PRECOMPUTED
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
