"""What every job does around its work: log, limit threads, and explain a failure."""

import ctypes
import gc
import logging
import os
import platform
import re
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from surgepic.errors import InputError, is_full_disk
from surgepic.locations import SECTIONS

FAILURE_MARK, WARNING_MARK = "surgepic stopped: ", "warning: "
NOTICE = logging.WARNING + 1  # reaches the console, but is no warning
TIME, ENTRY = "%Y-%m-%d %H:%M:%S", re.compile(r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d ", re.M)
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
)

# glibc's M_TRIM_THRESHOLD and M_MMAP_THRESHOLD, in bytes.
ALLOCATOR = {-1: 2**28, -3: 2**25}

log = logging.getLogger("surgepic")


@contextmanager
def job(log_path: str, threads: int) -> Iterator[None]:
    """Run a rule's script. Warnings reach the console too, and bad input gives no traceback."""
    started = time.monotonic()
    gc.freeze()  # or every collection, and the exit, would search all that the imports made
    _start_logging(log_path)
    _limit_threads(threads)
    _reuse_memory()
    try:
        yield
    except (InputError, OSError, MemoryError) as error:
        if not isinstance(error, InputError):
            log.info("Where it happened:", exc_info=True)
        log.error("%s%s", FAILURE_MARK, _cause(error))
        sys.exit(1)
    except Exception as error:
        log.exception("This is a fault in surgepic; please report it with this log.")
        log.error("%s%s: %s", FAILURE_MARK, type(error).__name__, error)
        sys.exit(1)
    log.info("finished in %.1f s, peak memory %.0f MB", time.monotonic() - started, peak_mb())


def peak_mb() -> float:
    """This process's peak resident memory."""
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # On Linux, getrusage would include the peak of the process that started this one.
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 2**10


def failure_causes(log_folder: str, since: float) -> list[str]:
    """The causes that jobs have logged since a time. On a cluster they reach no console."""
    causes: dict[str, None] = {}
    for _, text in _logs_since(log_folder, since):
        _, mark, cause = text.partition(FAILURE_MARK)
        if mark:
            causes[mark + cause.rstrip()] = None
    return list(causes)


def logged_warnings(log_folder: str, since: float) -> Iterator[str]:
    """The warnings that jobs have logged since a time, each after its data set, as in the check."""
    for path, text in _logs_since(log_folder, since):
        folders = path.relative_to(log_folder).with_suffix("").parts
        place = f"{folders[0]}.{folders[1]}: " if folders[0] in SECTIONS else ""
        for entry in ENTRY.split(text):
            if entry.startswith(WARNING_MARK):
                yield place + entry.removeprefix(WARNING_MARK).rstrip()


def print_findings(since: float) -> None:
    """End a run with its findings, if it made them, and with where its results are."""
    results = Path("results").resolve()
    findings = results / "findings.txt"
    if findings.exists() and findings.stat().st_mtime >= since:
        print(f"\n{findings.read_text('utf-8')}\nReport:  {results / 'report.html'}")
    print(f"Results: {results}\n")


def _logs_since(log_folder: str, since: float) -> Iterator[tuple[Path, str]]:
    for path in sorted(Path(log_folder).rglob("*.log")):
        if path.stat().st_mtime >= since:
            yield path, path.read_text("utf-8", "replace")


def _cause(error: Exception) -> str:
    if is_full_disk(error):
        place = getattr(error, "filename", None) or Path("results").resolve()
        return (
            f"The disk is full, or your quota is used up (writing {place}). Free some "
            "space, then run the same command again."
        )
    return str(error) or "out of memory"


def _start_logging(log_path: str) -> None:
    to_file = logging.FileHandler(log_path, mode="w", encoding="utf-8")
    to_file.setFormatter(logging.Formatter("%(asctime)s %(mark)s%(message)s", TIME))
    to_file.addFilter(_mark_warning)
    to_console = logging.StreamHandler()
    to_console.setLevel(logging.WARNING)
    log.setLevel(logging.INFO)
    log.handlers = [to_file, to_console]
    log.propagate = False
    logging.captureWarnings(True)
    logging.getLogger("py.warnings").handlers = [to_file]


def _mark_warning(record: logging.LogRecord) -> bool:
    """Ours, for `logged_warnings`. Those of libraries are no concern of the user's."""
    is_ours = record.levelno == logging.WARNING and record.name != "py.warnings"
    record.mark = WARNING_MARK if is_ours else ""
    return True


def _reuse_memory() -> None:
    """Or glibc gives back each array of a few MB, and clearing the next takes most of its time."""
    if platform.libc_ver()[0] == "glibc":
        for parameter, value in ALLOCATOR.items():
            ctypes.CDLL(None).mallopt(parameter, value)


def _limit_threads(threads: int) -> None:
    import pyarrow
    from threadpoolctl import threadpool_limits

    # The variables reach libraries that load later; numba refuses a change once it is loaded.
    for variable in THREAD_VARIABLES:
        if variable != "NUMBA_NUM_THREADS" or "numba" not in sys.modules:
            os.environ[variable] = str(threads)
    threadpool_limits(threads)
    pyarrow.set_cpu_count(threads)
