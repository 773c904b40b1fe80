from typing import TYPE_CHECKING

from surgepic.epic.correlation import no_correlation
from surgepic.epic.gene_table import scored_genes, warnings_of_scores
from surgepic.io.gene_scores import read_gene_scores, translate_ids
from surgepic.io.genes import read_genes
from surgepic.io.results import write_parquet, write_tsv
from surgepic.ledger import Ledger
from surgepic.runtime import job, log

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    scores = read_gene_scores(snakemake.input.scores)
    if annotation := snakemake.input.annotation:
        names = (snakemake.input.scores, annotation)
        scores = translate_ids(scores, read_genes(annotation), names=names)
    ledger = Ledger()
    genes = scored_genes(scores, ledger)
    for warning in warnings_of_scores(genes, snakemake.input.scores, annotated=bool(annotation)):
        log.warning(warning)
    write_tsv(genes, snakemake.output.table)
    write_parquet(genes, snakemake.output.genes)
    write_parquet(no_correlation(), snakemake.output.correlation)
    write_parquet(ledger.table(), snakemake.output.ledger)
