"""A sample of a GWAS's variants against a sample of a panel's or a cohort's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.check.findings import Findings
from surgepic.check.genotypes import GenotypeSample
from surgepic.errors import examples
from surgepic.genome.builds import (
    no_shared_chromosome,
    overlap,
    require_same_build,
    require_same_variants,
)
from surgepic.genome.matching import match_variants
from surgepic.genome.variants import chromosomes_of, is_placed, labels
from surgepic.gwas.alignment import correct_frequency_label, with_panel_positions

FEWEST_TO_JUDGE = 200


@dataclass(frozen=True)
class GwasSample:
    path: str
    variants: pd.DataFrame  # the valid ones among the first rows
    complete: bool
    in_order: bool  # the file runs by position, so its first rows are all that it has so far
    frequency_column: str


def is_in_order(variants: pd.DataFrame) -> bool:
    """Whether each chromosome's rows are together, and sorted by position."""
    chrom = pd.Categorical(variants["chrom"]).codes
    same = chrom[1:] == chrom[:-1]
    rising = np.diff(variants["pos"].to_numpy()) >= 0
    together = np.count_nonzero(~same) < variants["chrom"].nunique()
    return bool(is_placed(variants).all() and together and rising[same].all())


def compare_variants(
    gwas: GwasSample, genotypes: GenotypeSample, name: str, findings: Findings
) -> pd.DataFrame:
    """Report the overlap, and return the GWAS's variants with the positions that it yields.

    A poor overlap is refused only if the samples prove it. The job that reads both files whole
    judges the rest.
    """
    ours, theirs = gwas.variants, _reference(gwas.variants, genotypes)
    match = match_variants(ours, theirs, need_sign=False)
    names, build = (gwas.path, name), genotypes.settings["build"]
    require_same_build(match, ours, theirs, names=names, build=build)
    shared = overlap(match, ours, theirs)
    whole = gwas.complete and genotypes.complete
    if shared.enough:
        findings.note(
            f"variants: {shared.matched:,} match {name}, which is "
            f"{shared.matched / shared.smaller:.0%} of the smaller side"
            f"{'' if whole else ' in the rows sampled'}; unmatched: "
            f"{examples(labels(ours, shared.unmatched_rows[:3]))}"
        )
        return with_panel_positions(ours, theirs, match)

    _require_shared_chromosome(gwas, genotypes, name)
    dense = (gwas.complete or gwas.in_order) and (genotypes.complete or is_in_order(theirs))
    if whole or (dense and is_placed(ours).all() and shared.smaller >= FEWEST_TO_JUDGE):
        require_same_variants(match, ours, theirs, names=names, build=build)
    findings.note(
        f"variants: the rows sampled hardly overlap those of {name} ({shared.matched:,} match), "
        "so the overlap is judged when the files are read whole"
    )
    return ours


def compare_frequencies(gwas: GwasSample, panel: GenotypeSample) -> None:
    """Stop if the GWAS's frequency is the other allele's."""
    ours = gwas.variants
    if ours["effect_allele_frequency"].isna().all():
        return
    for chrom in [name for name in chromosomes_of(ours) if name in panel.reached][:1]:
        theirs = panel.decoded(chrom)
        match = match_variants(ours, theirs, need_sign=False)
        correct_frequency_label(ours, theirs, match, gwas.path, gwas.frequency_column)


def _reference(ours: pd.DataFrame, genotypes: GenotypeSample) -> pd.DataFrame:
    """The sampled variants, or the start of a chromosome of the GWAS if they have none."""
    reached = [name for name in chromosomes_of(ours) if name in genotypes.reached]
    if reached and not genotypes.variants["chrom"].isin(reached).any():
        return genotypes.decoded(reached[0])
    return genotypes.variants


def _require_shared_chromosome(gwas: GwasSample, genotypes: GenotypeSample, name: str) -> None:
    ours, theirs = chromosomes_of(gwas.variants), genotypes.extent.chromosomes
    if (
        gwas.complete
        and theirs
        and (gwas.variants["chrom"] != "").all()
        and theirs.isdisjoint(ours)
    ):
        raise no_shared_chromosome(ours, sorted(theirs), (gwas.path, name))
