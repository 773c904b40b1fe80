"""EPIC's Fig. 2 to 5, with a panel for each trait and atlas."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from surgepic.epic.cell_types import significant_cell_types
from surgepic.errors import InputError, examples
from surgepic.figures.contexts import QUANTILES
from surgepic.figures.evidence import against_literature, overlap_regions, specificity_ranks
from surgepic.figures.sheet import Sheet
from surgepic.plots.drivers import dfbetas_plot, gene_set_bars, overlap_venn
from surgepic.plots.enrichment import (
    enrichment_bars,
    enrichment_heat_map,
    enrichment_swarm,
    literature_scatter,
    rank_boxes,
)
from surgepic.plots.groups import embedding_plot

MOST_COMPARED = 15
MOST_GENE_SETS = 10
KEYS = ["trait", "atlas", "cell_type"]
ENRICHMENT_COLUMNS = [*KEYS, "p", "log10_p", "p_bonferroni"]
COMPARED_COLUMNS = [*ENRICHMENT_COLUMNS, "p_snp_mean", "p_ldsc_seg", "p_rolypoly"]
DFBETAS_COLUMNS = [*KEYS, "gene_id", "symbol", "chrom", "start", "dfbetas", "cutoff", "driver"]
GENE_SET_COLUMNS = [*KEYS, "gene_set", "n_set", "n_overlap", "p", "fdr"]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PairResults:
    """The tables of one trait and one atlas."""

    trait: str
    atlas: str
    enrichment: pd.DataFrame
    dfbetas: pd.DataFrame
    gene_sets: pd.DataFrame
    overlap: pd.DataFrame
    ldsc_seg: pd.DataFrame | None
    rolypoly: pd.DataFrame | None

    @property
    def title(self) -> str:
        return f"{self.trait} in {self.atlas}"

    def named(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(trait=self.trait, atlas=self.atlas)


def enrichment_sheets(
    pairs: Sequence[PairResults], embeddings: Mapping[str, pd.DataFrame]
) -> dict[str, Sheet]:
    """`embeddings` has the atlases that were given as counts of cells."""
    tissues = [pair for pair in pairs if pair.atlas not in embeddings] or pairs
    cells = [pair for pair in pairs if pair.atlas in embeddings] or pairs
    compared = partial(enrichment_bars, most=MOST_COMPARED)
    by_atlas = {
        atlas: pd.concat(_compared(pair) for pair in pairs if pair.atlas == atlas)
        for atlas in dict.fromkeys(pair.atlas for pair in pairs)
    }
    cell_panels = {name: table.assign(atlas=name) for name, table in embeddings.items()}
    return {
        "epic_fig2": Sheet(enrichment_bars, _with_other_methods(pairs), COMPARED_COLUMNS),
        "epic_fig3a": Sheet(compared, _with_other_methods(tissues), COMPARED_COLUMNS),
        "epic_fig3b": Sheet(compared, _with_other_methods(cells), COMPARED_COLUMNS),
        "epic_fig4a": Sheet(enrichment_swarm, by_atlas, COMPARED_COLUMNS),
        "epic_fig4b": Sheet(
            embedding_plot, cell_panels, ["atlas", "cell_id", "cell_type", "x", "y"]
        ),
        "epic_fig4c": Sheet(enrichment_heat_map, by_atlas, ENRICHMENT_COLUMNS),
    }


def driver_sheets(pairs: Sequence[PairResults]) -> dict[str, Sheet]:
    """Fig. 3C to 3E, for each pair's most enriched cell type, if it is significant."""
    genes, sets, regions = {}, {}, {}
    for pair in pairs:
        for best in significant_cell_types(pair.enrichment)[:1]:
            title = f"{pair.title}: {best}"
            genes[title] = pair.named(_rows_of(pair.dfbetas, best))
            found = _rows_of(pair.gene_sets, best).query("n_overlap > 0")
            sets[title] = pair.named(found.head(MOST_GENE_SETS))
            counts = overlap_regions(genes[title], _rows_of(pair.overlap, best))
            regions[title] = pair.named(counts).assign(cell_type=best)
    return {
        "epic_fig3c": Sheet(dfbetas_plot, genes, DFBETAS_COLUMNS),
        "epic_fig3d": Sheet(gene_set_bars, sets, GENE_SET_COLUMNS),
        "epic_fig3e": Sheet(overlap_venn, regions, [*KEYS, "calls", "n_genes", "log10_p"]),
    }


def rank_sheet(
    de_genes: Mapping[str, Sequence[str]], atlases: Mapping[str, tuple[pd.DataFrame, pd.DataFrame]]
) -> Sheet:
    """Fig. 4D, from each trait's genes and each atlas's specificity and gene tables."""
    panels = {}
    for trait, names in de_genes.items():
        ranks = {atlas: specificity_ranks(*tables, names) for atlas, tables in atlases.items()}
        if all(table.empty for table in ranks.values()):
            raise InputError(
                f"traits.{trait}.de_genes: none of its genes ({examples(names)}) is in an atlas. "
                "Give the kind of gene ID that the atlases have."
            )
        for atlas, table in ranks.items():
            panels[f"{trait} in {atlas}"] = table.assign(trait=trait, atlas=atlas)
    return Sheet(rank_boxes, panels, [*KEYS, "n_genes", *QUANTILES])


def literature_sheet(pairs: Sequence[PairResults], counts: Mapping[str, pd.Series]) -> Sheet:
    """Fig. 5, from each trait's publications by cell type."""
    panels: dict[str, pd.DataFrame] = {}
    for trait, publications in counts.items():
        own = [pair for pair in pairs if pair.trait == trait]
        _check_names(trait, publications.index, pd.concat(p.enrichment["cell_type"] for p in own))
        panels |= {p.title: p.named(against_literature(p.enrichment, publications)) for p in own}
    return Sheet(
        literature_scatter, panels, [*ENRICHMENT_COLUMNS, "publications", "r", "p_correlation"]
    )


def _check_names(trait: str, given: pd.Index, known: pd.Series) -> None:
    unknown = given.difference(known)
    problem = (
        f"traits.{trait}.literature_counts: no atlas has the cell types {examples(unknown)}. "
        f"Spell them as the atlases do ({examples(known)})."
    )
    if len(unknown) == len(given):
        raise InputError(problem)
    if len(unknown):
        log.warning("%s They are left out of Fig. 5.", problem)


def _rows_of(table: pd.DataFrame, cell_type: str) -> pd.DataFrame:
    return table[table["cell_type"] == cell_type]


def _with_other_methods(pairs: Sequence[PairResults]) -> dict[str, pd.DataFrame]:
    return {pair.title: _compared(pair) for pair in pairs}


def _compared(pair: PairResults) -> pd.DataFrame:
    table = pair.named(pair.enrichment)
    for column, other in {"p_ldsc_seg": pair.ldsc_seg, "p_rolypoly": pair.rolypoly}.items():
        if other is not None:
            table[column] = table["cell_type"].map(other.set_index("cell_type")["p"])
    return table
