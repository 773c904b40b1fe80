"""GEUVADIS chromosome 22 from the command to eGenes, beside QTLtools and tensorQTL on two cores.

We and QTLtools read the VCF, and tensorQTL a .pgen. All its variants have a MAF of 0.05 or more.
"""

import tempfile
from pathlib import Path

import pandas as pd

from tests.support import geuvadis
from tests.support.peer_runs import CORES, Pass, agreement, at_once, fastest, our_pass, speed
from tests.support.tensorqtl import run_tensorqtl

SETTINGS = {"with fine-mapping, the default": {}, "without fine-mapping": {"fine_mapping": False}}
PERMUTED_COLUMNS = {0: "gene_id", 5: "n_variants", 7: "variant_id", 19: "p_gene"}


def time_qtltools(folder, window, mode, value):
    command = [*geuvadis.qtltools_command(window), f"--{mode}", value, "--seed", 1]
    chunks = [["--chunk", n, CORES, "--out", f"{mode}_{n}.txt"] for n in range(1, CORES + 1)]
    return at_once(folder, [command + chunk for chunk in chunks])


def qtltools_passes(folder, window, rounds):
    """The nominal pass, which writes every pair as we do, and the permutation pass."""
    nominal = min(time_qtltools(folder, window, "nominal", 1) for _ in range(rounds))
    permuting = time_qtltools(folder, window, "permute", 1000)
    parts = [pd.read_csv(path, sep=" ", header=None) for path in folder.glob("permute_*.txt")]
    genes = pd.concat(parts).rename(columns=PERMUTED_COLUMNS).set_index("gene_id")
    return (
        Pass("QTLtools' nominal pass", nominal, pd.DataFrame()),
        Pass("QTLtools' 1,000 permutations", permuting, genes),
    )


def run(quick=False):
    window, rounds = (20_000, 1) if quick else (1_000_000, 3)
    with tempfile.TemporaryDirectory() as scratch:
        geuvadis.unpack(folder := Path(scratch))
        config = geuvadis.config(folder, window)
        nominal, qtltools = qtltools_passes(folder, window, rounds)
        figures = []
        ours = {
            what: our_pass(folder / f"ours_{number}", config, rounds, **settings)
            for number, (what, settings) in enumerate(SETTINGS.items())
        }
        cohort = config["cohorts"]["geuvadis"]
        tensorqtl, ways = fastest(
            [run_tensorqtl(folder / f"tensorqtl_{n}", cohort, n) for n in (1, CORES)]
        )
        for what, (own, _) in ours.items():
            for theirs, least in ((nominal, 1), (qtltools, 10), (tensorqtl, 2)):
                figures.append(speed(f"GEUVADIS chr22 {what}", own, theirs, least))
        own, tables = next(iter(ours.values()))
        found = [row for theirs in (qtltools, tensorqtl) for row in agreement(own, theirs, tables)]
        return [*figures, ways, *found]
