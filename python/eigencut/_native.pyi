from collections.abc import Mapping
from typing import TypeAlias, TypedDict, final

import numpy as np
from numpy.typing import NDArray

_Offsets: TypeAlias = NDArray[np.uint64]
_Indices: TypeAlias = NDArray[np.uint32]
_Reals: TypeAlias = NDArray[np.float64]
_Points: TypeAlias = NDArray[np.float32] | _Reals
_Keywords: TypeAlias = Mapping[str, object]

VERSION: str

class ConvergenceError(RuntimeError): ...

@final
class Graph:
    @property
    def node_count(self) -> int: ...
    @property
    def edge_count(self) -> int: ...
    @property
    def weighted(self) -> bool: ...
    def rows(self) -> tuple[_Reals, _Indices, _Offsets]: ...

@final
class Neighbors:
    def __new__(cls, points: _Points, options: _Keywords, threads: int) -> Neighbors: ...
    @property
    def graph(self) -> Graph: ...

class _Found(TypedDict):
    labels: _Indices
    confidence: NDArray[np.float32]
    eigenvalues: _Reals
    embedding: NDArray[np.float32]
    stability: _Reals
    levels: list[_Indices]
    account: str
    notices: list[str]

def from_rows(offsets: _Offsets, targets: _Indices, weights: _Reals | None, threads: int) -> Graph | None: ...
def from_edges(nodes: int, ends: _Indices, weights: _Reals | None, options: _Keywords, threads: int) -> Graph: ...
def read(source: str | bytes, options: _Keywords, threads: int) -> tuple[Graph, NDArray[np.int64] | bytes, str]: ...
def sbm(model: Mapping[str, object], seed: int, threads: int) -> tuple[Graph, _Indices]: ...
def cluster(subject: Graph | Neighbors, options: _Keywords, threads: int) -> _Found: ...
def measure(
    graph: Graph, labels: _Indices, names: list[bytes], truth: _Indices | None, threads: int
) -> tuple[str, list[int]]: ...
def predict(
    known: tuple[_Points, _Indices, NDArray[np.float32]], new: _Points, options: _Keywords, threads: int
) -> tuple[_Indices, NDArray[np.float32]]: ...
def eigenmap(graph: Graph, count: int, normalized: bool, tol: float, seed: int, threads: int) -> _Reals: ...
def eigsh(
    rows: tuple[_Offsets, _Indices, _Reals], wanted: Mapping[str, object], threads: int
) -> tuple[_Reals, _Reals]: ...
def run(arguments: list[str]) -> int: ...
