"""Whether genes and genotypes belong together. The check asks it of samples, the jobs of all."""

import logging
from dataclasses import dataclass

import pandas as pd

from surgepic.errors import InputError, Settings, examples
from surgepic.file_names import in_natural_order
from surgepic.genome.builds import build_by_lengths
from surgepic.genome.chromosomes import as_listed, chromosome_name

MOST_SHOWN = 25

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Extent:
    """Where a data set's variants lie. Chromosomes are named as `chromosome_name` does."""

    chromosomes: set[str] | None  # the listed ones with variants, if that is known
    unlisted: set[str]
    last: dict[str, int]  # the highest position seen on each
    lengths: dict[str, int]  # from the files' headers


def require_listed_variants(extent: Extent, settings: Settings) -> None:
    if extent.chromosomes == set():
        raise InputError(
            f"{settings['genotypes']} has no variants on the listed chromosomes "
            f"({examples(settings['chromosomes'], MOST_SHOWN)}). It has "
            f"{in_order(extent.unlisted)}. Correct `chromosomes`."
        )


def require_same_genome(
    genes: pd.DataFrame,
    path: str,
    extent: Extent | None,
    settings: Settings,
    *,
    all_genes: bool = True,
) -> None:
    """The genes of `path` and the variants must share a genome build and a chromosome."""
    builds = {path: build_by_lengths(genes["chrom"], genes["end"])}
    if extent:
        last = pd.Series(extent.last, dtype=int)
        builds[settings["genotypes"]] = build_by_lengths(last.index, last, extent.lengths)
    known = {name: build for name, build in builds.items() if build}
    said = " and ".join(f"{name} is on {build}" for name, build in known.items())
    said = f"Judging by how far the chromosomes reach, {said}"
    if len(set(known.values())) > 1:
        raise InputError(
            f"{said}. Use genes and genotypes of one genome build. After a liftover, correct the "
            "##contig lines of the genotypes' header too."
        )
    if set(known.values()) - {settings["build"]}:
        log.warning(
            "%s, but `build` is %s. Genes and genotypes must be on one genome build: check both, "
            "then correct `build`.",
            *(said, settings["build"]),
        )
    listed = map(chromosome_name, settings["chromosomes"])
    ours = set(as_listed(genes["chrom"].unique(), listed).values())
    if all_genes and ours and extent and extent.chromosomes and not ours & extent.chromosomes:
        raise InputError(
            f"{path} has genes on chromosome {in_order(ours)}, but {settings['genotypes']} has "
            f"usable variants on {in_order(extent.chromosomes)}. Give genes and genotypes of the "
            "same chromosomes."
        )


def in_order(chromosomes: set[str]) -> str:
    """Chromosomes for a message."""
    return examples(in_natural_order(chromosomes), MOST_SHOWN)
