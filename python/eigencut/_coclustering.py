"""Clusters of rows and columns together, with scikit-learn's names."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, BiclusterMixin
from sklearn.utils.validation import check_is_fitted

from . import _affinity, _arguments, _frames, _report
from ._estimator import SpectralClustering
from ._graph import Graph


class SpectralCoclustering(BiclusterMixin, BaseEstimator):  # type: ignore[misc]
    """Clusters that hold rows and columns of a matrix of counts or weights, in place of scikit-learn's estimator.

    Parameters
    ----------
    n_clusters : int or "auto"
        The number of clusters. "auto" chooses it from the data.
    random_state, n_jobs
        As in `SpectralClustering`.
    svd_method, n_svd_vecs, mini_batch, init, n_init
        They steer scikit-learn's solver, and change nothing here.

    Attributes
    ----------
    row_labels_, column_labels_ : ndarray
        The cluster of each row and column. One that is all zeros has -1.
    row_confidence_, column_confidence_ : ndarray
        As `confidence_` in `SpectralClustering`.
    rows_, columns_ : ndarray of bool, with a row for each cluster
        Whether each row, or each column, is in it.
    clustering_ : SpectralClustering
        The model of the two-mode graph, whose nodes are the rows and then the columns.

    Examples
    --------
    >>> model = SpectralCoclustering(2).fit(np.kron(np.eye(2), np.ones((3, 2))))
    >>> model.row_labels_.tolist(), model.column_labels_.tolist()
    ([0, 0, 0, 1, 1, 1], [0, 0, 1, 1])
    """

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = "auto",
        *,
        random_state: _arguments.Seed = None,
        n_jobs: int | None = None,
        svd_method: str = "randomized",
        n_svd_vecs: int | None = None,
        mini_batch: bool = False,
        init: Any = "k-means++",
        n_init: int = 10,
    ) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.svd_method = svd_method
        self.n_svd_vecs = n_svd_vecs
        self.mini_batch = mini_batch
        self.init = init
        self.n_init = n_init

    def fit(self, X: Any, y: object = None) -> "SpectralCoclustering":
        """Cluster a matrix, a two-mode `Graph`, or a file or table of its edges. `y` is not used.

        As in scikit-learn, an array with negative entries is raised until its least is 0.
        """
        data = _frames.wrapped(X, self.n_jobs)
        if not (_affinity.is_graph(data) or (isinstance(data, _frames.Frame) and data.contents == "edges or points")):
            # Every column of numbers gets a label, whatever its title.
            has_text = isinstance(data, _frames.Frame) and np.asarray(X[:1]).dtype.kind not in "biuf"
            data = _affinity.fitted_points(self, data if has_text else X)[0]
        if isinstance(data, np.ndarray) and data.min() < 0:
            data = data - data.min()
        graph = Graph(data, bipartite=True, n_jobs=self.n_jobs)
        model = SpectralClustering(self.n_clusters, random_state=self.random_state, n_jobs=self.n_jobs).fit(graph)
        self.clustering_, rows = model, graph._core.kind[1]
        self.row_labels_, self.column_labels_ = np.split(model.labels_, [rows])
        self.row_confidence_, self.column_confidence_ = np.split(model.confidence_, [rows])
        return self

    def summary(self, nodes: _report.NodeTable = None) -> list[dict[str, Any]]:
        """That of `clustering_`."""
        check_is_fitted(self)
        return self.clustering_.summary(nodes)

    def report(self, nodes: _report.NodeTable = None, *, title: str | None = None) -> _report.Report:
        """That of `clustering_`."""
        check_is_fitted(self)
        return self.clustering_.report(nodes, title=title)

    @property
    def rows_(self) -> NDArray[np.bool_]:
        """Whether each row is in each cluster."""
        return np.asarray(np.arange(self.clustering_.n_clusters_)[:, None] == self.row_labels_)

    @property
    def columns_(self) -> NDArray[np.bool_]:
        """Whether each column is in each cluster."""
        return np.asarray(np.arange(self.clustering_.n_clusters_)[:, None] == self.column_labels_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
