"""What `method: published` and `method: calibrated` each switch on (docs/calibration.md)."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    """Settings of the shared functions; there is no second code path."""

    model: str  # auto is the count model, wherever it applies
    min_cell_counts: int | str
    min_cells_per_donor: int
    resolution: float | str
    clustering_pcs: int | str
    expression_pcs: int | str
    informed_contexts: bool
    rotate: bool  # turn the contexts to simple structure
    relatives: str
    mismatches: str
    structure: bool  # allow for kinship, and for genotype PCs x contexts
    fine_mapping: bool
    gene_p: str
    null_draws: int
    ratio_scaling: bool  # scale training genotypes by sd(Y / G)
    held_out: bool  # test each gene against contexts fitted without its fold
    donor_slopes: bool  # with them come the carrier check and donor-based degrees of freedom
    efdr_pseudocount: int
    pooled_counts: bool  # atlas profiles from pooled counts, not per-cell means
    combined_test: bool  # of Q, by its exact tail, with the SNP-wise mean and ACAT
    adjusted_enrichment: bool
    subtract_noise: bool  # take eQTL effects' sampling variance off the heritability annotation


METHODS = {
    "published": Method(
        model="gaussian",
        min_cell_counts=0,
        min_cells_per_donor=2500,
        resolution=10,
        clustering_pcs=50,
        expression_pcs=30,
        informed_contexts=False,
        rotate=False,
        relatives="keep",
        mismatches="keep",
        structure=False,
        fine_mapping=False,
        gene_p="bonferroni",
        null_draws=0,
        ratio_scaling=True,
        held_out=False,
        donor_slopes=False,
        efdr_pseudocount=0,
        pooled_counts=False,
        combined_test=False,
        adjusted_enrichment=False,
        subtract_noise=False,
    ),
    "calibrated": Method(
        model="auto",
        min_cell_counts="auto",
        min_cells_per_donor=100,
        resolution="auto",
        clustering_pcs="auto",
        expression_pcs="auto",
        informed_contexts=True,
        rotate=True,
        relatives="auto",
        mismatches="drop",
        structure=True,
        fine_mapping=True,
        gene_p="ld",
        null_draws=20,
        ratio_scaling=False,
        held_out=True,
        donor_slopes=True,
        efdr_pseudocount=1,
        pooled_counts=True,
        combined_test=True,
        adjusted_enrichment=True,
        subtract_noise=True,
    ),
}
