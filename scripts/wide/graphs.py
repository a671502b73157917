"""Graphs of three kinds and any size, and the files that hold them."""

import gzip
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import igraph
import networkx
import numpy as np
import pyarrow
from numpy.typing import NDArray
from pyarrow import csv, feather, parquet
from scipy import sparse, spatial

K = 6
Ends = tuple[NDArray[np.int64], NDArray[np.int64]]


def blocks(edges: int, random: np.random.Generator) -> Ends:
    """K equal blocks, with a mean degree of 16 and two thirds of the edges within them."""
    size = edges // 8 // K
    sources, targets = random.integers(K * size, size=(2, edges))
    return sources, np.where(random.random(edges) < 0.6, sources // size * size + targets % size, targets)


def mesh(edges: int, random: np.random.Generator) -> Ends:
    """Random points in a square, each joined to its 8 nearest."""
    points = random.random((edges * 10 // 47, 2))
    nearest = spatial.KDTree(points).query(points, 9, workers=-1)[1]
    return np.repeat(nearest[:, 0], 8), nearest[:, 1:].ravel()


def network(edges: int, random: np.random.Generator) -> Ends:
    """Hubs, and groups within groups: most edges are short, on a ring of nodes with heavy-tailed degrees."""
    nodes = edges // 6
    pull = np.minimum(1 + random.pareto(1.5, nodes), nodes**0.5)
    sources = np.append(np.arange(nodes), random.choice(nodes, edges - nodes, p=pull / pull.sum()))
    reach = np.minimum(4.0 ** random.geometric(0.4, edges).clip(max=20) * 8, nodes).astype(np.int64)
    return sources, (sources // reach * reach + random.integers(reach)) % nodes


KINDS: dict[str, Callable[[int, np.random.Generator], Ends]] = {"blocks": blocks, "mesh": mesh, "network": network}


@dataclass
class Case:
    """A connected graph with shuffled nodes. Its files are written when they are first asked for."""

    kind: str
    size: int
    weighted: bool
    folder: Path
    command: Path

    @cached_property
    def matrix(self) -> sparse.csr_array:
        random = np.random.default_rng(self.size)
        sources, targets = KINDS[self.kind](self.size, random)
        shuffled = random.permutation(1 + max(sources.max(), targets.max())).astype(np.int32)
        arcs = sparse.coo_array((sources != targets, (shuffled[sources], shuffled[targets])), [len(shuffled)] * 2)
        upper = sparse.triu(arcs + arcs.T, 1, "csr").astype(float)
        upper.data = random.uniform(0.5, 2, upper.nnz).round(3) if self.weighted else np.ones(upper.nnz)
        components = sparse.csgraph.connected_components(upper, directed=False)[1]
        kept = np.flatnonzero(components == np.bincount(components).argmax())
        return (upper + upper.T)[kept][:, kept].sorted_indices()

    @property
    def table(self) -> pyarrow.Table:
        upper = sparse.triu(self.matrix, format="coo")
        weights = {"weight": upper.data} if self.weighted else {}
        return pyarrow.table({"source": upper.row, "target": upper.col, **weights})

    def file(self, extension: str) -> Path:
        path = self.folder / f"graph.{extension}"
        if not path.exists():
            self._write(path, extension)
        return path

    def _write(self, path: Path, extension: str) -> None:
        table = self.table
        weights = {"weight": table["weight"].to_pylist()} if self.weighted and extension in ("gml", "net") else {}
        match extension:
            case "txt":
                csv.write_csv(table, path, csv.WriteOptions(include_header=False, delimiter=" "))
            case "txt.gz":
                path.write_bytes(gzip.compress(self.file("txt").read_bytes(), 1))
            case "csv" | "sif" | "gdf":
                self._write_named(path, table)
            case "parquet":
                parquet.write_table(table, path)
            case "arrow":
                feather.write_feather(table, path)
            case "npz" | "raw.npz":
                sparse.save_npz(path, self.matrix, compressed=extension == "npz")
            case "gml" | "net":
                pairs = np.column_stack([table["source"], table["target"]])
                igraph.Graph(edges=pairs, edge_attrs=weights).write(str(path))
            case "gexf":
                networkx.write_gexf(networkx.from_scipy_sparse_array(self.matrix), path)
            case "adjlist":
                networkx.write_adjlist(networkx.from_scipy_sparse_array(self.matrix), path)
            case "dimacs":
                lines = (
                    f"e {u + 1} {v + 1}\n" for u, v in zip(table[0].to_pylist(), table[1].to_pylist(), strict=True)
                )
                path.write_text(f"p edge {self.matrix.shape[0]} {len(table)}\n" + "".join(lines))
            case "labels.tsv":
                self._run("cluster", self.file("txt"), "--no-metrics", "-o", path)
            case _:
                self._run("convert", self.file("txt"), path)

    def _write_named(self, path: Path, table: pyarrow.Table) -> None:
        names = pyarrow.array([f"member{node}" for node in range(self.matrix.shape[0])])
        columns, head = [names.take(table[0]), names.take(table[1]), *table.columns[2:]], ",".join(table.column_names)
        if path.suffix == ".sif":
            columns = [columns[0], pyarrow.repeat("pp", len(table)), columns[1]]
        elif path.suffix == ".gdf":
            edges = "edgedef>node1 VARCHAR,node2 VARCHAR" + ",weight DOUBLE" * self.weighted
            head = "\n".join(["nodedef>name VARCHAR", *names.to_pylist(), edges])
        options = csv.WriteOptions(include_header=False, quoting_style="none", delimiter="\t,"[path.suffix != ".sif"])
        with path.open("wb") as out:
            out.write(f"{head}\n".encode() * (path.suffix != ".sif"))
            csv.write_csv(pyarrow.table(columns, names="abc"[: len(columns)]), out, options)

    def _run(self, *arguments: str | Path) -> None:
        subprocess.run([self.command, *arguments, "--quiet"], check=True)
