import gzip
import pickle

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from eigencut import EigencutWarning, Graph, SpectralClustering, read_graph

MATRIX = np.array([[0, 2, 0, 0], [2, 0, 3, 0], [0, 3, 0, 0], [0, 0, 0, 0]])


def dense(graph):
    return graph.to_scipy().toarray().tolist()


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32, np.float64])
def test_every_sparse_format(kind, layout, dtype):
    matrix = (MATRIX + np.eye(4)).astype(dtype)
    expected = MATRIX.astype(dtype).tolist()
    assert dense(Graph(getattr(sparse, f"{layout}_{kind}")(matrix))) == dense(Graph(matrix)) == expected


@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_untidy_rows_are_read_and_left_as_they_are(index):
    parts = np.array([1.0, 1, 3, 2, 0, 3]), np.array([1, 1, 2, 0, 3, 1], index), np.array([0, 2, 5, 6, 6], index)
    matrix = sparse.csr_array(tuple(part.copy() for part in parts), shape=(4, 4))
    assert dense(Graph(matrix)) == MATRIX.tolist()
    assert all(map(np.array_equal, (matrix.data, matrix.indices, matrix.indptr), parts))


def test_one_direction_gives_a_warning_and_rounding_does_not():
    with pytest.warns(EigencutWarning, match="not symmetric"):
        assert dense(Graph(np.triu(MATRIX))) == MATRIX.tolist()
    np.testing.assert_allclose(dense(Graph(MATRIX + 1e-12 * np.triu(MATRIX))), MATRIX)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (np.array([[0, 1], [1, 2], [2, 0]]), "from_edges"),
        (pd.DataFrame(MATRIX, list("abcd"), list("wxyz")), "same order"),
        (-MATRIX, "negative"),
        (np.where(MATRIX, np.nan, 0), "finite"),
        (MATRIX * 1j, "real"),
        ([["a", "b"], ["b", "c"]], "real"),
        (np.ones((5, 3)), "takes points"),
    ],
)
def test_what_is_no_adjacency_matrix(data, cause):
    with pytest.raises(ValueError, match=cause):
        Graph(data)


def test_a_frames_columns_are_matched_with_its_rows():
    for frame in pd.DataFrame(MATRIX), pd.DataFrame(MATRIX, list("dcba"), list("dcba")):
        assert dense(Graph(frame.iloc[:, [1, 0, 2, 3]])) == dense(Graph(frame)) == MATRIX.tolist()


def test_labels_follow_the_callers_order():
    order = [("x", node) for node in np.random.default_rng(0).permutation(21).tolist()]
    theirs = nx.Graph()
    theirs.add_nodes_from(order)
    cliques = nx.disjoint_union(nx.complete_graph(12), nx.complete_graph(9))
    theirs.add_edges_from((("x", u), ("x", v)) for u, v in [*cliques.edges, (0, 20)])
    ends = [[node for _, node in side] for side in zip(*theirs.edges, strict=True)]
    listed = Graph.from_edges(*ends, nodes=[node for _, node in order])
    for data in (theirs, igraph.Graph.from_networkx(theirs), nx.to_numpy_array(theirs), listed):
        assert SpectralClustering(2).fit_predict(data).tolist() == [int(node >= 12) for _, node in order]
    assert Graph(theirs).nodes.tolist() == order


def test_weights_of_other_libraries():
    theirs = nx.from_numpy_array(MATRIX)
    for data in (theirs, igraph.Graph.from_networkx(theirs), pd.DataFrame(MATRIX), Graph(MATRIX)):
        assert dense(Graph(data)) == dense(pickle.loads(pickle.dumps(Graph(data)))) == MATRIX.tolist()
        assert dense(Graph(data, weight=None)) == (MATRIX > 0).tolist()
    with pytest.raises(ValueError, match="'capacity'"):
        Graph(theirs, weight="capacity")


