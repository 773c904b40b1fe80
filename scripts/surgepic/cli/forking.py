"""Local jobs as forks of one Python that has their libraries loaded.

A new Python needs half a second to import those, which is longer than most jobs of a small study
take. Each job is still a process of its own. Snakemake has no setting for how it starts a script,
so that one method is replaced while the command runs.
"""

import multiprocessing
import os
import runpy
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import forkserver
from multiprocessing.connection import Connection, wait
from subprocess import CalledProcessError
from typing import Any

STREAMS = (1, 2)
# A start also collects the status of every job that has ended, and a status can be read only once.
_COLLECTING = threading.Lock()


@contextmanager
def forked_jobs() -> Iterator[None]:
    from snakemake.script import PythonScript

    usual = PythonScript.execute_script

    def execute(script: Any, path: str, edit: bool = False) -> None:
        if script.conda_env or script.container_img or script.env_modules:
            usual(script, path, edit)
        else:
            _fork(path, script.resources.get("tmpdir"))

    # macOS's system libraries do not survive a fork. A long TMPDIR leaves no room for a socket.
    if sys.platform == "linux":
        with suppress(OSError):
            forkserver.set_forkserver_preload(["surgepic.cli.preloaded"])
            forkserver.ensure_running()
            PythonScript.execute_script = execute
    try:
        yield
    finally:
        PythonScript.execute_script = usual


def _fork(path: str, scratch: str | None) -> None:
    environment = dict(os.environ) | ({"TMPDIR": scratch} if scratch else {})
    # The server has the output streams that this process began with, not those that it has now.
    streams = [Connection(os.dup(number)) for number in STREAMS]
    context = multiprocessing.get_context("forkserver")
    job = context.Process(target=_run, args=(path, environment, streams))
    with _COLLECTING:
        job.start()
    wait([job.sentinel])
    with _COLLECTING:
        job.join()
    if job.exitcode:
        raise CalledProcessError(job.exitcode, path)


def _run(path: str, environment: dict[str, str], streams: list[Connection]) -> None:
    for stream, number in zip(streams, STREAMS, strict=True):
        os.dup2(stream.fileno(), number)
    os.environ.update(environment)
    tempfile.tempdir = None
    runpy.run_path(path, run_name="__main__")
