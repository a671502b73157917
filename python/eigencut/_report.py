"""What a fitted model shows of its clusters."""

from __future__ import annotations

import html
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _arguments, _frames, _native
from ._frames import Table

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._affinity import Affinities

NodeTable: TypeAlias = str | os.PathLike[str] | Table | None


@dataclass(frozen=True, repr=False)
class Report:
    """The page of the command's `--html`. A notebook shows it inline.

    Attributes
    ----------
    html : str
        The whole page. It fetches nothing.
    """

    html: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a file."""
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        """A frame keeps the page's style and script apart from the notebook's."""
        frame = 'title="Clusters" sandbox="allow-scripts" style="width: 100%; height: 860px; border: 0"'
        return f'<iframe {frame} srcdoc="{html.escape(self.html)}"></iframe>'

    def __repr__(self) -> str:
        return "<eigencut.Report: a notebook shows it, and save(path) writes it>"


def summary(fitted: Affinities, found: _native._Found, nodes: NodeTable, threads: int) -> list[dict[str, Any]]:
    described = _describe(fitted, found, nodes, None, None, threads)
    first = ["nodes", "edges", "density", "average_clustering", "mean_internal_degree", "conductance", "stability"]
    rows = []
    for cluster, (row, central) in enumerate(zip(json.loads(described["json"]), described["central"], strict=True)):
        row["central"] = fitted.graph.nodes[central].tolist()
        row["closest"] = {other["cluster"]: other["share"] for other in row["closest"]}
        rows.append({"cluster": cluster} | {key: row[key] for key in first} | row)
    return rows


def page(
    fitted: Affinities,
    found: _native._Found,
    nodes: NodeTable,
    places: NDArray[Any] | None,
    title: str,
    threads: int,
) -> Report:
    return Report(_describe(fitted, found, nodes, places, (title, fitted.graph.reading), threads)["html"] or "")


def _describe(
    fitted: Affinities,
    found: _native._Found,
    nodes: Any,
    places: NDArray[Any] | None,
    heading: tuple[str, str] | None,
    threads: int,
) -> _native._Described:
    graph, table = fitted.graph, None if nodes is None else _frames.source(nodes)
    # Ids that a file held in another encoding have surrogates, which are not text.
    ids = [str(node).encode(errors="replace").decode() for node in graph.nodes.tolist()]
    known = {"ids": ids, "attributes": fitted.attributes or [], "table": table, "places": places}
    described = _native.describe(graph._core, found, known, heading, threads)
    if described["missing"]:
        _arguments.warn(f"the table has no row for {described['missing']} of the {graph.n_nodes} nodes")
    return described
