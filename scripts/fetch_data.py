#!/usr/bin/env python3
"""Download the graphs in datasets/catalogue.tsv, or copy them from a folder, and check their sizes."""

import argparse
import csv
import gzip
import http.client
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parents[1]


class FetchError(Exception):
    """A graph could not be had."""


@dataclass(frozen=True)
class Entry:
    name: str
    file: str
    size: tuple[int, int]
    url: str
    credit: str

    @property
    def archive(self) -> str:
        return PurePosixPath(self.url).name


def read_catalogue(path: Path) -> dict[str, Entry]:
    with path.open(encoding="utf-8-sig", newline="") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    return {
        row["name"]: Entry(row["name"], row["file"], (int(row["nodes"]), int(row["edges"])), row["url"], row["credit"])
        for row in rows
    }


def find(entry: Entry, folder: Path) -> Path:
    for name in (entry.file, entry.file + ".gz", entry.archive):
        for path in sorted(folder.rglob(name)):
            return path
    raise FetchError(f"neither {entry.file} nor {entry.archive} is under {folder}")


def download(entry: Entry, folder: Path) -> Path:
    path = folder / entry.archive
    with urllib.request.urlopen(entry.url, timeout=60) as response, path.open("wb") as out:
        shutil.copyfileobj(response, out)
    return path


def unpack(source: Path, target: Path) -> None:
    """Copy out the one file. No path inside an archive is ever written to."""
    with target.open("wb") as out:
        if ".tar" in source.suffixes:
            with tarfile.open(source) as archive:
                member = next((m for m in archive if m.isfile() and PurePosixPath(m.name).name == target.name), None)
                packed = archive.extractfile(member) if member else None
                if packed is None:
                    raise FetchError(f"{source.name} does not hold {target.name}")
                shutil.copyfileobj(packed, out)
        else:
            with gzip.open(source) if source.suffix == ".gz" else source.open("rb") as data:
                shutil.copyfileobj(data, out)


def check(entry: Entry, path: Path, eigencut: str) -> None:
    run = subprocess.run([eigencut, "info", path, "--json"], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise FetchError(run.stderr.strip())
    info = json.loads(run.stdout)
    if (size := (info["nodes"], info["edges"])) != entry.size:
        raise FetchError(f"expected (nodes, edges) = {entry.size}, but found {size}")


def fetch(entry: Entry, local: Path | None, out: Path, eigencut: str) -> Path:
    """The file appears only once it has passed the check."""
    target = out / entry.name / entry.file
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out) as packed, tempfile.TemporaryDirectory(dir=out) as unpacked:
        graph = Path(unpacked, entry.file)
        unpack(find(entry, local) if local else download(entry, Path(packed)), graph)
        check(entry, graph, eigencut)
        target.parent.mkdir(exist_ok=True)
        return graph.replace(target)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the graphs to fetch (default: all)")
    parser.add_argument("--from", dest="local", type=Path, metavar="FOLDER", help="look here, and download nothing")
    parser.add_argument("--out", type=Path, default=ROOT / "datasets/downloads", metavar="FOLDER")
    parser.add_argument("--catalogue", type=Path, default=ROOT / "datasets/catalogue.tsv", metavar="FILE")
    parser.add_argument("--eigencut", default=str(ROOT / "target/release/eigencut"), metavar="PROGRAM")
    args = parser.parse_args()
    catalogue = read_catalogue(args.catalogue)
    if unknown := [name for name in args.names if name not in catalogue]:
        parser.error(f"no graph is called {unknown[0]}; choose from {', '.join(catalogue)}")
    if not shutil.which(args.eigencut):
        parser.error(f"{args.eigencut} is missing; run `cargo build --release`, or pass --eigencut")

    status = 0
    for entry in (catalogue[name] for name in args.names or catalogue):
        try:
            print(f"{fetch(entry, args.local, args.out, args.eigencut)}\n  {entry.credit}")
        except (FetchError, OSError, EOFError, tarfile.TarError, zlib.error, http.client.HTTPException) as error:
            print(f"{entry.name}: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
