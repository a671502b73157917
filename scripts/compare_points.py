#!/usr/bin/env python3
"""Time `eigencut cluster --points` beside pynndescent with igraph's Leiden, from a .npy file of generated clusters to labels.

Needs a release build of eigencut, Linux, and `pip install igraph pynndescent scikit-learn`. The peer is compiled before
it is timed.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import adjusted_rand_score

ROOT = Path(__file__).resolve().parents[1]
NEIGHBORS = 15
# Points, dimensions, clusters, and the dimensions that each cluster fills.
SETS = {
    "wide-thin": (70_000, 784, 10, 12),
    "wide-round": (70_000, 784, 10, 784),
    "long-thin": (1_000_000, 32, 50, 8),
    "long-round": (1_000_000, 32, 50, 32),
}


def generate(name: str, points: Path, truth: Path) -> None:
    count, dimensions, clusters, filled = SETS[name]
    random = np.random.default_rng(0)
    labels = random.integers(clusters, size=count)
    rows = 0.05 * random.standard_normal((count, dimensions), np.float32)
    for cluster in range(clusters):
        axes = np.linalg.qr(random.standard_normal((dimensions, filled)))[0].T
        center = random.standard_normal(dimensions) * 10 / dimensions**0.5
        rows[labels == cluster] += center + random.standard_normal(((labels == cluster).sum(), filled)) @ axes
    np.save(points, rows)
    np.save(truth, labels)


def leiden(points: NDArray[np.float32]) -> list[int]:
    import igraph
    from pynndescent import NNDescent

    nearest = NNDescent(points, n_neighbors=NEIGHBORS + 1, n_jobs=-1).neighbor_graph[0][:, 1:]
    ends = np.column_stack([np.arange(len(points)).repeat(NEIGHBORS), nearest.ravel()])
    graph = igraph.Graph(len(points), ends).simplify()
    return list(graph.community_leiden("modularity").membership)


def peer(points: Path, labels: Path) -> float:
    leiden(np.array(np.load(points, mmap_mode="r")[:5000]))
    start = time.perf_counter()
    np.savetxt(labels, leiden(np.load(points)), "%d")
    return time.perf_counter() - start


def ours(eigencut: Path, points: Path, labels: Path) -> tuple[float, float]:
    """Seconds and gigabytes."""
    start = time.perf_counter()
    command: list[str | Path] = [eigencut, "cluster", points, "--points", "--no-metrics", "--quiet", "-o", labels]
    with subprocess.Popen(command) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"eigencut ended with status {os.waitstatus_to_exitcode(status)}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS), help="default: all")
    parser.add_argument("--eigencut", type=Path, default=ROOT / "target/release/eigencut", metavar="PROGRAM")
    args = parser.parse_args()
    print("| Set | eigencut, s | GB | ARI | Peer, s | ARI | Speed-up |\n" + "|---" * 7 + "|")
    for name in args.sets:
        # Large arrays stay in the helper, because a child's peak memory starts from its parent's.
        with tempfile.TemporaryDirectory() as folder, multiprocessing.Pool(1) as helper:
            points, truth, labels = (Path(folder, file) for file in ["points.npy", "truth.npy", "labels.tsv"])
            helper.apply(generate, (name, points, truth))
            seconds, gigabytes = ours(args.eigencut, points, labels)
            score = adjusted_rand_score(np.load(truth), np.loadtxt(labels, skiprows=1, usecols=1))
            their_seconds = helper.apply(peer, (points, labels))
            their_score = adjusted_rand_score(np.load(truth), np.loadtxt(labels))
        print(
            f"| {name} | {seconds:.1f} | {gigabytes:.2f} | {score:.3f} | {their_seconds:.1f} | {their_score:.3f} "
            f"| {their_seconds / seconds:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
