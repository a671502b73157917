"""Every feature, through each interface that has it, and its peers."""

import json
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import peers
from graphs import Case, K
from peers import Peers, Work

import eigencut

FORMATS = ["txt", "txt.gz", "csv", "parquet", "arrow", "npz", "raw.npz", "ecsr", "mtx", "dimacs", "sif", "gdf"]
# The peers of these would need gigabytes for a larger graph.
WORDY_FORMATS, WORDY_EDGES = ["gml", "graphml", "net", "gexf", "adjlist"], 10**6
OPERATORS = ["adjacency", "normalized", "regularized", "laplacian", "bethe"]


class Seconds(float):
    """What work returns if it has timed itself."""


@dataclass
class Job:
    """If `starts_from_file`, the command reads the edge list, and beside it the peers are charged for that too."""

    ours: Peers
    peers: Peers
    starts_from_file: bool = True


def jobs(case: Case, rust: Path) -> Iterator[tuple[str, Callable[[], Job]]]:
    """The name of each job, and what sets it up."""
    edges, out = case.folder / "graph.txt", case.folder / "out"

    def command(*arguments: object) -> Callable[[], Work]:
        def work() -> object:
            printed = subprocess.check_output([case.command, *map(str, arguments), "--quiet"])
            return np.array(json.loads(printed)["values"]) if arguments[0] == "eigen" else None

        return lambda: work

    def in_rust(*arguments: object) -> Callable[[], Work]:
        return lambda: lambda: Seconds(subprocess.check_output([rust, *map(str, arguments)]))

    def read(extension: str) -> Job:
        path = case.file(extension)
        ours: Peers = {
            "command": command("info", path),
            "Python": lambda: partial(eigencut.read_graph, path),
            "Rust": in_rust("read", path),
        }
        return Job(ours, peers.readers(case, extension), starts_from_file=False)

    def convert(extension: str) -> Job:
        path = out.with_suffix(f".{extension}")
        return Job({"command": command("convert", edges, path)}, peers.writers(case, path), starts_from_file=False)

    def cluster(k: int | None) -> Job:
        ours: Peers = {
            "command": command("cluster", edges, "-k", k or "auto", "--no-metrics", "-o", out.with_suffix(".tsv")),
            "Python": lambda: partial(eigencut.SpectralClustering(k or "auto").fit, case.matrix),
            "Rust": in_rust("cluster", edges, k or "auto"),
        }
        return Job(ours, peers.clusterers(case, k, with_metrics=False))

    def report(option: str, extension: str) -> Job:
        ours = command("cluster", edges, "-o", out.with_suffix(".tsv"), option, out.with_suffix(f".{extension}"))
        return Job({"command": ours}, peers.clusterers(case, None, with_metrics=True))

    def eigen(name: str) -> Job:
        def in_python() -> Work:
            matrix, which = peers.operator(case.matrix, name)
            return partial(eigencut.eigsh, matrix, K, which="LA" if which == "LA" else "SA")

        ours: Peers = {
            "command": command("eigen", edges, "-k", K, "--operator", name, "--json"),
            "Python": in_python,
            "Rust": in_rust("eigen", edges, K, name),
        }
        return Job(ours, peers.solvers(case, name))

    def metrics() -> Job:
        labels = case.file("labels.tsv")
        ours: Peers = {
            "command": command("metrics", edges, "--labels", labels, "--json"),
            "Python": lambda: partial(eigencut.metrics, case.matrix, np.loadtxt(labels, int, skiprows=1, usecols=1)),
            "Rust": in_rust("metrics", edges, labels),
        }
        return Job(ours, peers.measurers(case))

    def generate() -> Job:
        nodes, model = case.size // 8 // K * K, ["--blocks", K, "--degree-in", 11, "--degree-out", 5]
        ours: Peers = {
            "command": command("generate", "sbm", "--nodes", nodes, *model, "-o", out.with_suffix(".ecsr")),
            "Python": lambda: partial(eigencut.sbm, nodes, K, degree_in=11, degree_out=5),
            "Rust": in_rust("generate", nodes, K, 11, 5),
        }
        return Job(ours, peers.generators(nodes, 11, 5), starts_from_file=False)

    # Reading, writing and generating do not depend on the kind of graph.
    if case.kind == "blocks":
        is_small = case.size <= WORDY_EDGES
        # METIS has no room for fractional weights.
        metis = ["graph"] * (not case.weighted)
        for extension in FORMATS + metis + WORDY_FORMATS * is_small:
            yield f"read .{extension}", partial(read, extension)
        for extension in ["ecsr", "csv", "txt.gz", "mtx"] + metis + ["graphml"] * is_small:
            yield f"convert to .{extension}", partial(convert, extension)
        if not case.weighted:
            yield "generate", generate
    yield "cluster", partial(cluster, None)
    yield "cluster -k", partial(cluster, K)
    yield "cluster with metrics", partial(report, "--report", "json")
    yield "cluster with the page", partial(report, "--html", "html")
    yield "metrics", metrics
    # With weights, the Bethe Hessian has a form that no peer builds.
    for name in OPERATORS[: len(OPERATORS) - case.weighted]:
        yield f"eigen {name}", partial(eigen, name)
