"""One chromosome's gene tests, and the correlation between them."""

from surgepic.epic.correlation import correlation_table
from surgepic.epic.gene_table import with_status
from surgepic.epic.gene_tests import gene_statistics, prepare_genes
from surgepic.errors import Files, Settings
from surgepic.io.results import write_parquet
from surgepic.work.epic import panel_genotypes, read_assignment, read_chromosome

COLUMNS = ["pos", "effect_allele_frequency", "panel_row", "z", "se", "n"]


def run_gene_tests(
    files: Files, outputs: Files, settings: Settings, *, chrom: str, combined: bool
) -> None:
    variants = read_chromosome(files["aligned"], chrom, COLUMNS)
    genes, assigned = read_assignment(files["assignment"])
    genotypes = panel_genotypes(files["dosages"], variants)
    prepared = prepare_genes(genotypes, variants, assigned, **settings)
    z = variants["z"].to_numpy()
    statistics = gene_statistics(prepared, z, combined=combined)
    write_parquet(with_status(genes.join(statistics), assigned), outputs["genes"])
    write_parquet(correlation_table(genes, prepared.pairs), outputs["correlation"])
