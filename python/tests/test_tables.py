"""One table means the same in every container."""

import datetime
import decimal
import subprocess
import sys
import uuid
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import feather, parquet
from scipy.spatial.distance import cdist
from test_files import command, edges

import eigencut
from eigencut import Graph, SpectralClustering, SpectralCoclustering, read_graph

SPELLINGS = [int, lambda i: 10**12 + 7 * i, lambda i: f"n{i}", lambda i: f'"é, {i}" x', lambda i: "x" * 1100 + str(i)]
TITLES = [("source", "target"), ("payer_id", "payee_id"), ("u", "v"), ("gene_a", "gene_b")]


def containers(frame, folder, has_index):
    """As files, and then in memory. An index that means nothing stays behind where the container has none."""
    flat = frame.reset_index(drop=not has_index)
    frame.to_csv(folder / "t.csv")
    flat.to_csv(folder / "flat.tsv", sep="\t", index=False)
    frame.to_parquet(folder / "t.parquet", row_group_size=25)
    feather.write_feather(pa.table(frame), folder / "t.arrow", chunksize=17)
    (folder / "parts").mkdir()
    for part, start in enumerate(range(0, len(flat), 7)):
        pl.from_pandas(flat[start : start + 7]).write_parquet(folder / "parts" / f"part.{part}.parquet")
    files = [folder / name for name in ("t.csv", "flat.tsv", "t.parquet", "t.arrow", "parts")]
    return files, [frame, frame.convert_dtypes(), pl.from_pandas(flat), pa.table(frame)]


@pytest.mark.parametrize("seed", range(40))
def test_a_table_of_edges_is_one_graph(seed, tmp_path):
    rng = np.random.default_rng(seed)
    spell, ends = SPELLINGS[seed % 5], TITLES[rng.integers(4)]
    pairs = rng.permutation(list(nx.gnm_random_graph(20, 60, seed).edges)).tolist()
    weights = rng.integers(1, 9, 60) * (rng.random(60) if rng.random() < 0.5 else 1)
    columns = {title: [spell(pair[side]) for pair in pairs] for side, title in enumerate(ends)}
    frame = pd.DataFrame(columns | {"amount": weights, "date": pd.date_range("2020-01-01", periods=60)})
    frame = frame[rng.permutation(["amount", "date"]).tolist() + list(ends)] if rng.random() < 0.5 else frame
    index = [[], list(ends), ["date"], []][style := rng.integers(4)]
    frame = frame.set_index(index) if index else frame.sample(frac=1, random_state=0) if style else frame
    expected = {(frozenset(str(spell(end)) for end in pair), w) for pair, w in zip(pairs, weights, strict=True)}

    files, tables = containers(frame, tmp_path, bool(index))
    for data in files + tables:
        assert edges(Graph(data)) == expected, data


@pytest.mark.parametrize("seed", range(12))
def test_a_table_of_points_is_one_cloud(seed, tmp_path):
    rng = np.random.default_rng(seed)
    points = np.column_stack([rng.normal(size=(40, 2)), rng.integers(9, size=40), rng.random(40) < 0.5])
    names = [SPELLINGS[seed % 4](i) for i in rng.permutation(40).tolist()]
    frame = pd.DataFrame({"x": points[:, 0], "y": points[:, 1], "n": points[:, 2].astype(int), "b": points[:, 3] > 0})
    frame.insert(rng.integers(5), "kind", pd.Categorical(rng.choice(["red", "blue"], 40)))
    frame.insert(rng.integers(6), "id", names)
    frame = frame.set_index("id") if seed % 3 == 0 else frame.set_axis(5 * np.arange(40)) if seed % 3 == 1 else frame
    matrix = SpectralClustering(2).fit(points).affinity_matrix_.todok()
    expected = {frozenset({str(names[u]), str(names[v])}): weight for (u, v), weight in matrix.items()}

    files, tables = containers(frame, tmp_path, seed % 3 == 0)
    for path in files:
        command(tmp_path, f"convert {path.name} --points g.ecsr --quiet")
        assert dict(edges(read_graph(tmp_path / "g.ecsr"))) == pytest.approx(expected, rel=1e-4), path
    for table in tables:
        model = SpectralClustering(2).fit(table)
        assert model.nodes_.tolist() == names and (model.affinity_matrix_ != matrix).nnz == 0
        assert (model.predict(table) == model.labels_).all()


