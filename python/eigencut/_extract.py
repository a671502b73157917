"""Some clusters as a graph, or the graph of the clusters."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _arguments, _labels, _native
from ._graph import Graph


def extract(
    graph: Any,
    labels: _labels.Given,
    clusters: Iterable[Any] | int | str | None = None,
    *,
    quotient: bool = False,
    keep_self_loops: bool = False,
    n_jobs: int | None = None,
) -> Graph:
    """The graph within some clusters, or the graph of all clusters. It has the kind of `graph`.

    Parameters
    ----------
    graph : anything that Graph takes
    labels : array-like or mapping
        A label for each node, as for `metrics`.
    clusters : label or labels
        The clusters to keep. Their nodes keep their ids and their order.
    quotient : bool
        Whether each cluster becomes one node, from the largest down, with its label for an id. Weights add up.
    keep_self_loops : bool
        Whether the edges within a cluster become a self-loop of the quotient.

    Examples
    --------
    >>> extract(np.ones((4, 4)), [0, 1, 1, 1], 1).nodes.tolist()
    [1, 2, 3]
    >>> extract(np.ones((4, 4)), [0, 1, 1, 1], quotient=True).to_scipy().toarray().tolist()
    [[0.0, 3.0], [3.0, 0.0]]
    """
    if bool(quotient) == (clusters is not None):
        raise ValueError("give either clusters or quotient=True")
    graph, threads = Graph(graph, n_jobs=n_jobs), _arguments.threads(n_jobs)
    own = _labels.of("labels", labels, graph.nodes)
    if clusters is None:
        core, order = _native.quotient(graph._core, own.native, keep_self_loops, threads)
        if not order:
            raise ValueError("every node is unassigned, so there are no clusters")
        return Graph._of(core, own.names[order])

    wanted = list(clusters) if isinstance(clusters, Iterable) and not isinstance(clusters, str) else [clusters]
    positions = {name: position for position, name in enumerate(own.names.tolist())}
    if not wanted:
        raise ValueError("clusters is empty")
    if unknown := [label for label in wanted if label not in positions]:
        raise ValueError(f"no cluster has the label {unknown[0]!r}; the first labels are {list(positions)[:8]}")
    nodes = np.flatnonzero(np.isin(own.positions, [positions[label] for label in wanted]))
    return Graph._of(graph._core.subgraph(nodes.astype(np.uint32), threads), graph.nodes[nodes])
