"""The files that every atlas ends in."""

from typing import Any

from surgepic.atlas.profiles import Atlas
from surgepic.io.results import write_parquet, write_tsv


def write_atlas(atlas: Atlas, output: Any) -> None:
    """Write the files that the rule names `profiles`, `specificity`, `genes` and `profiles_tsv`."""
    write_parquet(atlas.profiles.reset_index(), output.profiles)
    write_parquet(atlas.specificity.reset_index(), output.specificity)
    write_parquet(atlas.genes, output.genes)
    write_tsv(atlas.profiles.reset_index(), output.profiles_tsv)
