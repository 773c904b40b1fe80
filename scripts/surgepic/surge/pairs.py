"""The choice of variant-gene pairs that train the model."""

import pandas as pd

from surgepic.ledger import TESTED, Ledger

STEP = "training pairs"


def choose_pairs(eqtls: pd.DataFrame, *, fdr: float, most: int, ledger: Ledger) -> pd.DataFrame:
    """The lead variants of the most significant eGenes, each variant once, in genome order.

    `eqtls` has a row per gene, with `gene_id status chrom variant_row log10_p_gene fdr`.
    """

    def keep(genes: pd.DataFrame, kept: pd.Series, reason: str) -> pd.DataFrame:
        return genes[ledger.sift("genes", STEP, genes["gene_id"], {reason: kept})]

    genes = eqtls[eqtls["status"] == TESTED].sort_values(["log10_p_gene", "gene_id"])
    genes = keep(genes, genes["fdr"] <= fdr, "no standard eQTL at `training_fdr`")
    ranks = genes["log10_p_gene"].rank(method="first")
    genes = keep(genes, ranks <= most, "less significant than `training_pairs` other genes")
    repeated = genes.duplicated(["chrom", "variant_row"])
    genes = keep(genes, ~repeated, "its lead variant also leads a more significant gene")
    return genes.sort_values(["chrom", "variant_row"]).reset_index(drop=True)
