"""This checkout against the first release, from the `surgepic` command to its results.

Both run in this environment, with default settings and the default target, and take turns.
"""

import compileall
import json
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from surgepic.io.results import read_tsv
from tests.benchmarks.epic_genome import CORES, genes_by_chromosome, write_trait
from tests.support.command import SURGEPIC
from tests.support.needs import ROOT, need
from tests.support.timing import Figure

RELEASE = "6a1fa96"
TRAIT_ROUNDS, DEMO_ROUNDS = 1, 2
# As `sitecustomize`, this makes every Python process note which copy of the package it imported.
WITNESS = """\
import atexit, os, sys

@atexit.register
def note():
    if package := sys.modules.get("surgepic"):
        with open(os.environ["SURGEPIC_IMPORTS"], "a") as notes:
            print(package.__path__[0], file=notes)
"""


@dataclass(frozen=True)
class Version:
    tree: Path
    scratch: Path  # for its runs and its compiled code

    def seconds(self, *arguments):
        """The wall time of a run from nothing, whose results stay until the next."""
        folder, notes = self.scratch / "run", self.scratch / "run/imports.txt"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (self.scratch / "sitecustomize.py").write_text(WITNESS)
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join([str(self.tree / "scripts"), str(self.scratch)]),
            "NUMBA_CACHE_DIR": str(self.scratch / "numba"),
            "SURGEPIC_IMPORTS": str(notes),
        }
        command = [*SURGEPIC, *map(str, arguments), "--cores", str(CORES)]
        started = time.perf_counter()
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        took = time.perf_counter() - started
        assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]

        imported = notes.read_text().splitlines()
        assert {Path(path).resolve() for path in imported} == {self.tree / "scripts/surgepic"}
        if self.tree != ROOT:  # or its jobs may have run the installed package unseen
            logs = folder.glob("results/logs/**/*.log")
            assert len(imported) > sum("finished in" in log.read_text() for log in logs)
        return took

    def tested_genes(self):
        return read_tsv(self.scratch / "run/results/traits/t/genes.tsv")["log10_p"].count()


def export_release(folder):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    need(archive.returncode == 0, f"a git clone with commit {RELEASE}")
    folder.mkdir()
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


def trait_config(folder, gene_counts):
    """Write the trait of `epic_genome`, and a config that serves from any directory."""
    folder.mkdir()
    config = write_trait(folder, np.random.default_rng(1), gene_counts)
    panel, trait = config["panels"]["p"], config["traits"]["t"]
    for section, key in ((panel, "genotypes"), (panel, "genes"), (trait, "sumstats")):
        section[key] = str(folder / section[key])
    (folder / "config.yaml").write_text(json.dumps(config))
    return folder / "config.yaml"


def least_times(versions, *arguments, rounds):
    return np.min([[one.seconds(*arguments) for one in versions] for _ in range(rounds)], axis=0)


def figure(what, times, most):
    theirs, ours = times
    return Figure(
        what,
        f"{ours:.0f} s against {theirs:.0f} s for {RELEASE}: {ours / theirs:.2f}x",
        f"at most {most}x",
        ours <= most * theirs,
    )


def run(quick=False):
    demo, target = ("The demo's gene tests", ["gene_tests"]) if quick else ("The demo", [])
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        trees = {"theirs": export_release(scratch / "release"), "ours": ROOT}
        versions = [Version(tree, scratch / side) for side, tree in trees.items()]
        for tree in trees.values():  # as an installation would
            compileall.compile_dir(tree / "scripts/surgepic", quiet=1)
        first = least_times(versions, *target, rounds=1)
        later = least_times(versions, *target, rounds=1 if quick else DEMO_ROUNDS)
        config = trait_config(scratch / "trait", genes_by_chromosome(quick))
        trait = least_times(versions, "--configfile", config, rounds=TRAIT_ROUNDS)
        theirs, ours = (version.tested_genes() for version in versions)
    assert ours == theirs, "the versions did not test the same genes"
    return [
        figure(f"A trait of {ours:,} tested genes, from its GWAS file to the report", trait, 0.5),
        figure(f"{demo}, in a first run, which compiles numba's kernels", first, 1),
        figure(f"{demo}, in later runs", later, 1),
    ]
