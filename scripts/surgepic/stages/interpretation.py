"""What a cohort's contexts follow: annotations, PCs, genes and gene sets."""

import logging

import pandas as pd

from surgepic.errors import Files, Settings
from surgepic.genome.gene_sets import members_among
from surgepic.interpret.annotations import explain_contexts
from surgepic.interpret.confounding import confounded_contexts
from surgepic.interpret.correlations import enriched_sets, most_correlated_genes, pc_correlations
from surgepic.io.counts.metadata import annotation_name
from surgepic.io.gene_sets import read_gene_sets
from surgepic.io.results import open_array, read_parquet, write_tsv
from surgepic.seeds import generator
from surgepic.work.cohort import write_samples_h5ad
from surgepic.work.contexts import read_contexts

log = logging.getLogger(__name__)


def interpret_contexts(
    files: Files, outputs: Files, settings: Settings, *, cohort: str, seed: int
) -> None:
    fitted = read_contexts(files["contexts"])
    contexts = pd.DataFrame(fitted.contexts, columns=fitted.names)
    samples = read_parquet(files["samples"])
    expression = open_array(files["expression"])
    genes = read_parquet(files["genes"]).query("row >= 0").sort_values("row").drop(columns="row")
    expression_pcs = read_parquet(files["expression_pcs"]).reindex(samples.index)
    genotype_pcs = read_parquet(files["genotype_pcs"]).reindex(samples.index)

    donors = samples["donor_id"]
    rng = generator(seed, "annotations")
    explained, by_group = explain_contexts(contexts, samples.drop(columns="sample_id"), donors, rng)
    columns = {
        key: column and annotation_name(column) for key, column in settings["columns"].items()
    }
    warnings = confounded_contexts(explained, contexts, genotype_pcs, donors, columns)
    for message in warnings["message"]:
        log.warning("%s: %s", cohort, message)
    correlated = most_correlated_genes(contexts, expression, genes, settings["context_genes"])
    gene_sets = members_among(read_gene_sets(files["gene_sets"]), genes)

    write_tsv(explained, outputs["annotations"])
    write_tsv(by_group, outputs["groups"])
    write_tsv(warnings, outputs["warnings"])
    write_tsv(pc_correlations(contexts, expression_pcs, genotype_pcs), outputs["pcs"])
    write_tsv(correlated, outputs["genes"])
    write_tsv(enriched_sets(correlated, genes, gene_sets), outputs["gene_sets"])
    embeddings = {"X_surge": contexts, "X_pca": expression_pcs}
    write_samples_h5ad(expression, samples, genes, embeddings, outputs["h5ad"])
