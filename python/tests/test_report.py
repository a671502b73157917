"""The HTML report in headless Chromium, which must be on the path or named by CHROMIUM."""

import os
import re
import shutil
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from eigencut import SpectralClustering

HOSTILE = ["<script>", "</td><img src=x onerror=alert(1)>", "&amp;\"'", "</text></svg><script>alert(1)</script>"]


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "install Chromium, or set CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def eigencut(folder, arguments):
    subprocess.run([sys.executable, "-m", "eigencut", *arguments.split()], cwd=folder, check=True, capture_output=True)


def show(browser, path, **options):
    """Without its own content policy, so that escaping alone has to hold."""
    page, events = browser.new_page(bypass_csp=True, **options), []
    page.set_default_timeout(10_000)
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", events.append)
    page.on("dialog", lambda dialog: (events.append("dialog"), dialog.dismiss()))
    page.goto(path.as_uri())
    assert events == [path.as_uri()] and page.locator("script").count() == 2 and page.locator("img").count() == 0
    for figure in page.locator("figure").all():
        assert figure.locator("svg").bounding_box()["height"] > 200
    return page


@pytest.fixture(scope="module")
def nested(tmp_path_factory):
    """Three groups, of 4, 3 and 2 cliques of 8 nodes. A node's name has its group, its clique and its place."""
    folder, graph = tmp_path_factory.mktemp("nested"), nx.Graph()
    for group, cliques in zip("abc", [4, 3, 2], strict=True):
        for clique in range(cliques):
            graph.update(nx.complete_graph([f"{group}{clique}-{place}" for place in range(8)]))
            graph.add_edges_from(
                (f"{group}{clique}-{i}", f"{group}{other}-{i}") for other in range(clique) for i in range(3)
            )
    graph.add_edges_from([("a0-7", "b0-7"), ("b1-7", "c0-7")])
    nx.write_edgelist(graph, folder / "g.txt", data=False)
    eigencut(folder, "cluster g.txt -k 3 --html r.html")
    return folder / "r.html"


def column(page, index):
    return page.locator(f"#clusters tbody td:nth-child({index})").all_inner_texts()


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
    rows = [row.locator("td").all_inner_texts()[:5] for row in page.locator("#clusters tbody tr, tfoot tr").all()]
    assert rows[:2] == [["0", "5", "10", "1.000000", "1.000000"], ["1", "4", "6", "1.000000", "1.000000"]]
    assert rows[2][:4] == ["whole graph", "11", "18", f"{18 / 55:.6f}"]
    page.fill("#search", "<")
    assert set(page.locator("#matches bdi").all_inner_texts()) == {name for name in HOSTILE if "<" in name}
    assert page.locator("img").count() == 0


def test_a_click_shows_a_cluster_and_opens_its_parts(browser, nested):
    page = show(browser, nested)
    discs = page.locator(".view:visible circle")
    radii = np.array([float(disc.get_attribute("r")) for disc in discs.all()])
    assert radii**2 / radii[0] ** 2 == pytest.approx([1, 3 / 4, 2 / 4], abs=0.01)
    assert page.locator(".view:visible line").count() == 2
    page.locator(".view:visible g").nth(1).click()
    details = page.inner_text("#details")
    assert re.match(r"Cluster 1\s*Open its parts\s+nodes\s+24\s", details) and "Least certain" in details
    assert {name[0] for name in page.locator("#details bdi").all_text_contents()} == {"b"}
    page.get_by_role("button", name="Open its parts").click()
    assert sorted(name[:2] for name in page.locator(".view:visible text:not(.number)").all_text_contents()) == [
        "b0",
        "b1",
        "b2",
    ]
    page.get_by_role("button", name="Back").click()
    assert page.locator(".view:visible .selected").count() == 1
    page.get_by_role("button", name="9", exact=True).click()
    assert discs.count() == 9


def test_the_table_sorts_and_the_search_finds(browser, nested):
    page = show(browser, nested)
    for expected in (["16", "24", "32"], ["32", "24", "16"]):
        page.locator("th", has_text="nodes").click()
        assert column(page, 2) == expected
    page.locator("th", has_text="edges").click()
    assert column(page, 3) == ["59", "93", "130"]
    assert "all 72 nodes" in page.inner_text("#held")
    page.fill("#search", "C1-5")
    page.locator("#matches button").click()
    assert page.inner_text("#details h3") == "Cluster 2"
    page.fill("#search", "nobody")
    assert "No node" in page.inner_text("#matches")


@pytest.mark.parametrize("scripts", [False, True])
def test_the_page_reads_without_scripts_and_in_print(browser, nested, scripts):
    page = show(browser, nested, java_script_enabled=scripts)
    page.emulate_media(media="print" if scripts else "screen")
    assert page.locator(".view:visible circle").count() == 3 and column(page, 2) == ["32", "24", "16"]
    assert page.locator("button:visible, input:visible").count() == 0


def test_a_notebook_shows_the_same_page_with_points_where_they_lie(browser, tmp_path):
    points = np.random.default_rng(0).normal(size=(300, 2)) + 20 * np.eye(3, 2).repeat(100, axis=0)
    report = SpectralClustering(3).fit(points).report(title=HOSTILE[1])
    report.save(tmp_path / "r.html")
    assert figures(show(browser, tmp_path / "r.html"))[0] == "points"
    notebook = browser.new_page()
    notebook.set_content(report._repr_html_())
    frame = notebook.frame_locator("iframe")
    frame.locator(".view:visible g").nth(2).click()
    assert frame.locator("h1").inner_text() == f"Clusters of {HOSTILE[1]}"
    assert frame.locator("#details h3").inner_text() == "Cluster 2"


def test_a_million_nodes_are_binned_and_sampled(browser, tmp_path):
    eigencut(tmp_path, "generate sbm --nodes 1e6 --blocks 3 --degree-in 15 --degree-out 1 -o g.ecsr")
    eigencut(tmp_path, "cluster g.ecsr -k 3 --no-metrics -o labels.tsv --html r.html")
    page = show(browser, tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 5e6 and "graph" not in figures(page)
    assert "binned" in page.inner_text("#adjacency") and "sample" in page.inner_text("#embedding")
    assert "of the 1,000,000 nodes" in page.inner_text("#held")
