"""A run that is killed in every long stage still ends with the tables of plain Snakemake."""

import os
import signal
import subprocess
import time

from tests.support.compare import assert_same_tables
from tests.support.study import whole_study
from tests.support.workflow import run_workflow, snakemake_command

# The logs of the stages' first jobs.
STAGES = [
    "normalise_cells",
    "cluster_cells.*",
    "eqtl_scan.*",
    "surge_fit.real.*",
    "surge_contexts.real",
    "interaction_scan.*",
    "harmonise",
    "pruning.*",
    "gene_tests.2?",
    "score_eqtl_effects.*",
]


def kill_at_work(folder, config, stages):
    """Run until a job of one of the stages is at work, kill every process, and name the stage."""
    command = snakemake_command(folder, config)
    with (folder / "console.txt").open("w") as console:
        run = subprocess.Popen(command, stdout=console, stderr=console, start_new_session=True)
    try:
        while run.poll() is None:
            for stage in stages:
                for log in folder.glob(f"results/logs/*/*/{stage}.log"):
                    if "finished in" not in log.read_text():
                        return stage
            time.sleep(0.005)
        raise AssertionError(f"never caught in {stages}:\n{(folder / 'console.txt').read_text()}")
    finally:
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)
        run.wait()


def test_a_run_killed_in_each_long_stage_resumes_to_the_same_tables(tmp_path, small):
    config, waiting = whole_study(tmp_path), list(STAGES)
    while waiting:
        waiting.remove(kill_at_work(tmp_path, config, waiting))
        run_workflow(tmp_path, config, "--unlock")
    run_workflow(tmp_path, config)
    assert_same_tables(tmp_path, small)
