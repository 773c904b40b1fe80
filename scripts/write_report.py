from typing import TYPE_CHECKING

from surgepic.report.write import write_report
from surgepic.runtime import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    write_report(dict(snakemake.input), dict(snakemake.output), snakemake.params.settings)
