from typing import TYPE_CHECKING

import numpy as np

from surgepic.epic.assignment import assign_chromosome
from surgepic.epic.gene_table import in_order
from surgepic.io.results import write_parquet
from surgepic.ledger import Ledger
from surgepic.runtime import job
from surgepic.work.epic import panel_genotypes, read_chromosome, write_assignment

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

COLUMNS = ["variant_id", "chrom", "pos", "effect_allele_frequency", "panel_row", "panel_frequency"]

with job(snakemake.log[0], snakemake.threads):
    variants = read_chromosome(snakemake.input.aligned, snakemake.wildcards.chrom, COLUMNS)
    genes = in_order(read_chromosome(snakemake.input.genes, snakemake.wildcards.chrom))
    genotypes = panel_genotypes(snakemake.input.dosages, variants, np.float32)
    ledger = Ledger()
    assigned = assign_chromosome(genotypes, variants, genes, ledger, **snakemake.params.settings)
    write_assignment(genes, assigned, snakemake.output.assignment)
    write_parquet(ledger.table(), snakemake.output.ledger)
