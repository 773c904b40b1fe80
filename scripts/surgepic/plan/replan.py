"""Asking Snakemake for targets other than the run's own, whose plan is fixed once it starts."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from surgepic.locations import WORKFLOW


def run_check(config: Mapping[str, Any], options: Iterable[str]) -> bool:
    """Bring results/check.txt up to date, and tell whether the check passed."""
    arguments = ["results/check.txt", "--cores", "1", "--rerun-incomplete", *options]
    return _snakemake(config, arguments).returncode == 0


def current_files(
    config: Mapping[str, Any], targets: Iterable[str], triggers: Iterable[str]
) -> set[str]:
    """The files that these targets describe, and that a run would not make again."""
    done = _snakemake(config, [*targets, "--summary", "--rerun-triggers", *triggers])
    done.check_returncode()
    rows = (line.split("\t") for line in done.stdout.splitlines())
    return {row[0] for row in rows if row[-1] == "no update"}


def _snakemake(config: Mapping[str, Any], arguments: list[str]) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "config.json")
        file.write_text(json.dumps(config, default=str), "utf-8")
        command = [sys.executable, "-m", "snakemake", *arguments, "--configfile", str(file)]
        command += ["--snakefile", str(WORKFLOW / "Snakefile"), "--nolock", "--no-hooks"]
        command += ["--profile", "none", "--workflow-profile", "none", "--quiet", "all"]
        return subprocess.run(command, stdout=subprocess.PIPE, text=True)
