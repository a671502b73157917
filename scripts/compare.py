#!/usr/bin/env python3
"""Time eigencut and a tuned SciPy recipe in turns, from an edge list to a file of labels.

Needs a release build of eigencut, Linux or macOS, and `pip install -r scripts/requirements.txt`.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
MODELS = ["two", "sixteen", "faint", "many"]


@dataclass(frozen=True)
class Workload:
    name: str
    k: int
    edges: Path
    truth: Path | None


@dataclass(frozen=True, order=True)
class Outcome:
    seconds: float
    gigabytes: float
    score: float


def generate(eigencut: str, name: str, nodes: int, folder: Path) -> Workload:
    uneven = ",".join(str(round(nodes / 125 * (0.5 + block / 124))) for block in range(125))
    k, model = {
        "two": (2, f"--nodes {nodes} --blocks 2 -a 6 -b 1"),
        "sixteen": (16, f"--nodes {nodes} --blocks 16 --degree-in 14 --degree-out 6"),
        "faint": (4, f"--nodes {nodes} --blocks 4 --degree-in 4.8 --degree-out 3.2"),
        "many": (125, f"--sizes {uneven} --degree-in 37.6 --degree-out 9.4 --power-law 2.5 --degree-range 10"),
    }[name]
    edges, truth = folder / "edges.txt", folder / "truth.tsv"
    subprocess.run([eigencut, "generate", "sbm", *model.split(), "--quiet", "-o", edges, "--truth", truth], check=True)
    return Workload(name, k, edges, truth)


def renumber(eigencut: str, graph: Path, k: int, folder: Path) -> Workload:
    """Matrix Market numbers the nodes from 1, and the recipe wants them from 0."""
    matrix, edges = folder / "graph.mtx", folder / "edges.txt"
    subprocess.run([eigencut, "convert", graph, matrix, "--unweighted", "--quiet"], check=True)
    with matrix.open() as lines, edges.open("w") as out:
        entries = (line.split() for line in lines if not line.startswith("%"))
        next(entries)
        out.writelines(f"{int(u) - 1} {int(v) - 1}\n" for u, v in entries)
    return Workload(graph.name.partition(".")[0], k, edges, None)


def measure(eigencut: str, command: list[str | Path], work: Workload, labels: Path) -> Outcome:
    """A command that prints its own seconds is not charged for starting up."""
    start = time.perf_counter()
    with subprocess.Popen([*command, labels], stdout=subprocess.PIPE, text=True) as process:
        printed = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    truth: list[str | Path] = ["--truth", work.truth] if work.truth else []
    metrics = json.loads(
        subprocess.check_output([eigencut, "metrics", work.edges, "--labels", labels, "--json", *truth])
    )
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Outcome(float(printed or seconds), peak / 1e9, metrics["truth"]["ari"] if truth else metrics["modularity"])


def race(eigencut: str, work: Workload, rounds: int) -> tuple[Outcome, Outcome]:
    commands: list[list[str | Path]] = [
        [eigencut, "cluster", work.edges, "-k", str(work.k), "--no-metrics", "--quiet", "-o"],
        [sys.executable, SCRIPTS / "scipy_recipe.py", work.edges, str(work.k)],
    ]
    labels = work.edges.with_name("labels.tsv")
    turns = [[measure(eigencut, command, work, labels) for command in commands] for _ in range(rounds)]
    ours, theirs = (min(side) for side in zip(*turns, strict=True))
    print(
        f"| {work.name} | {work.k} | {ours.seconds:.2f} | {theirs.seconds:.2f} | {theirs.seconds / ours.seconds:.1f} "
        f"| {ours.gigabytes:.2f} | {theirs.gigabytes:.2f} | {'ARI' if work.truth else 'modularity'} "
        f"| {ours.score:.5f} | {theirs.score:.5f} |",
        flush=True,
    )
    return ours, theirs


def draw(results: dict[str, tuple[Outcome, Outcome]], path: Path) -> None:
    # Imported last, because a child's peak memory starts from its parent's.
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "text.parse_math": False})
    figure, axes = pyplot.subplots(figsize=(7.5, 1.2 + 0.6 * len(results)), layout="constrained")
    for row, (ours, theirs) in enumerate(results.values()):
        axes.plot([ours.seconds, theirs.seconds], [row, row], color="0.8", zorder=0)
        middle = (ours.seconds * theirs.seconds) ** 0.5
        axes.text(middle, row - 0.1, f"{theirs.seconds / ours.seconds:.1f}×", ha="center")
    for side, (label, color, marker) in enumerate([("eigencut", "#0072b2", "o"), ("SciPy recipe", "#e69f00", "s")]):
        seconds = [pair[side].seconds for pair in results.values()]
        axes.scatter(seconds, range(len(results)), label=label, color=color, marker=marker)
    axes.set(xscale="log", xlabel="seconds from text file to labels", ylim=(len(results) - 0.5, -0.6))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_yticks(range(len(results)), list(results))
    axes.legend()
    figure.savefig(path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="*", choices=MODELS, default=MODELS, help="block models (default: all)")
    parser.add_argument("--nodes", type=float, default=1e6, help="their size (default: 1e6)")
    parser.add_argument("--graphs", nargs="*", type=Path, default=[], metavar="FILE", help="graphs of your own")
    parser.add_argument("-k", type=int, default=50, help="the number of clusters in those (default: 50)")
    parser.add_argument("--rounds", type=int, default=3, help="each side's best of this many counts (default: 3)")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="draw the times")
    parser.add_argument("--eigencut", default=str(SCRIPTS.parent / "target/release/eigencut"), metavar="PROGRAM")
    args = parser.parse_args()
    if not shutil.which(args.eigencut):
        parser.error(f"{args.eigencut} is missing; run `cargo build --release`, or pass --eigencut")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")

    print("| Graph | k | eigencut, s | Recipe, s | Speed-up | eigencut, GB | Recipe, GB | Score | eigencut | Recipe |")
    print("|---" * 10 + "|")
    results = {}
    for source in [*args.models, *args.graphs]:
        with tempfile.TemporaryDirectory() as folder:
            try:
                if isinstance(source, Path):
                    work = renumber(args.eigencut, source, args.k, Path(folder))
                else:
                    work = generate(args.eigencut, source, int(args.nodes), Path(folder))
                results[f"{work.name}, k = {work.k}"] = race(args.eigencut, work, args.rounds)
            except subprocess.CalledProcessError as error:
                print(f"{source}: a step ended with status {error.returncode}", file=sys.stderr)
                return 1
    if args.chart:
        draw(results, args.chart)
    return 0


if __name__ == "__main__":
    sys.exit(main())
