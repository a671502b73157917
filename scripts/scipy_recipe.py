#!/usr/bin/env python3
"""Regularised spectral clustering as fast as pyarrow, SciPy and scikit-learn can do it: the peer in compare.py.

    scipy_recipe.py EDGES K LABELS

EDGES has lines of two node numbers from 0, each edge once. It prints the seconds taken after the imports.
"""

import sys
import time

import numpy as np
import pyarrow
from pyarrow import csv
from scipy import sparse
from scipy.sparse import linalg
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize


def load(path: str) -> sparse.csr_array:
    ends = ["source", "target"]
    columns = csv.read_csv(
        path,
        read_options=csv.ReadOptions(column_names=ends),
        parse_options=csv.ParseOptions(delimiter=" "),
        convert_options=csv.ConvertOptions(column_types=dict.fromkeys(ends, "int32")),
    )
    sources, targets = (column.to_numpy() for column in columns.itercolumns())
    size = 1 + max(sources.max(), targets.max())
    arcs = sparse.csr_array((np.ones_like(sources, dtype="float32"), (sources, targets)), shape=(size, size))
    return arcs + arcs.T


def cluster(adjacency: sparse.csr_array, k: int) -> np.ndarray:
    degrees = adjacency.sum(axis=1)
    weights = 1 / np.sqrt(degrees + degrees.mean())
    regularized = linalg.LinearOperator(
        adjacency.shape, matvec=lambda vector: weights * (adjacency @ (weights * vector)), dtype="float32"
    )
    guess = np.random.default_rng(0).normal(size=degrees.size).astype("float32")
    embedding = normalize(linalg.eigsh(regularized, k=k, which="LA", v0=guess, tol=1e-3)[1])
    return np.asarray(KMeans(n_clusters=k, n_init=1, random_state=0).fit(embedding).labels_)


def main(edges: str, k: int, destination: str) -> None:
    start = time.perf_counter()
    clusters = cluster(load(edges), k)
    rows = pyarrow.table([np.arange(clusters.size), clusters], names=["node", "cluster"])
    csv.write_csv(rows, destination, csv.WriteOptions(include_header=False, delimiter="\t"))
    print(time.perf_counter() - start)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3])
