#!/usr/bin/env bash
# Runs every experiment and copies its plots and table to docs/figures. It takes about 35 minutes on two cores,
# most of that for the million-node sweeps. Trials are kept in RUNS, so an interrupted run carries on.
#
#   scripts/redraw_figures.sh [FAA_FILE]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
eigencut=${EIGENCUT:-$root/target/release/eigencut}
runs=${RUNS:-$root/runs}
faa=${1:-$root/datasets/downloads/faa/out.maayan-faa}
[ -x "$eigencut" ] || { echo "run 'cargo build --release' first" >&2; exit 1; }
[ -f "$faa" ] || { echo "run 'python3 scripts/fetch_data.py faa' first" >&2; exit 1; }

# draw FOLDER EXPERIMENT [OPTIONS]
draw() {
  "$eigencut" experiment "${@:2}" --out "$runs/$1"
  mkdir -p "$root/docs/figures/$1"
  cp "$runs/$1"/*.svg "$runs/$1"/*.csv "$root/docs/figures/$1"
}

draw faa faa "$faa"
for name in histogram perturbation z2 noise dense phase; do
  draw "$name" "$name"
done
draw unequal threshold --sizes 1,2,4 --nodes 1e3,1e4 --trials 100,50
draw detection detection --nodes 1e4,1e5,1e6 --snr 0.8,1,1.05,1.1,1.2,1.4,1.7,2,2.5 --trials 30,20,4
draw threshold threshold --nodes 1e3,1e4,1e5,1e6 --gaps 1.1,1.2,1.3,1.4142,1.5 --trials 300,100,60,30
