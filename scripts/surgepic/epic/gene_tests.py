"""Every gene test of one chromosome. The LD is prepared once, and then serves any z-scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.epic.assignment import GeneVariants
from surgepic.epic.burden import BurdenTest, burden_test
from surgepic.epic.combined import log10_acat_with_burden, log10_combined
from surgepic.epic.correlation import Pair
from surgepic.epic.covariance import Genotypes
from surgepic.epic.ld_scores import gene_ld_scores, sampled_rows
from surgepic.epic.sliding import ChiSquareTest, sliding_tests_of_each
from surgepic.epic.snp_mean import MeanTest, mean_test, sum_of_squares_pairs
from surgepic.epic.tails import log10_acat
from surgepic.genome.ld import ReadRows
from surgepic.genome.variants import minor_frequency
from surgepic.pvalues import log10_p_of_z

RESULT_COLUMNS = [
    *(
        name + suffix
        for suffix in ("", "_common", "_rare")
        for name in ("n_snps", "chisq", "df", "log10_p")
    ),
    *("log10_p_q", "log10_p_q_common", "log10_p_acat", "log10_p_snp_mean"),
    *("ld_score", "ld_score_1mb", "sensitivity"),
]


@dataclass(frozen=True)
class PreparedGenes:
    """Tests by gene number. A gene is absent from those it has no variants for."""

    n_genes: int
    joint: dict[int, ChiSquareTest]  # these read `with_burdens(z)`
    common: dict[int, ChiSquareTest]
    rare: dict[int, BurdenTest]
    snp_mean: dict[int, MeanTest]
    ld_scores: dict[int, tuple[float, float]]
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
    extended, choices = genotypes, [kept]
    if burdens:
        extended, members = _with_pseudo_snps(genotypes, len(variants), kept, burdens)
        choices.append(members)
    found = sliding_tests_of_each(extended, choices, window_genes=window_genes)
    (common, common_pairs), (joint, joint_pairs) = found[0], found[-1]

    unpruned = {gene: assigned[gene].common for gene in common}
    sampled = ((gene, sampled_rows(genotypes, own)) for gene, own in unpruned.items())
    pseudo_snps = ((gene, Genotypes(test.pseudo_snp[None])) for gene, test in burdens.items())
    pairs = {
        "joint": joint_pairs,
        "common": common_pairs,
        "rare": sum_of_squares_pairs(pseudo_snps, window_genes=window_genes),
        "snp_mean": sum_of_squares_pairs(sampled, window_genes=window_genes),
    }
    means = {gene: mean_test(own, genotypes(own)) for gene, own in unpruned.items()}
    pos = variants["pos"].to_numpy()
    scores = {gene: gene_ld_scores(genotypes, pos, assigned[gene]) for gene in joint}
    return PreparedGenes(len(assigned), joint, common, burdens, means, scores, pairs)


def gene_statistics(prepared: PreparedGenes, z: np.ndarray, *, combined: bool) -> pd.DataFrame:
    """A row per gene with the results of each test, missing where the gene has no such test.

    `combined` gives the default test, with Q's exact tail; otherwise p is the paper's chi-square.
    """
    extended = prepared.with_burdens(z)
    rows = {gene: gene_results(prepared, gene, extended, combined) for gene in prepared.joint}
    table = pd.DataFrame.from_dict(rows, orient="index", dtype=float)
    return table.reindex(index=range(prepared.n_genes), columns=RESULT_COLUMNS).astype(float)


def gene_results(prepared: PreparedGenes, gene: int, z: np.ndarray, combined: bool) -> dict:
    """One gene's `RESULT_COLUMNS`, from `with_burdens(z)` of one GWAS or of many."""
    joint = common = _chisq_results(prepared.joint[gene], z, combined)
    ld_score, wide = prepared.ld_scores[gene]
    results: dict = joint | {
        "log10_p": joint["log10_p_q"],
        "ld_score": ld_score,
        "ld_score_1mb": wide,
    }
    if burden := prepared.rare.get(gene):
        results |= {"n_snps_rare": len(burden.variants), "chisq_rare": burden.z(z) ** 2}
        results |= {"df_rare": 1, "log10_p_rare": log10_p_of_z(burden.z(z))}
    if not (test := prepared.snp_mean.get(gene)):
        return results | {"sensitivity": wide}

    mean, acat = test.log10_p(test.statistic(z)), log10_acat(z[test.variants])
    results |= {"log10_p_snp_mean": mean, "log10_p_acat": acat}
    # A polygenic trait raises the mean z² in proportion to the LD score, and its null SD is
    # proportional to the norm of the weights.
    results["sensitivity"] = wide / np.linalg.norm(test.weights)
    if len(prepared.rare):
        common = _chisq_results(prepared.common[gene], z, combined)
    results |= {f"{name}_common": value for name, value in common.items()}
    results["log10_p_common"] = common["log10_p_q"]
    if combined:
        results["log10_p_common"] = log10_combined(common["log10_p_q"], mean, acat)
        if burden:
            acat = log10_acat_with_burden(acat, results["log10_p_rare"], common["n_snps"])
        results["log10_p"] = log10_combined(joint["log10_p_q"], mean, acat)
    return results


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


def _chisq_results(test: ChiSquareTest, z: np.ndarray, exact_tail: bool) -> dict:
    chisq = test.chisq(z)
    log10_p = test.log10_p(chisq, exact_tail=exact_tail)
    return {"n_snps": len(test.variants), "chisq": chisq, "df": test.df, "log10_p_q": log10_p}
