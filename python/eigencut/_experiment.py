"""The command's experiments, with their tables as rows."""

import csv
import os
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from tempfile import TemporaryDirectory
from typing import Any

from . import _arguments, _native


def experiment(
    name: str,
    graph: str | os.PathLike[str] | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    n_jobs: int | None = None,
    **options: Any,
) -> list[dict[str, Any]]:
    """Run a sweep of `eigencut experiment`, and return the rows of its table, which `pandas.DataFrame` takes as they are.

    Parameters
    ----------
    name : str
        Such as "threshold", "phase" or "detection".
    graph : path
        The file that "faa" splits.
    out : path, optional
        A folder that keeps the trials and the figures. A later call or command adds to it.
    n_jobs : int, optional
        The number of threads.
    **options
        Those of that experiment, with `seed` and `figures`:
        `--power-law 2.5` is `power_law=2.5`, and `--gaps 1,1.5` is `gaps=[1, 1.5]`.

    Examples
    --------
    >>> rows = experiment("threshold", nodes=300, gaps=[0.5, 2.5], trials=5, methods="auto")
    >>> [row["exact"] for row in rows]
    [0, 5]
    """
    if out is None and options.get("figures"):
        raise ValueError("figures need a folder: pass out=")
    flags = [_flag(key, value) for key, value in options.items() if value is not None]
    with TemporaryDirectory() if out is None else nullcontext(os.fspath(out)) as folder:
        arguments = ["experiment", name, *flags, f"--out={folder}", *(["--", os.fspath(graph)] if graph else [])]
        table, notices = _native.experiment(arguments, _arguments.threads(n_jobs))
    for notice in notices:
        _arguments.warn(notice)
    return [{key: _typed(text) for key, text in row.items()} for row in csv.DictReader(table.splitlines())]


def _flag(key: str, value: Any) -> str:
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return f"{'-' if len(key) == 1 else '--'}{key.replace('_', '-')}={','.join(map(str, values))}"


def _typed(text: str) -> int | float | str | None:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text or None
