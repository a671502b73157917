import json
import pickle
import subprocess
import sys
import warnings

import igraph
import networkx
import numpy as np
import pytest
from scipy import io, sparse
from sklearn.datasets import load_iris, make_biclusters
from sklearn.metrics import adjusted_rand_score, consensus_score

import eigencut
from eigencut import EigencutWarning, Graph, SpectralClustering, SpectralCoclustering

RANDOM = np.random.default_rng(0)
ARCS = RANDOM.integers(1, 9, (40, 40)) * (RANDOM.random((40, 40)) < 0.2) * (1.0 - np.eye(40))
SIGNS = np.triu(ARCS * RANDOM.choice([-1, 1], ARCS.shape))
SIGNS += SIGNS.T
LABELS = np.repeat([0, 1, 2, -1], [17, 12, 8, 3])
# Each unassigned node is a group of its own.
GROUPS = np.where(LABELS < 0, 3 + np.arange(40), LABELS)
MEMBERS = 1.0 * (np.arange(3)[:, None] == LABELS)


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "eigencut", *arguments], capture_output=True, text=True, check=True)


def flows(report, key="weight"):
    matrix = np.zeros((3, 3))
    for flow in report["flows"]:
        matrix[flow["from"], flow["to"]] = flow[key]
    return matrix


def test_directed_metrics_are_igraphs():
    report, graph = eigencut.metrics(ARCS, LABELS, directed=True), igraph.Graph.Weighted_Adjacency(ARCS)
    assert report["modularity"] == pytest.approx(graph.modularity(GROUPS, "weight", directed=True))
    assert report["graph"]["density"] == pytest.approx(graph.density())
    assert report["clusters"][0]["density"] == pytest.approx(graph.subgraph(range(17)).density())
    np.testing.assert_allclose(flows(report), MEMBERS @ ARCS @ MEMBERS.T)


def test_signed_metrics_follow_from_igraphs():
    report, parts = eigencut.metrics(SIGNS, LABELS, signed=True), [SIGNS.clip(0), (-SIGNS).clip(0)]
    good, bad = (
        part.sum() * igraph.Graph.Weighted_Adjacency(part, "undirected").modularity(GROUPS, "weight") for part in parts
    )
    assert report["modularity"] == pytest.approx((good - bad) / abs(SIGNS).sum())
    frustrated = np.where(GROUPS[:, None] == GROUPS, SIGNS < 0, SIGNS > 0)
    assert report["frustration"] == pytest.approx(frustrated.sum() / (SIGNS != 0).sum())
    for key, part in zip(["weight", "negative"], parts, strict=True):
        np.testing.assert_allclose(flows(report, key), np.triu(MEMBERS @ part @ MEMBERS.T) / (1 + np.eye(3)))


def test_two_mode_metrics_are_barbers():
    matrix, rows, columns = ARCS[:, :30], np.sort(GROUPS % 3), LABELS[:30]
    report = eigencut.metrics(matrix, np.append(rows, columns), bipartite=True)
    graph = networkx.from_numpy_array(
        np.block([[np.zeros((40, 40)), matrix], [np.zeros((30, 70))]]), create_using=networkx.DiGraph
    )
    groups = [set(np.flatnonzero(np.append(rows, columns) == label)) for label in range(3)]
    # Barber's modularity is that of the arcs from rows to columns.
    assert report["modularity"] == pytest.approx(networkx.community.modularity(graph, groups))
    assert report["graph"]["density"] == pytest.approx((matrix > 0).mean())
    assert report["clusters"][0]["density"] == pytest.approx((matrix[rows == 0][:, columns == 0] > 0).mean())
    assert flows(report)[0, 1] == matrix[rows == 0][:, columns == 1].sum()


@pytest.mark.parametrize(("option", "matrix"), [("directed", ARCS), ("signed", SIGNS), ("bipartite", ARCS[:, :9])])
def test_spectra_and_files(tmp_path, option, matrix):
    io.mmwrite(tmp_path / "in.mtx", sparse.coo_array(matrix))
    command("convert", tmp_path / "in.mtx", tmp_path / "graph.ecsr", f"--{option}")
    command("convert", tmp_path / "graph.ecsr", tmp_path / "out.mtx", f"--{option}")
    np.testing.assert_array_equal(io.mmread(tmp_path / "out.mtx").toarray().sum(axis=0), matrix.sum(axis=0))
    run = command("eigen", tmp_path / "graph.ecsr", "-k", "3", "--json", "--vectors", tmp_path / "vectors.npy")
    values, vectors = json.loads(run.stdout)["values"], np.load(tmp_path / "vectors.npy")
    expected = np.linalg.eigvalsh(matrix)[::-1] if option == "signed" else np.linalg.svd(matrix)[1]
    np.testing.assert_allclose(values, expected[:3])
    if option == "directed":
        np.testing.assert_allclose(matrix @ vectors[:, 3:], vectors[:, :3] * values, atol=1e-6)


