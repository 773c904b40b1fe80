"""Every gene test of one chromosome. The LD is prepared once, and then serves any z-scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.epic.assignment import GeneVariants, window_ranges
from surgepic.epic.burden import BurdenTest, burden_test
from surgepic.epic.sliding import ChiSquareTest, Pair, sliding_tests
from surgepic.epic.snp_mean import MeanTest, mean_test, sum_of_squares_pairs
from surgepic.epic.tails import log10_acat
from surgepic.genome.ld import ReadRows, mean_ld_score
from surgepic.genome.variants import minor_frequency
from surgepic.matrices import unit_rows
from surgepic.pvalues import log10_p_of_z

LD_SCORE_FLANK = 100_000
# LD scores and the SNP-wise mean's correlation only serve the enrichment, so they are taken from
# evenly spaced variants, which bounds their cost in large genes.
MOST_SAMPLED = 60
MOST_NEARBY = 250


@dataclass(frozen=True)
class PreparedGenes:
    """Tests by gene number. A gene is absent from those it has no variants for."""

    n_genes: int
    joint: dict[int, ChiSquareTest]  # these read `with_burdens(z)`
    common: dict[int, ChiSquareTest]
    rare: dict[int, BurdenTest]
    snp_mean: dict[int, MeanTest]
    ld_score: dict[int, float]
    pairs: dict[str, list[Pair]]  # for each of the four tests

    def with_burdens(self, z: np.ndarray) -> np.ndarray:
        """The variants' z-scores (variants, or variants x replicates), then the pseudo-SNPs'."""
        return np.concatenate([z, *([burden.z(z)] for burden in self.rare.values())])


def prepare_genes(
    genotypes: ReadRows,
    variants: pd.DataFrame,
    assigned: Sequence[GeneVariants],
    *,
    min_mac: float,
    window_genes: int,
) -> PreparedGenes:
    """Do all the work that needs the panel. Genes and variants are in order of position.

    `variants` has the GWAS's `pos`, `effect_allele_frequency`, `se` and `n`.
    """
    burdens = _burden_tests(genotypes, variants, assigned, min_mac)
    kept = [gene.kept for gene in assigned]
    joint, joint_pairs = common, common_pairs = sliding_tests(
        genotypes, kept, window_genes=window_genes
    )
    if burdens:
        extended, members = _with_pseudo_snps(genotypes, len(variants), kept, burdens)
        joint, joint_pairs = sliding_tests(extended, members, window_genes=window_genes)

    unpruned = {gene: assigned[gene].common for gene in common}
    sampled = (
        (gene, unit_rows(genotypes(_thinned(own, MOST_SAMPLED)))) for gene, own in unpruned.items()
    )
    pseudo_snps = ((gene, unit_rows(test.pseudo_snp[None])) for gene, test in burdens.items())
    pairs = {
        "joint": joint_pairs,
        "common": common_pairs,
        "rare": sum_of_squares_pairs(pseudo_snps, window_genes=window_genes),
        "snp_mean": sum_of_squares_pairs(sampled, window_genes=window_genes),
    }
    means = {gene: mean_test(own, unit_rows(genotypes(own))) for gene, own in unpruned.items()}
    pos = variants["pos"].to_numpy()
    scores = {gene: _ld_score(genotypes, pos, assigned[gene]) for gene in joint}
    return PreparedGenes(len(assigned), joint, common, burdens, means, scores, pairs)


def gene_statistics(prepared: PreparedGenes, z: np.ndarray, *, exact_tail: bool) -> pd.DataFrame:
    """A row per gene with the results of each test, missing where the gene has no such test."""
    joint = _chisq_results(prepared.joint, prepared.with_burdens(z), exact_tail)
    common = _chisq_results(prepared.common, z, exact_tail) if prepared.rare else joint
    rare = {
        gene: (len(test.variants), test.z(z) ** 2, 1, log10_p_of_z(test.z(z)))
        for gene, test in prepared.rare.items()
    }
    comparison = {
        gene: (log10_acat(z[test.variants]), test.log10_p(test.statistic(z)))
        for gene, test in prepared.snp_mean.items()
    }
    parts = [
        _table(results, [name + suffix for name in ("n_snps", "chisq", "df", "log10_p")])
        for suffix, results in (("", joint), ("_common", common), ("_rare", rare))
    ]
    parts.append(_table(comparison, ["log10_p_acat", "log10_p_snp_mean"]))
    parts.append(_table(prepared.ld_score, ["ld_score"]))
    return pd.concat([part.reindex(range(prepared.n_genes)) for part in parts], axis=1)


def _burden_tests(
    genotypes: ReadRows, variants: pd.DataFrame, assigned: Sequence[GeneVariants], min_mac: float
) -> dict[int, BurdenTest]:
    frequency, se, n = (variants[c].to_numpy() for c in ("effect_allele_frequency", "se", "n"))
    minor_alleles = 2 * n * minor_frequency(frequency)
    tests = {
        number: burden_test(gene.rare, genotypes(gene.rare), frequency[gene.rare], se[gene.rare])
        for number, gene in enumerate(assigned)
        if round(minor_alleles[gene.rare].sum(), 6) > min_mac
    }
    return {number: test for number, test in tests.items() if test is not None}


def _with_pseudo_snps(
    genotypes: ReadRows, n_variants: int, kept: list[np.ndarray], burdens: dict[int, BurdenTest]
) -> tuple[ReadRows, list[np.ndarray]]:
    """The genotypes and each gene's members, with pseudo-SNPs numbered on from the variants."""
    pseudo_snps = np.array([burden.pseudo_snp for burden in burdens.values()])
    members = list(kept)
    for number, gene in enumerate(burdens, start=n_variants):
        members[gene] = np.append(kept[gene], number)

    def extended(ascending: np.ndarray) -> np.ndarray:
        real, pseudo = np.split(ascending, [np.searchsorted(ascending, n_variants)])
        return np.vstack([genotypes(real), pseudo_snps[pseudo - n_variants]])

    return extended, members


def _thinned(variants: np.ndarray, most: int) -> np.ndarray:
    return variants[:: -(-len(variants) // most)]


def _ld_score(genotypes: ReadRows, pos: np.ndarray, gene: GeneVariants) -> float:
    own = gene.kept if len(gene.kept) else gene.rare
    start, stop = window_ranges(pos, pos[own[0]] - LD_SCORE_FLANK, pos[own[-1]] + LD_SCORE_FLANK)[0]
    nearby = _thinned(np.arange(start, stop), MOST_NEARBY)
    rows = unit_rows(genotypes(_thinned(own, MOST_SAMPLED)))
    score = mean_ld_score(rows, unit_rows(genotypes(nearby))) * (stop - start) / len(nearby)
    return max(score, 1.0)


def _chisq_results(
    tests: dict[int, ChiSquareTest], z: np.ndarray, exact_tail: bool
) -> dict[int, tuple]:
    results = {}
    for gene, test in tests.items():
        chisq = test.chisq(z)
        log10_p = test.log10_p(chisq, exact_tail=exact_tail)
        results[gene] = (len(test.variants), chisq, test.df, log10_p)
    return results


def _table(rows: Mapping[int, object], columns: list[str]) -> pd.DataFrame:
    values = np.array(list(rows.values()), dtype=float).reshape(len(rows), len(columns))
    return pd.DataFrame(values, index=list(rows), columns=columns)
