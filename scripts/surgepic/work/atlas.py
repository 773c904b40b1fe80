"""The files that every atlas ends in."""

from surgepic.atlas.profiles import Atlas
from surgepic.errors import Files
from surgepic.io.results import write_parquet, write_tsv


def write_atlas(atlas: Atlas, output: Files) -> None:
    write_parquet(atlas.profiles.reset_index(), output["profiles"])
    write_parquet(atlas.specificity.reset_index(), output["specificity"])
    write_parquet(atlas.genes, output["genes"])
    write_tsv(atlas.profiles.reset_index(), output["profiles_tsv"])
