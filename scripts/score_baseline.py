from typing import TYPE_CHECKING

from surgepic.errors import InputError
from surgepic.io.ldsc import read_scores, read_sizes, read_weights
from surgepic.io.results import write_arrays
from surgepic.ldsc.baseline import Baseline, join_chromosomes, panel_baseline, supplied_baseline
from surgepic.progress import progress
from surgepic.runtime import job
from surgepic.work.ldsc import read_panel_chromosome

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def baseline_of(index: int, chrom: str) -> Baseline:
    panel = read_panel_chromosome(snakemake.input.variants[index], snakemake.input.dosages[index])
    prefix, weights, window = settings["baseline_ld"], settings["ld_weights"], settings["ld_window"]
    if not prefix:
        return panel_baseline(*panel, window=window)
    return supplied_baseline(
        *panel,
        read_scores(prefix, chrom),
        read_sizes(prefix, chrom),
        read_weights(weights, chrom) if weights else None,
        window=window,
    )


with job(snakemake.log[0], snakemake.threads):
    settings, chromosomes = snakemake.params.settings, snakemake.params.chromosomes
    if not chromosomes:
        raise InputError(
            f"panels.{snakemake.wildcards.panel} lists no autosome, and LD-score regression uses "
            "only those. Add some of 1 to 22 to its `chromosomes`."
        )
    parts = [baseline_of(*item) for item in enumerate(progress(chromosomes, "chromosomes"))]
    write_arrays(snakemake.output.baseline, **vars(join_chromosomes(parts)))
