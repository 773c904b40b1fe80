"""The trait's side of the enrichment regression: outcome, covariates and gene-gene correlation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from surgepic import matrices
from surgepic.epic.correlation import correlation_matrix
from surgepic.epic.whitening import NoWhitening, SymmetricWhitening
from surgepic.pvalues import upper_z_of_log10_p

SUFFIXES = {"joint": "", "common": "_common", "rare": "_rare", "snp_mean": "_snp_mean"}
# Below 0 a gene's z is all noise, and above 6 one locus would dominate.
Z_RANGE = (0.0, 6.0)
SMALLEST_P = 1e-300  # the authors cap Q here
BLOCK_BASES = 5_000_000
NEARBY_BASES = 500_000
LARGEST_WEIGHT = 4
LEAST_GENES = {True: 40, False: 20}  # adjusted, with up to 23 covariates, or not


@dataclass(frozen=True)
class GeneModel:
    """outcome = covariates a + weights x expression b + e, with cov(e) = s² D P D.

    The paper's model whitens by P. The adjusted one fits by least squares, and P enters its errors.
    """

    adjusted: bool  # False for the paper's model of Q / df
    rows: np.ndarray  # G positions in the gene table, in order along the genome
    outcome: np.ndarray  # G
    covariates: np.ndarray  # G x c, the intercept among them
    weights: np.ndarray  # G: how much of its heritability a gene's outcome shows
    sd: np.ndarray  # G, the diagonal of D
    whitening: SymmetricWhitening | NoWhitening
    correlation: sparse.csr_array  # of the whitened outcome
    block_starts: np.ndarray | None = None  # each block's first gene, for block-robust errors
    most_df: float = np.inf  # where P is unknown, only the blocks tell how large the errors are

    @property
    def too_few_genes(self) -> bool:
        return self.whitening.rank < LEAST_GENES[self.adjusted]

    def whiten(self, columns: np.ndarray) -> np.ndarray:
        return self.whitening.apply(columns / self.sd[:, None])

    def nuisance_basis(self, baseline: np.ndarray) -> np.ndarray:
        """Orthonormal columns that span the whitened covariates and `baseline` (G, or G x B).

        Its first column is the genes' level of expression. Association rises with that along a
        curve, and so does a cell type's lead over the average where most counts are zero.
        """
        given = baseline.reshape(len(baseline), -1)
        if self.adjusted:
            given = np.column_stack([given, _level_covariates(given[:, 0])])
            given = np.column_stack([given, self.weights, self.weights[:, None] * given])
        return matrices.basis(self.whiten(np.column_stack([self.covariates, given])))


def has_chisq(genes: pd.DataFrame) -> bool:
    """Whether the table comes from EPIC's own tests, and not from another program's scores."""
    return bool(genes["chisq"].notna().any())


def gene_model(
    genes: pd.DataFrame, correlation: pd.DataFrame, *, test: str = "joint", adjusted: bool = True
) -> GeneModel:
    """The model of those rows of a trait's gene table that have a result for `test`.

    `adjusted` gives the regression of gene z-scores with size and LD covariates, and otherwise the
    paper's GLS on Q / df. The SNP-wise mean and gene scores have no Q, so are always adjusted.
    """
    suffix = SUFFIXES[test]
    table = genes.reset_index(drop=True).dropna(subset="log10_p" + suffix)
    table = table.sort_values(["chrom", "start", "end", "gene_id"])
    rows, ids, ones = table.index.to_numpy(), table["gene_id"], np.ones(len(table))
    if not adjusted and test != "snp_mean" and has_chisq(genes):
        chisq, df = table["chisq" + suffix].to_numpy(float), table["df" + suffix].to_numpy(float)
        root = SymmetricWhitening(correlation_matrix(correlation, ids, test=test))
        outcome, identity = chisq_per_df(chisq, df), sparse.eye_array(len(table), format="csr")
        return GeneModel(False, rows, outcome, ones[:, None], ones, np.sqrt(2 / df), root, identity)
    size = table["n_snps" + ("_common" if test == "snp_mean" else suffix)].to_numpy(float)
    starts = _block_starts(table)
    return GeneModel(
        adjusted=True,
        rows=rows,
        outcome=gene_z(table["log10_p" + suffix].to_numpy()),
        covariates=_size_covariates(table, size),
        weights=_weights(size * table["ld_score"].to_numpy(float)),
        sd=ones,
        whitening=NoWhitening(len(table)),
        # Neighbours' combined tests are as alike as their SNP-wise means, and more than their Qs.
        correlation=correlation_matrix(
            correlation, ids, test=test if test == "rare" else "snp_mean"
        ),
        block_starts=starts,
        most_df=np.inf if has_chisq(genes) else max(len(starts) - 1, 1),
    )


def gene_z(log10_p: np.ndarray) -> np.ndarray:
    """The adjusted outcome."""
    return np.clip(upper_z_of_log10_p(log10_p), *Z_RANGE)


def chisq_per_df(chisq: np.ndarray, df: np.ndarray) -> np.ndarray:
    """The paper's outcome."""
    return np.minimum(chisq, special.chdtri(df, SMALLEST_P)) / df


def _size_covariates(table: pd.DataFrame, size: np.ndarray) -> np.ndarray:
    """What makes a gene stronger under a polygenic trait, whatever its expression."""
    log_length = np.log((table["end"] - table["start"] + 1).to_numpy(float))
    ld_score = table["ld_score"].to_numpy(float)
    columns = [np.log(size), 1 / size, log_length, log_length**2, ld_score, np.log(ld_score)]
    wide, sensitivity = table.reindex(columns=["ld_score_1mb", "sensitivity"]).to_numpy(float).T
    if np.isnan(sensitivity).any():
        # Gene scores have neither, so the LD around a gene is judged from its neighbours'.
        columns += [_local_mean(table, np.log(ld_score)), np.log(size) * np.log(ld_score)]
    else:
        log_wide, logged = np.log(wide), np.log(sensitivity)
        columns += [log_wide, logged, logged**2, sensitivity, log_wide * logged]
    return np.column_stack([np.ones(len(table)), *columns])


def _local_mean(table: pd.DataFrame, values: np.ndarray) -> np.ndarray:
    """Over the genes that start within `NEARBY_BASES` of each, itself included."""
    place = pd.factorize(table["chrom"])[0] * 1e10 + table["start"].to_numpy(float)
    first = np.searchsorted(place, place - NEARBY_BASES)
    stop = np.searchsorted(place, place + NEARBY_BASES, side="right")
    sums = np.append(0, values.cumsum())
    return (sums[stop] - sums[first]) / (stop - first)


def _weights(tagged: np.ndarray) -> np.ndarray:
    """A gene that tags more variants gains more from a rise in their heritability."""
    weights = tagged**0.25
    return np.minimum(weights / weights.mean(), LARGEST_WEIGHT) if len(weights) else weights


def _level_covariates(level: np.ndarray) -> np.ndarray:
    """A cubic in the percentile, and whether a gene shares the least level, as silent ones do."""
    percentile = pd.Series(level).rank(pct=True).to_numpy()
    least = level == level.min()
    return np.column_stack([percentile, percentile**2, percentile**3, least * (least.sum() > 1)])


def _block_starts(table: pd.DataFrame) -> np.ndarray:
    blocks = pd.DataFrame({"chrom": table["chrom"], "bin": table["start"] // BLOCK_BASES})
    return np.flatnonzero(~blocks.duplicated())
