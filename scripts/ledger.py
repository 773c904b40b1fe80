from typing import TYPE_CHECKING

from surgepic.io.results import read_parquet, write_tsv
from surgepic.ledger import combine
from surgepic.runtime import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    parts = [read_parquet(path) for path in snakemake.input.parts]
    write_tsv(combine(parts), snakemake.output.ledger)
