import doctest
import importlib
import multiprocessing
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score

import eigencut


def test_eigsh_finds_every_copy():
    # The 9-cube has the eigenvalue 9 − 2j as many times as there are ways to choose j of 9.
    cube = nx.to_scipy_sparse_array(nx.hypercube_graph(9))
    values, vectors = eigencut.eigsh(cube, 11)
    np.testing.assert_allclose(values, [9] + [7] * 9 + [5], atol=1e-10)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(11), atol=1e-10)
    assert np.linalg.norm(cube @ vectors - vectors * values, axis=0).max() <= 9e-8


@pytest.mark.parametrize(("which", "rank"), [("LA", np.negative), ("SA", np.positive), ("LM", lambda x: -abs(x))])
def test_eigsh_matches_lapack(which, rank):
    rng = np.random.default_rng(0)
    half = rng.normal(size=(400, 400)) * (rng.random((400, 400)) < 0.02)
    expected = sorted(np.linalg.eigvalsh(half + half.T), key=rank)[:5]
    np.testing.assert_allclose(
        eigencut.eigsh(sparse.coo_matrix(half + half.T), 5, which=which)[0], expected, atol=1e-10
    )


@pytest.mark.parametrize("wrap", [sparse.csr_array, sparse.linalg.aslinearoperator])
@pytest.mark.parametrize("sigma", [None, -30, 0.37, 30])
def test_eigsh_finds_the_nearest_to_a_shift(wrap, sigma):
    rng = np.random.default_rng(0)
    half = sparse.diags_array(np.linspace(-5, 5, 300)) + sparse.random_array((300, 300), density=0.01, rng=rng)
    matrix = half + half.T
    expected = sorted(np.linalg.eigvalsh(matrix.toarray()), key=lambda value: abs(value - (sigma or 0)))[:4]
    values, vectors = eigencut.eigsh(wrap(matrix), 4, None, sigma, "SM" if sigma is None else "LM", np.ones(300))
    np.testing.assert_allclose(values, expected, atol=1e-9)
    assert np.linalg.norm(matrix @ vectors - vectors * values, axis=0).max() <= 2e-7


def test_eigsh_takes_scipys_other_arguments():
    # A cycle's Laplacian has 2 − 2 cos(2πj/n), which is 2 for j = n/4 and 3n/4.
    cycle = nx.laplacian_matrix(nx.cycle_graph(400)).astype(float)
    exact = np.sort(2 - 2 * np.cos(2 * np.pi * np.arange(400) / 400))
    for arguments, expected in [
        ({"which": "SM", "tol": 0}, exact[:3]),
        ({"sigma": 2, "k": 6}, exact[197:203]),
        ({"sigma": 1.99, "which": "SA", "k": 2}, exact[197:199]),
        ({"sigma": 1.99, "which": "LA", "k": 2}, [2, 2]),
        ({"which": "SA", "M": 2 * sparse.eye_array(400), "v0": np.ones(400), "ncv": 20}, exact[:3] / 2),
    ]:
        found = eigencut.eigsh(cycle, **{"k": 3} | arguments, return_eigenvectors=False)
        np.testing.assert_allclose(np.sort(found), expected, atol=1e-10)


def test_eigsh_at_an_eigenvalue_with_many_copies():
    # A square grid's Laplacian has 4 once for each j from 1 to n − 1.
    values = eigencut.eigsh(nx.laplacian_matrix(nx.grid_2d_graph(30, 30)), 6, sigma=4, tol=0)[0]
    np.testing.assert_allclose(values, [4] * 6, atol=1e-11)
    tree = nx.to_scipy_sparse_array(nx.barabasi_albert_graph(600, 1, seed=1))
    np.testing.assert_allclose(eigencut.eigsh(tree, 3, which="SM")[0], 0, atol=1e-9)


def test_eigsh_passes_on_what_an_operator_raises():
    calls = iter(range(8))
    failing = sparse.linalg.LinearOperator(
        (500, 500), lambda x: x * np.arange(500) + 0 / (7 - next(calls)), dtype=float
    )
    with pytest.raises(ZeroDivisionError):
        eigencut.eigsh(failing, 2)
    with pytest.raises(ValueError, match="not symmetric"):
        eigencut.eigsh(sparse.linalg.aslinearoperator(np.triu(np.ones((9, 9)))), 2)


def test_eigsh_says_what_went_wrong():
    path = sparse.diags_array([np.ones(2999)] * 2, offsets=[1, -1])
    with pytest.raises(eigencut.ConvergenceError, match="iteration limit"):
        eigencut.eigsh(path, 2, maxiter=5)
    for matrix, k, cause in [
        (sparse.triu(path), 2, "not symmetric"),
        (path, 3001, "3000"),
        (np.diag([1, np.inf]), 1, "finite"),
    ]:
        with pytest.raises(ValueError, match=cause):
            eigencut.eigsh(matrix, k)


def test_metrics_match_networkx_and_scikit_learn():
    graph = nx.karate_club_graph()
    clubs, other = dict(graph.nodes(data="club")), np.arange(34) % 3
    report = eigencut.metrics(graph, clubs, truth=other)
    groups = [[node for node in graph if clubs[node] == cluster["label"]] for cluster in report["clusters"]]
    assert report["modularity"] == pytest.approx(nx.community.modularity(graph, groups))
    assert report["truth"]["ami"] == pytest.approx(adjusted_mutual_info_score(other, list(clubs.values())))
    for cluster, nodes in zip([report["graph"], *report["clusters"]], [graph, *groups], strict=True):
        assert cluster["density"] == pytest.approx(nx.density(graph.subgraph(nodes)))
        assert cluster["average_clustering"] == pytest.approx(nx.average_clustering(graph.subgraph(nodes)))


