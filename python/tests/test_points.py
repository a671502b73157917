import pickle
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn.cluster
import sklearn.manifold
from pyarrow import parquet
from scipy import sparse
from sklearn.datasets import load_digits, load_wine, make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score, pairwise_distances
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import eigencut
from eigencut import EigencutWarning, Graph, SpectralClustering, SpectralEmbedding

POINTS, BLOBS = make_blobs(150, centers=[(0, 0, 1), (7, 0, 1), (0, 7, 1)], cluster_std=0.7, random_state=0)


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def command(path, *options):
    arguments = [sys.executable, "-m", "eigencut", "cluster", path, "--points", "--quiet", *options]
    return subprocess.run(arguments, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    "data",
    [
        make_moons((1000, 150), noise=0.05, random_state=0),
        make_circles(600, noise=0.04, factor=0.5, random_state=0),
        make_blobs([2000, 300, 40], 64, random_state=0),
    ],
)
def test_shapes_need_no_parameter(data):
    assert adjusted_rand_score(data[1], SpectralClustering().fit_predict(data[0])) == 1


@pytest.mark.parametrize("count", [300, 1500, 10_000])
def test_clouds_that_overlap_are_not_cut_into_patches(count):
    points, clouds = make_blobs(count, cluster_std=[1, 2.5, 0.5], random_state=170)
    assert adjusted_rand_score(clouds, SpectralClustering().fit_predict(points)) > 0.9


@pytest.mark.filterwarnings("ignore::eigencut.EigencutWarning")
@pytest.mark.parametrize("gamma", [0.03, 0.1, 0.3])
def test_coordinates_are_finite_where_degrees_underflow(gamma):
    model = SpectralClustering(3, affinity="rbf", gamma=gamma).fit(load_wine().data)
    assert np.isfinite(model.embedding_).all()


def test_a_far_cluster_hides_no_others():
    points, digits = load_digits(return_X_y=True)
    for extra in (0, 300):
        far = 1000 + np.random.default_rng(0).normal(size=(extra, 64))
        labels = SpectralClustering().fit_predict(np.vstack([points, far]))
        assert adjusted_mutual_info_score(digits, labels[: len(digits)]) > 0.85


