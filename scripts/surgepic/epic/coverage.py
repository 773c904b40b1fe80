"""The parts of the genome that a trait's gene table leaves out, in words."""

from collections.abc import Iterator

import pandas as pd

from surgepic.epic.gene_table import NO_SCORE, NO_VARIANTS, TOO_RARE
from surgepic.genome.regions import AUTOSOMES
from surgepic.genome.variants import chromosomes_in_words
from surgepic.ledger import TESTED

# About as many as MAGMA scores from a whole GWAS. An annotation may also have non-coding genes.
USUALLY_SCORED = 18_000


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
