"""A trait's table of genes, each with its results or why it has none, and its gaps in words."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from surgepic.epic.assignment import GeneVariants
from surgepic.genome.regions import AUTOSOMES, in_mhc, is_autosome
from surgepic.genome.variants import chromosomes_in_words
from surgepic.ledger import TESTED, Ledger

NOT_AUTOSOMAL = "not on an autosome"
UNLISTED = "chromosome not in the panel's `chromosomes`"
IN_MHC = "in the MHC"
NO_VARIANTS = "no variant in its window"
TOO_RARE = "only rare variants, with too few minor alleles"
NO_SCORE = "no gene score"

NAMES = ["gene_id", "symbol", "entrez_id", "chrom", "start", "end", "status"]
TEST_COLUMNS = ["n_snps", "chisq", "df", "p", "log10_p"]
COLUMNS = [
    *NAMES,
    *TEST_COLUMNS,
    "p_bonferroni",
    *(name + suffix for suffix in ("_common", "_rare") for name in TEST_COLUMNS),
    *(name + suffix for suffix in ("_acat", "_snp_mean") for name in ("p", "log10_p")),
    "ld_score",
    *(name + suffix for suffix in ("_q", "_q_common") for name in ("p", "log10_p")),
    "ld_score_1mb",
    "sensitivity",
]
# About as many as MAGMA scores from a whole GWAS. An annotation may also have non-coding genes.
USUALLY_SCORED = 18_000


def in_order(genes: pd.DataFrame) -> pd.DataFrame:
    """Along the genome, with ties settled so that the order of the input does not matter."""
    number = genes["chrom"].map({name: int(name) for name in AUTOSOMES})
    keys = ["number", "chrom", "start", "end", "gene_id"]
    return genes.assign(number=number).sort_values(keys, ignore_index=True).drop(columns="number")


def with_status(genes: pd.DataFrame, assigned: Sequence[GeneVariants]) -> pd.DataFrame:
    """One chromosome's genes with their statistics, and why the others have none."""
    reasons = {
        TESTED: genes["log10_p"].notna(),
        TOO_RARE: np.array([len(gene.rare) > 0 for gene in assigned], dtype=bool),
        IN_MHC: in_mhc(genes["chrom"], genes["start"], genes["end"]),
    }
    return genes.assign(status=np.select(list(reasons.values()), list(reasons), NO_VARIANTS))


def gather_genes(
    annotation: pd.DataFrame, chromosomes: Sequence[pd.DataFrame], ledger: Ledger
) -> pd.DataFrame:
    """The table of a trait with summary statistics, from its chromosomes' `with_status`."""
    results = pd.concat([part for part in chromosomes if len(part)] or chromosomes)
    results = results.drop(columns=annotation.columns.drop("gene_id"))
    genes = annotation.merge(results, how="left", on="gene_id")
    genes["status"] = genes["status"].fillna(UNLISTED)
    genes["status"] = genes["status"].where(is_autosome(genes["chrom"]), NOT_AUTOSOMAL)
    return _finish(genes, (NOT_AUTOSOMAL, UNLISTED, IN_MHC, NO_VARIANTS, TOO_RARE), ledger)


def scored_genes(scores: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    """The table of a trait that came as gene scores."""
    reasons = {
        NOT_AUTOSOMAL: ~is_autosome(scores["chrom"]),
        IN_MHC: in_mhc(scores["chrom"], scores["start"], scores["end"]),
        NO_SCORE: scores["log10_p"].isna(),
    }
    status = np.select(list(reasons.values()), list(reasons), TESTED)
    genes = scores.assign(status=status, log10_p=scores["log10_p"].where(status == TESTED))
    return _finish(genes, reasons, ledger)


def gaps_in_scores(genes: pd.DataFrame, *, annotated: bool) -> Iterator[str]:
    """Clauses that name the chromosomes, or the majority of genes, without a score."""
    genes = genes[genes["status"].isin([TESTED, NO_SCORE])]
    tested = genes[genes["status"] == TESTED]
    if lacking := set(genes["chrom"] if annotated else AUTOSOMES) - set(tested["chrom"]):
        yield f"the gene scores lack {chromosomes_in_words(lacking)}"
    expected = min(len(genes), USUALLY_SCORED) if annotated else USUALLY_SCORED
    if len(tested) < expected / 2:
        yield (
            f"the gene scores lack most genes: they cover {len(tested):,}, where a whole GWAS "
            f"gives about {expected:,}"
        )


def gaps_in_variants(genes: pd.DataFrame) -> Iterator[str]:
    """A clause that names the listed chromosomes on which no gene has a variant."""
    covered = genes["chrom"][genes["status"].isin([TESTED, TOO_RARE])]
    if lacking := set(genes["chrom"][genes["status"] == NO_VARIANTS]) - set(covered):
        where = chromosomes_in_words(lacking)
        yield f"no gene was tested on {where}, for lack of variants that the GWAS and panel share"


def warnings_of_scores(genes: pd.DataFrame, path: str, *, annotated: bool) -> list[str]:
    return [
        f"{path}: {gap}. Enrichment then rests on part of the genome. Check that the file is whole."
        for gap in gaps_in_scores(genes, annotated=annotated)
    ]


def _finish(genes: pd.DataFrame, reasons: Collection[str], ledger: Ledger) -> pd.DataFrame:
    table = in_order(genes.reindex(columns=COLUMNS))
    table[["symbol", "entrez_id"]] = table[["symbol", "entrez_id"]].astype(object).fillna("")
    filters = {reason: table["status"] != reason for reason in reasons}
    left = ledger.sift("genes", "gene tests", table["gene_id"], filters).sum()
    for name in COLUMNS:
        if name.startswith("log10_p"):
            table[name.removeprefix("log10_")] = 10 ** table[name]
    table["p_bonferroni"] = np.minimum(table["p"] * left, 1)
    return table
