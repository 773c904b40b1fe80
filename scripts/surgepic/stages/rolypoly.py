"""RolyPoly's two jobs: the sums of a chromosome's genes, and their fit to an atlas."""

import logging

import pandas as pd

from surgepic.epic.atlas_genes import by_trait_gene, match_atlas
from surgepic.epic.rolypoly import SUMS, rolypoly_table, window_sums
from surgepic.errors import Files
from surgepic.io.results import read_parquet, write_parquet, write_tsv
from surgepic.ledger import TESTED, Ledger
from surgepic.seeds import generator
from surgepic.work.epic import panel_genotypes, read_assignment, read_chromosome

log = logging.getLogger(__name__)


def sum_gene_windows(files: Files, outputs: Files, *, chrom: str) -> None:
    variants = read_chromosome(files["aligned"], chrom, ["panel_row", "z", "se"])
    genes, assigned = read_assignment(files["assignment"])
    sums = window_sums(
        panel_genotypes(files["dosages"], variants),
        [gene.common for gene in assigned],
        variants["z"].to_numpy(float),
        variants["se"].to_numpy(float),
    )
    write_parquet(sums.assign(gene_id=genes["gene_id"].array), outputs["sums"])


def rolypoly(files: Files, outputs: Files, *, seed: int, atlas: str, trait: str) -> None:
    genes = read_parquet(files["genes"])
    # The enrichment's ledger already records this match.
    matches = match_atlas(
        read_parquet(files["atlas_genes"]), genes, Ledger(), atlas=atlas, trait=trait
    )
    profiles = by_trait_gene(read_parquet(files["profiles"]).set_index("gene_id"), matches)
    sums = pd.concat(map(read_parquet, files["sums"])).set_index("gene_id")[SUMS]
    matched = genes.iloc[profiles.index][["gene_id", "chrom", "start"]].join(sums, on="gene_id")
    table = rolypoly_table(matched, profiles, generator(seed, "rolypoly", trait, atlas))
    for reason, count in table["status"][table["status"] != TESTED].value_counts().items():
        log.warning(
            "traits.%s, atlases.%s: RolyPoly has no test of %d of %d cell types: %s.",
            *(trait, atlas, count, len(table), reason),
        )
    write_tsv(table, outputs["table"])
