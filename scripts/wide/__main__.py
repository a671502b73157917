"""Time every feature through each interface, beside the quickest peer. The table ends with the worst ratios.

    cargo build --release && cargo build --release --example job
    pip install . -r scripts/wide/requirements.txt
    python3 scripts/wide

Peers are not charged for starting Python. An eigensolver counts only if its values agree with eigencut's. Needs Linux.
"""

import argparse
import itertools
import math
import multiprocessing
import os
import re
import signal
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "scripts"))

import numpy as np
import peers
from graphs import KINDS, Case
from jobs import Job, Seconds, jobs

# Work is repeated, up to this many times, while it has taken less than this many seconds.
ROUNDS, BRIEF = 5, 2.0
# Below this many seconds, no one waits.
NOTICEABLE = 0.05


@dataclass(order=True)
class Row:
    speedup: float
    seconds: float
    text: str


def repeat(prepare: Callable[[], peers.Work], results: Connection) -> None:
    os.setpgrp()
    warnings.simplefilter("ignore")
    work, began = prepare(), time.perf_counter()
    results.send("ready")
    for _ in range(ROUNDS):
        start = time.perf_counter()
        result = work()
        seconds = result if isinstance(result, Seconds) else time.perf_counter() - start
        results.send((float(seconds), np.sort(result) if isinstance(result, np.ndarray) else None))
        if time.perf_counter() - began > BRIEF:
            break


def best(prepare: Callable[[], peers.Work], limit: float) -> tuple[float, np.ndarray | None]:
    """The least time, in a process of its own, and any eigenvalues. The time is infinite past the limit or after a failure."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=repeat, args=(prepare, sender))
    process.start()
    sender.close()
    seconds, values = math.inf, None
    try:
        receiver.recv()
        while receiver.poll(limit):
            own, values = receiver.recv()
            seconds = min(seconds, own)
        os.killpg(process.pid or 0, signal.SIGKILL)
    except EOFError:
        pass
    process.join()
    return seconds, values


def race(label: str, job: Job, reading: float, patience: float, limit: float) -> list[Row]:
    ours = {interface: best(prepare, limit) for interface, prepare in job.ours.items()}
    right = ours["command"][1]
    quickest, peer = min(limit, 1 + patience * max(seconds for seconds, _ in ours.values())), "all peers, at least"
    for name, prepare in job.peers.items():
        seconds, values = best(prepare, 1.2 * quickest)
        agrees = right is None or values is None or np.allclose(values, right, rtol=1e-5, atol=1e-9)
        if seconds < quickest and agrees:
            quickest, peer = seconds, name
    rows = []
    for interface, (seconds, _) in ours.items():
        theirs = quickest + reading * (interface == "command" and job.starts_from_file)
        text = f"| {label} | {interface} | {seconds:.3f} | {peer} | {theirs:.3f} | {theirs / seconds:.2f} |"
        rows.append(Row(theirs / seconds, seconds, text))
        print(text, flush=True)
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--edges", nargs="+", type=float, default=[1e3, 1e5, 1e7], help="default: 1e3 1e5 1e7")
    parser.add_argument("--only", default="", metavar="REGEX", help="the rows to time, such as 'mesh.*eigen'")
    parser.add_argument(
        "--patience", type=float, default=4, help="stop a peer at this many times our time (default: 4)"
    )
    parser.add_argument("--limit", type=float, default=120, metavar="SECONDS", help="stop anything then (default: 120)")
    parser.add_argument("--build", type=Path, default=ROOT / "target/release", metavar="FOLDER")
    args = parser.parse_args()
    command, rust = args.build / "eigencut", args.build / "examples/job"
    if not (command.exists() and rust.exists()):
        parser.error(f"{command} or {rust} is missing; see --help")

    print("| Graph | Edges | Job | Through | eigencut, s | Quickest peer | Peer, s | Speed-up |\n" + "|---" * 8 + "|")
    rows = []
    for size, kind, weighted in itertools.product(args.edges, KINDS, [False, True]):
        with tempfile.TemporaryDirectory() as folder:
            case, reading = Case(kind, int(size), weighted, Path(folder), command), None
            for name, set_up in jobs(case, rust):
                label = f"{'weighted ' * weighted}{kind} | {size:.0e} | {name}"
                if re.search(args.only, label):
                    reading = reading or best(peers.readers(case, "txt")["pyarrow"], args.limit)[0]
                    rows += race(label, set_up(), reading, args.patience, args.limit)
    noticeable = sorted(row for row in rows if row.seconds > NOTICEABLE)
    print(f"\nThe worst of the {len(noticeable)} that take over {NOTICEABLE} s:\n")
    print("\n".join(row.text for row in noticeable[:20]))
    return int(any(math.isinf(row.seconds) for row in rows))


if __name__ == "__main__":
    sys.exit(main())
