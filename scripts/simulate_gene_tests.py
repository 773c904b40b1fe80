from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.stages.gene_test_simulations import simulate_gene_tests

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    simulate_gene_tests(
        dict(snakemake.input),
        dict(snakemake.output),
        dict(snakemake.params),
        block=int(snakemake.wildcards.block),
        seed=snakemake.params.seed,
    )
