"""One chromosome's variants, assigned to genes and pruned."""

import numpy as np

from surgepic.epic.assignment import assign_chromosome
from surgepic.epic.gene_table import in_order
from surgepic.errors import Files, Settings
from surgepic.io.results import write_parquet
from surgepic.ledger import Ledger
from surgepic.work.epic import panel_genotypes, read_chromosome, write_assignment

COLUMNS = ["variant_id", "chrom", "pos", "effect_allele_frequency", "panel_row", "panel_frequency"]


def prune_genes(files: Files, outputs: Files, settings: Settings, *, chrom: str) -> None:
    variants = read_chromosome(files["aligned"], chrom, COLUMNS)
    genes = in_order(read_chromosome(files["genes"], chrom))
    genotypes = panel_genotypes(files["dosages"], variants, np.float32)
    ledger = Ledger()
    assigned = assign_chromosome(genotypes, variants, genes, ledger, **settings)
    write_assignment(genes, assigned, outputs["assignment"])
    write_parquet(ledger.table(), outputs["ledger"])
