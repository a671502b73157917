"""Data frames. The native module decides what one holds, and which column is what."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from . import _arguments, _native
from ._arguments import is_a


@runtime_checkable
class Table(Protocol):
    """A data frame, or an Arrow table."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


@dataclass
class Numbers:
    """A frame's rows, in order. `titles` are those of the columns of `values`, and `is_whole` says that it has no others."""

    values: NDArray[Any]
    names: NDArray[Any] | None
    titles: list[str]
    is_whole: bool
    attributes: _native._Attributes


def is_table(data: Any) -> bool:
    """A frame of sparse columns counts as an array, so that it stays sparse."""
    if is_a(data, "pandas", "DataFrame"):
        return not all(is_a(kind, "pandas", "SparseDtype") for kind in data.dtypes)
    return isinstance(data, Table) and len(data.shape) == 2


class Frame:
    """A table that has been handed to the native module."""

    def __init__(self, table: Any, n_jobs: int | None = None) -> None:
        self.table, self.threads = table, _arguments.threads(n_jobs)
        self.titles = list(map(str, table.column_names if _is_arrow(table) else table.columns))
        if not is_a(table, "pandas", "DataFrame"):
            self.core = _native.Frame.of_stream(table.__arrow_c_stream__())
            return
        levels = [table.index.get_level_values(level) for level in range(table.index.nlevels)]
        columns = [(str(title), _column(values)) for title, values in table.items()]
        columns += [("" if level.name is None else str(level.name), _column(level)) for level in levels]
        self.core = _native.Frame(columns, len(levels))

    @cached_property
    def contents(self) -> str:
        """One of "edges", "matrix", "square", "points", "edges or points" and "a matrix or points"."""
        return self.core.contents(self.threads)

    def points(self, titles: list[str] | None = None) -> Numbers:
        if lacking := set(titles or ()).difference(self.titles):
            raise ValueError(f"the table lacks the column {min(lacking)!r}, which the model was fitted to")
        positions = dict(zip(self.titles, range(1, len(self.titles) + 1), strict=True))
        columns = titles and [str(positions[title]) for title in titles]
        return self._numbers(*self.core.points({"columns": columns}, self.threads))

    def matrix(self) -> Numbers:
        return self._numbers(*self.core.matrix(self.threads))

    def _numbers(self, values: Any, columns: list[int], names: int | None, attributes: _native._Attributes) -> Numbers:
        table, is_pandas = self.table, is_a(self.table, "pandas", "DataFrame")
        ids = np.array(table.index) if is_pandas else None
        if names is not None and names < len(self.titles):
            ids = np.array(table.iloc[:, names] if is_pandas else table[self.titles[names]])
        titles = [self.titles[column] for column in columns]
        is_whole = len(titles) == len(self.titles) == values.shape[1]
        return Numbers(values, None if ids is None else ids[: len(values)], titles, is_whole, attributes)


def wrapped(data: Any, n_jobs: int | None) -> Any:
    """A table as a `Frame`, and anything else as it is."""
    return Frame(data, n_jobs) if is_table(data) else data


def source(data: Any) -> _native.Frame | str:
    """A table or a path, for the native module to read."""
    data = Frame(data) if is_a(data, "pandas", "DataFrame") or isinstance(data, Table) else data
    return data.core if isinstance(data, Frame) else os.fsdecode(data)


def _is_arrow(table: Any) -> bool:
    return hasattr(type(table), "column_names")


def _column(values: Any) -> Any:
    """A Series or an Index of pandas, as the native module takes it."""
    import pandas

    if values.dtype.kind in "biuf" and (isinstance(values.dtype, np.dtype) or not values.isna().any()):
        return _numbers(values.to_numpy(getattr(values.dtype, "numpy_dtype", None)))
    if values.dtype.kind in "OV" and _is_vector(next(iter(values.dropna()), None)):
        rows = [row if isinstance(row, list | tuple | np.ndarray) else () for row in values]
        return np.fromiter(map(len, rows), np.uint64, len(rows)), _numbers(np.concatenate(list(filter(len, rows))))
    try:
        codes, distinct = pandas.factorize(values)
    except TypeError:
        codes, distinct = pandas.factorize(values.map(str))
    items = distinct.tolist()
    if all(isinstance(item, bytes) for item in items):
        return codes.astype(np.int32), items
    if (
        not isinstance(items[0], str | tuple)
        and len(set(map(type, items))) == 1
        and np.array(items).dtype.kind in "biuf"
    ):
        return codes.astype(np.int32), _numbers(np.array(items))
    return codes.astype(np.int32), [item.isoformat() if hasattr(item, "isoformat") else str(item) for item in items]


def _is_vector(item: object) -> bool:
    """A tuple of integers may be the id of a node."""
    if not isinstance(item, list | tuple | np.ndarray) or not all(isinstance(own, Real) for own in item):
        return False
    return len(item) > 0 and not (isinstance(item, tuple) and isinstance(item[0], Integral))


def _numbers(array: NDArray[Any]) -> NDArray[Any]:
    kinds = {"b": np.bool_, "i": np.int64, "u": np.uint64, "f": np.float32 if array.itemsize <= 4 else np.float64}
    return np.ascontiguousarray(array, kinds.get(array.dtype.kind, np.float64))
