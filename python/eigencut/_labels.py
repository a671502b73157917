"""Any tool's labels, as the native module takes them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _ids

Given: TypeAlias = ArrayLike | Mapping[Any, Any]


@dataclass
class Labels:
    """The distinct labels, and the position of each node's among them, or -1. `unknown` others had labels too."""

    names: NDArray[Any]
    positions: NDArray[np.intp]
    unknown: int = 0

    @property
    def native(self) -> tuple[NDArray[np.uint32], list[bytes], int]:
        return self.positions.astype(np.uint32), spelled(self.names), self.unknown


def spelled(names: NDArray[Any]) -> list[bytes]:
    return [str(name).encode(errors="replace") for name in names.tolist()]


def of(name: str, labels: Any, nodes: NDArray[Any], *, partly: bool = False) -> Labels:
    """`labels` are in the order of the `nodes`, or go by their ids, and then may `partly` miss them."""
    if _arguments.is_a(labels, "pandas", "Series"):
        labels = _unpack_series(name, labels, nodes)
    if isinstance(labels, set | frozenset) or isinstance(next(iter(labels), None), set | frozenset | list):
        raise TypeError(
            f"{name} needs a label for each node; for groups, pass {{node: i for i, g in enumerate(groups) for node in g}}"
        )
    if isinstance(labels, Mapping):
        has_label = np.fromiter(map(labels.__contains__, nodes.tolist()), bool, len(nodes))
        if not has_label.all() and not partly:
            raise ValueError(f"{name} has no entry for the node {nodes[~has_label].tolist()[0]!r}")
        values, positions = list(map(labels.__getitem__, nodes[has_label].tolist())), np.full(len(nodes), -1)
        names, positions[has_label] = _ids.number(_ids.column(name, values))
        return Labels(names, positions, len(labels) - len(values))
    column = _ids.column(name, labels)
    if len(column) != len(nodes):
        raise ValueError(f"{name} has {len(column)} entries, and there are {len(nodes)} nodes")
    return Labels(*_ids.number(column))


def _unpack_series(name: str, labels: Any, nodes: NDArray[Any]) -> Any:
    """By id, unless the index merely counts the rows."""
    ids, counting = nodes.tolist(), list(range(len(nodes)))
    if not labels.index.is_unique:
        raise ValueError(f"the index of {name} has repeats")
    if labels.index.tolist() != counting:
        return labels.to_dict()
    if ids != counting and set(ids) == set(counting):
        raise ValueError(f"the index of {name} could be positions or ids; pass .to_numpy() or .to_dict()")
    return labels.to_numpy()
