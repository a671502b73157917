"""Files as other libraries write them, and ours as other libraries read them."""

import subprocess
import sys

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import feather, parquet
from scipy import sparse

import eigencut

EDGES = pd.DataFrame({"note": list("wxyz"), "source": [1, 2, 3, 7], "target": [2, 3, 1, 3], "weight": [0.5, 2, 3, 4]})


def command(folder, arguments):
    return subprocess.check_output([sys.executable, "-m", "eigencut", *arguments.split()], cwd=folder)


def edges(graph):
    upper = sparse.triu(graph.to_scipy()).tocoo()
    return {(frozenset(map(str, graph.nodes[[u, v]])), w) for u, v, w in zip(*upper.coords, upper.data, strict=True)}


def expected(prefix=""):
    return {(frozenset({f"{prefix}{u}", f"{prefix}{v}"}), w) for _, u, v, w in EDGES.itertuples(index=False)}


def write_stream(table, path):
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write(table)


WRITERS = [
    parquet.write_table,
    lambda table, path: parquet.write_table(table, path, compression="zstd", row_group_size=1),
    lambda table, path: parquet.write_table(table, path, compression="gzip"),
    feather.write_feather,
    write_stream,
]


@pytest.mark.parametrize("write", WRITERS)
def test_tables_of_every_type(tmp_path, write):
    path, ids = tmp_path / "g", ["source", "target"]
    words = EDGES.assign(**{name: "n" + EDGES[name].astype(str) for name in ids})
    for frame, prefix in [
        (EDGES, ""),
        (EDGES.astype({"source": "uint8", "target": float, "weight": "float32"}).set_axis([9, 8, 6, 5]), ""),
        (words, "n"),
        (words.astype(dict.fromkeys(ids, "category")), "n"),
        (EDGES.assign(**{name: -EDGES[name] for name in ids}, when=pd.Timestamp(0), more=[[1]] * 4), "-"),
    ]:
        write(pa.Table.from_pandas(frame), path)
        assert edges(eigencut.read_graph(path)) == expected(prefix)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match="cut off"):
        eigencut.read_graph(path)


def test_tables_are_judged_as_text_is(tmp_path):
    path = tmp_path / "g.parquet"
    pd.DataFrame({"user_id": [1, 2], "item_id": [1, 1]}).to_parquet(path)
    assert eigencut.read_graph(path).nodes.tolist() == ["L1", "L2", "R1"]
    assert eigencut.read_graph(path, bipartite=False).nodes.tolist() == [1, 2]
    for frame, cause in [
        (EDGES.assign(source=pd.array([1, None, 3, 7])), r"row 1 .*`source`\): a node's name is missing"),
        (EDGES.assign(weight=[1, -2, 3, 4]), r"`weight`\): the weight `-2` is negative"),
        (
            pd.DataFrame({"seen": pd.date_range("2024", periods=4), "x": EDGES.source, "y": EDGES.target}),
            "--columns 2,3",
        ),
    ]:
        frame.to_parquet(path)
        with pytest.raises(ValueError, match=cause):
            eigencut.read_graph(path)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_scipy_matrices(tmp_path, layout):
    path, matrix = tmp_path / "g.npz", sparse.coo_array((EDGES.weight, (EDGES.source, EDGES.target)), shape=(8, 8))
    sparse.save_npz(path, matrix.asformat(layout))
    assert edges(eigencut.read_graph(path)) == expected() and eigencut.read_graph(path).n_nodes == 8
    sparse.save_npz(
        path, sparse.coo_matrix(np.array([[0, 0, 5], [0, 0, 0]], np.uint8)).asformat(layout), compressed=False
    )
    assert edges(eigencut.read_graph(path, bipartite=True)) == {(frozenset({"L0", "R2"}), 5)}
    with pytest.raises(ValueError, match="--bipartite"):
        eigencut.read_graph(path)


