"""Some clusters as a graph, or the graph of the clusters."""

from collections.abc import Iterable
from typing import Any

from . import _arguments, _ids, _labels, _native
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
        A label for each node, as for `metrics`. A mapping may lack up to a tenth of the nodes.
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
    own = _labels.of("labels", labels, graph.nodes, partly=True)
    if clusters is None:
        core, order = _native.quotient(graph._core, own.native, keep_self_loops, threads)
        return Graph._of(core, own.names[order])

    wanted = list(clusters) if isinstance(clusters, Iterable) and not isinstance(clusters, str) else [clusters]
    if not wanted:
        raise ValueError("clusters is empty")
    core, nodes = _native.subgraph(graph._core, own.native, _labels.spelled(_ids.column("clusters", wanted)), threads)
    return Graph._of(core, graph.nodes[nodes])
