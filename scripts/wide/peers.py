"""What a user would run instead. Each function does the preparation that is not timed, and returns the timed work."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import igraph
import networkit
import networkx
import numpy as np
import primme
import pyamg
import pyarrow
import scipy.io
import scipy_recipe
from graphs import Case, K
from numpy.typing import NDArray
from pyarrow import csv, feather, parquet
from scipy import sparse
from scipy.sparse import linalg

Work = Callable[[], Any]
Peers = dict[str, Callable[[], Work]]


def from_table(table: pyarrow.Table) -> sparse.csr_array:
    ends = pyarrow.chunked_array(table[0].chunks + table[1].chunks)
    if ends.type == pyarrow.string():
        ends = ends.dictionary_encode().combine_chunks().indices
    sources, targets = ends.to_numpy().reshape(2, -1)
    weights = table[2].to_numpy() if table.num_columns > 2 else np.ones(len(sources), "float32")
    arcs = sparse.csr_array((weights, (sources, targets)), shape=[1 + max(sources.max(), targets.max())] * 2)
    return arcs + arcs.T


def read_text(path: Path, delimiter: str = " ", skip_rows: int = 0) -> pyarrow.Table:
    options = csv.ReadOptions(
        autogenerate_column_names=True, skip_rows=skip_rows, block_size=(1 << 20) + 20 * skip_rows
    )
    return csv.read_csv(path, options, csv.ParseOptions(delimiter=delimiter))


def readers(case: Case, extension: str) -> Peers:
    path, nodes = case.file(extension), case.matrix.shape[0]
    name, work = {
        "txt": ("pyarrow", lambda: from_table(read_text(path))),
        "txt.gz": ("pyarrow", lambda: from_table(read_text(path))),
        "csv": ("pyarrow", lambda: from_table(read_text(path, ",", 1))),
        "sif": ("pyarrow", lambda: from_table(read_text(path, "\t").select([0, 2]))),
        "gdf": ("pyarrow", lambda: from_table(read_text(path, ",", nodes + 2))),
        "dimacs": ("pyarrow", lambda: from_table(read_text(path, " ", 1).select([1, 2]))),
        "parquet": ("pyarrow", lambda: from_table(parquet.read_table(path))),
        "arrow": ("pyarrow", lambda: from_table(feather.read_table(path))),
        "mtx": ("SciPy", lambda: scipy.io.mmread(path).tocsr()),
        "npz": ("SciPy", lambda: sparse.load_npz(path)),
        "raw.npz": ("SciPy", lambda: sparse.load_npz(path)),
        "ecsr": ("SciPy's .npz", lambda: sparse.load_npz(case.folder / "graph.raw.npz")),
        "graph": ("NetworKit", lambda: networkit.graphio.METISGraphReader().read(str(path))),
        "gml": ("igraph", lambda: igraph.Graph.Read_GML(str(path))),
        "graphml": ("igraph", lambda: igraph.Graph.Read_GraphML(str(path))),
        "net": ("igraph", lambda: igraph.Graph.Read_Pajek(str(path))),
        "gexf": ("NetworkX", lambda: networkx.read_gexf(path)),
        "adjlist": ("NetworkX", lambda: networkx.read_adjlist(path)),
    }[extension]
    case.file("raw.npz")
    return {name: lambda: work}


def writers(case: Case, out: Path) -> Peers:
    """These too start from the edge list."""
    path = case.file("txt")

    def to_text() -> None:
        with pyarrow.output_stream(out) as stream:
            csv.write_csv(read_text(path), stream)

    name, work = {
        ".mtx": ("SciPy", lambda: scipy.io.mmwrite(out, from_table(read_text(path)), symmetry="symmetric")),
        ".ecsr": ("SciPy's .npz", lambda: sparse.save_npz(out, from_table(read_text(path)), compressed=False)),
        ".graph": ("NetworKit", lambda: networkit.graphio.METISGraphWriter().write(read_networkit(case), str(out))),
        ".graphml": ("igraph", lambda: igraph.Graph.Read_Ncol(str(path), directed=False).write_graphml(str(out))),
    }.get(out.suffix, ("pyarrow", to_text))
    return {name: lambda: work}


def to_networkit(matrix: sparse.csr_array, weighted: bool) -> networkit.Graph:
    upper = sparse.triu(matrix, format="coo")
    ends = upper.row.astype(np.uint64), upper.col.astype(np.uint64)
    return networkit.GraphFromCoo((upper.data, ends), matrix.shape[0], weighted=weighted)


def read_networkit(case: Case) -> networkit.Graph:
    return to_networkit(from_table(read_text(case.file("txt"))).astype(float), case.weighted)


def measure(graph: networkit.Graph, partition: networkit.Partition) -> None:
    networkit.community.Modularity().getQuality(partition, graph)
    networkit.centrality.LocalClusteringCoefficient(graph, turbo=True).run()


def measurers(case: Case) -> Peers:
    def prepare() -> Work:
        graph = to_networkit(case.matrix, case.weighted)
        partition = networkit.Partition(graph.numberOfNodes())
        partition.setUpperBound(graph.numberOfNodes())
        for node, label in np.loadtxt(case.file("labels.tsv"), int, skiprows=1, usecols=(0, 1)).tolist():
            partition[node] = label
        return lambda: measure(graph, partition)

    return {"NetworKit": prepare}


def clusterers(case: Case, k: int | None, with_metrics: bool) -> Peers:
    def louvain() -> Work:
        graph = to_networkit(case.matrix, case.weighted)

        def work() -> None:
            partition = networkit.community.PLM(graph, refine=True).run().getPartition()
            if with_metrics:
                measure(graph, partition)

        return work

    def leiden() -> Work:
        upper = sparse.triu(case.matrix, format="coo")
        graph, weights = igraph.Graph(edges=np.column_stack([upper.row, upper.col])), upper.data.tolist()
        return lambda: graph.community_leiden("modularity", weights=weights if case.weighted else None)

    def recipe() -> Work:
        matrix = case.matrix.astype("float32")
        return lambda: scipy_recipe.cluster(matrix, K)

    if k:
        return {"SciPy recipe": recipe}
    return {"Louvain": louvain} if with_metrics else {"Louvain": louvain, "Leiden": leiden}


def generators(nodes: int, inside: float, outside: float) -> Peers:
    p, q = inside * K / nodes, outside * K / (K - 1) / nodes
    rates = (np.eye(K) * (p - q) + q).tolist()
    return {
        "NetworKit": lambda: networkit.generators.ClusteredRandomGraphGenerator(nodes, K, p, q).generate,
        "igraph": lambda: lambda: igraph.Graph.SBM(rates, [nodes // K] * K),
    }


def operator(adjacency: sparse.csr_array, name: str) -> tuple[sparse.csr_array, str]:
    """The matrix, and its wanted end."""
    degrees = adjacency.sum(axis=1)
    if name in ("normalized", "regularized"):
        scale = sparse.diags_array((degrees + degrees.mean() * (name == "regularized")) ** -0.5)
        return (scale @ adjacency @ scale).tocsr(), "LA"
    if name == "adjacency":
        return adjacency, "LA"
    radius = 1.0 if name == "laplacian" else (degrees @ degrees / degrees.sum() - 1) ** 0.5
    return (sparse.diags_array(degrees + radius**2 - 1) - radius * adjacency).tocsr(), "SA"


def solvers(case: Case, name: str) -> Peers:
    """Each returns eigenvalues, to a residual of 10⁻⁸ of the norm or of the value."""

    def prepared(solve: Callable[[sparse.csr_array, str], NDArray[np.float64]]) -> Callable[[], Work]:
        def prepare() -> Work:
            matrix, which = operator(case.matrix, name)
            return lambda: solve(matrix, which)

        return prepare

    def by_multigrid(matrix: sparse.csr_array, which: str) -> NDArray[np.float64]:
        identity = sparse.eye_array(matrix.shape[0], format="csr")
        stiffness = matrix if which == "SA" else identity - matrix
        smooth = None if which == "SA" else case.matrix.sum(axis=1)[:, None] ** 0.5
        cycle = pyamg.smoothed_aggregation_solver(stiffness + 1e-8 * identity, B=smooth).aspreconditioner()
        start, tolerance = np.random.default_rng(0).random((matrix.shape[0], K)), 2e-8 * stiffness.diagonal().max()
        values = linalg.lobpcg(stiffness, start, M=cycle, largest=False, tol=tolerance, maxiter=1000)[0]
        return np.asarray(values if which == "SA" else 1 - values)

    peers = {
        "ARPACK": prepared(lambda matrix, which: linalg.eigsh(matrix, K, which=which, tol=1e-8)[0]),
        "PRIMME": prepared(lambda matrix, which: primme.eigsh(matrix, K, which=which, tol=1e-8)[0]),
    }
    if name in ("laplacian", "normalized"):
        shift = -1e-9 if name == "laplacian" else 1 + 1e-9
        peers["LOBPCG with PyAMG"] = prepared(by_multigrid)
        peers["shift-invert"] = prepared(lambda matrix, _: linalg.eigsh(matrix.tocsc(), K, sigma=shift, tol=1e-8)[0])
    return peers
