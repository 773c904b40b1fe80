"""Machines with little room: a read-only install, no home to write in, and a disk that fills."""

import os
import subprocess
import sys

import pytest

from surgepic.locations import PACKAGE
from tests.support.needs import need, program
from tests.support.study import write_small_study

WRITE = """
import sys, numpy, pandas
from surgepic.io import results
from surgepic.runtime import job

values = numpy.random.default_rng(0).random((200_000, 2))
if sys.argv[1] != "write_array":
    values = pandas.DataFrame(values, columns=["a", "b"])
with job("disk/job.log", 1):
    getattr(results, sys.argv[1])(values, "disk/out.npy")
"""


def with_mounts(folder, mounts, *command, **environment):
    """Run a command in a mount namespace of its own."""
    unshare = [program("unshare"), "--map-root-user", "--mount"]
    need(subprocess.run([*unshare, "true"]).returncode == 0, "mount namespaces")
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "NUMBA_", "MPL"))}
    script = ["sh", "-ec", f'{mounts}; exec "$@"', "sh", *map(str, command)]
    return subprocess.run(
        [*unshare, *script], cwd=folder, env=kept | environment, capture_output=True, text=True
    )


@pytest.mark.parametrize("writer", ["write_array", "write_parquet", "write_tsv"])
def test_a_full_disk_is_named(tmp_path, writer):
    (tmp_path / "disk").mkdir()
    mount = "mount -t tmpfs -o size=1m tmpfs disk"
    done = with_mounts(tmp_path, mount, sys.executable, "-c", WRITE, writer)
    assert done.returncode == 1
    assert done.stderr.startswith("surgepic stopped: The disk is full")
    assert str(tmp_path / "disk") in done.stderr


def test_a_read_only_install_runs_without_a_home(tmp_path):
    write_small_study(tmp_path, genes_per_chromosome=10, donors=10, cells_per_donor=10)
    (tmp_path / "config.yaml").write_text(
        "panels: {p: {genotypes: panel.bed, genes: genes.tsv, chromosomes: [22]}}\n"
        "traits: {t: {sumstats: gwas.tsv.gz, panel: p}}"
    )
    mount = 'mount --bind -o ro "$PACKAGE" "$PACKAGE"'
    place = {"HOME": os.devnull, "PACKAGE": str(PACKAGE)}
    imports = "import surgepic.surge.gaussian.kernels, surgepic.epic.pruning"
    done = with_mounts(tmp_path, mount, sys.executable, "-c", imports, **place)
    assert done.returncode == 0, done.stderr
    command = [sys.executable, "-c", "from surgepic.cli import main; main()", "gene_tests"]
    done = with_mounts(tmp_path, mount, *command, "-c2", "--configfile", "config.yaml", **place)
    assert done.returncode == 0, done.stderr[-3000:]
    assert (tmp_path / "results/traits/t/genes.tsv").exists()
