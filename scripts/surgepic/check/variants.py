"""Samples of two data sets' variants against each other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surgepic.check.findings import Findings
from surgepic.check.genotypes import GenotypeSample
from surgepic.errors import examples
from surgepic.genome.builds import no_shared_chromosome
from surgepic.genome.chains import Chain
from surgepic.genome.join_checks import (
    joined_overlap,
    require_declared_builds,
    require_joined,
    require_rsids,
)
from surgepic.genome.joining import NOT_CARRIED, Builds, join_variants, rsids
from surgepic.genome.matching import Match
from surgepic.genome.variants import chromosomes_of, is_placed, labels
from surgepic.gwas.alignment import correct_frequency_label, with_panel_positions

FEWEST_TO_JUDGE = 200


@dataclass(frozen=True)
class VariantSample:
    """The first variants of a GWAS, or of a cohort that is compared as one."""

    path: str
    variants: pd.DataFrame  # the valid ones among the first rows
    complete: bool
    in_order: bool  # the file runs by position, so its first rows are all that it has so far
    frequency_column: str
    build: str


def is_in_order(variants: pd.DataFrame) -> bool:
    """Whether each chromosome's rows are together, and sorted by position."""
    chrom = pd.Categorical(variants["chrom"]).codes
    same = chrom[1:] == chrom[:-1]
    rising = np.diff(variants["pos"].to_numpy()) >= 0
    together = np.count_nonzero(~same) < variants["chrom"].nunique()
    return bool(is_placed(variants).all() and together and rising[same].all())


def compare_variants(
    gwas: VariantSample,
    genotypes: GenotypeSample,
    name: str,
    chains: Sequence[Chain],
    findings: Findings,
) -> pd.DataFrame:
    """Report the overlap, and return the GWAS's variants with the positions that it yields.

    A poor overlap is refused only if the samples prove it. The job that reads both files whole
    judges the rest.
    """
    ours, theirs = gwas.variants, _reference(gwas.variants, genotypes)
    names, builds = (gwas.path, name), Builds(gwas.build, genotypes.settings["build"], chains)
    match = join_variants(ours, theirs, builds, need_sign=False)
    require_declared_builds(match, ours, theirs, builds, names)
    shared = joined_overlap(match, ours, theirs, builds)
    whole = gwas.complete and genotypes.complete
    if builds.differ:
        _note_builds(match, (ours, theirs), builds, names, findings)
    if builds.differ and not chains:
        proven = whole or any(_has_no_rsids(table) for table in (ours, theirs))
        require_rsids(ours, theirs, builds, names, enough=shared.enough or not proven)
    if shared.enough:
        findings.note(
            f"variants: {shared.matched:,} match {name}, which is "
            f"{shared.matched / shared.smaller:.0%} of the smaller side"
            f"{'' if whole else ' in the rows sampled'}; unmatched: "
            f"{examples(labels(ours, shared.unmatched_rows[:3]))}"
        )
        return with_panel_positions(ours, theirs, match, builds)

    _require_shared_chromosome(gwas, genotypes, name)
    dense = (gwas.complete or gwas.in_order) and (genotypes.complete or is_in_order(theirs))
    # Across builds, the starts of two files need not be the same stretch.
    dense &= not builds.differ
    if whole or (dense and is_placed(ours).all() and shared.smaller >= FEWEST_TO_JUDGE):
        require_joined(match, ours, theirs, builds, names)
    findings.note(
        f"variants: the rows sampled hardly overlap those of {name} ({shared.matched:,} match), "
        "so the overlap is judged when the files are read whole"
    )
    return ours


def compare_genotypes(
    ours: GenotypeSample,
    theirs: GenotypeSample,
    names: tuple[str, str],
    chains: Sequence[Chain],
    findings: Findings,
) -> None:
    """A cohort against a trait's panel, or against a cohort that replicates it."""
    if not ours.reached.isdisjoint(theirs.reached):
        variants, build = ours.variants, ours.settings["build"]
        sample = VariantSample(names[0], variants, ours.complete, is_in_order(variants), "", build)
        compare_variants(sample, theirs, names[1], chains, findings)


def compare_frequencies(
    gwas: VariantSample, panel: GenotypeSample, chains: Sequence[Chain]
) -> None:
    """Stop if the GWAS's frequency is the other allele's."""
    ours = gwas.variants
    if ours["effect_allele_frequency"].isna().all():
        return
    for chrom in [name for name in chromosomes_of(ours) if name in panel.reached][:1]:
        theirs = panel.decoded(chrom)
        builds = Builds(gwas.build, panel.settings["build"], chains)
        match = join_variants(ours, theirs, builds, need_sign=False)
        correct_frequency_label(ours, theirs, match, gwas.path, gwas.frequency_column)


def _note_builds(
    match: Match,
    tables: tuple[pd.DataFrame, pd.DataFrame],
    builds: Builds,
    names: tuple[str, str],
    findings: Findings,
) -> None:
    chain = builds.chain_for(*tables)
    how = f"through {chain.path}, then by rsID" if chain else "by rsID"
    sides = f"{names[0]} on {builds.query} and {names[1]} on {builds.reference}"
    findings.note(f"builds: {sides} are joined {how}")
    for table, outcome, name in zip(
        tables, (match.outcome, match.reference_outcome), names, strict=True
    ):
        for kind, reason in NOT_CARRIED.items():
            if len(rows := np.flatnonzero(outcome == kind)):
                shown = examples(labels(table, rows[:3]))
                findings.note(f"  {len(rows):,} of {name} left out ({reason}): {shown}")


def _has_no_rsids(variants: pd.DataFrame) -> bool:
    """Whether a sample is large enough to say so of its file."""
    return len(variants) >= FEWEST_TO_JUDGE and rsids(variants).unique().to_pylist() == [""]


def _reference(ours: pd.DataFrame, genotypes: GenotypeSample) -> pd.DataFrame:
    """The sampled variants, or the start of a chromosome of the GWAS if they have none."""
    reached = [name for name in chromosomes_of(ours) if name in genotypes.reached]
    if reached and not genotypes.variants["chrom"].isin(reached).any():
        return genotypes.decoded(reached[0])
    return genotypes.variants


def _require_shared_chromosome(gwas: VariantSample, genotypes: GenotypeSample, name: str) -> None:
    ours, theirs = chromosomes_of(gwas.variants), genotypes.extent.chromosomes
    if (
        gwas.complete
        and theirs
        and (gwas.variants["chrom"] != "").all()
        and theirs.isdisjoint(ours)
    ):
        raise no_shared_chromosome(ours, sorted(theirs), (gwas.path, name))