@pytest.mark.parametrize(
    "names", [[0, 1, 2], [-7, 5, 10**12], [1.0, 2.0, 3.0], ["007", "7", "é"], [1, 2**63, 2**64 - 1]]
)
def test_ids_are_names(names):
    a, b, c = names
    frame = pd.DataFrame({"u": [c, a, a, b], "v": [b, b, b, a], "w": [3, 1, 1, 0.5]})
    for graph in (Graph.from_edges(frame.u, frame.v, frame.w), Graph.from_edges(frame[["u", "v"]], weight=frame.w)):
        assert graph.nodes.tolist() == names and dense(graph) == MATRIX[:3, :3].tolist()
    assert dense(Graph.from_edges(frame.u, frame.v, frame.w, symmetrize="sum"))[0][1] == 2.5
    assert Graph.from_edges(frame.u.astype("category"), frame.v.tolist()).n_edges == 2


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (([0, 1], [1]), {}, "one length"),
        (([0, 1], [1, 2], [1.0]), {}, "one length"),
        (([10, 20], [20, 30], [1.0, -1.0]), {}, "from 20 to 30 .* negative"),
        (("source", "target"), {}, "not str"),
        (([2.5], [1]), {}, "exact"),
        ((pd.Series([0, 1]), pd.Series([1, 2])[::-1]), {}, "different indexes"),
        ((np.array([0, np.nan]), [1, 2]), {}, "nan at position 1"),
        ((np.array([0, 2.0**60]), [1, 2]), {}, "exact"),
        ((pd.array(["a", None], dtype="string"), ["b", "c"]), {}, "missing"),
        (([1, 2], ["2", "3"]), {}, "do not compare"),
        (([0, 5], [1, 2]), {"nodes": 3}, "5, which is not in nodes"),
        (([0], [1]), {"nodes": [0, 1, 1]}, "repeats"),
        (([0], [1]), {"symmetrize": "min"}, "'max', 'sum', 'mean'"),
        ((np.zeros((4, 3)),), {}, "two columns"),
    ],
)
def test_bad_edges(arguments, options, cause):
    with pytest.raises(ValueError, match=cause):
        Graph.from_edges(*arguments, **options)


def test_files(tmp_path):
    path = tmp_path / "g.csv.gz"
    path.write_bytes(gzip.compress(b"year;from;to;n\n1999;b\xff;a;2,5\n2000;a;007;1\n"))
    graph = read_graph(path, columns=["from", 3, "n"], decimal="comma")
    assert graph.nodes.tolist() == ["007", "a", "b\udcff"] and dense(graph)[1] == [1, 0, 2.5]
    assert "3 nodes" in graph.reading
    path.write_text("10 2\n2 -3\n")
    assert Graph(str(path)).nodes.tolist() == [-3, 2, 10]
    path.write_text("1 2 1\n2 3 -4\n")
    with pytest.raises(ValueError, match=r"g.csv.gz:2: .*negative"):
        read_graph(path)
    with pytest.raises(FileNotFoundError, match="absent"):
        read_graph(tmp_path / "absent")


def test_diagonals_and_masked_entries_do_not_count():
    assert dense(Graph(MATRIX + np.diag([np.nan, -1, np.inf, 0]))) == MATRIX.tolist()
    assert not Graph((MATRIX > 0) + 2 * np.eye(4)).weighted
    assert Graph(np.ma.masked_less(MATRIX, 3)).n_edges == 1


def test_ids_keep_their_values():
    frame = pd.DataFrame({"u": np.array([2**53 + 1, 2**53], np.uint64), "v": [1, 2]})
    assert Graph.from_edges(frame).nodes.tolist() == [1, 2, 2**53, 2**53 + 1]
    days = np.array(["2020-01-01", "2020-01-02"], "datetime64[ns]")
    assert list(Graph.from_edges(days[:1], days[1:].astype("datetime64[us]")).nodes) == list(days)


def test_options_that_would_do_nothing_are_refused():
    with pytest.raises(ValueError, match="columns"):
        Graph("edges.csv", weight="cost")
    with pytest.raises(ValueError, match="header"):
        read_graph("edges.csv", header=0)
    with pytest.raises(TypeError, match="not dict"):
        Graph({0: [1]})


def test_warnings_point_at_the_caller():
    with pytest.warns(EigencutWarning) as caught:
        SpectralClustering(1).fit_predict(np.triu(MATRIX))
    assert [warning.filename for warning in caught] == [__file__] * 2