@pytest.mark.filterwarnings("ignore:edges that are far heavier")
def test_a_matrix_with_names_is_one_graph(tmp_path):
    graph = nx.les_miserables_graph()
    frame, expected = nx.to_pandas_adjacency(graph), {(frozenset(e[:2]), e[2]) for e in graph.edges(data="weight")}
    files, tables = containers(frame[sorted(graph)].rename_axis("who"), tmp_path, True)
    assert all(edges(Graph(data)) == expected for data in files + tables)
    assert all(SpectralClustering().fit(table).nodes_.tolist() == list(graph) for table in tables)


IDS = [
    ([uuid.UUID(int=i << 100) for i in (1, 2, 3)], str),
    ([b"\xff\x00", b"\xff\x01", b"\x00"], lambda own: f"0x{own.hex()}"),
    ([decimal.Decimal(10**30 + i) for i in range(3)], str),
    ([datetime.date(2020, 1, day) for day in (1, 2, 3)], str),
    ([2**64 - i for i in (1, 2, 3)], str),
]


@pytest.mark.parametrize(("ids", "spell"), IDS)
def test_ids_of_any_type(ids, spell, tmp_path):
    values = pa.array(ids, pa.uint64() if isinstance(ids[0], int) else None)
    parquet.write_table(pa.table({"source": values[:2], "target": values[1:]}), tmp_path / "t.parquet")
    for data in tmp_path / "t.parquet", pd.DataFrame({"source": ids[:2], "target": ids[1:]}):
        assert edges(Graph(data)) == {(frozenset(map(spell, ids[at : at + 2])), 1) for at in (0, 1)}


def test_attributes_keep_their_values(tmp_path):
    values = {"since": pd.to_datetime(["2021-03-04 05:06"], utc=True), "tags": [["x", "y"]], "note": ["n" * 3000]}
    pd.DataFrame({"source": ["a"], "target": ["b"]} | values, index=[5]).to_parquet(tmp_path / "t.parquet")
    command(tmp_path, "convert t.parquet t.graphml")
    kept = nx.read_graphml(tmp_path / "t.graphml").edges["a", "b"]
    assert kept == {"since": "2021-03-04T05:06:00Z", "tags": "[x, y]", "note": "n" * 3000}


def test_parts_in_every_form(tmp_path):
    table, path = pa.table({"src": [0, 0, 1, 2], "dst": [1, 2, 2, 3]}), tmp_path / "joined"
    parquet.write_to_dataset(table, tmp_path / "hive", partition_cols=["src"])
    expected = edges(Graph(table))
    assert edges(Graph(tmp_path / "hive")) == expected and len(expected) == 4
    for write in parquet.write_table, feather.write_feather:
        sinks = [pa.BufferOutputStream() for _ in range(2)]
        write(table[:3], sinks[0]), write(table[3:], sinks[1])
        path.write_bytes(b"".join(sink.getvalue().to_pybytes() for sink in sinks))
        assert edges(Graph(path)) == expected
    path.write_bytes(table.schema.serialize().to_pybytes() + table.to_batches()[0].serialize().to_pybytes())
    assert edges(Graph(path)) == expected
    with pytest.raises(subprocess.CalledProcessError):
        command(tmp_path, "cluster hive -o hive/labels.parquet")


def test_a_page_with_a_wrong_checksum_is_refused(tmp_path):
    path, plain = tmp_path / "t.parquet", {"compression": None, "use_dictionary": False, "write_statistics": False}
    parquet.write_table(pa.table({"src": ["abc", "d"], "dst": ["d", "e"]}), path, write_page_checksum=True, **plain)
    path.write_bytes(path.read_bytes().replace(b"abc", b"abd"))
    with pytest.raises(ValueError, match="damaged"):
        read_graph(path)


def test_a_footer_that_lists_too_much_is_refused(tmp_path):
    path = tmp_path / "t.arrow"
    feather.write_feather(pa.table({"src": np.arange(1000), "dst": np.arange(1000)}), path, compression="uncompressed")
    start, body, end = path.read_bytes().rpartition((16000).to_bytes(8, "little"))
    path.write_bytes(start + body[:7] + b"\x01" + end)
    with pytest.raises(ValueError, match="footer"):
        read_graph(path)


def test_an_array_in_an_archive(tmp_path):
    np.save(tmp_path / "p.npy", np.random.default_rng(0).normal(size=(30, 3)))
    with zipfile.ZipFile(tmp_path / "p.zip", "w") as archive:
        archive.write(tmp_path / "p.npy", "data/p.npy")
    assert command(tmp_path, "cluster p.zip --points") == command(tmp_path, "cluster p.npy --points")


