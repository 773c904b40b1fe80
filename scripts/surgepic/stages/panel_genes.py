"""The genes of a panel's annotation that lie on its chromosomes."""

from surgepic.cohort.gene_status import place_genes
from surgepic.cohort.same_genome import require_same_genome
from surgepic.errors import Files, Settings
from surgepic.io.genes import COLUMNS, read_genes
from surgepic.io.results import write_parquet
from surgepic.ledger import Ledger
from surgepic.stages.genotypes import read_extent


def place_panel_genes(files: Files, outputs: Files, settings: Settings) -> None:
    path, ledger = files["genes"], Ledger()
    annotation = read_genes(path)
    require_same_genome(annotation, path, read_extent(files["variants"], settings), settings)
    genes = place_genes(annotation["gene_id"], annotation, settings["chromosomes"], ledger, path)
    write_parquet(genes.assign(entrez_id=annotation["entrez_id"])[COLUMNS], outputs["genes"])
    write_parquet(ledger.table().query("step == 'chromosomes'"), outputs["ledger"])
