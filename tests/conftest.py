import fcntl
import os

import pytest
from hypothesis import settings

from tests.support.workflow import run_workflow

# Tests run side by side, so each keeps to one thread.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def shared_run(tmp_path_factory, name, prepare, *, plain=False):
    """The folder of a finished run, shared by parallel workers. It printed console.txt."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "console.txt").exists():
            printed = run_workflow(folder, prepare(folder), plain=plain)
            (folder / "console.txt").write_text(printed)
    return folder


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    return shared_run(tmp_path_factory, "demo", lambda folder: None)


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    from tests.support.study import whole_study

    return shared_run(tmp_path_factory, "small", whole_study, plain=True)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if (folder := item.path.parent.name) in ("workflow", "peers", "calibration"):
            item.add_marker(folder)
        elif "demo" in item.fixturenames:
            item.add_marker("workflow")
    # The SLURM test is the longest and mostly waits, so it starts first.
    items.sort(key=lambda item: item.path.name != "test_slurm.py")
