"""The scikit-learn estimator."""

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
    random_state : int, RandomState, Generator or None
        Seeds every random choice. None is 0, the command line's default, so results always repeat.
    n_jobs : int or None
        The number of threads. By default there is one for each core. Results do not depend on it.

    The other parameters are scikit-learn's. They must stay at their defaults, or `fit` raises ValueError.

    Attributes
    ----------
    labels_ : ndarray of shape (n_nodes,)
        Each node's cluster, numbered from the largest down. A node in a component too small to be a cluster has -1.
    confidence_ : ndarray of shape (n_nodes,)
        The probability that each label is right, under a block model. On real graphs it is usually too high.
    eigenvalues_ : ndarray
        The leading eigenvalues of the method's matrix, descending, for the largest component that was cut.
    embedding_ : ndarray of shape (n_nodes, n_coordinates)
        The coordinates that were clustered. Each component has columns of its own.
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
    eigenvalues_: NDArray[np.float64]
    embedding_: NDArray[np.float32]
    n_clusters_: int
    nodes_: NDArray[Any]

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = "auto",
        *,
        method: Literal["auto", "sign", "normalized", "bethe"] = "auto",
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
        k = None if self.n_clusters == "auto" else _arguments.whole("n_clusters, unless 'auto',", self.n_clusters)
        seed, threads = _arguments.seed(self.random_state), _arguments.threads(self.n_jobs)
        graph = Graph(X, n_jobs=self.n_jobs)
        found = _native.cluster(graph._core, k, str(self.method), seed, threads)

        self.labels_ = found["labels"].view(np.int32)
        self.confidence_ = found["confidence"]
        self.eigenvalues_ = found["eigenvalues"]
        self.embedding_ = found["embedding"]
        self.n_clusters_ = found["clusters"]
        self.nodes_ = graph.nodes
        self.n_features_in_ = graph.n_nodes
        for notice in found["notices"]:
            _arguments.warn(notice)
        return self

    def fit_predict(self, X: Any, y: object = None) -> NDArray[np.int32]:
        """Fit, and return `labels_`."""
        return self.fit(X).labels_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags
