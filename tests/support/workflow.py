"""Running the workflow as a user would, in a scratch folder."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.command import SURGEPIC
from tests.support.needs import ROOT, need


def snakemake_command(folder, config, *arguments, cores=2, plain=False):
    """Write the config (None for the demo) and return the command that runs it.

    `plain` is Snakemake's own command, which takes longer to start each job.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    command = [*SURGEPIC, "--full-output"]
    if plain:
        command = [sys.executable, "-m", "snakemake", "-s", str(ROOT / "Snakefile")]
    command += [*map(str, arguments), "-d", str(folder), "--cores", str(cores)]
    if config is not None:
        # JSON is YAML, and this turns paths into text.
        (folder / "config.yaml").write_text(json.dumps(config, default=str))
        command += ["--configfile", str(folder / "config.yaml")]
    return command


def run_workflow(folder, config, *arguments, cores=2, fails=False, plain=False):
    """Run Snakemake, require success (or a clean failure), and return what it printed."""
    command = snakemake_command(folder, config, *arguments, cores=cores, plain=plain)
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert (done.returncode != 0) == fails, done.stdout[-6000:]
    assert "Traceback" not in done.stdout, done.stdout[-6000:]
    return done.stdout


def planned_jobs(printed):
    """Each rule's number of jobs, from what Snakemake printed."""
    stats = printed.rpartition("Job stats:")[2].partition("total")[0]
    return {name: int(count) for name, count in re.findall(r"^(\w+) +(\d+)$", stats, re.M)}


def copy_checkout(folder):
    """The tracked files, as a new clone would have them."""
    need((ROOT / ".git").exists(), "a git clone")
    for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return folder
