"""The scikit-learn estimator."""

import json
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClusterMixin

from . import _arguments, _native
from ._graph import Graph

# The options of scikit-learn's estimator that have one value here, and why.
_FIXED = {
    "affinity": "it takes a graph, such as sklearn.neighbors.kneighbors_graph makes",
    "eigen_solver": "it has its own solver",
    "n_components": "it chooses the number of eigenvectors itself",
    "n_init": "it chooses the number of k-means starts itself",
    "gamma": "it takes a graph, and computes no kernel",
    "n_neighbors": "it takes a graph, such as sklearn.neighbors.kneighbors_graph makes",
    "eigen_tol": "it solves as far as the clusters need",
    "assign_labels": "it uses k-means, and then refines the labels",
    "degree": "it takes a graph, and computes no kernel",
    "coef0": "it takes a graph, and computes no kernel",
    "kernel_params": "it takes a graph, and computes no kernel",
    "verbose": "it prints nothing",
}


class SpectralClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Spectral clustering of a graph, in place of scikit-learn's with `affinity="precomputed"`.

    Parameters
    ----------
    n_clusters : int or "auto"
        The number of clusters. "auto" chooses it from the graph.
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

    The other parameters are scikit-learn's. They must stay at their defaults, or `fit` raises ValueError.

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
        The id of each node, as in `Graph.nodes`.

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
        affinity: Literal["precomputed"] = "precomputed",
        eigen_solver: None = None,
        n_components: None = None,
        n_init: Literal["auto"] = "auto",
        gamma: float = 1.0,
        n_neighbors: Literal[10] = 10,
        eigen_tol: Literal["auto"] = "auto",
        assign_labels: Literal["kmeans"] = "kmeans",
        degree: Literal[3] = 3,
        coef0: Literal[1] = 1,
        kernel_params: None = None,
        verbose: Literal[False] = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.resolution = resolution
        self.max_size = max_size
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.affinity = affinity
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
        """Cluster `X`, which is anything that `Graph` takes. `y` is not used. Notices come as EigencutWarning."""
        defaults = SpectralClustering()
        for name, reason in _FIXED.items():
            if (value := getattr(self, name)) != getattr(defaults, name):
                raise ValueError(f"eigencut does not support {name}={value!r}: {reason}")
        settings, threads = self._settings(), _arguments.threads(self.n_jobs)
        graph = Graph(X, n_jobs=self.n_jobs)
        found = _native.cluster(graph._core, settings, threads)

        self.labels_ = found["labels"].view(np.int32)
        self.confidence_ = found["confidence"]
        self.stability_ = found["stability"]
        self.levels_ = np.stack(found["levels"]).view(np.int32).T
        self.report_ = json.loads(found["account"])
        self.eigenvalues_ = found["eigenvalues"]
        self.embedding_ = found["embedding"]
        self.n_clusters_ = len(self.stability_)
        self.nodes_ = graph.nodes
        self.n_features_in_ = graph.n_nodes
        for notice in found["notices"]:
            _arguments.warn(notice)
        return self

    def fit_predict(self, X: Any, y: object = None) -> NDArray[np.int32]:
        """Fit, and return `labels_`."""
        return self.fit(X).labels_

    def _settings(self) -> dict[str, object]:
        if isinstance(self.resolution, bool) or not isinstance(self.resolution, Real | None):
            raise ValueError(f"resolution must be a number above 0, not {self.resolution!r}")  # noqa: TRY004
        return {
            "k": None if self.n_clusters == "auto" else _arguments.whole("n_clusters, unless 'auto',", self.n_clusters),
            "method": str(self.method),
            "seed": _arguments.seed(self.random_state),
            "resolution": self.resolution,
            "max_size": None if self.max_size is None else _arguments.whole("max_size", self.max_size),
        }

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags
