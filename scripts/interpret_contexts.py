import logging
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from surgepic.genome.gene_sets import members_among
from surgepic.interpret.annotations import explain_contexts
from surgepic.interpret.confounding import confounded_contexts
from surgepic.interpret.correlations import enriched_sets, most_correlated_genes, pc_correlations
from surgepic.io.counts.metadata import annotation_name
from surgepic.io.gene_sets import read_gene_sets
from surgepic.io.results import write_tsv
from surgepic.runtime import job
from surgepic.seeds import generator
from surgepic.work.cohort import write_samples_h5ad
from surgepic.work.contexts import read_contexts

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    files, params, output = snakemake.input, snakemake.params, snakemake.output
    fitted = read_contexts(files.contexts)
    contexts = pd.DataFrame(fitted.contexts, columns=fitted.names)
    samples = pd.read_parquet(files.samples)
    expression = np.load(files.expression, mmap_mode="r")
    genes = pd.read_parquet(files.genes).query("row >= 0").sort_values("row").drop(columns="row")
    expression_pcs = pd.read_parquet(files.expression_pcs).reindex(samples.index)
    genotype_pcs = pd.read_parquet(files.genotype_pcs).reindex(samples.index)

    donors = samples["donor_id"]
    rng = generator(params.seed, "annotations")
    explained, by_group = explain_contexts(contexts, samples.drop(columns="sample_id"), donors, rng)
    columns = {key: column and annotation_name(column) for key, column in params.columns.items()}
    warnings = confounded_contexts(explained, contexts, genotype_pcs, donors, columns)
    for message in warnings["message"]:
        logging.getLogger("surgepic").warning("%s: %s", snakemake.wildcards.cohort, message)
    correlated = most_correlated_genes(contexts, expression, genes, params.context_genes)
    gene_sets = members_among(read_gene_sets(files.gene_sets), genes)

    write_tsv(explained, output.annotations)
    write_tsv(by_group, output.groups)
    write_tsv(warnings, output.warnings)
    write_tsv(pc_correlations(contexts, expression_pcs, genotype_pcs), output.pcs)
    write_tsv(correlated, output.genes)
    write_tsv(enriched_sets(correlated, genes, gene_sets), output.gene_sets)
    embeddings = {"X_surge": contexts, "X_pca": expression_pcs}
    write_samples_h5ad(expression, samples, genes, embeddings, output.h5ad)
