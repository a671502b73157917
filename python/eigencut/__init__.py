"""Spectral clustering for large sparse graphs, and for points.

>>> import eigencut
>>> graph, blocks = eigencut.sbm(1000, 4, p=0.2, q=0.01)
>>> labels = eigencut.SpectralClustering(n_clusters="auto").fit_predict(graph)
>>> eigencut.metrics(graph, labels, truth=blocks)["truth"]["misclassified"]
0
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION, ConvergenceError

if TYPE_CHECKING:
    from ._coclustering import SpectralCoclustering
    from ._compare import compare
    from ._eigsh import eigsh
    from ._embedding import SpectralEmbedding, spectral_embedding
    from ._estimator import SpectralClustering, spectral_clustering
    from ._experiment import experiment
    from ._extract import extract
    from ._graph import Graph
    from ._metrics import metrics
    from ._read import read_graph
    from ._report import Report
    from ._sbm import sbm

__all__ = [
    "ConvergenceError",
    "EigencutWarning",
    "Graph",
    "Report",
    "SpectralClustering",
    "SpectralCoclustering",
    "SpectralEmbedding",
    "compare",
    "eigsh",
    "experiment",
    "extract",
    "metrics",
    "read_graph",
    "sbm",
    "spectral_clustering",
    "spectral_embedding",
]
__version__ = VERSION


class EigencutWarning(UserWarning):
    """A reason to read a result with care."""


if not TYPE_CHECKING:
    # SciPy and scikit-learn take a second to import, which the `eigencut` command must not pay.
    _HOMES = {
        "SpectralClustering": "estimator",
        "spectral_clustering": "estimator",
        "SpectralCoclustering": "coclustering",
        "SpectralEmbedding": "embedding",
        "spectral_embedding": "embedding",
        "Graph": "graph",
        "Report": "report",
        "read_graph": "read",
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'eigencut' has no attribute {name!r}")
        return getattr(import_module(f"._{_HOMES.get(name, name)}", __name__), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
