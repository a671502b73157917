"""How two clusterings correspond."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments, _ids, _labels, _native


def compare(first: _labels.Given, second: _labels.Given, *, n_jobs: int | None = None) -> dict[str, Any]:
    """Compare two clusterings of the same nodes, with the keys of `eigencut compare --json`.

    Parameters
    ----------
    first, second : array-like or mapping
        A label for each node, as for `metrics`. Two mappings or Series are matched by id, and the nodes that only one
        has are left out.

    Returns
    -------
    dict
        "nodes", "misclassified", "ari", "nmi", "ami", "only_first" and "only_second". Each of the "clusters" has the
        labels that belong together as "first" and "second", and their "relation": "match", "split", "merged", "mixed",
        "dissolved" or "new".

    Examples
    --------
    >>> row = compare(["a", "a", "a", "a"], [0, 0, 1, 1])["clusters"][0]
    >>> row["first"], row["relation"], row["second"]
    (['a'], 'split', [0, 1])
    """
    ids = [_keys(first), _keys(second)]
    if any(isinstance(side, Mapping) for side in (first, second)) and any(own is None for own in ids):
        raise ValueError("an array has no ids to match with a mapping's; pass dict(zip(nodes, labels))")
    if ids[0] is not None and ids[1] is not None:
        first, second, nodes = _by_id(first), _by_id(second), ids[0]
    else:
        first, second = (_ids.column(name, side) for name, side in (("first", first), ("second", second)))
        nodes = np.arange(len(first))
    if not len(nodes):
        raise ValueError("there are no labels to compare")
    return of_labels(_labels.of("first", first, nodes), _labels.of("second", second, nodes, partly=True), n_jobs)


def of_labels(first: _labels.Labels, second: _labels.Labels, n_jobs: int | None) -> dict[str, Any]:
    text = _native.compare(first.native, second.native, _arguments.threads(n_jobs))
    comparison: dict[str, Any] = json.loads(text)
    for row in comparison["clusters"]:
        row |= {"first": first.names[row["first"]].tolist(), "second": second.names[row["second"]].tolist()}
    return comparison


def _keys(labels: Any) -> NDArray[Any] | None:
    has_ids = isinstance(labels, Mapping) or _arguments.is_a(labels, "pandas", "Series")
    return _ids.objects(labels.keys()) if has_ids else None


def _by_id(labels: Any) -> Mapping[Any, Any]:
    if isinstance(labels, Mapping):
        return labels
    if not labels.index.is_unique:
        raise ValueError("the index of the labels has repeats")
    return dict(labels.to_dict())
