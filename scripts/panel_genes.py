from typing import TYPE_CHECKING

from surgepic.cohort.gene_status import place_genes
from surgepic.cohort.same_genome import require_same_genome
from surgepic.io.genes import COLUMNS, read_genes
from surgepic.io.results import write_parquet
from surgepic.ledger import Ledger
from surgepic.runtime import job
from surgepic.stages.genotypes import read_extent

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    path, settings, ledger = snakemake.input.genes, snakemake.params.settings, Ledger()
    annotation = read_genes(path)
    require_same_genome(annotation, path, read_extent(snakemake.input.variants, settings), settings)
    genes = place_genes(annotation["gene_id"], annotation, settings["chromosomes"], ledger, path)
    write_parquet(genes.assign(entrez_id=annotation["entrez_id"])[COLUMNS], snakemake.output.genes)
    write_parquet(ledger.table().query("step == 'chromosomes'"), snakemake.output.ledger)
