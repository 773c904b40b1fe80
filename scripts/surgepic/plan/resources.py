"""Memory and runtime requests that grow with a job's inputs and with each attempt."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Request = Callable[[Any, Any, int], int]


def request(base: float, per_input_mb: float = 0, *, of: str | None = None) -> Request:
    """`base` plus so much for each MB of input (or of the input named `of`), doubled on retry.

    Inputs that do not exist yet, as in a dry run, count as empty.
    """

    def amount(wildcards: Any, input: Any, attempt: int) -> int:
        files = input if of is None else input[of]
        size = _size_mb([files] if isinstance(files, str) else files) if per_input_mb else 0
        return round((base + per_input_mb * size) * 2 ** (attempt - 1))

    return amount


def _size_mb(paths: Iterable[str]) -> float:
    named = [Path(str(path)) for path in paths]
    files = [file for path in named for file in (path.rglob("*") if path.is_dir() else [path])]
    return sum(file.stat().st_size for file in files if file.is_file()) / 2**20
