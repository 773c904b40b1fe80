"""A trait's table of genes, from its gene tests or from a user's scores."""

import logging

import pandas as pd

from surgepic.epic.correlation import no_correlation
from surgepic.epic.gene_table import gather_genes, scored_genes, warnings_of_scores
from surgepic.errors import Files
from surgepic.io.gene_scores import read_gene_scores, translate_ids
from surgepic.io.genes import read_genes
from surgepic.io.results import read_parquet, write_parquet, write_tsv
from surgepic.ledger import Ledger

log = logging.getLogger(__name__)


def gather_gene_tests(files: Files, outputs: Files) -> None:
    ledger = Ledger()
    chromosomes = [read_parquet(path) for path in files["genes"]]
    genes = gather_genes(read_parquet(files["annotation"]), chromosomes, ledger)
    correlation = pd.concat([read_parquet(path) for path in files["correlation"]])
    write_tsv(genes, outputs["table"])
    write_parquet(genes, outputs["genes"])
    write_parquet(correlation, outputs["correlation"])
    write_parquet(ledger.table(), outputs["ledger"])


def import_gene_scores(files: Files, outputs: Files) -> None:
    scores = read_gene_scores(files["scores"])
    if annotation := files["annotation"]:
        names = (files["scores"], annotation)
        scores = translate_ids(scores, read_genes(annotation), names=names)
    ledger = Ledger()
    genes = scored_genes(scores, ledger)
    for warning in warnings_of_scores(genes, files["scores"], annotated=bool(annotation)):
        log.warning(warning)
    write_tsv(genes, outputs["table"])
    write_parquet(genes, outputs["genes"])
    write_parquet(no_correlation(), outputs["correlation"])
    write_parquet(ledger.table(), outputs["ledger"])
