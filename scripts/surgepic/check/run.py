"""The check of a whole config: each data set, then the ones that must fit together."""

from functools import cache

import pandas as pd

from surgepic.atlas.lengths import gene_kilobases
from surgepic.atlas.mitochondria import mitochondrial_genes
from surgepic.check.cohorts import check_cohort, check_counts
from surgepic.check.findings import Findings
from surgepic.check.genes import compare_genes
from surgepic.check.traits import (
    Checked,
    GeneReader,
    check_gene_scores,
    check_panel,
    check_sumstats,
)
from surgepic.check.variants import compare_genotypes, compare_variants
from surgepic.errors import Settings, examples
from surgepic.genome.chains import Chain
from surgepic.genome.gene_sets import members_among
from surgepic.io.atlases import read_atlas_table
from surgepic.io.chains import read_chain
from surgepic.io.gene_sets import read_gene_list, read_gene_sets, read_literature_counts
from surgepic.io.genes import read_gene_lengths, read_genes
from surgepic.stages.atlases import translated


def check(settings: Settings) -> Findings:
    """Look at every input through the reader that its job will use."""
    findings, genes_in = Findings(), cache(read_genes)
    chains = _check_chains(settings["chains"], findings)
    cohorts: dict[str, Checked] = {}
    panels: dict[str, Checked] = {}
    traits: dict[str, Checked] = {}
    for name, panel in settings["panels"].items():
        with findings.about(f"panels.{name}"):
            panels[name] = check_panel(panel, genes_in, findings)
    for name, trait in settings["traits"].items():
        with findings.about(f"traits.{name}"):
            traits[name] = _check_trait(trait, panels, chains, genes_in, findings)
    for name, atlas in settings["atlases"].items():
        with findings.about(f"atlases.{name}"):
            genes = _check_atlas(atlas, genes_in, findings)
            if genes is not None:
                genes = findings.attempt(translated, genes, atlas["orthologues"])
            _compare_with_traits(Checked(genes), "atlases", name, traits, findings)
    for name, cohort in settings["cohorts"].items():
        with findings.about(f"cohorts.{name}"):
            checked = cohorts[name] = check_cohort(cohort, genes_in, findings)
            linked = {trait: traits[trait] for trait in cohort["traits"]}
            _compare_with_traits(checked, "cohorts", name, linked, findings)
            if chains is not None:
                _compare_with_gwas(checked, f"cohorts.{name}", linked, chains, findings)
    if chains is not None:
        _compare_cohorts(settings, cohorts, panels, chains, findings)
    backgrounds = {f"cohorts.{name}": cohort for name, cohort in cohorts.items()}
    if settings["atlases"]:
        backgrounds |= {f"traits.{name}": trait for name, trait in traits.items()}
    if settings["gene_sets"]:
        with findings.about("gene_sets"):
            findings.attempt(_check_gene_sets, settings["gene_sets"], backgrounds, findings)
    if settings["housekeeping_genes"]:
        with findings.about("housekeeping_genes"):
            _check_gene_list(settings["housekeeping_genes"], findings)
    return findings


def _check_chains(paths: Settings, findings: Findings) -> list[Chain] | None:
    """None if one cannot be read, as comparing variants without it would only mislead."""
    chains = []
    for key, path in paths.items():
        with findings.about(f"chains.{key}"):
            if chain := findings.attempt(read_chain, path, key):
                findings.note(f"{path}: lifts {len(chain.lookups):,} sequences of {chain.source}")
                chains.append(chain)
    return chains if len(chains) == len(paths) else None


def _check_trait(
    settings: Settings,
    panels: dict[str, Checked],
    chains: list[Chain] | None,
    genes_in: GeneReader,
    findings: Findings,
) -> Checked:
    if settings["de_genes"]:
        _check_gene_list(settings["de_genes"], findings)
    if settings["literature_counts"]:
        findings.attempt(read_literature_counts, settings["literature_counts"])
    if settings["gene_scores"]:
        return check_gene_scores(settings, genes_in, findings)
    return check_sumstats(settings, panels.get(settings["panel"], Checked()), chains, findings)


