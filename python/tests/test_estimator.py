import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import sklearn.cluster
from sklearn.base import clone, is_clusterer
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsTransformer
from sklearn.pipeline import make_pipeline

import eigencut
from eigencut import EigencutWarning, Graph, SpectralClustering

KARATE = Path(__file__).resolve().parents[2] / "datasets/karate.txt"


def test_only_the_import_changes():
    graph, blocks = eigencut.sbm(600, 3, p=0.2, q=0.01)
    for estimator in (SpectralClustering, sklearn.cluster.SpectralClustering):
        model = estimator(n_clusters=3, affinity="precomputed", random_state=0)
        assert adjusted_rand_score(blocks, model.fit_predict(graph.to_scipy())) == 1


def test_fitted_attributes():
    graph, blocks = eigencut.sbm([300, 200, 100], p=0.3, q=0.01, shuffle=False)
    model = SpectralClustering(method="normalized").fit(graph)
    assert model.n_clusters_ == 3 and model.labels_.tolist() == blocks.tolist()
    assert model.confidence_.shape == (600,) and model.confidence_.min() > 0.99
    np.testing.assert_allclose(np.linalg.norm(model.embedding_, axis=1), 1, rtol=1e-5)
    laplacian = nx.normalized_laplacian_matrix(nx.from_scipy_sparse_array(graph.to_scipy())).toarray()
    np.testing.assert_allclose(model.eigenvalues_[:3], 1 - np.linalg.eigvalsh(laplacian)[:3], atol=2e-3)


def test_clone_pickle_and_pipeline():
    points, blobs = make_blobs(300, centers=[(0, 0), (20, 0), (0, 20)], random_state=0)
    model = clone(SpectralClustering(3, random_state=np.random.RandomState(1), n_jobs=-2))
    with pytest.warns(EigencutWarning, match="not symmetric"):
        labels = make_pipeline(KNeighborsTransformer(mode="connectivity", n_neighbors=12), model).fit_predict(points)
    assert is_clusterer(model) and adjusted_rand_score(blobs, labels) == 1
    assert pickle.loads(pickle.dumps(model)).labels_.tolist() == labels.tolist()


def test_every_parameter_of_scikit_learn_is_taken():
    assert sklearn.cluster.SpectralClustering().get_params().keys() <= SpectralClustering().get_params().keys()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_clusters": 0}, "n_clusters"),
        ({"n_clusters": 2.5}, "n_clusters"),
        ({"n_clusters": "two"}, "n_clusters"),
        ({"n_clusters": 35}, "34 nodes"),
        ({"n_clusters": 3, "method": "sign"}, "2 clusters"),
        ({"method": "leiden"}, "method"),
        ({"random_state": -1}, "random_state"),
        ({"resolution": 0}, "resolution"),
        ({"resolution": "high"}, "resolution"),
        ({"max_size": 0}, "max_size"),
        ({"max_size": 5, "n_clusters": 2}, "leave out k"),
        ({"affinity": "nearest"}, "affinity must be"),
        ({"affinity": "rbf"}, "needs an array"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(ValueError, match=cause):
        SpectralClustering(**options).fit(KARATE)


def test_levels_resolution_and_size():
    graph = nx.ring_of_cliques(60, 5)
    model = SpectralClustering().fit(graph)
    assert model.labels_.tolist() == [node // 5 for node in graph] and model.stability_.shape == (60,)
    assert model.report_["choice"] == {"k": 60, "reason": "stands_out"} and model.report_["trace"]["route"] == "merging"
    for labels, level in zip(model.levels_.T, model.report_["levels"], strict=True):
        groups = [np.flatnonzero(labels == label) for label in range(level["k"])]
        assert level["modularity"] == pytest.approx(nx.community.modularity(graph, groups))
        assert level["chosen"] == (labels == model.labels_).all()
    assert SpectralClustering(resolution=1).fit(graph).n_clusters_ < 40
    assert np.bincount(SpectralClustering(max_size=3).fit_predict(graph)).max() == 3


def test_notices_are_warnings_and_strays_are_unassigned():
    graph = nx.disjoint_union(nx.barbell_graph(20, 0), nx.path_graph(2))
    with pytest.warns(EigencutWarning, match="unassigned"):
        assert SpectralClustering(2).fit_predict(graph).tolist() == [0] * 20 + [1] * 20 + [-1] * 2


def test_the_command_gives_the_same_graph_and_labels(tmp_path):
    command = [sys.executable, "-m", "eigencut"]
    model = "generate sbm --nodes 5e3 --blocks 4 --degree-in 9 --degree-out 5 --seed 3 -o g.ecsr"
    subprocess.run([*command, *model.split()], cwd=tmp_path, check=True)
    table = subprocess.check_output([*command, "cluster", "g.ecsr", "-k", "4"], cwd=tmp_path, text=True)
    graph, _ = eigencut.sbm(5e3, 4, degree_in=9, degree_out=5, random_state=3)
    labels = SpectralClustering(4).fit_predict(graph.to_scipy())
    assert labels.tolist() == [int(row.split()[1]) for row in table.splitlines()[1:]]
    assert subprocess.run([*command, "cluster"], check=False, capture_output=True).returncode == 2


def test_other_threads_run_and_ctrl_c_interrupts():
    # A job that a shell runs in the background starts with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The eigenvalues of so long a path would take hours. The timer needs the GIL to send the signal.
    path = Graph.from_edges(np.arange(500_000), np.arange(500_000) + 1)
    timer = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        SpectralClustering(2, method="normalized").fit(path)
    for _ in range(200):
        busy = time.process_time()
        time.sleep(0.1)
        if time.process_time() - busy < 0.01:
            return
    pytest.fail("the work went on in the background")
