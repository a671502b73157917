"""Summaries, extracts, comparisons and files for Gephi, against NetworkX and scikit-learn."""

import json
import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from test_files import command

import eigencut


@pytest.fixture(scope="module")
def karate():
    graph = nx.relabel_nodes(nx.karate_club_graph(), lambda node: 100 - node)
    return graph, eigencut.SpectralClustering(2).fit(graph)


def test_the_summary_has_a_row_for_each_cluster(karate):
    graph, model = karate
    frame = pd.DataFrame(pickle.loads(pickle.dumps(model)).summary())
    assert frame.cluster.tolist() == [0, 1]
    for row in frame.itertuples():
        part = graph.subgraph(model.nodes_[model.labels_ == row.cluster])
        strength = dict(part.degree(weight="weight"))
        assert (row.nodes, row.density) == (len(part), pytest.approx(nx.density(part)))
        assert [strength[node] for node in row.central] == sorted(strength.values(), reverse=True)[:6]
        share = nx.cut_size(graph, part, weight="weight") / nx.volume(graph, part, weight="weight")
        assert row.closest == {1 - row.cluster: pytest.approx(share)}


def test_a_table_of_nodes_joins_by_id(karate, tmp_path):
    graph, model = karate
    people = pd.DataFrame.from_dict(dict(graph.nodes(data=True)), orient="index").sample(frac=1, random_state=0)
    people["name"] = [f"Member {node}" for node in people.index]
    people.to_csv(tmp_path / "people.csv")
    rows = model.summary(people)
    assert {row["rich_in"][0]["value"] for row in rows} == {"Mr. Hi", "Officer"}
    assert all(row["central_names"] == [f"Member {node}" for node in row["central"]] for row in rows)
    assert (
        rows
        == model.summary(tmp_path / "people.csv")
        == model.summary(pl.DataFrame(people.reset_index().to_dict("list")))
    )
    with pytest.warns(eigencut.EigencutWarning, match="no row for 4 of the 34"):
        assert "Member" in model.report(people[4:]).html


def test_extract_matches_networkx(karate):
    graph, model = karate
    part = model.extract(1)
    assert part.nodes.tolist() == model.nodes_[model.labels_ == 1].tolist()
    assert (part.to_scipy() != nx.to_scipy_sparse_array(graph, part.nodes.tolist())).nnz == 0
    labels = {node: "abc"[node % 3] for node in graph}
    quotient = eigencut.extract(graph, labels, quotient=True)
    groups = [[node for node in graph if labels[node] == label] for label in quotient.nodes]
    cuts = [[0 if a is b else nx.cut_size(graph, a, b, weight="weight") for a in groups] for b in groups]
    assert quotient.to_scipy().toarray().tolist() == cuts
    for arguments, cause in [([7], "label `7`"), ([[]], "empty"), ([], "either")]:
        with pytest.raises(ValueError, match=cause):
            model.extract(*arguments)


def test_compare_matches_scikit_learn(karate):
    first, second = np.random.default_rng(0).integers(-1, 5, (2, 500))
    second[:300] = first[:300]
    found = eigencut.compare(first, second)
    assert found["ari"] == pytest.approx(adjusted_rand_score(first, second))
    assert found["ami"] == pytest.approx(adjusted_mutual_info_score(first, second))
    assert eigencut.compare(pd.Series(first), pd.Series(second)[::-1]) == found
    assert eigencut.compare(first, first)["misclassified"] == 0
    model = karate[1]
    assert model.compare(dict(sorted(zip(model.nodes_, model.labels_ + 5, strict=True))))["misclassified"] == 0
    for others, cause in [
        ((first, second[1:]), "499"),
        (({"a": 0}, {"b": 0}), "different graphs"),
        (({0: 0}, [0]), "no ids"),
    ]:
        with pytest.raises(ValueError, match=cause):
            eigencut.compare(*others)


@pytest.mark.parametrize("source", ["graphml", "gexf", "gml"])
@pytest.mark.parametrize("target", ["graphml", "gexf"])
def test_files_for_gephi_keep_the_attributes(tmp_path, source, target):
    graph = nx.relabel_nodes(nx.barbell_graph(4, 0), lambda node: f"<n&{node}>")
    for index, node in enumerate(graph):
        graph.nodes[node].update(age=index, score=index / 4 + 0.125, town=f'"é" <{index}>', cluster="old")
    for index, edge in enumerate(graph.edges):
        graph.edges[edge].update(weight=1.0 + index / 64, since=1990 + index)
    getattr(nx, f"write_{source}")(graph, tmp_path / f"in.{source}")
    command = [sys.executable, "-m", "eigencut", "cluster", f"in.{source}", "-k", "2", "-o", f"out.{target}"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    found = getattr(nx, f"read_{target}")(tmp_path / f"out.{target}")
    for node, own in graph.nodes.items():
        kept = found.nodes[node]
        assert [kept[key] for key in ("age", "score", "town", "input_cluster")] == list(own.values())
        assert kept["cluster"] == own["age"] // 4 and 0 <= kept["confidence"] <= 1
    assert len({(own["cluster"], own["color"]) for own in found.nodes.values()}) == 2
    assert all(own.items() <= found.edges[edge].items() for edge, own in graph.edges.items())


def test_the_command_and_the_functions_agree_on_partial_labels(tmp_path):
    graph = nx.karate_club_graph()
    first, second = {node: node % 3 - 1 for node in range(1, 34)}, {node: node // 9 for node in range(2, 37)}
    nx.write_edgelist(graph, tmp_path / "g.txt", data=False)
    for name, labels in ("first", first), ("second", second):
        pd.Series(labels).to_csv(tmp_path / name, header=False)
    ours, theirs = eigencut.compare(first, second), json.loads(command(tmp_path, "compare first second --json"))
    for row in ours["clusters"]:
        row |= {side: list(map(str, row[side])) for side in ("first", "second")}
    assert ours == theirs and (ours["nodes"], ours["only_first"], ours["only_second"]) == (32, 1, 3)
    command(tmp_path, "extract g.txt --labels first --clusters -1,1 -o part.ecsr")
    parts = eigencut.extract(graph, first, [-1, 1]), eigencut.read_graph(tmp_path / "part.ecsr")
    assert all(part.nodes.tolist() == [node for node in first if first[node]] for part in parts)
