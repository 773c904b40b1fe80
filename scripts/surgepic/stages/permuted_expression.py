"""Enrichment under the null of a permuted atlas."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from surgepic.epic.atlas_genes import by_trait_gene, match_atlas
from surgepic.errors import Files, Settings
from surgepic.io.results import read_parquet, write_parquet
from surgepic.ledger import Ledger
from surgepic.seeds import generator
from surgepic.simulate.permuted_expression import permuted_counts, simulated_trait


def permute_expression(files: Files, outputs: Files, settings: Settings, *, seed: int) -> None:
    counts = [
        permuted_counts(
            generator(seed, "permuted atlas", trait, atlas),
            *study,
            permutations=settings["permutations"],
        ).assign(trait=trait, atlas=atlas)
        for trait, atlas, study in _studies(files, settings["pairs"], seed)
    ]
    write_parquet(pd.concat(counts), outputs["counts"])


def _studies(
    files: Files, pairs: Sequence[tuple[str, str]], seed: int
) -> Iterator[tuple[str, str, tuple[pd.DataFrame, pd.DataFrame, np.ndarray]]]:
    """Each configured trait and atlas, or else a simulated pair."""
    if not pairs:
        yield "(simulated)", "(simulated)", simulated_trait(generator(seed, "trait"))
    for number, (trait, atlas) in enumerate(pairs):
        genes = read_parquet(files["genes"][number])
        atlas_genes = read_parquet(files["atlas_genes"][number])
        matches = match_atlas(atlas_genes, genes, Ledger(), atlas=atlas, trait=trait)
        profiles = read_parquet(files["profiles"][number]).set_index("gene_id")
        profiles = by_trait_gene(profiles, matches)
        correlation = read_parquet(files["correlation"][number])
        yield trait, atlas, (genes.iloc[profiles.index], correlation, profiles.to_numpy(float))
