"""From what an estimator is given to a graph, by scikit-learn's `affinity`."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.metrics.pairwise import KERNEL_PARAMS, PAIRWISE_KERNEL_FUNCTIONS, pairwise_kernels
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.validation import validate_data

from . import _arguments, _native
from ._arguments import is_a
from ._frames import Frame, wrapped
from ._graph import Graph

Affinity: TypeAlias = str | Callable[..., float]
PRECOMPUTED = ("precomputed", "precomputed_nearest_neighbors")
_NAMES = ("adaptive", "nearest_neighbors", *PRECOMPUTED, *PAIRWISE_KERNEL_FUNCTIONS)


@dataclass
class Affinities:
    """The graph, and what it was made from. `matrix` is None where the graph says as much."""

    graph: Graph
    matrix: Any = None
    points: Any = None
    neighbors: _native.Neighbors | None = None
    search: dict[str, object] = field(default_factory=dict)
    has_ones_on_diagonal: bool = False
    # Of a table that has more than coordinates: their titles, and its attributes.
    titles: list[str] | None = None
    attributes: "_native._Attributes | None" = None

    def to_matrix(self) -> Any:
        if self.matrix is not None:
            return self.matrix
        matrix = self.graph.to_scipy()
        return matrix + sparse.identity(matrix.shape[0], format="csr") if self.has_ones_on_diagonal else matrix

    def new_points(self, estimator: Any, X: Any) -> Any:
        """Points with the same coordinates as those that were fitted, as the native code takes them."""
        if self.points is None:
            raise ValueError("this needs a model that was fitted to points, and this one was fitted to a graph")
        if self.titles and isinstance(frame := wrapped(X, estimator.n_jobs), Frame):
            X = frame.points(self.titles).values
        return table(checked(estimator, X, reset=False))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"neighbors": None}


def is_graph(X: Any) -> bool:
    """Whether it cannot be an array of points."""
    is_object = isinstance(X, str | bytes | os.PathLike | Graph) or is_a(X, "networkx", "Graph")
    return is_object or is_a(X, "igraph", "Graph") or (isinstance(X, Frame) and X.contents == "edges")


def is_square(X: Any) -> bool:
    """Whether it is taken for a matrix, where nothing says what it is."""
    if isinstance(X, Frame):
        if " or " in X.contents:
            raise ValueError(f"the table could hold {X.contents}; pass affinity='precomputed' or affinity='adaptive'")
        return X.contents in ("matrix", "square")
    shape = _arguments.shape(X)
    return len(shape) == 2 and shape[0] == shape[1]


def checked(estimator: Any, X: Any, *, reset: bool) -> Any:
    """Points as floats. As in scikit-learn, the estimator learns or checks the number and the names of the features."""
    X = validate_data(
        estimator,
        X,
        reset=reset,
        accept_sparse="csr",
        dtype=[np.float64, np.float32],
        ensure_min_samples=1 + reset,
        ensure_all_finite=False,
    )
    if sparse.issparse(X) and not np.isfinite(X.data).all():
        raise ValueError("X contains NaN or infinity")
    return X


def fitted_points(estimator: Any, X: Any) -> tuple[Any, NDArray[Any] | None, dict[str, Any]]:
    """The points, their names, and what else `Affinities` keeps of a table."""
    if not isinstance(X, Frame):
        return checked(estimator, X, reset=True), np.array(X.index) if is_a(X, "pandas", "DataFrame") else None, {}
    numbers = X.points()
    points = checked(estimator, numbers.values, reset=True)
    if numbers.is_whole:
        validate_data(estimator, X.table, skip_check_array=True)
    return (
        points,
        numbers.names,
        {"titles": None if numbers.is_whole else numbers.titles, "attributes": numbers.attributes},
    )


def table(points: Any) -> Any:
    """Points as the native code takes them. Sparse ones stay so."""
    if not sparse.issparse(points):
        return np.ascontiguousarray(points)
    entries = points.tocoo()
    if max(entries.shape) >= 2**32:
        raise ValueError(f"a table may have up to {2**32 - 1} rows and columns, not the shape {entries.shape}")
    return entries.shape, entries.row.astype(np.uint32), entries.col.astype(np.uint32), entries.data.astype(np.float64)


def takes_gamma(affinity: Affinity) -> bool:
    return not callable(affinity) and "gamma" in KERNEL_PARAMS.get(affinity, ())


def doubt_gamma(gamma: float | None, affinity: Affinity) -> None:
    if gamma is not None and not takes_gamma(affinity):
        _arguments.warn(f"gamma has no part in affinity={affinity!r}; leave it out, or pass affinity='rbf'")


def affinities(
    estimator: Any, X: Any, affinity: Affinity, neighbors: int | None, metric: str, kernel: dict[str, Any]
) -> Affinities:
    """`neighbors` counts the point itself, as in scikit-learn, except with "adaptive"."""
    n_jobs = estimator.n_jobs
    X = wrapped(X, n_jobs)
    kind: dict[str, Any] = {name: getattr(estimator, name, False) for name in ("directed", "signed")}
    if not (callable(affinity) or affinity in _NAMES):
        raise ValueError(f"affinity must be a function or one of {', '.join(map(repr, _NAMES))}, not {affinity!r}")
    if affinity == "precomputed":
        graph = Graph(X, n_jobs=n_jobs, **kind)
        vars(estimator).pop("feature_names_in_", None)
        estimator.n_features_in_ = graph.n_nodes
        if isinstance(X, Frame):
            return Affinities(graph, X.table if X.table.shape == (graph.n_nodes,) * 2 and not is_graph(X) else None)
        return Affinities(graph, None if is_graph(X) else X)
    if any(kind.values()):
        raise ValueError(f"directed and signed need a graph or its matrix, and not affinity={affinity!r}")
    if is_graph(X):
        raise ValueError(
            f"affinity={affinity!r} needs an array; for a graph or a table of edges, pass affinity='precomputed'"
        )

    X, names, kept = fitted_points(estimator, X.table if isinstance(X, Frame) and affinity in PRECOMPUTED else X)
    search: dict[str, object] = {"metric": "cosine" if affinity == "cosine" else metric}
    others = (10 if neighbors is None else neighbors) - 1
    if affinity in ("adaptive", "nearest_neighbors"):
        is_plain = affinity == "nearest_neighbors"
        search |= {"neighbors": others if is_plain else neighbors, "unweighted": is_plain}
        found = _native.Neighbors(table(X), search, _arguments.threads(n_jobs))
        return Affinities(Graph._of(found.graph, names), None, X, found, search, is_plain, **kept)

    if affinity == "precomputed_nearest_neighbors":
        chosen = (
            NearestNeighbors(n_neighbors=others + 1, metric="precomputed", n_jobs=n_jobs).fit(X).kneighbors_graph(X)
        )
        matrix = (chosen + chosen.T) / 2
    else:
        matrix = pairwise_kernels(X, metric=affinity, filter_params=True, **kernel)
        if matrix.min() < 0:
            _arguments.warn("the kernel has negative values, which count as 0")
    graph = Graph(matrix if matrix.min() >= 0 else np.maximum(matrix, 0), n_jobs=n_jobs)
    return Affinities(
        Graph._of(graph._core, names), matrix, None if affinity in PRECOMPUTED else X, None, search, **kept
    )
