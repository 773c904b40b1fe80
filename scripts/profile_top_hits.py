from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from surgepic.interpret.top_hits import genotype_profile
from surgepic.io.results import write_parquet
from surgepic.runtime import job
from surgepic.work.cohort import read_covariate_matrix, read_donors
from surgepic.work.contexts import read_contexts
from surgepic.work.dosages import open_dosages

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

HITS = 6

with job(snakemake.log[0], snakemake.threads):
    files, settings = snakemake.input, snakemake.params.settings
    donors, learned = read_donors(files.samples), read_contexts(files.contexts)
    covariates = read_covariate_matrix(files.covariates, len(donors))
    expression = np.load(files.expression, mmap_mode="r")
    rows = pd.read_parquet(files.genes).set_index("gene_id")["row"]
    stores = dict(zip(settings["chromosomes"], map(open_dosages, files.dosages), strict=True))

    found = pd.read_parquet(files.interactions).query(
        f"kind == 'surge' and efdr <= {settings['efdr']}"
    )
    profiles = [
        genotype_profile(
            expression[rows[hit.gene_id]],
            stores[hit.chrom].rows(np.array([hit.variant_row]))[0, donors],
            learned.contexts[:, learned.names.index(hit.context)],
            donors,
            covariates,
        ).assign(
            gene_id=hit.gene_id,
            symbol=hit.symbol,
            context=hit.context,
            variant_id=hit.variant_id,
            effect_allele=hit.effect_allele,
        )
        for hit in found.sort_values("log10_p_gene", kind="stable").head(HITS).itertuples()
    ]
    write_parquet(pd.concat(profiles or [pd.DataFrame()]), snakemake.output.top_hits)
