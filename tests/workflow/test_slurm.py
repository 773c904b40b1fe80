import pytest

from tests.support.compare import assert_same_tables
from tests.support.needs import ROOT
from tests.support.slurm import ask, cluster
from tests.support.study import whole_study
from tests.support.workflow import run_workflow

STARVED_RULE = "normalise_cells"
STARVED_MB = 70


@pytest.fixture(scope="module")
def on_slurm(tmp_path_factory):
    """The small study's folder, and each submitted job's (comment, state, memory)."""
    folder = tmp_path_factory.mktemp("on_slurm")
    with cluster():
        run_workflow(
            folder,
            whole_study(folder),
            *("--profile", ROOT / "config/profiles/slurm"),
            *("--slurm-status-command", "squeue", "--slurm-no-account"),
            *("--slurm-init-seconds-before-status-checks", 2),
            *("--seconds-between-status-checks", 2, "--latency-wait", 5),
            *("--set-resources", f"{STARVED_RULE}:mem_mb={STARVED_MB} * 30 ** (attempt - 1)"),
        )
        jobs = ask("squeue", "-h", "--states=all", "--sort=i", "-o", "%k|%T|%m")
    return folder, [job.split("|") for job in jobs]


def test_slurm_gives_the_tables_of_a_local_run_and_retries_with_more_memory(on_slurm, small):
    folder, jobs = on_slurm
    assert_same_tables(folder, small)

    killed, retried = (job for job in jobs if f"rule_{STARVED_RULE}_" in job[0])
    assert killed[1] != "COMPLETED"
    assert killed[2] == f"{STARVED_MB}M"
    assert retried[1:] == ["COMPLETED", f"{STARVED_MB * 30}M"]
    assert not [job for job in jobs if "rule_ledger" in job[0]]
