from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from surgepic.cohort.covariates import build_design, encode_covariates, leading_pcs
from surgepic.cohort.finish import numbered
from surgepic.cohort.pcs import principal_components
from surgepic.cohort.same_genome import require_same_genome
from surgepic.io.expression import read_expression
from surgepic.io.genes import read_genes
from surgepic.io.results import write_parquet, write_tsv
from surgepic.ledger import Ledger
from surgepic.runtime import job
from surgepic.stages.genotypes import read_extent
from surgepic.stages.samples import covariate_table
from surgepic.work.cohort import read_pruned_genotypes

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    files, settings, ledger = snakemake.input, snakemake.params.settings, Ledger()
    # This is the first job to have all genes and all variants, and every scan waits for it.
    extent = read_extent(files.variants, settings)
    if files.table and read_expression(files.table[0], rows=1).genes is not None:
        require_same_genome(pd.read_parquet(files.genes), files.table[0], extent, settings)
    else:
        require_same_genome(read_genes(files.annotation), files.annotation, extent, settings)

    samples = pd.read_parquet(files.samples)
    donor_of_sample, donors = pd.factorize(samples["donor_id"])

    genotypes = read_pruned_genotypes(files.variants, files.dosages, len(donors))
    by_donor = principal_components(genotypes, max(settings["genotype_pcs"], 2))
    genotype_pcs = numbered(by_donor[donor_of_sample], "genotype_pc")
    expression_pcs = pd.read_parquet(files.expression_pcs).reindex(samples.index)
    expression_shape = np.load(files.expression, mmap_mode="r").shape
    pcs = [
        leading_pcs(genotype_pcs, settings["genotype_pcs"], genotypes.shape, "genotype", ledger),
        leading_pcs(
            expression_pcs, settings["expression_pcs"], expression_shape, "expression", ledger
        ),
    ]
    given = encode_covariates(
        covariate_table(samples, files.covariates, settings["covariate_columns"]),
        ledger,
        labels=[settings[key] for key in ("batch", "cell_type", "ancestry", "pseudocell")],
    )
    design = build_design(given, pd.concat(pcs, axis=1), samples["donor_id"], ledger)

    write_parquet(genotype_pcs, snakemake.output.genotype_pcs)
    write_parquet(design, snakemake.output.covariates)
    write_tsv(samples[["sample_id"]].join(design), snakemake.output.table)
    write_parquet(ledger.table(), snakemake.output.ledger)
