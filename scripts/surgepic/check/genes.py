"""Gene tables against genotypes, and against each other."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from surgepic.check.findings import Findings
from surgepic.check.genotypes import GenotypeSample
from surgepic.cohort.gene_status import place_genes
from surgepic.cohort.same_genome import require_same_genome
from surgepic.epic.atlas_genes import match_atlas
from surgepic.errors import Settings, examples
from surgepic.ledger import Ledger


def check_placed(
    ids: Iterable[str],
    annotation: pd.DataFrame,
    where: str,
    settings: Settings,
    findings: Findings,
    *,
    complete: bool = True,
) -> pd.DataFrame:
    """Summarise what `place_genes` makes of a data set's genes."""
    genes = place_genes(ids, annotation, settings["chromosomes"], Ledger(), where)
    total = f"{'' if complete else 'the first '}{len(genes):,}"
    findings.note(f"genes: {(genes['status'] == '').sum():,} of {total} on the listed chromosomes")
    for reason, lost in genes[genes["status"] != ""].groupby("status")["gene_id"]:
        findings.note(f"  {len(lost):,} left out ({reason}): {examples(lost, 3)}")
    return genes


def compare_with_genotypes(
    annotation: pd.DataFrame,
    path: str,
    genotypes: GenotypeSample | None,
    settings: Settings,
    findings: Findings,
    *,
    all_genes: bool = True,
) -> None:
    """Genes and variants must share chromosomes and a genome build."""
    extent = genotypes.extent if genotypes else None
    findings.attempt(require_same_genome, annotation, path, extent, settings, all_genes=all_genes)


def compare_genes(
    genes: pd.DataFrame,
    trait_genes: pd.DataFrame,
    findings: Findings,
    *,
    section: str,
    name: str,
    trait: str,
) -> None:
    """An atlas's or a cohort's genes against those of a trait."""
    ledger = Ledger()
    tested = trait_genes.assign(log10_p=np.zeros(len(trait_genes)))
    matches = match_atlas(genes, tested, ledger, atlas=name, trait=trait, section=section)
    unmatched = genes["gene_id"][~genes["gene_id"].isin(matches.index)]
    findings.note(
        f"genes: {len(matches):,} of {len(genes):,} are among those of traits.{trait}; "
        f"unmatched: {examples(unmatched, 3)}"
    )
