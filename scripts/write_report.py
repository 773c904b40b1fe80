from typing import TYPE_CHECKING

from surgepic.io.gene_sets import read_gene_list
from surgepic.io.results import write_text
from surgepic.report.document import report_html
from surgepic.report.findings import as_text, find
from surgepic.report.run import Run
from surgepic.runtime import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    run = Run(snakemake.params.settings, work=dict(snakemake.input))
    findings = find(run)
    gene_list = snakemake.input.housekeeping
    housekeeping = read_gene_list(gene_list) if gene_list else []
    write_text(report_html(run, findings, housekeeping), snakemake.output.page)
    write_text(as_text(findings, simulated=run.simulated), snakemake.output.findings)
