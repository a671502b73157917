"""Measures of a clustering."""

import json
from typing import Any

from . import _arguments, _labels, _native
from ._graph import Graph


def metrics(
    graph: Any,
    labels: _labels.Given,
    truth: _labels.Given | None = None,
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
    own = _labels.of("labels", labels, graph.nodes)
    known = None if truth is None else _labels.of("truth", truth, graph.nodes).native
    report: dict[str, Any] = json.loads(_native.measure(graph._core, own.native, known, _arguments.threads(n_jobs)))
    names = own.names.tolist()
    for row in report["clusters"] + report.get("flows", []):
        row |= {key: names[row[key]] for key in ("label", "from", "to") if key in row}
    return report