@pytest.mark.parametrize(("kind", "matrix", "mode"), [("directed", ARCS, "directed"), ("signed", SIGNS, "undirected")])
def test_every_input_keeps_its_kind(kind, matrix, mode):
    network = networkx.from_numpy_array(matrix, create_using=networkx.DiGraph if kind == "directed" else None)
    graphs = [Graph(data, **{kind: True}) for data in (matrix, network, igraph.Graph.Weighted_Adjacency(matrix, mode))]
    graphs.append(Graph.from_edges(*matrix.nonzero(), matrix[matrix != 0], nodes=40, **{kind: True}))
    for graph in [*graphs, pickle.loads(pickle.dumps(graphs[0]))]:
        assert graph.kind == kind and (graph.to_scipy().toarray() == matrix).all()
    assert (Graph(network, weight=None, **{kind: True}).to_scipy().toarray() == np.sign(matrix)).all()


def test_the_estimator_finds_cycles_and_camps():
    graph, blocks = eigencut.sbm(900, rates=0.001 + 0.04 * np.roll(np.eye(3), 1, axis=1), directed=True)
    assert adjusted_rand_score(blocks, SpectralClustering(directed=True).fit_predict(graph.to_scipy())) == 1
    graph, blocks = eigencut.sbm(900, 3, p=0.05, q=0.05, signed=True, flips=0.05)
    assert adjusted_rand_score(blocks, SpectralClustering(signed=True).fit_predict(graph.to_scipy())) == 1
    with pytest.raises(ValueError, match="signed=True"):
        SpectralClustering().fit(graph.to_scipy())
    with pytest.raises(ValueError, match="only one of"):
        SpectralClustering(signed=True, directed=True).fit(ARCS)
    with pytest.warns(EigencutWarning, match="directed=True"):
        Graph(ARCS)


@pytest.mark.parametrize("market", [0, 0.5, 1.5])
def test_sectors_are_found_whatever_the_market(market):
    sectors = np.arange(200) % 5
    returns = RANDOM.normal(size=(400, 200)) + RANDOM.normal(size=(400, 5))[:, sectors] * 0.6
    returns = returns + market * RANDOM.normal(size=(400, 1))
    assert adjusted_rand_score(sectors, SpectralClustering(signed=True).fit_predict(np.corrcoef(returns.T))) == 1


@pytest.mark.parametrize(("variables", "samples", "modules"), [(600, 31, 3), (140, 300, 7), (400, 60, 1)])
def test_correlations_have_their_own_edge_of_noise(variables, samples, modules):
    groups, random = np.arange(variables) % modules, np.random.default_rng(0)
    matrix = np.corrcoef(
        random.normal(size=(modules, samples))[groups] + 0.8 * random.normal(size=(variables, samples))
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", EigencutWarning)
        assert adjusted_rand_score(groups, SpectralClustering(signed=True).fit_predict(matrix)) > 0.98


def test_flows_are_between_the_given_labels():
    arcs = sparse.csr_array(([7, 1, 1], ([0, 1, 2], [1, 2, 3])), (4, 4))
    found = eigencut.metrics(arcs, ["one", "rest", "rest", "rest"], directed=True)["flows"]
    assert {(flow["from"], flow["to"]): flow["weight"] for flow in found} == {("one", "rest"): 7, ("rest", "rest"): 2}


def test_each_co_cluster_has_rows_and_columns():
    iris = load_iris()
    model = SpectralCoclustering(2).fit(iris.data)
    assert adjusted_rand_score(iris.target == 0, model.row_labels_) > 0.9
    assert model.rows_.any(axis=1).all() and model.columns_.any(axis=1).all()


@pytest.mark.parametrize("n_clusters", [4, "auto"])
def test_coclustering_has_scikit_learns_attributes(n_clusters):
    matrix, rows, columns = make_biclusters((120, 80), 4, noise=3, random_state=0)
    model = pickle.loads(pickle.dumps(SpectralCoclustering(n_clusters).fit(matrix)))
    assert consensus_score(model.biclusters_, (rows, columns)) == 1
    assert model.get_submatrix(0, matrix).shape == ((model.row_labels_ == 0).sum(), (model.column_labels_ == 0).sum())
    assert model.n_features_in_ == 80 and model.row_confidence_.min() > 0.9
