#!/usr/bin/env bash
# Builds what users install, installs it outside the checkout, and runs the main job from there.
#
#   scripts/check_release.sh [wheel] [crates] [git] [fuzz] [minimum]     # all of them by default
#
# PROFILE=dev builds sooner. VENV names a Python environment that gets the wheel, and is kept.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
profile=${PROFILE:-release}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
unset PYTHONPATH
[ -z "$(git -C "$root" status --porcelain --untracked-files=no)" ] || echo "Note: the part git will not see uncommitted changes" >&2
cd "$scratch"
# An installation would take the checkout's own binary out of its target folder.
apart=(--quiet --profile "$profile" --target-dir "$CARGO_TARGET_DIR/installed")

# Four planted blocks must be found without k.
run_command() {
  "$1" generate sbm --nodes 4000 --blocks 4 --degree-in 30 --degree-out 3 -o edges.csv.gz --truth truth.tsv --quiet
  "$1" cluster edges.csv.gz -o labels.parquet --html report.html --quiet
  "$1" compare labels.parquet truth.tsv | grep '^0 of 4,000 misclassified'
}

run_package() {
  run_command "$1/bin/eigencut"
  "$1/bin/python" - <<'EOF'
import sys
from importlib.resources import files

import eigencut

assert eigencut.__file__.startswith(sys.prefix) and files("eigencut").joinpath("py.typed").is_file()
graph, blocks = eigencut.sbm(4000, 4, degree_in=30, degree_out=3)
model = eigencut.SpectralClustering().fit(graph)
assert model.compare(blocks)["misclassified"] == 0 and "<svg" in model.report().html
EOF
}

check_wheel() {
  local venv=${VENV:-$scratch/wheel} features=()
  [ "$profile" != dev ] || features=(--features like-tests)
  python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet maturin
  (cd "$root" && PATH=$venv/bin:$PATH maturin build --locked --profile "$profile" "${features[@]}" --out "$scratch/dist")
  "$venv/bin/pip" uninstall --quiet --yes eigencut 2>/dev/null
  "$venv/bin/pip" install --quiet --no-compile dist/*.whl
  run_package "$venv"
}

# The packed crates stand in for those of a registry.
check_crates() {
  (cd "$root" && cargo package --quiet --locked --no-verify --allow-dirty --workspace --exclude eigencut-benches --exclude eigencut-python)
  local version patches=()
  version=$(setting version)
  for crate in "$CARGO_TARGET_DIR"/package/*-"$version".crate; do
    tar -xzf "$crate"
    name=$(basename "$crate" "-$version.crate")
    rm "$name-$version/Cargo.lock"
    patches+=(--config "patch.crates-io.$name.path='$scratch/$name-$version'")
  done
  cargo install "${apart[@]}" "${patches[@]}" --root crates --path "eigencut-cli-$version"
  run_command crates/bin/eigencut
  cargo run "${apart[@]}" "${patches[@]}" --manifest-path "eigencut-$version/Cargo.toml" --example block_model
}

check_git() {
  cargo install "${apart[@]}" --locked --root git --git "file://$root" eigencut-cli
  run_command git/bin/eigencut
  python3 -m venv from-git
  from-git/bin/pip install --quiet --config-settings "build-args=--profile $profile" "git+file://$root"
  run_package "$scratch/from-git"
}

check_fuzz() {
  cargo build --quiet --manifest-path "$root/fuzz/Cargo.toml" --target-dir "$CARGO_TARGET_DIR/fuzz"
}

# The compiler comes from rustup, or else from conda-forge.
check_minimum() {
  local version check=(check --quiet --locked --manifest-path "$root/Cargo.toml" --target-dir "$CARGO_TARGET_DIR/minimum")
  version=$(setting rust-version)
  grep "Rust $version or later" "$root/README.md"
  if rustup toolchain install --no-self-update --profile minimal "$version" 2>/dev/null; then
    cargo "+$version" "${check[@]}" --workspace --all-features
  else
    micromamba create --quiet --yes --prefix "$scratch/rust" --channel conda-forge "rust=$version"
    PATH=$scratch/rust/bin:$PATH cargo "${check[@]}" --workspace --all-features
  fi
}

setting() {
  sed -n "s/^$1 = \"\(.*\)\"/\1/p" "$root/Cargo.toml"
}

[ $# -gt 0 ] || set -- wheel crates git fuzz minimum
for part; do
  "check_$part"
  echo "Passed: $part, after $SECONDS s"
done
