from typing import TYPE_CHECKING

from surgepic.check.run import check
from surgepic.io.results import write_text
from surgepic.runtime import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], threads=1):
    write_text(check(snakemake.params.settings).verdict(), snakemake.output.summary)
