"""Graphs, from everything that Python programs keep them in."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from . import _arguments, _convert, _frames, _ids, _native
from ._arguments import is_a
from ._frames import Frame

Symmetrize: TypeAlias = Literal["max", "sum", "mean"]


class Graph:
    """A graph that does not change. Converting once saves the work in each later call.

    Parameters
    ----------
    data : SciPy sparse matrix or array, dense array, NetworkX or igraph graph, table, path, or Graph
        An array is always an adjacency matrix, and so is a square data frame. Any other table holds edges, as a file
        does. Self-loops are dropped. Where the two directions of an edge differ, the larger weight counts, with a
        warning.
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
        data, weighted = _frames.wrapped(data, n_jobs), weight is not None
        if isinstance(data, str | bytes | os.PathLike) or (isinstance(data, Frame) and _lists_edges(data, bipartite)):
            options = {"unweighted": not weighted, "directed": directed, "signed": signed}
            graph = Graph._read(data, options | {"bipartite": bipartite or None}, n_jobs)
        elif isinstance(data, Graph) and kind in (None, data.kind):
            graph = data if weight else Graph._of(data._core.unweighted(), data.nodes, data.reading)
        elif isinstance(data, Graph):
            raise ValueError(f"this Graph is {data.kind}, not {kind}; make it again from its data")
        elif bipartite and has_attributes:
            raise ValueError("bipartite needs a matrix, such as NetworkX's biadjacency_matrix")
        elif bipartite:
            graph = Graph._of(*_convert.from_two_modes(data, weighted, n_jobs))
        elif is_a(data, "networkx", "Graph"):
            graph = Graph._of(*_convert.from_networkx(data, weight, kind, n_jobs))
        elif is_a(data, "igraph", "Graph"):
            graph = Graph._of(*_convert.from_igraph(data, weight, kind, n_jobs))
        else:
            graph = Graph._of(*_convert.from_array(data, weighted, kind, n_jobs))
        vars(self).update(vars(graph))

    @classmethod
    def _of(cls, core: _native.Graph, nodes: NDArray[Any] | None = None, reading: str = "") -> Graph:
        graph = cls.__new__(cls)
        graph._core, graph.reading = core, reading
        graph.nodes = np.arange(core.node_count) if nodes is None else nodes
        graph.nodes.flags.writeable = False
        return graph

    @classmethod
    def _read(cls, source: Any, options: Mapping[str, object], n_jobs: int | None) -> Graph:
        core, names, reading = _native.read(_frames.source(source), options, _arguments.threads(n_jobs))
        if isinstance(names, bytes):
            return cls._of(core, _ids.objects(names.decode(errors="surrogateescape").split("\n")[:-1]), reading)
        return cls._of(core, names, reading)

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
            and _frames.is_table(source)
            and _arguments.shape(source)[1] > 2
        ):
            return cls._read(source, rules, n_jobs)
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
        return cls._of(_convert.from_indices(names, ends, weights, n_jobs, **rules), names)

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
        weights, targets, offsets = self._core.cover_rows()
        n, size = self.n_nodes, len(offsets) - 1
        index = np.int32 if max(len(targets), size) < 2**31 else np.int64
        matrix = sparse.csr_array((weights, targets.astype(index), offsets.astype(index)), (size, size))
        if self.kind == "signed":
            return matrix[:n, :n] - matrix[n:, n:]
        return matrix[:n, n:] if self.kind == "directed" else matrix

    def __repr__(self) -> str:
        kind = f"{self.kind} " * (self.kind != "undirected") + "weighted " * self.weighted
        return f"<eigencut.Graph: {self.n_nodes:,} nodes, {self.n_edges:,} {kind}edges>"

    def __reduce__(self) -> tuple[Any, ...]:
        weights, targets, offsets = self._core.cover_rows()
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


def _lists_edges(frame: Frame, bipartite: bool) -> bool:
    """A matrix between two kinds of node may have any shape."""
    if bipartite and frame.contents == "edges or points":
        raise ValueError("the table could hold edges or a matrix; pass read_graph(table, bipartite=True), or an array")
    return frame.contents == "edges" if bipartite else frame.contents not in ("matrix", "square")


def _columns(pairs: Any) -> tuple[Any, Any]:
    """A frame's columns may differ in type, and one array of both would round large integers."""
    if is_a(pairs, "pandas", "DataFrame"):
        return pairs.iloc[:, 0], pairs.iloc[:, 1]
    array = np.asanyarray(
        pairs.A if isinstance(pairs, np.matrix) else pairs, dtype=None if isinstance(pairs, np.ndarray) else object
    )
    return array[:, 0], array[:, 1]
