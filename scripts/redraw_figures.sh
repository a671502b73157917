#!/usr/bin/env bash
# Runs every experiment and copies its plots and table to docs/figures. It takes about 25 minutes on two cores,
# most of that for the million-node sweep. Trials are kept in RUNS, so an interrupted run carries on.
#
#   scripts/redraw_figures.sh [FAA_FILE]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
eigencut=${EIGENCUT:-$root/target/release/eigencut}
runs=${RUNS:-$root/runs}
faa=${1:-$root/datasets/downloads/faa/out.maayan-faa}
[ -x "$eigencut" ] || { echo "run 'cargo build --release' first" >&2; exit 1; }
[ -f "$faa" ] || { echo "run 'python3 scripts/fetch_data.py faa' first" >&2; exit 1; }

draw() {
  "$eigencut" experiment "$@" --out "$runs/$1"
  mkdir -p "$root/docs/figures/$1"
  cp "$runs/$1"/*.svg "$runs/$1/results.csv" "$root/docs/figures/$1"
}

draw faa "$faa"
for name in histogram perturbation z2 noise dense phase; do
  draw "$name"
done
draw threshold --nodes 1e3,1e4,1e5,1e6 --gaps 1.1,1.2,1.3,1.4142,1.5 --trials 300,100,60,30
