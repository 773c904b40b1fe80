"""Joining a GWAS to a cohort on one genome build, by rsID, and through each of UCSC's chains."""

import time

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.genome.chains import lift
from surgepic.genome.join_checks import require_joined
from surgepic.genome.joining import Builds, join_variants
from surgepic.io.chains import read_chains
from surgepic.runtime import peak_mb
from surgepic.work.variants import variant_frame
from tests.benchmarks.harmonise import CHROMOSOMES
from tests.support.height import UCSC, ucsc_chain
from tests.support.timing import Figure

OLD, NEW = "GRCh37", "GRCh38"


def simulate_variants(rows):
    each = rows // len(CHROMOSOMES)
    numbers = pa.array(np.random.default_rng(0).permutation(each * len(CHROMOSOMES)))
    columns = {
        "variant_id": pc.binary_join_element_wise("rs", numbers.cast(pa.string()), ""),
        "chrom": pa.array(CHROMOSOMES).take(np.repeat(np.arange(len(CHROMOSOMES)), each)),
        "pos": np.tile(np.linspace(1e6, 45e6, each).astype(int), len(CHROMOSOMES)),
        "effect_allele": pa.repeat("A", len(numbers)),
        "other_allele": pa.repeat("G", len(numbers)),
    }
    return variant_frame(pa.table(columns))


def run(quick=False):
    pa.set_cpu_count(1)
    gwas = simulate_variants(500_000 if quick else 10_000_000)
    up, down = read_chains({key: ucsc_chain(key) for key in UCSC})
    lifted = lift(gwas[::2], up, np.ones(len(gwas[::2]), dtype=bool))[0]
    cohort = lifted[lifted["pos"] > 0]
    routes = {
        "on one build": (gwas.loc[cohort.index], Builds(OLD, OLD)),
        "by rsID": (cohort, Builds(OLD, NEW)),
        "lifting the cohort": (cohort, Builds(OLD, NEW, [down])),
        "lifting the GWAS": (cohort, Builds(OLD, NEW, [up])),
    }
    figures = []
    for name, (other, builds) in routes.items():
        started = time.process_time()
        match = join_variants(gwas, other, builds, need_sign=False)
        require_joined(match, gwas, other, builds, ("the GWAS", "the cohort"))
        what = f"Join {len(gwas):,} variants to {len(other):,}, {name} ({len(match.sign):,} match)"
        timing = f"{time.process_time() - started:.1f} s; peak so far {peak_mb() / 1024:.1f} GB"
        figures.append(Figure(what, timing, "", True))
    return figures