@pytest.mark.parametrize("options", [{}, {"unweighted": True}, {"keep_self_loops": True}, {"symmetrize": "sum"}])
@pytest.mark.parametrize("dtype", ["<f8", ">f4", "<i2", "?"])
def test_a_symmetric_matrix_in_rows_reads_as_its_entries_do(tmp_path, options, dtype):
    upper = sparse.coo_array(([1, 2, 3, 4, 5], ([0, 0, 1, 2, 3], [1, 3, 1, 3, 3])), shape=(5, 5))
    matrix = (upper + upper.T).tocsr()
    arrays = {"shape": matrix.shape, "data": matrix.data.astype(dtype)}
    np.savez(tmp_path / "rows.npz", format="csr", indptr=matrix.indptr, indices=matrix.indices.astype(">i4"), **arrays)
    np.savez(tmp_path / "entries.npz", format="coo", row=matrix.tocoo().row, col=matrix.tocoo().col, **arrays)
    flags = " ".join(f"--{key.replace('_', '-')}" + f"={value}" * (value is not True) for key, value in options.items())
    assert command(tmp_path, f"info rows.npz --json {flags}") == command(tmp_path, f"info entries.npz --json {flags}")
    rows, entries = (eigencut.read_graph(tmp_path / name, **options) for name in ["rows.npz", "entries.npz"])
    assert edges(rows) == edges(entries) and len(edges(rows)) >= 3


def test_networkx_files(tmp_path):
    graph = nx.MultiGraph(nx.from_pandas_edgelist(EDGES, edge_attr="weight"))
    graph.add_edges_from([(2, 1, {"weight": 1.0})])
    parallel = {(ends, w + (ends == {"1", "2"})) for ends, w in expected()}
    for name, write in [("g.gexf", nx.write_gexf), ("g.graphml", nx.write_graphml), ("g.gml", nx.write_gml)]:
        write(graph, tmp_path / name)
        assert edges(eigencut.read_graph(tmp_path / name)) == parallel
    nx.write_adjlist(graph, tmp_path / "g.adjlist")
    assert edges(eigencut.read_graph(tmp_path / "g.adjlist")) == {(ends, 1) for ends, _ in expected()}


def test_outputs_open_in_the_tools_that_they_are_for(tmp_path):
    names = ['"quoted" name', "a,b", "plain"]
    pd.DataFrame({"source": names, "target": np.roll(names, 1)}).to_csv(tmp_path / "g.csv", index=False)
    readers = {
        "tsv": pd.read_table,
        "csv": pd.read_csv,
        "json": pd.read_json,
        "parquet": pd.read_parquet,
        "arrow": pd.read_feather,
    }
    for extension, read in readers.items():
        command(tmp_path, f"cluster g.csv -o l.{extension} --embedding e.npy")
        table = read(tmp_path / f"l.{extension}")
        assert table.to_dict("list") == {"node": names, "cluster": [0] * 3, "confidence": [1] * 3}
    assert np.load(tmp_path / "e.npy").tolist() == [[1]] * 3

    EDGES.to_csv(tmp_path / "g.csv", index=False)
    command(tmp_path, "convert g.csv w.txt")
    command(tmp_path, "convert g.csv u.txt --unweighted")
    assert sorted(igraph.Graph.Read_Ncol(str(tmp_path / "w.txt")).es["weight"]) == EDGES.weight.tolist()
    assert igraph.Graph.Read_Edgelist(str(tmp_path / "u.txt")).get_edgelist() == [(1, 2), (1, 3), (2, 3), (3, 7)]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce this limit")
@pytest.mark.parametrize("spare", [30, 90])
def test_the_interpreter_outlives_its_memory_limit_and_the_workers_end(spare):
    script = f"""
import os, resource, time, eigencut
graph, _ = eigencut.sbm(1e6, 2, degree_in=5, degree_out=1)
model = eigencut.SpectralClustering(resolution=1, n_jobs=2)
used = int(open("/proc/self/status").read().split("VmData:")[1].split()[0]) << 10
resource.setrlimit(resource.RLIMIT_DATA, (used + ({spare} << 20), -1))
threads = len(os.listdir("/proc/self/task"))
try:
    model.fit(graph)
except MemoryError:
    while len(os.listdir("/proc/self/task")) > threads:
        time.sleep(0.01)
    print("alive")
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60) == "alive\n"