def _check_atlas(
    settings: Settings, genes_in: GeneReader, findings: Findings
) -> pd.DataFrame | None:
    """Returns its genes."""
    if not settings["from_counts"]:
        table = findings.attempt(read_atlas_table, *settings["expression"], scale=settings["scale"])
        if table is None:
            return None
        findings.note(f"table: {len(table):,} genes, {table.shape[1]} cell types")
        return pd.DataFrame({"gene_id": table.index, "symbol": ""})

    annotation = findings.attempt(genes_in, settings["genes"]) if settings["genes"] else None
    counts = check_counts(settings, [settings["cell_type"]], findings)
    if counts is None:
        return None
    if not settings["cell_type"]:
        labels = examples(counts.cells.columns[1:]) or "none"
        findings.note(f"cell types: no `cell_type`, so the cells are clustered (columns: {labels})")
    elif (types := findings.attempt(counts.labels, settings["cell_type"], "cell_type")) is not None:
        findings.note(f"cell types: {types.nunique()}; unlabelled cells: {types.isna().sum():,}")
    most = settings["max_mitochondrial"]
    found = mitochondrial_genes(
        counts.genes, annotation, max_mitochondrial=most, where=counts.where
    )
    findings.note(f"mitochondrial genes: {found.sum()}")
    if annotation is not None and (settings["full_length"] or not settings["pooled_counts"]):
        path = settings["genes"]
        findings.attempt(
            lambda: gene_kilobases(counts.genes, annotation, read_gene_lengths(path), path)
        )
    return counts.genes


def _compare_with_traits(
    dataset: Checked, section: str, name: str, traits: dict[str, Checked], findings: Findings
) -> None:
    if dataset.genes is not None:
        for trait, genes in _gene_tables(traits).items():
            names = {"section": section, "name": name, "trait": trait}
            findings.attempt(compare_genes, dataset.genes, genes, findings, **names)


def _compare_with_gwas(
    cohort: Checked, place: str, traits: dict[str, Checked], chains: list[Chain], findings: Findings
) -> None:
    for trait in traits.values():
        if cohort.genotypes and trait.gwas:
            findings.attempt(
                compare_variants, trait.gwas, cohort.genotypes, place, chains, findings
            )


def _compare_cohorts(
    settings: Settings,
    cohorts: dict[str, Checked],
    panels: dict[str, Checked],
    chains: list[Chain],
    findings: Findings,
) -> None:
    """Each cohort against its traits' panels, and the cohorts that replicate it."""
    for name, cohort in settings["cohorts"].items():
        traits = [settings["traits"][trait] for trait in cohort["traits"]]
        used = [trait["panel"] for trait in traits if trait["sumstats"] and trait["panel"]]
        partners = {f"panels.{panel}": panels[panel] for panel in used}
        partners |= {f"cohorts.{other}": cohorts[other] for other in cohort["replicate_in"]}
        for place, partner in partners.items():
            if (ours := cohorts[name].genotypes) and partner.genotypes:
                names = f"cohorts.{name}", place
                with findings.about(" and ".join(names)):
                    findings.attempt(
                        compare_genotypes, ours, partner.genotypes, names, chains, findings
                    )


def _check_gene_sets(paths: list[str], backgrounds: dict[str, Checked], findings: Findings) -> None:
    sets = read_gene_sets(paths)
    findings.note(f"sets: {len(sets):,}")
    for place, genes in _gene_tables(backgrounds).items():
        findings.note(f"  {len(members_among(sets, genes).names):,} hold genes of {place}")


def _gene_tables(datasets: dict[str, Checked]) -> dict[str, pd.DataFrame]:
    """Each gene table once, under the names of all that share it, as a panel's traits do."""
    users: dict[int, list[str]] = {}
    for name, dataset in datasets.items():
        if dataset.genes is not None:
            users.setdefault(id(dataset.genes), []).append(name)
    return {examples(names): datasets[names[0]].genes for names in users.values()}


def _check_gene_list(path: str, findings: Findings) -> None:
    if genes := findings.attempt(read_gene_list, path):
        findings.note(f"{path}: {len(genes):,} genes")