@pytest.mark.parametrize(
    "options",
    [
        {"affinity": "rbf", "gamma": 0.3, "assign_labels": "cluster_qr", "eigen_solver": "arpack", "n_init": 3},
        {"affinity": "laplacian", "gamma": 0.5, "n_components": 3, "eigen_tol": 1e-6},
        {"affinity": "nearest_neighbors", "n_neighbors": 12},
        {"affinity": "precomputed_nearest_neighbors", "n_neighbors": 12},
        {"affinity": lambda a, b, width: np.exp(-((a - b) ** 2).sum() / width), "kernel_params": {"width": 3}},
    ],
)
@pytest.mark.filterwarnings("ignore:Graph is not fully connected")
def test_affinities_are_scikit_learns(options):
    data = pairwise_distances(POINTS) if options["affinity"] == "precomputed_nearest_neighbors" else POINTS
    ours, theirs = (kind(3, **options).fit(data) for kind in (SpectralClustering, sklearn.cluster.SpectralClustering))
    np.testing.assert_allclose(dense(ours.affinity_matrix_), dense(theirs.affinity_matrix_))
    assert ours.n_features_in_ == theirs.n_features_in_ and adjusted_rand_score(BLOBS, ours.labels_) == 1


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (SpectralClustering(), sklearn.cluster.SpectralClustering()),
        (SpectralEmbedding(), sklearn.manifold.SpectralEmbedding()),
    ],
)
def test_no_check_fails_that_scikit_learn_passes(ours, theirs):
    def failures(estimator):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            results = check_estimator(estimator, on_fail=None)
        return {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"}

    if failed := failures(ours):
        excused = failures(theirs)
        assert {name: error for name, error in failed.items() if name not in excused} == {}


def test_copies_count_among_scikit_learns_neighbors():
    points = POINTS.repeat(4, axis=0)
    ours, theirs = (
        kind(3, affinity="nearest_neighbors", n_neighbors=40)
        for kind in (SpectralClustering, sklearn.cluster.SpectralClustering)
    )
    with pytest.warns(UserWarning, match="not fully connected"):
        theirs.fit(points)
    np.testing.assert_allclose(dense(ours.fit(points).affinity_matrix_), dense(theirs.affinity_matrix_))


@pytest.mark.filterwarnings("ignore:edges that are far heavier")
def test_gamma_is_never_ignored():
    for gamma in (0.3, 1.0):
        model = SpectralClustering(3, gamma=gamma).fit(POINTS)
        np.testing.assert_allclose(model.affinity_matrix_, np.exp(-gamma * pairwise_distances(POINTS) ** 2))
    assert pickle.loads(pickle.dumps(model)).gamma == 1
    for estimator in (SpectralClustering(3, affinity="adaptive", gamma=2), SpectralEmbedding(gamma=2, n_neighbors=60)):
        with pytest.warns(EigencutWarning, match="gamma has no part"):
            estimator.fit(POINTS)


def test_the_default_gamma_of_an_old_pickle_chooses_no_kernel():
    model = SpectralClustering.__new__(SpectralClustering)
    model.__setstate__(vars(SpectralClustering(3, gamma=1.0)))
    assert sparse.issparse(model.fit(POINTS).affinity_matrix_)


def test_sparse_rows_too_wide_to_be_dense(tmp_path):
    topics = np.arange(3000) % 3
    words = 10**6 * (100 * topics[:, None] + np.random.default_rng(0).integers(110, size=(3000, 30)))
    table = sparse.csr_array((np.ones(words.size), (np.arange(3000).repeat(30), words.ravel())), (3000, 2**30))
    model = SpectralClustering().fit(table)
    assert model.labels_.tolist() == topics.tolist() and model.predict(table[:9]).tolist() == topics[:9].tolist()
    sparse.save_npz(tmp_path / "rows.npz", table.tocoo())
    assert [int(row.split()[1]) for row in command(tmp_path / "rows.npz").stdout.splitlines()[1:]] == topics.tolist()


def test_tight_clumps_do_not_stop_the_solver():
    random = np.random.default_rng(0)
    centers = random.normal(size=(300, 20)).repeat(random.integers(1, 16, 300), axis=0)
    points = centers + random.lognormal(-2, 0.7, (len(centers), 1)) * random.normal(size=centers.shape)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", EigencutWarning)
        for method in ("auto", "normalized", "bethe"):
            assert SpectralClustering(6, method=method).fit(points).n_clusters_ == 6


def test_a_square_array_is_a_graph_unless_said_otherwise():
    square = np.random.default_rng(0).normal(size=(60, 60)) + np.repeat([0, 5], 30)[:, None]
    with pytest.raises(ValueError, match="affinity='adaptive'"):
        SpectralClustering().fit(square)
    assert SpectralClustering(affinity="adaptive").fit_predict(square).tolist() == [0] * 30 + [1] * 30
    with pytest.raises(ValueError, match="fitted to a graph"):
        SpectralClustering(1).fit(np.ones((5, 5))).predict(np.ones((2, 5)))
    with pytest.warns(EigencutWarning, match="negative"):
        SpectralClustering(2, affinity="cosine").fit(POINTS)


@pytest.mark.filterwarnings("ignore:k is too small")
def test_predict_in_a_pipeline_a_search_and_a_pickle():
    pipeline = make_pipeline(StandardScaler(), SpectralClustering())
    search = GridSearchCV(pipeline, {"spectralclustering__n_clusters": [2, 3, 5]}, scoring="adjusted_rand_score", cv=3)
    assert search.fit(POINTS[:, :2], BLOBS).best_params_ == {"spectralclustering__n_clusters": 3}
    model = pickle.loads(pickle.dumps(SpectralClustering().fit(sparse.csr_array(POINTS))))
    assert (model.predict(POINTS) == model.labels_).all() and model.affinity_matrix_.shape == (150, 150)
    confidence = model.predict([[0, 0, 1], [6, 6, 1]], return_confidence=True)[1]
    assert confidence[0] > 0.95 and confidence[1] < 0.9


@pytest.mark.parametrize("options", [{}, {"norm_laplacian": False}, {"drop_first": False}])
def test_embeddings_are_scikit_learns(options):
    kernel = np.exp(-0.1 * pairwise_distances(POINTS) ** 2)
    ours, theirs = (
        module.spectral_embedding(kernel, n_components=3, random_state=0, **options)
        for module in (eigencut, sklearn.manifold)
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


@pytest.mark.parametrize("affinity", ["nearest_neighbors", "rbf"])
def test_the_embedding_estimator_is_scikit_learns(affinity):
    points = np.random.default_rng(0).random((200, 2)) * [3, 1]
    ours, theirs = (
        module.SpectralEmbedding(affinity=affinity).fit_transform(points) for module in (eigencut, sklearn.manifold)
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_new_points_enter_an_embedding():
    # On an interval the first coordinate is a cosine of the position.
    known, new = np.linspace(0, 1, 400, dtype=np.float32)[:, None], np.random.default_rng(0).random((50, 1))
    model = SpectralEmbedding(1, affinity="rbf", gamma=2000).fit(known)
    assert model.embedding_.dtype == model.transform(new).dtype == np.float32 and model.gamma_ == 2000
    assert abs(np.corrcoef(model.transform(new).ravel(), np.cos(np.pi * new).ravel())[0, 1]) > 0.999
    np.testing.assert_allclose(model.transform(known), model.embedding_, atol=1e-6)
    assert SpectralEmbedding(affinity="rbf").fit(POINTS / 5).gamma_ == 1 / 3


def test_every_file_of_points_gives_the_estimators_labels(tmp_path):
    points = (POINTS * 8).round() + 50
    expected = SpectralClustering().fit_predict(points).tolist()
    assert adjusted_rand_score(BLOBS, expected) == 1
    for index, kind in enumerate(["f2", "f4", ">f8", "u1", "i8"]):
        np.save(tmp_path / f"{index}.npy", points.astype(kind, order="CF"[index % 2]))
    frame = pd.DataFrame(points, [f"p{row:03}" for row in range(150)])
    frame.to_csv(tmp_path / "named.csv.gz")
    frame.rename(columns=str).to_parquet(tmp_path / "named.parquet")
    pl.DataFrame({"id": range(150), "embedding": points.astype("f4")}).write_parquet(tmp_path / "arrays.parquet")
    parquet.write_table(pa.table({"embedding": points.tolist()}), tmp_path / "lists.parquet", row_group_size=40)
    for path in tmp_path.iterdir():
        rows = [row.split() for row in command(path).stdout.splitlines()[1:]]
        assert [int(row[1]) for row in rows] == expected, path
        assert rows[1][0] == ("p001" if "named" in path.name else "1")
    assert SpectralClustering().fit(frame).nodes_[1] == "p001"


def test_flaws_in_binary_files_are_named(tmp_path):
    points = np.ones((3000, 2))
    points[2500, 1] = np.nan
    np.save(tmp_path / "nan.npy", points)
    np.save(tmp_path / "cube.npy", np.ones((2, 2, 2)))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "nan.npy").read_bytes()[:-8])
    pd.DataFrame(points, columns=["x", "y"]).to_parquet(tmp_path / "null.parquet")
    parquet.write_table(pa.table({"v": [[1.0, 2.0], [3.0]]}), tmp_path / "ragged.parquet")
    causes = {
        "nan.npy": "row 2500, column 1",
        "cube.npy": "reshape",
        "cut.npy": "cut off",
        "null.parquet": "row 2500 (from 0), column 2 (`y`): the value is missing",
        "ragged.parquet": "row 1 (from 0), column 1 (`v`): the list has 1",
    }
    for name, cause in causes.items():
        run = command(tmp_path / name)
        assert run.returncode == 1 and cause in run.stderr, run.stderr


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_tables_of_edges(kind):
    table = kind({"weight": [1.0, 2.0, 3.0], "source": ["b", "c", "c"], "target": ["a", "b", "a"]})
    for graph in (Graph(table), Graph.from_edges(table), eigencut.read_graph(table)):
        assert graph.nodes.tolist() == ["a", "b", "c"]
        assert graph.to_scipy().toarray().tolist() == [[0, 1, 3], [1, 0, 2], [3, 2, 0]]
    assert SpectralClustering().fit(table).nodes_.tolist() == ["a", "b", "c"]
