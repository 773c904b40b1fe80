"""The check of panels, and of traits against them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from surgepic.check.findings import Findings
from surgepic.check.genes import check_placed, compare_with_genotypes
from surgepic.check.genotypes import GenotypeSample, check_genotypes
from surgepic.check.variants import (
    VariantSample,
    compare_frequencies,
    compare_variants,
    is_in_order,
)
from surgepic.epic.gene_table import scored_genes, warnings_of_scores
from surgepic.errors import InputError, Settings, examples
from surgepic.genome.chains import Chain
from surgepic.genome.sumstats import Reported
from surgepic.genome.variants import chromosomes_of, is_placed
from surgepic.gwas.alignment import warn_of_lacking
from surgepic.gwas.harmonise import require_sample_size
from surgepic.gwas.validation import validate
from surgepic.io.gene_scores import read_gene_scores, translate_ids
from surgepic.io.gwas.read import read_gwas
from surgepic.io.ldsc import peek_ldsc_files
from surgepic.ledger import Ledger

GWAS_ROWS = 300_000

GeneReader = Callable[[str], pd.DataFrame]


@dataclass(frozen=True)
class Checked:
    """What later comparisons need of a data set. A part that could not be read is None."""

    genes: pd.DataFrame | None = None
    genotypes: GenotypeSample | None = None
    gwas: VariantSample | None = None


def check_panel(settings: Settings, read_genes: GeneReader, findings: Findings) -> Checked:
    genotypes = check_genotypes(settings, findings)
    findings.attempt(peek_ldsc_files, settings)
    path = settings["genes"]
    annotation = findings.attempt(read_genes, path)
    if annotation is not None:
        compare_with_genotypes(annotation, path, genotypes, settings, findings)
        findings.attempt(check_placed, annotation["gene_id"], annotation, path, settings, findings)
    return Checked(annotation, genotypes)


def check_gene_scores(settings: Settings, read_genes: GeneReader, findings: Findings) -> Checked:
    names = settings["gene_scores"], settings["genes"]
    scores = findings.attempt(read_gene_scores, names[0])
    annotation = findings.attempt(read_genes, names[1]) if names[1] else None
    if scores is None:
        return Checked()
    findings.note(f"gene scores: {len(scores):,} genes")
    genes = None if names[1] else scores
    if annotation is not None:
        genes = findings.attempt(translate_ids, scores, annotation, names=names)
    if genes is None:
        return Checked()
    if annotation is not None:
        unknown = genes["gene_id"][~genes["gene_id"].isin(annotation["gene_id"])]
        findings.note(
            f"genes: {len(scores) - len(unknown):,} match {names[1]}; "
            f"unmatched: {examples(unknown, 3)}"
        )
    table = scored_genes(genes, Ledger())
    for warning in warnings_of_scores(table, names[0], annotated=bool(names[1])):
        findings.warn(warning)
    return Checked(genes)


def check_sumstats(
    settings: Settings, panel: Checked, chains: Sequence[Chain] | None, findings: Findings
) -> Checked:
    """`chains` is None if one could not be read, and then no variants are compared."""
    gwas = findings.attempt(_sample_gwas, settings, findings)
    if gwas and panel.genotypes and chains is not None:
        name = f"panels.{settings['panel']}"
        variants = findings.attempt(compare_variants, gwas, panel.genotypes, name, chains, findings)
        if variants is not None:
            gwas = replace(gwas, variants=variants)
            findings.attempt(compare_frequencies, gwas, panel.genotypes, chains)
            filled = panel.genotypes.complete and gwas.build == panel.genotypes.settings["build"]
            if gwas.complete and (filled or (variants["chrom"] != "").all()):
                theirs = panel.genotypes.reached
                warn_of_lacking(chromosomes_of(variants), theirs, (gwas.path, name))
    placed_in_full = panel.genotypes is not None and panel.genotypes.complete
    if gwas and settings["panel"] and not placed_in_full and not is_placed(gwas.variants).all():
        # The whole panel will give positions to more of them.
        gwas = replace(gwas, complete=False)
    return Checked(panel.genes, gwas=gwas)


def _sample_gwas(settings: Settings, findings: Findings) -> VariantSample | None:
    path, ledger = settings["sumstats"], Ledger()
    gwas = read_gwas(path, columns=settings["columns"], rows=GWAS_ROWS)
    rows = len(gwas.variants)
    complete = rows < GWAS_ROWS
    findings.note(
        "columns: " + ", ".join(f"{role} = {name}" for role, name in gwas.sources.items())
    )
    try:
        variants = validate(
            gwas, n=settings["n"], ledger=ledger, min_imputation_r2=settings["min_imputation_r2"]
        )
    except InputError as error:
        if complete or not _is_sorted_by_strength(gwas):
            raise
        findings.warn(f"{error} These are only the strongest rows, so the whole file will decide.")
        return None
    findings.note(
        f"rows: {len(variants):,} of {'' if complete else 'the first '}{rows:,} are valid"
    )
    for step in ledger.table().query("removed > 0").itertuples():
        findings.note(f"  {step.removed:,} left out ({step.reason}): {step.examples}")
    findings.attempt(require_sample_size, variants, path, has_panel=bool(settings["panel"]))
    if settings["panel"] and not gwas.frequency_column:
        findings.note("frequency: the file has none, so the panel's is used")
    if settings["panel"] and variants["effect_allele_frequency"].isna().all():
        findings.note(
            "strands: without the effect allele's frequency, A/T and C/G SNPs are dropped"
        )
    return VariantSample(
        path,
        variants,
        complete,
        is_in_order(gwas.variants),
        gwas.frequency_column,
        settings["build"],
    )


def _is_sorted_by_strength(gwas: Reported) -> bool:
    columns = [pd.Index(values[~np.isnan(values)]) for values in (gwas.log10_p, gwas.z, gwas.beta)]
    return any(
        len(values) and (values.is_monotonic_increasing or values.is_monotonic_decreasing)
        for values in columns
    )
