"""The comparison with SciPy, on graphs small enough to be quick. It asserts no timing."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_both_sides_are_scored_and_drawn(tmp_path):
    command = [sys.executable, ROOT / "scripts/compare.py", "--eigencut", ROOT / "target/debug/eigencut"]
    options = [
        "--models",
        "two",
        "--nodes",
        "2e3",
        "--graphs",
        ROOT / "datasets/karate.txt",
        "-k",
        "2",
        "--rounds",
        "1",
    ]
    table = subprocess.check_output([*command, *options, "--chart", tmp_path / "chart.svg"], text=True)
    planted, karate = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:])
    assert planted[0] == "two" and min(map(float, planted[-2:])) > 0.99
    # No split of the club in two has a modularity above 0.3718.
    assert karate[0] == "karate" and all(0.35 < float(score) < 0.3719 for score in karate[-2:])
    assert "karate, k = 2" in (tmp_path / "chart.svg").read_text()
