"""The HTML report in headless Chromium, which must be on the path or named by CHROMIUM."""

import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

HOSTILE = ["<script>", "</td><img src=x onerror=alert(1)>", "&amp;\"'", "</text></svg><script>alert(1)</script>"]


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "install Chromium, or set CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def eigencut(folder, arguments):
    subprocess.run([sys.executable, "-m", "eigencut", *arguments.split()], cwd=folder, check=True, capture_output=True)


def show(browser, path):
    """Without its own content policy, so that escaping alone has to hold."""
    page, events = browser.new_page(bypass_csp=True), []
    page.on("request", lambda request: events.append(request.url))
    page.on("dialog", lambda dialog: (events.append("dialog"), dialog.dismiss()))
    page.goto(path.as_uri())
    assert events == [path.as_uri()] and page.locator("script, img").count() == 0
    for figure in page.locator("figure").all():
        assert figure.locator("svg").bounding_box()["height"] > 200
    return page


def figures(page):
    return [figure.get_attribute("id") for figure in page.locator("figure").all()]


def test_names_stay_text(browser, tmp_path):
    cliques = [[*HOSTILE[:3], "x", "y"], [HOSTILE[3], "p", "q", "r"]]
    edges = [(u, v) for clique in cliques for u in clique for v in clique if u < v] + [(HOSTILE[0], HOSTILE[3])]
    (tmp_path / "<b>.tsv").write_text("source\ttarget\n" + "".join(f"{u}\t{v}\n" for u, v in [*edges, ("s", "t")]))
    eigencut(tmp_path, "cluster <b>.tsv -k 2 --html r.html")
    page = show(browser, tmp_path / "r.html")
    assert page.inner_text("h1") == page.title() == "Clusters of <b>.tsv"
    assert figures(page) == ["graph", "adjacency", "embedding", "eigenvalues", "confidence"]
    assert set(HOSTILE) <= set(page.locator("bdi").all_inner_texts())
    assert "<script>" in page.text_content("#graph") and "k = 2" in page.text_content("#eigenvalues")
    assert "unassigned" in page.inner_text(".notice")
    rows = [row.locator("td").all_inner_texts()[:5] for row in page.locator("tbody tr").all()]
    assert rows[0][:4] == ["whole graph", "11", "18", f"{18 / 55:.6f}"]
    assert rows[1:] == [["0", "5", "10", "1.000000", "1.000000"], ["1", "4", "6", "1.000000", "1.000000"]]


def test_a_million_nodes_are_binned_and_sampled(browser, tmp_path):
    eigencut(tmp_path, "generate sbm --nodes 1e6 --blocks 3 --degree-in 15 --degree-out 1 -o g.ecsr")
    eigencut(tmp_path, "cluster g.ecsr -k 3 --no-metrics -o labels.tsv --html r.html")
    page = show(browser, tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 3e6 and "graph" not in figures(page)
    assert "binned" in page.inner_text("#adjacency") and "sample" in page.inner_text("#embedding")
