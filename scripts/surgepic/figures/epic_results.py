"""From a run's tables to EPIC's figures."""

from surgepic.errors import Files, Settings
from surgepic.figures.epic_sheets import (
    PairResults,
    driver_sheets,
    enrichment_sheets,
    literature_sheet,
    rank_sheet,
)
from surgepic.figures.evidence import with_aliases
from surgepic.figures.sheet import write_sheets
from surgepic.io.gene_sets import read_gene_list, read_literature_counts
from surgepic.io.results import read_parquet, read_tsv

TABLES = ("enrichment", "dfbetas", "gene_sets", "overlap")


def draw_epic_figures(files: Files, outputs: Files, settings: Settings) -> None:
    ldsc_seg = dict(zip(settings["seg_pairs"], map(read_tsv, files["ldsc_seg"]), strict=True))
    rolypoly = dict(zip(settings["rolypoly_pairs"], map(read_tsv, files["rolypoly"]), strict=True))
    pairs = [
        PairResults(
            trait,
            atlas,
            **{name: read_tsv(files[name][number], text=["gene_set"]) for name in TABLES},
            ldsc_seg=ldsc_seg.get((trait, atlas)),
            rolypoly=rolypoly.get((trait, atlas)),
        )
        for number, (trait, atlas) in enumerate(settings["pairs"])
    ]
    embeddings = dict(zip(settings["embedded"], map(read_tsv, files["embeddings"]), strict=True))
    sheets = enrichment_sheets(pairs, embeddings) | driver_sheets(pairs)
    if settings["de_traits"]:
        de_genes = {
            trait: with_aliases(read_gene_list(names), read_parquet(genes))
            for trait, names, genes in zip(
                settings["de_traits"], files["de_genes"], files["de_annotations"], strict=True
            )
        }
        atlases = {
            name: (read_parquet(specificity).set_index("gene_id"), read_parquet(genes))
            for name, specificity, genes in zip(
                settings["atlases"], files["specificity"], files["atlas_genes"], strict=True
            )
        }
        sheets["epic_fig4d"] = rank_sheet(de_genes, atlases)
    if settings["literature_traits"]:
        counts = map(read_literature_counts, files["literature"])
        by_trait = dict(zip(settings["literature_traits"], counts, strict=True))
        sheets["epic_fig5"] = literature_sheet(pairs, by_trait)
    write_sheets(sheets, outputs)