def test_minus_one_is_unassigned_unless_it_is_a_sign():
    path = nx.path_graph(4)
    assert eigencut.metrics(path, [7, 7, 10**12, -1])["unassigned"] == 1
    assert eigencut.metrics(path, [1, 1, -1, -1])["unassigned"] == 0
    with pytest.raises(ValueError, match="3 entries"):
        eigencut.metrics(path, [0, 0, 1])


def test_labels_in_a_series_go_by_id():
    graph = nx.relabel_nodes(nx.barbell_graph(5, 0), lambda node: 9 - node)
    halves = pd.Series({node: node < 5 for node in graph})
    for labels in (halves.sample(frac=1, random_state=0), halves.to_numpy()):
        assert eigencut.metrics(graph, labels)["modularity"] == pytest.approx(20 / 21 - 1 / 2)
    with pytest.raises(ValueError, match="positions or ids"):
        eigencut.metrics(graph, halves.sort_index())
    with pytest.raises(TypeError, match="for groups"):
        eigencut.metrics(graph, [set(range(5)), set(range(5, 10))])


def test_eigsh_takes_rounding_in_single_precision():
    laplacian = sparse.csgraph.laplacian(nx.to_numpy_array(nx.karate_club_graph(), dtype="f4"), normed=True)
    np.testing.assert_allclose(
        eigencut.eigsh(laplacian, 2, which="SA")[0], np.linalg.eigvalsh(laplacian)[:2], atol=1e-6
    )


def test_sbm():
    graph, blocks = eigencut.sbm([3, 2], rates=[[1, 0], [0, 1]], random_state=5)
    assert (graph.to_scipy().toarray() + np.eye(5) == (blocks[:, None] == blocks)).all()
    expected = 1e4 * np.log(1e4) * (6 + 1) / 4
    assert abs(eigencut.sbm(1e4, a=6, b=1)[0].n_edges - expected) < 5 * expected**0.5
    for options, cause in [({}, "one way"), ({"p": 0.5}, "both"), ({"p": 2, "q": 0}, "probability")]:
        with pytest.raises(ValueError, match=cause):
            eigencut.sbm(10, **options)
    with pytest.raises(MemoryError):
        eigencut.sbm(1e7, p=1, q=1)


def count_edges(nodes):
    return eigencut.sbm(nodes, p=1, q=1)[0].n_edges


@pytest.mark.filterwarnings("ignore:.*fork")
def test_it_works_after_a_fork():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert count_edges(10) == pool.apply_async(count_edges, (10,)).get(60) == 45


@pytest.mark.skipif(sys.platform != "linux", reason="it counts the threads in /proc")
def test_no_call_leaves_threads_that_a_fork_would_lose():
    script = """
import os, pickle, time, warnings
import eigencut, numpy, pandas
from eigencut import Graph, SpectralClustering, SpectralCoclustering, SpectralEmbedding
warnings.simplefilter("ignore")
points = pandas.DataFrame(numpy.random.default_rng(0).random((300, 4))).assign(kind="a")
count = lambda: len(os.listdir("/proc/self/task"))
before = count()
for kind in {}, {"directed": True}, {"signed": True}, {"columns": 200}:
    graph, blocks = eigencut.sbm(300, 2, p=0.3, q=0.02, **kind)
    model = pickle.loads(pickle.dumps(SpectralClustering().fit(graph)))
    repr(Graph(graph, weight=None)), graph.to_scipy(), eigencut.metrics(graph, blocks)
    model.report(), model.extract(0), model.extract(quotient=True), model.compare(blocks)
SpectralCoclustering(2).fit(points), SpectralClustering().fit(points).predict(points)
SpectralEmbedding().fit(points).transform(points), eigencut.eigsh(graph, 2, sigma=1)
deadline = time.time() + 10
while count() > before and time.time() < deadline:
    time.sleep(0.01)
print(count() - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", script])) <= 0


@pytest.mark.parametrize("module", ["", "._eigsh", "._estimator", "._graph"])
def test_examples_in_docstrings(module):
    failed, attempted = doctest.testmod(importlib.import_module(f"eigencut{module}"))
    assert attempted and not failed


def test_an_experiment_returns_its_table_and_adds_to_its_folder(tmp_path):
    options = {"nodes": 200, "b": 1, "gaps": np.array([0.5, 3]), "blocks": 3, "methods": ["auto"]}
    eigencut.experiment("threshold", out=tmp_path, trials=2, **options)
    rows = eigencut.experiment("threshold", out=tmp_path, trials=3, **options)
    assert [(row["a"], row["trials"], row["exact"]) for row in rows] == [(2.25, 3, 0), (16, 3, 3)]
    assert rows == eigencut.experiment("threshold", trials=3, **options) and rows[0]["oracle_exact"] is None
    for name, faulty, cause in [("phases", {}, "phases"), ("z2", {"trials": 0}, "trials"), ("z2", {"k": 1}, "-k")]:
        with pytest.raises(ValueError, match=cause):
            eigencut.experiment(name, **faulty)
