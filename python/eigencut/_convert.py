"""From matrices and other libraries' graphs to the native graph."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from . import _arguments, _ids, _native
from ._arguments import is_a
from ._frames import Frame

Converted: TypeAlias = tuple[_native.Graph, NDArray[Any]]
_LARGER = "each edge has the larger weight of its two directions; directed=True would keep them"
_NO_EDGE_LIST = (
    "; an array is an adjacency matrix. Graph.from_edges takes a list of edges, and SpectralClustering takes points "
    "if affinity is left out"
)
_NO_DISTANCES = (
    "the matrix seems to hold distances, and weights must be similarities. Pass the points themselves, or give "
    "SpectralClustering affinity='precomputed_nearest_neighbors'. If they are weights, pass scipy.sparse.csr_array(X)"
)


def from_array(matrix: Any, weighted: bool, kind: str | None, n_jobs: int | None) -> Converted:
    """Of a matrix, or of a frame that is one."""
    if isinstance(matrix, Frame) and matrix.contents == "matrix":
        matrix, names = (numbers := matrix.matrix()).values, numbers.names
    else:
        matrix = matrix.table if isinstance(matrix, Frame) else matrix
        names = _row_names(matrix)
    rows = _arguments.square_rows(matrix, _NO_EDGE_LIST)
    if weighted and not sparse.issparse(matrix) and _native.are_distances(np.asarray(matrix, float)):
        raise ValueError(_NO_DISTANCES)
    return _from_matrix(rows, names, weighted, kind, n_jobs)


def _row_names(matrix: Any) -> NDArray[Any] | None:
    if not is_a(matrix, "pandas", "DataFrame") or matrix.shape[0] != matrix.shape[1]:
        return None
    rows, columns = (list(map(str, axis)) for axis in (matrix.index, matrix.columns))
    unnamed = list(map(str, range(len(rows))))
    if rows != columns and (unnamed not in (rows, columns) or set(rows) == set(columns)):
        raise ValueError("the data frame's rows and columns must name the same nodes in the same order")
    return np.array(matrix.columns if rows == unnamed != columns else matrix.index)


def from_indices(names: Any, ends: Any, weights: Any, n_jobs: int | None, **rules: object) -> _native.Graph:
    ends = np.ascontiguousarray(ends, np.uint32).reshape(-1, 2)
    if weights is not None and not (valid := np.isfinite(weights) & ((weights >= 0) | bool(rules.get("signed")))).all():
        (u, v), weight = names[ends[valid.argmin()]].tolist(), weights[valid.argmin()]
        raise ValueError(
            f"the edge from {u!r} to {v!r} has weight {weight}, but weights must be finite and, without signed=True, "
            "not negative"
        )
    return _native.from_edges(len(names), ends, weights, rules, _arguments.threads(n_jobs))


def from_two_modes(matrix: Any, weighted: bool, n_jobs: int | None) -> Converted:
    entries = _arguments.sorted_rows(matrix.points().values if isinstance(matrix, Frame) else matrix).tocoo()
    rows, names = entries.shape[0], np.arange(sum(entries.shape))
    if (entries.data < 0).any():
        raise ValueError("Negative values in data: a two-mode matrix holds counts or weights")
    ends = np.column_stack([entries.row, entries.col.astype(np.int64) + rows])[entries.data != 0]
    weights = entries.data[entries.data != 0].astype(float)
    core = from_indices(names, ends, weights if weighted and (weights != 1).any() else None, n_jobs)
    return core.uncover("two-mode", rows), names


def _from_matrix(
    matrix: Any, names: NDArray[Any] | None, weighted: bool, kind: str | None, n_jobs: int | None
) -> Converted:
    rows = _arguments.square_rows(matrix)
    names = np.arange(rows.shape[0]) if names is None else names
    if not rows.data.all() or rows.diagonal().any():
        rows = rows.copy()
        rows.data[rows.tocoo().row == rows.indices] = 0
        rows.eliminate_zeros()
    values = np.sign(rows.data) if kind == "signed" and not weighted else rows.data
    weights = np.ascontiguousarray(values, float) if (weighted or kind == "signed") and (values != 1).any() else None
    offsets, targets = rows.indptr.astype(np.uint64), rows.indices.astype(np.uint32)
    if kind is None and (core := _native.from_rows(offsets, targets, weights, _arguments.threads(n_jobs))):
        return core, names
    core = from_indices(names, np.column_stack([rows.tocoo().row, targets]), weights, n_jobs, **_rules(kind))
    if kind != "directed" and not _is_symmetric(rows.astype(float)):
        _arguments.warn(f"the graph is not symmetric, so {_LARGER}")
    return core, names


def _rules(kind: str | None) -> dict[str, bool]:
    return {kind: True} if kind else {}


def _is_symmetric(rows: sparse.csr_array) -> bool:
    """Rounding in a kernel's entries is no news."""
    return bool(rows.nnz == 0 or abs(rows - rows.T).max() <= 1e-6 * abs(rows.data).max())


def from_networkx(graph: Any, weight: str | None, kind: str | None, n_jobs: int | None) -> Converted:
    import networkx

    if weight not in (None, "weight") and not networkx.get_edge_attributes(graph, weight):
        raise ValueError(f"no edge has the attribute {weight!r}")
    attribute = weight or ("weight" if kind == "signed" else None)
    matrix = networkx.to_scipy_sparse_array(graph, weight=attribute, dtype=float) if graph else np.zeros((0, 0))
    return _from_matrix(matrix, _ids.objects(graph.nodes), weight is not None, kind, n_jobs)


def from_igraph(graph: Any, weight: str | None, kind: str | None, n_jobs: int | None) -> Converted:
    attribute = weight or ("weight" if kind == "signed" else None)
    is_weighted = attribute in graph.es.attributes()
    if weight not in (None, "weight") and not is_weighted:
        raise ValueError(f"no edge has the attribute {weight!r}")
    if kind == "directed" and not graph.is_directed():
        graph = graph.as_directed("mutual")
    ends = np.array(graph.get_edgelist(), np.uint32).reshape(-1, 2)
    names = _ids.objects(graph.vs["name"]) if graph.is_named() else np.arange(graph.vcount())
    weights = (
        _arguments.reals(f"the attribute {attribute!r}", graph.es[attribute]).astype(float) if is_weighted else None
    )
    if graph.is_directed() and kind != "directed":
        _arguments.warn(f"the graph is directed, so {_LARGER}")
    core = from_indices(names, ends if graph.is_directed() else np.sort(ends), weights, n_jobs, **_rules(kind))
    return core if weight else core.unweighted(), names
