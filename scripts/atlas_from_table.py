from typing import TYPE_CHECKING

from surgepic.atlas.profiles import atlas_from_table
from surgepic.io.atlases import read_atlas_table
from surgepic.io.results import write_parquet
from surgepic.ledger import Ledger
from surgepic.runtime import job
from surgepic.work.atlas import write_atlas

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    settings = snakemake.params.settings
    (path,) = snakemake.input.expression
    ledger = Ledger()
    table = read_atlas_table(path, scale=settings["scale"])
    write_atlas(
        atlas_from_table(table, **settings, ledger=ledger, where=path), dict(snakemake.output)
    )
    write_parquet(ledger.table(), snakemake.output.ledger)
