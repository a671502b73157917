"""Spectral clustering, with scikit-learn's names."""

import json
from collections.abc import Iterable
from numbers import Real
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from . import _affinity, _arguments, _compare, _frames, _labels, _native, _report
from ._affinity import PRECOMPUTED, Affinities, Affinity
from ._extract import extract
from ._graph import Graph


class SpectralClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Spectral clustering of points or of a graph, in place of scikit-learn's.

    Parameters
    ----------
    n_clusters : int or "auto"
        The number of clusters. "auto" chooses it from the data.
    affinity : str, callable or None
        How `X` becomes a graph. None is "rbf" for an array with `gamma`, "precomputed" for a graph or a square array,
        and otherwise "adaptive". A data frame may hold edges, a matrix or points. Among points, its columns of ids and
        of text are no coordinates.

        - "adaptive": near neighbours, with weights that follow the local density, as with the command's `--points`.
        - "nearest_neighbors": near neighbours that all count the same.
        - "precomputed": `X` is anything that `Graph` takes.
        - "precomputed_nearest_neighbors": `X` holds distances, from which the neighbours are taken.
        - "rbf", another name of a kernel in scikit-learn, or a function of two points. These take n² memory.
    directed : bool
        Whether the graph keeps its directions. Clusters are then groups that send and receive alike.
    signed : bool
        Whether weights may be negative. Clusters are then camps, with positive edges within and negative ones between.
    n_neighbors : int or None
        None is 20 others with "adaptive", and otherwise 10, the point itself included.
    metric : "euclidean" or "cosine"
        The distance by which neighbours are found.
    gamma, degree, coef0, kernel_params
        The kernel's parameters, as in scikit-learn. Without `gamma` it is 1.
    method : "auto", "sign", "normalized" or "bethe"
        As on the command line. "auto" is the most accurate on most graphs.
    resolution : float or None
        Modularity's gamma. With it the clusters are those of best modularity, and a higher one gives more of them.
    max_size : int or None
        Clusters are split until none has more nodes. This and `resolution` need `n_clusters` and `method` at "auto".
    random_state : int, RandomState, Generator or None
        Seeds every random choice. None is 0, the command line's default, so results always repeat.
    n_jobs : int or None
        The number of threads. By default there is one for each core. Results do not depend on it.
    verbose : bool
        Whether to print what was tried.
    eigen_solver, n_components, n_init, eigen_tol, assign_labels
        They steer scikit-learn's solver, and change nothing here.

    Attributes
    ----------
    labels_ : ndarray of shape (n_nodes,)
        Each node's cluster, numbered from the largest down. A node without edges has -1. If `n_clusters` is a number,
        so do those of components too small to earn a cluster.
    confidence_ : ndarray of shape (n_nodes,)
        The chance that each node would stay with its cluster if the graph were observed again.
    stability_ : ndarray of shape (n_clusters_,)
        The mean confidence in each cluster.
    levels_ : ndarray of shape (n_nodes, n_levels)
        Nested partitions, coarsest first. One of the columns is `labels_`.
    report_ : dict
        "levels", "choice" and "trace", as in the command's `--report`.
    eigenvalues_ : ndarray
        Leading eigenvalues of the largest component that was cut, descending. With `method="auto"` they are estimates
        for the normalised adjacency matrix.
    embedding_ : ndarray of shape (n_nodes, n_coordinates)
        Spectral coordinates, in rows of unit length. The largest components have columns of their own.
    n_clusters_ : int
        The number of clusters found.
    nodes_ : ndarray of shape (n_nodes,)
        The id of each node, as in `Graph.nodes`. For points it is a data frame's column of names or its index,
        or else the row's number.
    affinity_matrix_ : array or sparse matrix of shape (n_nodes, n_nodes)
        The weights between the points, or the matrix that was given.
    n_features_in_ : int
        The number of columns of `X`.

    Examples
    --------
    >>> cliques = np.kron(np.eye(2), np.ones((5, 5)))
    >>> cliques[4, 5] = cliques[5, 4] = 1
    >>> SpectralClustering(n_clusters=2).fit_predict(cliques).tolist()
    [0, 0, 0, 0, 0, 1, 1, 1, 1, 1]
    """

    labels_: NDArray[np.int32]
    confidence_: NDArray[np.float32]
    stability_: NDArray[np.float64]
    levels_: NDArray[np.int32]
    report_: dict[str, Any]
    eigenvalues_: NDArray[np.float64]
    embedding_: NDArray[np.float32]
    n_clusters_: int
    nodes_: NDArray[Any]

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = "auto",
        *,
        method: Literal["auto", "sign", "normalized", "bethe"] = "auto",
        resolution: float | None = None,
        max_size: int | None = None,
        random_state: _arguments.Seed = None,
        n_jobs: int | None = None,
        affinity: Affinity | None = None,
        directed: bool = False,
        signed: bool = False,
        metric: Literal["euclidean", "cosine"] = "euclidean",
        eigen_solver: str | None = None,
        n_components: int | None = None,
        n_init: int | Literal["auto"] = "auto",
        gamma: float | None = None,
        n_neighbors: int | None = None,
        eigen_tol: float | Literal["auto"] = "auto",
        assign_labels: str = "kmeans",
        degree: float = 3,
        coef0: float = 1,
        kernel_params: dict[str, Any] | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.resolution = resolution
        self.max_size = max_size
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.affinity = affinity
        self.directed = directed
        self.signed = signed
        self.metric = metric
        self.eigen_solver = eigen_solver
        self.n_components = n_components
        self.n_init = n_init
        self.gamma = gamma
        self.n_neighbors = n_neighbors
        self.eigen_tol = eigen_tol
        self.assign_labels = assign_labels
        self.degree = degree
        self.coef0 = coef0
        self.kernel_params = kernel_params
        self.verbose = verbose

    def fit(self, X: Any, y: object = None) -> "SpectralClustering":
        """Cluster the points or the graph `X`. `y` is not used. Notices come as EigencutWarning."""
        settings, threads = self._settings(), _arguments.threads(self.n_jobs)
        affinities = self._to_graph(X)
        found = _native.cluster(affinities.neighbors or affinities.graph._core, settings, threads)

        self.labels_ = found["labels"].astype(np.int32)
        self.confidence_ = found["confidence"]
        self.stability_ = found["stability"]
        self.levels_ = np.stack([level[0] for level in found["levels"]]).view(np.int32).T
        self.report_ = json.loads(found["account"])
        self.eigenvalues_ = found["eigenvalues"]
        self.embedding_ = found["embedding"]
        self.n_clusters_ = len(self.stability_)
        self.nodes_ = affinities.graph.nodes
        self._affinities, self._found = affinities, found
        if self.verbose:
            print(*self.report_["trace"]["steps"], sep="\n")
        for notice in found["notices"]:
            _arguments.warn(notice)
        return self

    def fit_predict(self, X: Any, y: object = None) -> NDArray[np.int32]:
        """Fit, and return `labels_`."""
        return self.fit(X).labels_

    @overload
    def predict(self, X: Any, *, return_confidence: Literal[False] = False) -> NDArray[np.int32]: ...
    @overload
    def predict(self, X: Any, *, return_confidence: Literal[True]) -> tuple[NDArray[np.int32], NDArray[np.float32]]: ...
    @available_if(lambda self: self.affinity not in PRECOMPUTED)  # type: ignore[untyped-decorator]
    def predict(self, X: Any, *, return_confidence: bool = False) -> Any:
        """The cluster of each new point, by a vote of its nearest neighbours among those that were fitted.

        With `return_confidence`, a second array has the winner's share of each vote, times its voters' `confidence_`.
        """
        check_is_fitted(self)
        new = self._affinities.new_points(self, X)
        known = _affinity.table(self._affinities.points), self.labels_.view(np.uint32), self.confidence_
        labels, confidence = _native.predict(known, new, self._affinities.search, _arguments.threads(self.n_jobs))
        return (labels.view(np.int32), confidence) if return_confidence else labels.view(np.int32)

    def summary(self, nodes: _report.NodeTable = None) -> list[dict[str, Any]]:
        """A row for each cluster, which `pandas.DataFrame` takes as it is.

        It has the metrics, the ids of the "central" members, and the share of the weight that goes to the "closest"
        clusters. `nodes` is a data frame or a file with the nodes' ids and attributes, as for the command's `--nodes`.
        It adds "central_names", if it has names, and the values that the cluster is "rich_in".
        """
        check_is_fitted(self)
        return _report.summary(self._affinities, self._found, nodes, _arguments.threads(self.n_jobs))

    def report(self, nodes: _report.NodeTable = None, *, title: str | None = None) -> _report.Report:
        """The page to explore the clusters on. A notebook shows it, and it has `save(path)`. See `summary` for `nodes`."""
        check_is_fitted(self)
        points = self._affinities.points
        places = _affinity.table(points) if points is not None and points.shape[1] == 2 else None
        title = title or ("a graph" if points is None else "points")
        return _report.page(self._affinities, self._found, nodes, places, title, _arguments.threads(self.n_jobs))

    def extract(self, clusters: Iterable[int] | int | None = None, *, quotient: bool = False) -> Graph:
        """`eigencut.extract` on the graph and the labels that were fitted."""
        check_is_fitted(self)
        return extract(self._affinities.graph, self.labels_, clusters, quotient=quotient, n_jobs=self.n_jobs)

    def compare(self, labels: _labels.Given) -> dict[str, Any]:
        """`eigencut.compare` of `labels_` with other labels, which are in the order of `nodes_` or go by id."""
        check_is_fitted(self)
        own, other = (
            _labels.of("labels_", self.labels_, self.nodes_),
            _labels.of("labels", labels, self.nodes_, partly=True),
        )
        return _compare.of_labels(own, other, self.n_jobs)

    @property
    def affinity_matrix_(self) -> Any:
        """The weights between the points, or the matrix that was given."""
        return self._affinities.to_matrix()

    def _to_graph(self, X: Any) -> Affinities:
        neighbors = None if self.n_neighbors is None else _arguments.whole("n_neighbors", self.n_neighbors)
        X = _frames.wrapped(X, self.n_jobs)
        is_guessed = self.affinity is None and not (self.directed or self.signed or _affinity.is_graph(X))
        if is_guessed and self.gamma is not None:
            affinity: Affinity = "rbf"
        else:
            affinity = "adaptive" if is_guessed and not _affinity.is_square(X) else self.affinity or "precomputed"
        _affinity.doubt_gamma(self.gamma, affinity)
        gamma = 1.0 if self.gamma is None else self.gamma
        kernel = {} if callable(affinity) else {"gamma": gamma, "degree": self.degree, "coef0": self.coef0}
        try:
            return _affinity.affinities(self, X, affinity, neighbors, self.metric, (self.kernel_params or {}) | kernel)
        except ValueError as error:
            if is_guessed and affinity == "precomputed":
                advice = "a square array is an adjacency matrix; if its rows are points, pass affinity='adaptive'"
                raise ValueError(f"{error}; {advice}") from None
            raise

    def _settings(self) -> dict[str, object]:
        if isinstance(self.resolution, bool) or not isinstance(self.resolution, Real | None):
            raise ValueError(f"resolution must be a number above 0, not {self.resolution!r}")  # noqa: TRY004
        return {
            "k": None if self.n_clusters == "auto" else _arguments.whole("n_clusters, unless 'auto',", self.n_clusters),
            "method": self.method,
            "seed": _arguments.seed(self.random_state),
            "resolution": self.resolution,
            "max_size": None if self.max_size is None else _arguments.whole("max_size", self.max_size),
        }

    def __getstate__(self) -> dict[str, Any]:
        return dict(super().__getstate__(), _format=2)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """In the first format, a `gamma` of 1 is one that was not passed."""
        state = dict(state)
        if state.pop("_format", 1) == 1 and state["gamma"] == 1:
            state["gamma"] = None
        super().__setstate__(state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.affinity in PRECOMPUTED or self.directed or self.signed
        tags.input_tags.positive_only = tags.input_tags.pairwise and not self.signed
        return tags


def spectral_clustering(affinity: Any, *, n_clusters: int | Literal["auto"] = 8, **options: Any) -> NDArray[np.int32]:
    """The labels of a graph's nodes, as from scikit-learn's function. `options` are those of `SpectralClustering`.

    Examples
    --------
    >>> spectral_clustering(np.kron(np.eye(2), np.ones((3, 3))), n_clusters=2).tolist()
    [0, 0, 0, 1, 1, 1]
    """
    return SpectralClustering(n_clusters, affinity="precomputed", **options).fit_predict(affinity)
