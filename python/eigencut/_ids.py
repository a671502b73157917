"""From ids of any kind to indices, without a loop in Python."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray


def objects(values: Any) -> NDArray[np.object_]:
    """Unlike np.array, this keeps tuples whole."""
    return np.fromiter(values, dtype=object, count=len(values))


def column(name: str, values: Any) -> NDArray[Any]:
    """Ids as int64 if they all are whole numbers that fit, and otherwise as objects."""
    if isinstance(values, str | bytes) or np.ma.is_masked(values):
        raise ValueError(f"{name} must be an array or a column with no masked entries, not {type(values).__name__}")
    array: NDArray[Any] = np.asarray(values) if hasattr(values, "__array__") else objects(list(values))
    if array.ndim != 1:
        raise ValueError(f"{name} must have one dimension, but its shape is {array.shape}")
    if array.dtype.kind in "biu" and int(array.max(initial=0)) < 2**63:
        return array.astype(np.int64, copy=False)
    if array.dtype.kind == "f":
        # Beyond this, neighbouring ids may already have been rounded into one.
        exact = (array == np.round(array)) & (np.abs(array) < 2.0 ** (np.finfo(array.dtype).nmant + 1))
        if not exact.all():
            raise ValueError(
                f"{name} has {array[~exact][0]} at position {exact.argmin()}, which is no exact whole number"
            )
        return array.astype(np.int64)
    # As a list, dates in nanoseconds would become integers.
    items = list(array) if array.dtype.kind in "mM" else array.tolist()
    kinds = set(map(type, items))
    if kinds == {float}:
        return column(name, array.astype(float))
    are_whole = all(kind is not np.timedelta64 and issubclass(kind, int | np.integer) for kind in kinds)
    if are_whole and -(2**63) <= min(items, default=0) and max(items, default=0) < 2**63:
        return array.astype(np.int64)
    if missing := list(filter(_is_missing, set(items))):
        raise ValueError(f"{name} has a missing value: {missing[0]!r}")
    return objects(items)


def _is_missing(item: object) -> bool:
    """NaN is not equal to itself, and pandas' NA gives no answer."""
    answer = operator.eq(item, item)
    return item is None or not (answer is True or answer is np.True_)


def number(ids: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The distinct ids in order, and the position of each id among them."""
    if ids.dtype == object:
        try:
            distinct = objects(sorted(set(ids)))
        except TypeError as error:
            raise ValueError(f"the ids are of kinds that do not compare; convert them to one: {error}") from None
        return distinct, locate(ids, distinct)
    if ids.size and ids.min() >= 0 and ids.max() < 4 * ids.size:
        present = np.bincount(ids) > 0
        return np.flatnonzero(present), (np.cumsum(present) - 1)[ids]
    return np.unique(ids, return_inverse=True)


def locate(ids: NDArray[Any], nodes: NDArray[Any]) -> NDArray[np.intp]:
    """The position of each id in `nodes`."""
    positions = dict(zip(nodes.tolist(), range(len(nodes)), strict=True))
    if len(positions) < len(nodes):
        raise ValueError("nodes has repeats")
    distinct, inverse = (ids, slice(None)) if ids.dtype == object else number(ids)
    try:
        return np.fromiter(map(positions.__getitem__, distinct.tolist()), np.intp, len(distinct))[inverse]
    except KeyError as error:
        raise ValueError(f"an edge ends at {error.args[0]!r}, which is not in nodes") from None