@pytest.mark.filterwarnings("ignore:.*random graph")
def test_a_frame_is_what_it_holds():
    rng, club = np.random.default_rng(0), list(nx.karate_club_graph().edges)
    for titles in ["payer_id", "payee_id"], ["origin", "destination"], ["user", "friend"]:
        assert len(SpectralClustering(2).fit_predict(pd.DataFrame(club, columns=titles))) == 34
    with pytest.raises(ValueError, match="edges or points"):
        SpectralClustering(2).fit(pd.DataFrame(club))
    assert len(SpectralClustering(2, affinity="precomputed").fit_predict(pd.DataFrame(club))) == 34
    assert len(SpectralClustering(2, affinity="adaptive").fit_predict(pd.DataFrame(club))) == 78
    pixels = pd.DataFrame(rng.integers(20, size=(300, 2)), columns=["x", "y"])
    counts = pd.DataFrame(rng.poisson(2, (300, 30)), columns=["from", "to", "name", *(f"w{i}x" for i in range(27))])
    for frame in pixels, counts:
        model = SpectralClustering(2).fit(frame)
        assert len(model.labels_) == 300 and list(model.feature_names_in_) == list(frame)
    assert len(SpectralCoclustering(2).fit(counts).column_labels_) == 30
    with pytest.raises(ValueError, match="totals"):
        SpectralClustering(2).fit(pd.concat([counts, counts.sum().to_frame("Total").T]))


def test_lists_are_coordinates_and_text_is_summarised():
    groups = np.repeat([0, 1], 50)
    points = (np.random.default_rng(0).normal(size=(100, 3)) + 20 * groups[:, None]).astype(np.float32)
    frame = pd.DataFrame({"species": np.array(["cat", "dog"])[groups], "vector": list(points)})
    for table in frame, pl.from_pandas(frame):
        model = SpectralClustering().fit(table)
        assert (model.predict(points) == groups).all() and model.n_features_in_ == 3
        assert [row["rich_in"][0]["value"] for row in model.summary()] == ["cat", "dog"]


def test_pandas_needs_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import eigencut, pandas
print(eigencut.Graph(pandas.DataFrame({"source": ["a", "b"], "target": ["b", "c"]})).n_edges)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "2\n"


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock", "cosine", "correlation"])
@pytest.mark.parametrize("dimensions", [3, 200])
def test_distances_are_no_similarities(metric, dimensions):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(150, dimensions)) + rng.normal(size=(3, dimensions)).repeat(50, axis=0)
    distances = cdist(points, points, metric)
    for data in distances, pd.DataFrame(distances), np.tril(distances), distances.round(3):
        with pytest.raises(ValueError, match="distances"):
            SpectralClustering().fit(data)
    for weights in distances.max() - distances, np.exp(-distances / distances.max()), 1 + rng.random((150, 150)):
        assert eigencut.Graph((weights + weights.T) * (1 - np.eye(150))).n_nodes == 150


def test_frames_that_could_be_two_things():
    club = nx.relabel_nodes(nx.karate_club_graph(), "n{}".format)
    listed = nx.to_pandas_edgelist(club)
    for frame, cause in [
        (pd.DataFrame(nx.to_numpy_array(club)).stack().rename_axis(["i", "j"]).reset_index(name="weight"), "edges or"),
        (
            pd.DataFrame(list(nx.karate_club_graph().edges), columns=["a_id", "b_id"]).assign(w=1, x=2, y=3, z=4),
            "edges or",
        ),
        (pd.crosstab(listed.source, listed.target), "matrix or"),
        (pd.DataFrame({"n": range(3), "vector": [(0.5, 1.5), (2.5, 1.5), None]}), "0 numbers"),
    ]:
        with pytest.raises(ValueError, match=cause):
            SpectralClustering().fit(frame)
    counts = pd.DataFrame(np.kron(np.eye(2), np.ones((5, 2))), columns=["a", "name", "sample", "b"])
    assert SpectralCoclustering(2).fit(counts).column_labels_.tolist() == [0, 0, 1, 1]


def test_an_index_may_hold_the_nodes_of_labels_and_attributes(tmp_path):
    (tmp_path / "g.txt").write_text("0 1\n1 2\n2 3\n")
    pd.DataFrame({"cluster": [0, 0, 1, 1], "confidence": [0.5, 0.6, 0.7, 0.8]}).to_csv(tmp_path / "labels.csv")
    assert command(tmp_path, "extract g.txt --labels labels.csv --clusters 1") == b"2 3\n"
    for columns in {"who": list("abcd"), "rank": [2, 3, 0, 1]}, {"member": [2, 0, 1, 3], "who": list("cabd")}:
        pd.DataFrame(columns).to_csv(tmp_path / "nodes.csv")
        command(tmp_path, "cluster g.txt --nodes nodes.csv -o g.graphml")
        assert [who for _, who in nx.read_graphml(tmp_path / "g.graphml").nodes(data="who")] == list("abcd")
