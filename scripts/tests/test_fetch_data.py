"""The download script against a server on the loopback address. It needs a debug build of eigencut."""

import functools
import gzip
import http.server
import os
import subprocess
import sys
import tarfile
import threading
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
KARATE = ROOT / "datasets/karate.txt"


@pytest.fixture
def fetch(tmp_path):
    served = tmp_path / "served"
    served.mkdir()
    with tarfile.open(served / "club.tar.bz2", "w:bz2") as archive:
        archive.add(KARATE, "club/out.club")
    (served / "club.txt.gz").write_bytes(gzip.compress(KARATE.read_bytes()))
    (served / "cut.txt.gz").write_bytes(gzip.compress(KARATE.read_bytes())[:100])
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    server = http.server.HTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    base = f"http://127.0.0.1:{server.server_port}"
    rows = [
        "name file nodes edges url credit",
        f"tar out.club 34 78 {base}/club.tar.bz2 Zachary",
        f"gz club.txt 34 78 {base}/club.txt.gz Zachary",
        f"other club.txt 34 79 {base}/club.txt.gz Zachary",
        f"cut cut.txt 34 78 {base}/cut.txt.gz Zachary",
        f"gone gone.txt 34 78 {base}/gone.txt.gz Zachary",
        f"local karate.txt 34 78 {base}/gone.txt.gz Zachary",
    ]
    (tmp_path / "catalogue.tsv").write_text("\n".join(rows).replace(" ", "\t"))
    command = [sys.executable, ROOT / "scripts/fetch_data.py", "--eigencut", ROOT / "target/debug/eigencut"]
    command += ["--catalogue", tmp_path / "catalogue.tsv", "--out", tmp_path / "out"]
    direct = {**os.environ, "no_proxy": "127.0.0.1"}
    yield lambda *args: subprocess.run([*command, *args], capture_output=True, text=True, env=direct, check=False)
    server.shutdown()


def test_archives_are_unpacked(fetch, tmp_path):
    assert fetch("tar", "gz").returncode == 0
    assert (tmp_path / "out/tar/out.club").read_bytes() == KARATE.read_bytes()
    assert (tmp_path / "out/gz/club.txt").read_bytes() == KARATE.read_bytes()


def test_a_local_folder_needs_no_download(fetch, tmp_path):
    assert fetch("local", "--from", KARATE.parent).returncode == 0
    assert (tmp_path / "out/local/karate.txt").read_bytes() == KARATE.read_bytes()


@pytest.mark.parametrize(("name", "cause"), [("other", "(34, 78)"), ("cut", "ended before"), ("gone", "404")])
def test_a_failure_leaves_nothing(fetch, tmp_path, name, cause):
    run = fetch(name)
    assert run.returncode == 1
    assert cause in run.stderr
    assert list((tmp_path / "out").iterdir()) == []
