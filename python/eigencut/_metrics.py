"""Measures of a clustering."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _ids, _native
from ._graph import Graph


def metrics(
    graph: Any,
    labels: ArrayLike | Mapping[Any, Any],
    truth: ArrayLike | Mapping[Any, Any] | None = None,
    *,
    directed: bool = False,
    signed: bool = False,
    bipartite: bool = False,
    n_jobs: int | None = None,
) -> dict[str, Any]:
    """Measure any tool's clustering, with the keys of `eigencut metrics --json`.

    Parameters
    ----------
    graph : anything that Graph takes
    labels : array-like or mapping
        An integer or text for each node, in the graph's order or by the node's id, as in a Series' index.
        -1 is unassigned, unless the only other label is 1.
    truth : array-like or mapping, optional
        Known groups to compare with, in the same form.
    directed, signed, bipartite : bool
        As for `Graph`. The metrics follow the kind, and gain "flows" and, with signs, "frustration".

    Returns
    -------
    dict
        "graph" and each of "clusters", from the largest down, hold "nodes", "edges", "density",
        "average_clustering", "mean_internal_degree" and "conductance", and each cluster its "label". Then come
        "unassigned" and "modularity", and "truth" with "misclassified", "ari", "nmi" and "ami".
    """
    graph = Graph(graph, directed=directed, signed=signed, bipartite=bipartite, n_jobs=n_jobs)
    names, groups = _groups("labels", labels, graph)
    spelled = [str(name).encode(errors="replace") for name in names.tolist()]
    known = None if truth is None else _groups("truth", truth, graph)[1].astype(np.uint32)
    text, order = _native.measure(graph._core, groups.astype(np.uint32), spelled, known, _arguments.threads(n_jobs))
    report: dict[str, Any] = json.loads(text)
    for cluster, name in zip(report["clusters"], names[order].tolist(), strict=True):
        cluster["label"] = name
    return report


def _groups(name: str, labels: Any, graph: Graph) -> tuple[NDArray[Any], NDArray[np.intp]]:
    if _arguments.is_a(labels, "pandas", "Series"):
        labels = _unpack_series(name, labels, graph)
    if isinstance(labels, set | frozenset) or isinstance(next(iter(labels), None), set | frozenset | list):
        raise TypeError(
            f"{name} needs a label for each node; for groups, pass {{node: i for i, g in enumerate(groups) for node in g}}"
        )
    if isinstance(labels, Mapping):
        if lacking := set(graph.nodes.tolist()).difference(labels):
            raise ValueError(f"{name} has no entry for the node {lacking.pop()!r}")
        labels = list(map(labels.__getitem__, graph.nodes.tolist()))
    column = _ids.column(name, labels)
    if len(column) != graph.n_nodes:
        raise ValueError(f"{name} has {len(column)} entries, and the graph has {graph.n_nodes} nodes")
    return _ids.number(column)


def _unpack_series(name: str, labels: Any, graph: Graph) -> Any:
    """By id, unless the index merely counts the rows."""
    nodes, counting = graph.nodes.tolist(), list(range(graph.n_nodes))
    if not labels.index.is_unique:
        raise ValueError(f"the index of {name} has repeats")
    if labels.index.tolist() != counting:
        return labels.to_dict()
    if nodes != counting and set(nodes) == set(counting):
        raise ValueError(f"the index of {name} could be positions or ids; pass .to_numpy() or .to_dict()")
    return labels.to_numpy()
