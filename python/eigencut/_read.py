"""Graphs from files and tables."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Literal, TypeAlias

from ._frames import Table
from ._graph import Graph, Symmetrize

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
    """Read any file or folder that the command line reads, compressed or not, or a table of edges as if it were one.

    A table is a data frame of pandas or Polars, or a PyArrow table.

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
    return Graph._read(path, options, n_jobs)
