"""Graphs, from everything that Python programs keep them in."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from . import _arguments, _ids, _native
from ._arguments import is_a

Format: TypeAlias = Literal[
    "edges",
    "mtx",
    "metis",
    "gml",
    "graphml",
    "pajek",
    "ecsr",
    "parquet",
    "arrow",
    "npz",
    "gexf",
    "dimacs",
    "adjlist",
    "gdf",
    "sif",
]
Symmetrize: TypeAlias = Literal["max", "sum", "mean"]
_NO_EDGE_LIST = "; an array is an adjacency matrix. Graph.from_edges takes a list of edges"
_LARGER = "each edge has the larger weight of its two directions; directed=True would keep them"
_NO_POINTS = ", and SpectralClustering takes points if affinity is left out"


@runtime_checkable
class Table(Protocol):
    """A data frame, or an Arrow table."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


class Graph:
    """A graph that does not change. Converting once saves the work in each later call.

    Parameters
    ----------
    data : SciPy sparse matrix or array, dense array, NetworkX or igraph graph, table, path, or Graph
        An array is always an adjacency matrix, and so is a data frame, unless it has columns such as `source`
        and `target`.
        Self-loops are dropped. Where the two directions of an edge
        differ, the larger weight counts, with a warning.
    weight : str or None
        The attribute that holds the weights of a NetworkX or igraph graph. None ignores the weights of any input.
    directed : bool
        Whether edges keep their directions. An entry leads from its row to its column.
    signed : bool
        Whether weights may be negative. With `weight=None`, only their signs are kept.
    bipartite : bool
        Whether the rows and the columns of a matrix, of any shape, are different nodes. The rows come first.
    n_jobs : int or None
        The number of threads. By default there is one for each core.

    Attributes
    ----------
    nodes : ndarray
        The id of each node, in the order that labels come back in: that of the matrix's rows, of the NetworkX
        or igraph graph, or of the sorted ids of a file.
    reading : str
        How a file was read, and what was merged or dropped. It is empty for other inputs.
    """

    nodes: NDArray[Any]
    reading: str
    _core: _native.Graph

    def __init__(
        self,
        data: Any,
        *,
        weight: str | None = "weight",
        directed: bool = False,
        signed: bool = False,
        bipartite: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        if bool(directed) + bool(signed) + bool(bipartite) > 1:
            raise ValueError("a graph is only one of bipartite, directed and signed")
        kind = "directed" if directed else "signed" if signed else "two-mode" if bipartite else None
        has_attributes = is_a(data, "networkx", "Graph") or is_a(data, "igraph", "Graph")
        if weight not in (None, "weight") and not (has_attributes and isinstance(weight, str)):
            raise ValueError(
                f"weight={weight!r} would name an attribute of a NetworkX or igraph graph; None ignores weights, "
                "and read_graph(columns=...) picks a file's column"
            )
        if isinstance(data, str | bytes | os.PathLike) or names_edges(data):
            graph = read_graph(
                data,
                unweighted=weight is None,
                directed=directed,
                signed=signed,
                bipartite=bipartite or None,
                n_jobs=n_jobs,
            )
        elif isinstance(data, Graph) and kind in (None, data.kind):
            graph = data if weight else Graph._of(data._core.unweighted(), data.nodes, data.reading)
        elif isinstance(data, Graph):
            raise ValueError(f"this Graph is {data.kind}, not {kind}; make it again from its data")
        elif bipartite and has_attributes:
            raise ValueError("bipartite needs a matrix, such as NetworkX's biadjacency_matrix")
        elif bipartite:
            graph = _from_two_modes(data, weight is not None, n_jobs)
        elif is_a(data, "networkx", "Graph"):
            graph = _from_networkx(data, weight, kind, n_jobs)
        elif is_a(data, "igraph", "Graph"):
            graph = _from_igraph(data, weight, kind, n_jobs)
        else:
            graph = _from_matrix(data, _row_names(data), weight is not None, kind, n_jobs)
        vars(self).update(vars(graph))

    @classmethod
    def _of(cls, core: _native.Graph, nodes: NDArray[Any] | None = None, reading: str = "") -> Graph:
        graph = cls.__new__(cls)
        graph._core, graph.reading = core, reading
        graph.nodes = np.arange(core.node_count) if nodes is None else nodes
        graph.nodes.flags.writeable = False
        return graph

    @classmethod
    def from_edges(
        cls,
        source: ArrayLike,
        target: ArrayLike | None = None,
        weight: ArrayLike | None = None,
        *,
        nodes: int | Iterable[Any] | None = None,
        symmetrize: Symmetrize = "max",
        keep_self_loops: bool = False,
        directed: bool = False,
        signed: bool = False,
        n_jobs: int | None = None,
    ) -> Graph:
        """A graph from arrays or data-frame columns, under the same rules as an edge list in a file.

        Parameters
        ----------
        source, target : array-like
            The ids of the two ends: integers or text. Without `target`, `source` has two columns, or is a table with
            more, whose columns are found as in `read_graph`.
        weight : array-like, optional
            The weights of repeats of an ordered pair add up. Without weights, repeats are one edge.
        nodes : int or iterable, optional
            All the nodes in the order wanted, isolated ones too. A number n stands for range(n). By default the
            nodes are the ids that occur, sorted, so **labels[i] is the label of nodes[i]**, and not of id i.
        symmetrize : "max", "sum" or "mean"
            How the weights of opposite arcs combine.
        keep_self_loops : bool
            Whether self-loops stay in the matrices. They never count in a metric.
        directed, signed : bool
            As for `Graph`.

        Examples
        --------
        >>> Graph.from_edges(["b", "c"], ["a", "b"]).nodes.tolist()
        ['a', 'b', 'c']
        """
        rules: dict[str, Any] = {"symmetrize": symmetrize, "keep_self_loops": keep_self_loops}
        rules |= {"directed": directed, "signed": signed}
        if (
            target is None
            and weight is None
            and nodes is None
            and isinstance(source, Table)
            and source.shape[1:] > (2,)
        ):
            return read_graph(source, n_jobs=n_jobs, **rules)
        if target is None:
            if np.shape(source)[1:] != (2,):
                raise ValueError(f"without target, source must have two columns, but its shape is {np.shape(source)}")
            source, target = _columns(source)
        columns: list[Any] = [source, target, weight]
        indexes = [column.index for column in columns if is_a(column, "pandas", "Series")]
        if not all(index.equals(indexes[0]) for index in indexes):
            raise ValueError("source, target and weight have different indexes; align them, or pass .to_numpy()")
        sources, targets = _ids.column("source", source), _ids.column("target", target)
        weights = None if weight is None else np.ascontiguousarray(_arguments.reals("weight", weight), float)
        if len(shapes := {array.shape for array in (sources, targets, weights) if array is not None}) > 1:
            raise ValueError(f"source, target and weight must have one length, but their shapes are {sorted(shapes)}")
        ids = np.column_stack([sources, targets]).ravel()
        if nodes is None:
            names, ends = _ids.number(ids)
        else:
            is_count = isinstance(nodes, Integral | float)
            names = np.arange(_arguments.whole("nodes", nodes, 0)) if is_count else _ids.column("nodes", nodes).copy()
            ends = _ids.locate(ids, names)
        return cls._of(_from_indices(names, ends, weights, n_jobs, **rules), names)

    @property
    def kind(self) -> str:
        """One of "undirected", "two-mode", "directed" and "signed"."""
        return self._core.kind[0]

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return self._core.node_count

    @property
    def n_edges(self) -> int:
        """The number of edges, self-loops aside."""
        return self._core.edge_count

    @property
    def weighted(self) -> bool:
        """Whether the edges have weights."""
        return self._core.weighted

    def to_scipy(self) -> sparse.csr_array:
        """A copy of the adjacency matrix. It is square for every kind."""
        cover, n = self._core.cover(), self.n_nodes
        weights, targets, offsets = cover.rows()
        index = np.int32 if max(len(targets), cover.node_count) < 2**31 else np.int64
        matrix = sparse.csr_array((weights, targets.astype(index), offsets.astype(index)), (cover.node_count,) * 2)
        if self.kind == "signed":
            return matrix[:n, :n] - matrix[n:, n:]
        return matrix[:n, n:] if self.kind == "directed" else matrix

    def __repr__(self) -> str:
        kind = f"{self.kind} " * (self.kind != "undirected") + "weighted " * self.weighted
        return f"<eigencut.Graph: {self.n_nodes:,} nodes, {self.n_edges:,} {kind}edges>"

    def __reduce__(self) -> tuple[Any, ...]:
        weights, targets, offsets = self._core.cover().rows()
        rows = offsets, targets, weights if self.weighted else None
        return _unpickle, (*rows, self.nodes, self.reading, self._core.kind)


def _unpickle(
    offsets: Any,
    targets: Any,
    weights: Any,
    nodes: NDArray[Any],
    reading: str,
    kind: tuple[str, int] = ("undirected", 0),
) -> Graph:
    if cover := _native.from_rows(offsets, targets, weights, 0):
        return Graph._of(cover.uncover(*kind), nodes, reading)
    raise ValueError("the pickled graph is damaged")


def read_graph(
    path: str | bytes | os.PathLike[str] | os.PathLike[bytes] | Table,
    *,
    format: Format | None = None,
    unweighted: bool = False,
    symmetrize: Symmetrize = "max",
    keep_self_loops: bool = False,
    columns: Sequence[str | int] | None = None,
    separator: str | None = None,
    header: bool | None = None,
    decimal: Literal["point", "comma"] | None = None,
    no_comments: bool = False,
    bipartite: bool | None = None,
    directed: bool = False,
    signed: bool = False,
    n_jobs: int | None = None,
) -> Graph:
    """Read any file that the command line reads, compressed or not, or a table of edges as if it were one.

    A table is a data frame of pandas or Polars, or a PyArrow table. That of pandas needs PyArrow.

    Each keyword is the command line's option of that name, and whatever is left open is worked out from the
    file. `columns` are the source, target and perhaps weight columns, by name or by position from 1. The result's
    `nodes` are integers if every id is a plain one, and otherwise text.

    Raises OSError if the file cannot be read, and ValueError with the line at fault if it makes no sense.
    """
    options = {
        "format": format,
        "unweighted": unweighted,
        "symmetrize": symmetrize,
        "keep_self_loops": keep_self_loops,
        "columns": columns and (columns.split(",") if isinstance(columns, str) else list(map(str, columns))),
        "separator": separator or None,
        "header": header,
        "decimal": decimal,
        "no_comments": no_comments,
        "bipartite": bipartite,
        "directed": directed,
        "signed": signed,
    }
    source = to_arrow(path) if isinstance(path, Table) else os.fsdecode(path)
    core, names, reading = _native.read(source, options, _arguments.threads(n_jobs))
    if isinstance(names, bytes):
        return Graph._of(core, _ids.objects(names.decode(errors="surrogateescape").split("\n")[:-1]), reading)
    return Graph._of(core, names, reading)


def names_edges(table: Any) -> bool:
    """Whether it has columns such as `source` and `target`."""
    columns = {str(name).lower() for name in getattr(table, "column_names", getattr(table, "columns", ()))}
    return any(pair <= columns for pair in ({"source", "target"}, {"from", "to"}, {"src", "dst"}))


def to_arrow(table: Any) -> bytes:
    """As an IPC stream."""
    if is_a(table, "polars", "DataFrame"):
        return bytes(table.write_ipc_stream(None).getvalue())
    import pyarrow

    is_pandas, out = is_a(table, "pandas", "DataFrame"), io.BytesIO()
    table = pyarrow.Table.from_pandas(table, preserve_index=False) if is_pandas else pyarrow.table(table)
    with pyarrow.ipc.new_stream(out, table.schema) as writer:
        writer.write_table(table)
    return out.getvalue()


def _columns(pairs: Any) -> tuple[Any, Any]:
    """A frame's columns may differ in type, and one array of both would round large integers."""
    if is_a(pairs, "pandas", "DataFrame"):
        return pairs.iloc[:, 0], pairs.iloc[:, 1]
    array = np.asanyarray(
        pairs.A if isinstance(pairs, np.matrix) else pairs, dtype=None if isinstance(pairs, np.ndarray) else object
    )
    return array[:, 0], array[:, 1]


def _row_names(matrix: Any) -> NDArray[Any] | None:
    if not is_a(matrix, "pandas", "DataFrame") or matrix.shape[0] != matrix.shape[1]:
        return None
    rows, columns = (list(map(str, axis)) for axis in (matrix.index, matrix.columns))
    unnamed = list(map(str, range(len(rows))))
    if rows != columns and (unnamed not in (rows, columns) or set(rows) == set(columns)):
        raise ValueError("the data frame's rows and columns must name the same nodes in the same order")
    return np.array(matrix.columns if rows == unnamed != columns else matrix.index)


def _from_indices(names: Any, ends: Any, weights: Any, n_jobs: int | None, **rules: object) -> _native.Graph:
    ends = np.ascontiguousarray(ends, np.uint32).reshape(-1, 2)
    if weights is not None and not (valid := np.isfinite(weights) & ((weights >= 0) | bool(rules.get("signed")))).all():
        (u, v), weight = names[ends[valid.argmin()]].tolist(), weights[valid.argmin()]
        raise ValueError(
            f"the edge from {u!r} to {v!r} has weight {weight}, but weights must be finite and, without signed=True, "
            "not negative"
        )
    return _native.from_edges(len(names), ends, weights, rules, _arguments.threads(n_jobs))


def _from_two_modes(matrix: Any, weighted: bool, n_jobs: int | None) -> Graph:
    entries = _arguments.sorted_rows(matrix).tocoo()
    rows, names = entries.shape[0], np.arange(sum(entries.shape))
    if (entries.data < 0).any():
        raise ValueError("Negative values in data: a two-mode matrix holds counts or weights")
    ends = np.column_stack([entries.row, entries.col.astype(np.int64) + rows])[entries.data != 0]
    weights = entries.data[entries.data != 0].astype(float)
    core = _from_indices(names, ends, weights if weighted and (weights != 1).any() else None, n_jobs)
    return Graph._of(core.uncover("two-mode", rows), names)


def _from_matrix(
    matrix: Any, names: NDArray[Any] | None, weighted: bool, kind: str | None, n_jobs: int | None
) -> Graph:
    rows = _arguments.square_rows(matrix, _NO_EDGE_LIST + _NO_POINTS)
    names = np.arange(rows.shape[0]) if names is None else names
    if not rows.data.all() or rows.diagonal().any():
        rows = rows.copy()
        rows.data[rows.tocoo().row == rows.indices] = 0
        rows.eliminate_zeros()
    values = np.sign(rows.data) if kind == "signed" and not weighted else rows.data
    weights = np.ascontiguousarray(values, float) if (weighted or kind == "signed") and (values != 1).any() else None
    offsets, targets = rows.indptr.astype(np.uint64), rows.indices.astype(np.uint32)
    if kind is None and (core := _native.from_rows(offsets, targets, weights, _arguments.threads(n_jobs))):
        return Graph._of(core, names)
    core = _from_indices(names, np.column_stack([rows.tocoo().row, targets]), weights, n_jobs, **_rules(kind))
    if kind != "directed" and not _is_symmetric(rows.astype(float)):
        _arguments.warn(f"the graph is not symmetric, so {_LARGER}")
    return Graph._of(core, names)


def _rules(kind: str | None) -> dict[str, bool]:
    return {kind: True} if kind else {}


def _is_symmetric(rows: sparse.csr_array) -> bool:
    """Rounding in a kernel's entries is no news."""
    return bool(rows.nnz == 0 or abs(rows - rows.T).max() <= 1e-6 * abs(rows.data).max())


def _from_networkx(graph: Any, weight: str | None, kind: str | None, n_jobs: int | None) -> Graph:
    import networkx

    if weight not in (None, "weight") and not networkx.get_edge_attributes(graph, weight):
        raise ValueError(f"no edge has the attribute {weight!r}")
    attribute = weight or ("weight" if kind == "signed" else None)
    matrix = networkx.to_scipy_sparse_array(graph, weight=attribute, dtype=float) if graph else np.zeros((0, 0))
    return _from_matrix(matrix, _ids.objects(graph.nodes), weight is not None, kind, n_jobs)


def _from_igraph(graph: Any, weight: str | None, kind: str | None, n_jobs: int | None) -> Graph:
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
    core = _from_indices(names, ends if graph.is_directed() else np.sort(ends), weights, n_jobs, **_rules(kind))
    return Graph._of(core if weight else core.unweighted(), names)
