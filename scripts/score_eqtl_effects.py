from typing import TYPE_CHECKING

from surgepic.io.results import write_arrays, write_parquet
from surgepic.ledger import Ledger
from surgepic.runtime import job
from surgepic.stages.links import score_eqtl_effects

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    params, wildcards, ledger = snakemake.params, snakemake.wildcards, Ledger()
    scored = score_eqtl_effects(
        dict(snakemake.input),
        params.settings,
        params.chromosomes,
        params.cohort_chromosomes,
        ledger,
        builds=params.builds,
        names=(f"cohorts.{wildcards.cohort}", f"panels.{wildcards.panel}"),
    )
    write_arrays(snakemake.output.scores, **vars(scored))
    write_parquet(ledger.table(), snakemake.output.ledger)
