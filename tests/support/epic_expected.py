"""The inputs behind the EPIC authors' expected outputs, run through surgepic's gene tests."""

from functools import cache

import numpy as np
import pandas as pd

from surgepic.epic.assignment import GeneVariants
from surgepic.epic.correlation import correlation_table
from surgepic.epic.gene_tests import gene_statistics, prepare_genes
from tests.support.needs import shared

RUNS = {"common": "z", "liver": "z_liver", "joint": "z"}


def expected(name, **options):
    return pd.read_csv(shared(f"expected/epic/{name}"), sep="\t", **options)


@cache
def prepared_run(with_rare):
    """Genes, variants, dosages and the prepared tests; the joint run has the last 30 genes."""
    genotypes = expected("genotypes.tsv.gz", index_col=0)
    variants = expected("sumstats.tsv", index_col=0).loc[genotypes.index]
    variants = variants.assign(
        effect_allele_frequency=variants["panel_maf"], n=90_000, pos=np.arange(len(variants))
    )
    genes = expected("genes.tsv", dtype={"chr": str}).tail(30 if with_rare else 120)
    genes = genes.rename(columns={"gene": "gene_id", "chr": "chrom"}).reset_index(drop=True)
    members = expected("snp_to_gene.tsv")
    members["row"] = genotypes.index.get_indexer(members["snp"])
    rows = {key: np.sort(group) for key, group in members.groupby(["gene", "kind"])["row"]}
    none = np.array([], dtype=int)
    assigned = [
        GeneVariants(
            rows[gene, "common"],
            rows[gene, "common"],
            rows.get((gene, "rare"), none) if with_rare else none,
        )
        for gene in genes["gene_id"]
    ]
    dosages = genotypes.to_numpy(float)
    prepared = prepare_genes(dosages.__getitem__, variants, assigned, min_mac=20, window_genes=10)
    return genes, variants, dosages, prepared


@cache
def gene_results(run, combined=False):
    """The gene table and the correlation table of one of `RUNS`."""
    genes, variants, _, prepared = prepared_run(run == "joint")
    statistics = gene_statistics(prepared, variants[RUNS[run]].to_numpy(), combined=combined)
    return genes.join(statistics), correlation_table(genes, prepared.pairs)


def tissues(genes):
    """Expression (genes x 45 tissues) and its average, for the rows of a gene table."""
    table = expected("expression.tsv", index_col=0).loc[genes["gene_id"]]
    return table.drop(columns="Average"), table["Average"].to_numpy()
