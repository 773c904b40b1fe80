"""Runs through the `surgepic` command."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.command import SURGEPIC, surgepic
from tests.support.needs import shared

RUN = ["--configfile", "study.yaml", "--cores", "1"]
KILLED_WITH_A_FILE = """
import os
replace = os.replace
def and_die(old, new):
    replace(old, new)
    if str(new).endswith("profiles.tsv.gz"):
        os.killpg(0, 9)
os.replace = and_die
"""
KILLED_ON_IMPORT = """
import os, sys
dies = lambda event, given: event == "import" and given[0] == "surgepic.check.run"
sys.addaudithook(lambda *call: dies(*call) and os.kill(os.getpid(), 9))
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "atlas.tsv").write_text("gene_id\tliver\tbrain\nA\t1\t2\nB\t3\t0\nC\t2\t2\n")
    (tmp_path / "study.yaml").write_text("atlases: {a: {expression: atlas.tsv, scale: linear}}")
    return tmp_path


def full_output(printed):
    return Path(re.search(r"full output goes to (.+)", printed)[1]).read_text()


def test_onek1k_goes_from_its_files_to_its_findings_in_under_60_lines(tmp_path):
    data = shared("data/onek1k")
    files = [data / "CD4_counts.bed.gz", *data.glob("chr22.*"), data / "covariates.tsv"]
    assert surgepic(tmp_path, "init", *files)[0] == 0
    status, printed = surgepic(tmp_path, *RUN)
    assert status == 0, printed
    assert len(printed.splitlines()) < 60
    parts = ["Standard eQTLs: done", "Warnings\n  - cohorts.CD4_counts: SURGE found", "Findings"]
    assert sorted(parts, key=printed.index) == parts
    assert "covariates: 8 columns" in (tmp_path / "results/check.txt").read_text()
    assert "rule eqtl_scan:" in full_output(printed)
    assert "Traceback" not in full_output(printed)


def test_the_check_prints_its_summary_or_its_problems_from_any_folder(folder):
    options = ["check", "--directory", folder, "--configfile", folder / "study.yaml", "-c1"]
    status, printed = surgepic(folder.parent, *options)
    assert status == 0
    assert "table: 3 genes, 2 cell types" in printed
    assert printed.count("  - atlases.a: atlas.tsv: the largest value is only 3") == 1

    (folder / "atlas.tsv").write_text("gene_id\tliver\nA\t1\n")
    status, printed = surgepic(folder.parent, *options)
    assert status == 1
    assert printed.count("atlas.tsv has 1 cell type columns") == 1
    assert "Error in rule" in full_output(printed)
    assert "Error in rule" not in printed


def test_a_job_that_dies_without_a_cause_shows_its_last_words(folder, monkeypatch):
    (folder / "broken").mkdir()
    (folder / "broken/pyarrow.py").write_text("raise ImportError('a broken install')")
    monkeypatch.setenv("PYTHONPATH", str(folder / "broken"), prepend=os.pathsep)
    status, printed = surgepic(folder, *RUN)
    assert status == 1
    assert "The job check_inputs failed" in printed
    assert "ImportError: a broken install" in printed


def test_a_job_that_is_killed_fails_the_run_and_is_named(folder, monkeypatch):
    (folder / "fatal").mkdir()
    (folder / "fatal/sitecustomize.py").write_text(KILLED_ON_IMPORT)
    monkeypatch.setenv("PYTHONPATH", str(folder / "fatal"), prepend=os.pathsep)
    status, printed = surgepic(folder, *RUN)
    assert status == 1
    assert "The job check_inputs failed" in printed
    assert not (folder / "results/check.txt").exists()


def test_jobs_run_where_the_temporary_folder_has_too_long_a_path_for_a_socket(folder, monkeypatch):
    (scratch := folder / ("long" * 30)).mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    status, printed = surgepic(folder, "check", *RUN)
    assert (status, "table: 3 genes" in printed) == (0, True), printed


def test_ctrl_c_stops_a_run_and_frees_its_folder(folder):
    with subprocess.Popen(
        [*SURGEPIC, *RUN],
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        # Tests that were started in the background would pass on that they ignore it.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        next(line for line in run.stderr if "Checking inputs: started" in line)
        os.killpg(run.pid, signal.SIGINT)
        printed = run.stderr.read()
    assert run.returncode == 130
    assert "Interrupted" in printed
    assert "Traceback" not in printed
    assert not list(folder.glob(".snakemake/locks/*"))
    assert not (folder / "results/report.html").exists()


def test_the_same_command_redoes_a_job_that_was_stopped_with_a_file_written(folder, monkeypatch):
    (folder / "fatal").mkdir()
    (folder / "fatal/sitecustomize.py").write_text(KILLED_WITH_A_FILE)
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder / "fatal"), prepend=os.pathsep)
        subprocess.run([*SURGEPIC, *RUN], cwd=folder, capture_output=True, process_group=0)
    assert (folder / "results/atlases/a/profiles.tsv.gz").exists()
    assert surgepic(folder, *RUN, "--unlock")[0] == 0
    status, printed = surgepic(folder, *RUN)
    assert status == 0, printed
    assert "rule atlas_from_table:" in full_output(printed)


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--dry-run"], 0, "Job stats:"),
        (["--dag"], 0, "digraph"),
        (["--snakemake-help"], 0, "--rerun-triggers"),
        (["no_such_target"], 1, "No rule to produce no_such_target"),
        (["--configfile", "typo.yaml"], 1, "there is no config typo.yaml"),
        (["study.yaml"], 1, "give the config as `--configfile study.yaml`"),
    ],
)
def test_snakemake_still_answers_for_itself(folder, options, status, words):
    done, printed = surgepic(folder, *RUN, *options)
    assert (done, words in printed) == (status, True), printed
