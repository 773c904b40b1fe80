"""What many jobs import. The server that jobs are forked from imports it once for all."""

import gc
import os
import signal
from importlib import import_module

from surgepic.runtime import THREAD_VARIABLES

LIBRARIES = (
    "pandas",
    "pyarrow.csv",
    "pyarrow.parquet",
    "scipy.linalg",
    "scipy.sparse",
    "scipy.special",
    "snakemake.logging",
    "threadpoolctl",
    "tqdm",
)

# A process with threads cannot be forked safely. Each job then sets its own number.
os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
# Ctrl-C must end this silently, as the server has the console. Python's handler is for the jobs.
handler = signal.getsignal(signal.SIGINT)
signal.signal(signal.SIGINT, signal.SIG_DFL if callable(handler) else handler)
for library in LIBRARIES:
    import_module(library)
# numba sets itself up at its first call, which each of a trait's dozens of jobs would repeat.
import_module("numba").njit(lambda: 0)()
signal.signal(signal.SIGINT, handler)
gc.freeze()
