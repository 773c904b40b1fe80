from typing import TYPE_CHECKING

import numpy as np

from surgepic.io.results import write_tsv
from surgepic.ldsc.seg import seg_table
from surgepic.ldsc.trait import report
from surgepic.runtime import job
from surgepic.work.ldsc import read_baseline, read_trait_variants

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    baseline = read_baseline(snakemake.input.baseline)
    trait = read_trait_variants(snakemake.input.aligned, baseline)
    report(trait, f"traits.{snakemake.wildcards.trait}")
    with np.load(snakemake.input.scores) as saved:
        write_tsv(seg_table(baseline, trait, **saved), snakemake.output.table)
