from typing import TYPE_CHECKING

from surgepic.epic.correlation import correlation_table
from surgepic.epic.gene_table import with_status
from surgepic.epic.gene_tests import gene_statistics, prepare_genes
from surgepic.io.results import write_parquet
from surgepic.runtime import job
from surgepic.work.epic import panel_genotypes, read_assignment, read_chromosome

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

COLUMNS = ["pos", "effect_allele_frequency", "panel_row", "z", "se", "n"]

with job(snakemake.log[0], snakemake.threads):
    variants = read_chromosome(snakemake.input.aligned, snakemake.wildcards.chrom, COLUMNS)
    genes, assigned = read_assignment(snakemake.input.assignment)
    genotypes = panel_genotypes(snakemake.input.dosages, variants)
    prepared = prepare_genes(genotypes, variants, assigned, **snakemake.params.settings)
    z = variants["z"].to_numpy()
    statistics = gene_statistics(prepared, z, exact_tail=snakemake.params.exact_tail)
    write_parquet(with_status(genes.join(statistics), assigned), snakemake.output.genes)
    write_parquet(correlation_table(genes, prepared.pairs), snakemake.output.correlation)
