"""What planning needs to know of files without opening them: their sizes and times."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from surgepic.errors import Files, Settings
from surgepic.file_names import matrix_files
from surgepic.plan.files import is_made

Paths = str | Iterable[str] | None
COPIES_OF_CONTEXTS = 8  # during a sweep; each seed and fold adds one more


def amount(base: float, per_mb: float, paths: Paths, attempt: int) -> int:
    """A request for memory or time, doubled on each retry. Files yet to be made count as empty."""
    files = [file for path in _listed(paths) for file in _files(path)] if per_mb else []
    megabytes = sum(file.stat().st_size for file in files) / 2**20
    return round((base + per_mb * megabytes) * 2 ** (attempt - 1))


def fit_memory(settings: Settings, files: Files, attempt: int) -> int:
    """The mapped expression, each pair's systems, and copies of dosages, covariates and U."""
    systems = settings["training_pairs"] * settings["max_contexts"] ** 2 * 24 / 2**20
    # The file of donors is as large as one context.
    copies = (COPIES_OF_CONTEXTS + settings["seeds"] + settings["folds"]) * settings["max_contexts"]
    # An informed fit has each sample's evidence and posterior, and copies Gaussian expression.
    informed = settings["informed_contexts"]
    copies += informed * settings["max_contexts"] ** 2
    parts = {
        "expression": 1.05 + informed,
        "programmes": 2,
        "weights": 1.05,
        "dosages": 14 + 2.5 * settings["max_contexts"],
        "covariates": 4,
        "donors": copies,
    }
    sized = sum(amount(0, per_mb, files[name], attempt) for name, per_mb in parts.items())
    return amount(900 + systems, 0, None, attempt) + sized


def stamps_of(inputs: Iterable[Paths]) -> dict[str, str]:
    """The size and time of each user's file, which change whenever it is replaced.

    Snakemake reruns a job only for an input that is newer than its outputs, which a file that came
    by `mv`, `rsync -a` or `tar x` need not be.
    """
    own = [path for paths in inputs for path in _listed(paths) if not is_made(path)]
    return {path: _stamp(path) for path in [*own, *matrix_files(own)]}


@cache
def _stamp(path: str) -> str:
    listing = [
        (str(file), (stat := file.stat()).st_size, stat.st_mtime_ns) for file in _files(path)
    ]
    return hashlib.sha256(ascii(listing).encode()).hexdigest()[:16]


def _listed(paths: Paths) -> list[str]:
    return [paths] if isinstance(paths, str) else list(map(str, paths or []))


def _files(path: str) -> list[Path]:
    found = sorted(Path(path).rglob("*")) if Path(path).is_dir() else [Path(path)]
    return [file for file in found if file.is_file()]
