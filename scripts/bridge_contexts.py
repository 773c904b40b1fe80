from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from surgepic.epic.atlas_genes import match_atlas
from surgepic.io.results import write_parquet, write_tsv
from surgepic.ledger import Ledger
from surgepic.links.bridge import bridge_table, driver_table, prepare_scan
from surgepic.links.profiles import context_positions, expression_profiles
from surgepic.runtime import job
from surgepic.work.contexts import read_contexts

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    ledger = Ledger()
    cohort_genes = pd.read_parquet(snakemake.input.cohort_genes)
    trait_genes = pd.read_parquet(snakemake.input.trait_genes)
    matches = match_atlas(
        cohort_genes,
        trait_genes,
        ledger,
        atlas=snakemake.wildcards.cohort,
        trait=snakemake.wildcards.trait,
        section="cohorts",
    )
    contexts = read_contexts(snakemake.input.contexts)
    positions = context_positions(contexts.contexts, snakemake.params.positions)
    expression = np.load(snakemake.input.expression, mmap_mode="r")
    scan = prepare_scan(
        expression_profiles(expression, contexts.contexts, positions),
        cohort_genes,
        matches,
        trait_genes,
        pd.read_parquet(snakemake.input.correlation),
    )
    table = bridge_table(scan, contexts.names)
    drivers = driver_table(scan, table)

    write_tsv(table, snakemake.output.bridge)
    write_tsv(drivers, snakemake.output.table)
    write_parquet(drivers, snakemake.output.drivers)
    write_parquet(
        trait_genes.iloc[matches].assign(cohort_gene_id=matches.index), snakemake.output.gene_tests
    )
    write_parquet(ledger.table(), snakemake.output.ledger)
