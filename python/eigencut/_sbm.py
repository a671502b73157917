"""Stochastic block models."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native
from ._graph import Graph


def sbm(
    nodes: float | Sequence[int] | NDArray[np.integer],
    blocks: int | None = None,
    *,
    p: float | None = None,
    q: float | None = None,
    a: float | None = None,
    b: float | None = None,
    degree_in: float | None = None,
    degree_out: float | None = None,
    rates: ArrayLike | None = None,
    power_law: float | None = None,
    degree_range: float | None = None,
    directed: bool = False,
    signed: bool = False,
    flips: float = 0.0,
    columns: int | None = None,
    shuffle: bool = True,
    random_state: _arguments.Seed = None,
    n_jobs: int | None = None,
) -> tuple[Graph, NDArray[np.int32]]:
    """Draw a graph from a block model, the same one as `eigencut generate sbm`, and return it with each node's block.

    Parameters
    ----------
    nodes : int or sequence of int
        The number of nodes, or the size of each block.
    blocks : int, optional
        The number of equal blocks. The default is 2, or the size of `rates`.
    p, q : float
        The probability of an edge within a block, and between two. Or instead:
    a, b : float
        The same in units of ln(n)/n. Or:
    degree_in, degree_out : float
        The mean number of neighbours inside a node's block, and outside it. Or:
    rates : array-like of shape (blocks, blocks)
        The probability for each pair of blocks.
    power_law, degree_range : float
        The exponent of a power law for the nodes' propensities, and the ratio of the largest to the smallest (100).
    directed : bool
        Whether each ordered pair is drawn. `rates` need not be symmetric then.
    signed : bool
        Whether edges are positive within blocks and negative between them, except for a share of `flips`.
    columns : int, optional
        Makes a two-mode graph, in which so many columns follow the `nodes`.
    shuffle : bool
        Whether the nodes are shuffled. Otherwise each block's are consecutive.
    random_state : int, RandomState, Generator or None
        None is 0, so the same call gives the same graph.
    """
    sizes = [_arguments.whole("a size", size) for size in np.asarray(nodes).tolist()] if np.ndim(nodes) else None
    if sizes is not None and blocks not in (None, len(sizes)):
        raise ValueError(f"blocks is {blocks}, but there are {len(sizes)} sizes")
    if degree_range is not None and power_law is None:
        raise ValueError("degree_range needs power_law")
    if flips and not signed:
        raise ValueError("flips needs signed=True")
    if rates is not None and np.ndim(rates) != 2:
        raise ValueError("rates must be a square matrix")
    matrix = None if rates is None else np.asarray(rates, float).tolist()
    model = {
        "nodes": _arguments.whole("nodes", nodes if sizes is None else sum(sizes)),
        "blocks": _arguments.whole("blocks", (len(matrix) if matrix else 2) if blocks is None else blocks),
        "sizes": sizes,
        "probabilities": _pair("p and q", p, q),
        "logarithmic": _pair("a and b", a, b),
        "degrees": _pair("degree_in and degree_out", degree_in, degree_out),
        "rates": matrix,
        "power_law": None if power_law is None else (power_law, 100.0 if degree_range is None else degree_range),
        "shuffle": bool(shuffle),
        "directed": bool(directed),
        "flips": flips if signed else None,
        "columns": None if columns is None else _arguments.whole("columns", columns),
    }
    core, planted = _native.sbm(model, _arguments.seed(random_state), _arguments.threads(n_jobs))
    return Graph._of(core), planted.view(np.int32)


def _pair(names: str, first: float | None, second: float | None) -> tuple[float, float] | None:
    if first is None and second is None:
        return None
    if first is None or second is None:
        raise ValueError(f"give both {names}")
    return first, second
