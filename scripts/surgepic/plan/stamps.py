"""The size and time of a user's files, as a param that changes whenever one is replaced.

Snakemake reruns a job only for an input that is newer than its outputs, which a file that came
by `mv`, `rsync -a` or `tar x` need not be.
"""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from surgepic.file_names import matrix_files
from surgepic.plan.files import is_made
from surgepic.plan.lookup import Lookup

Paths = str | Iterable[str] | None


def stamps(*inputs: Paths | Lookup) -> Lookup:
    """A param, from a rule's inputs. It takes no `input`, as Snakemake ignores params that do."""

    def of_job(wildcards: Any) -> dict[str, str]:
        paths: list[str] = []
        for given in inputs:
            named = given(wildcards) if callable(given) else given
            paths += [named] if isinstance(named, str) else named or []
        own = [path for path in paths if not is_made(path)]
        return {path: _stamp(path) for path in [*own, *matrix_files(own)]}

    return of_job


@cache
def _stamp(path: str) -> str:
    if Path(path).is_dir():
        files = sorted(file for file in Path(path).rglob("*") if file.is_file())
        listing = "\n".join(f"{file} {_stamp(str(file))}" for file in files)
        return hashlib.sha256(listing.encode(errors="replace")).hexdigest()[:16]
    status = Path(path).stat()
    return f"{status.st_size} bytes at {status.st_mtime_ns}"
