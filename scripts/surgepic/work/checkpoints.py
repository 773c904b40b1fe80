"""Saved states from which a killed fit resumes."""

import hashlib
import logging
import shutil
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from surgepic.errors import FilePath, Files
from surgepic.io.results import write_arrays

SECONDS_BETWEEN_SAVES = 20.0

log = logging.getLogger(__name__)


class CheckpointFile:
    """One fit's state, saved at most every `seconds` and when the fit has converged."""

    def __init__(self, path: FilePath, *, seconds: float = SECONDS_BETWEEN_SAVES) -> None:
        self._path, self._seconds = Path(path), seconds
        self._saved = time.monotonic()

    def load(self) -> dict[str, np.ndarray] | None:
        self._saved = time.monotonic()
        if not self._path.exists():
            return None
        try:
            with self._path.open("rb") as file, np.load(file) as saved:
                state = dict(saved)
        except (zipfile.BadZipFile, EOFError, ValueError):  # as after a power cut
            log.warning("The checkpoint %s is damaged, so its fit starts again.", self._path)
            return None
        log.info("Resuming from %s", self._path)
        return state

    def save(self, state: dict[str, np.ndarray], *, final: bool) -> None:
        if final or time.monotonic() - self._saved >= self._seconds:
            write_arrays(self._path, **state)
            self._saved = time.monotonic()

    def following(self) -> "CheckpointFile":
        return type(self)(self._path.with_stem(f"{self._path.stem}_next"), seconds=self._seconds)


@contextmanager
def checkpoint_folder(output: FilePath, inputs: Files, settings: object) -> Iterator[Path]:
    """A folder beside a job's output, which outlives a failure and is removed on success.

    It is named after the contents of the inputs and the settings, so that a job never sees the
    checkpoints of different ones.
    """
    digest = hashlib.sha256(repr(settings).encode())
    for paths in inputs.values():
        for path in paths if isinstance(paths, list) else [paths]:
            with Path(path).open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    parent = Path(f"{output}.checkpoints")
    folder = parent / digest.hexdigest()[:32]
    folder.mkdir(parents=True, exist_ok=True)
    yield folder
    shutil.rmtree(parent)
