"""From a run's results to its page and its findings."""

from surgepic.errors import Files, Settings
from surgepic.io.gene_sets import read_gene_list
from surgepic.io.results import write_text
from surgepic.report.document import report_html
from surgepic.report.findings import as_text, find
from surgepic.report.run import Run


def write_report(files: Files, outputs: Files, settings: Settings) -> None:
    run = Run(settings, work=files)
    findings = find(run)
    gene_list = files["housekeeping"]
    housekeeping = read_gene_list(gene_list) if gene_list else []
    write_text(report_html(run, findings, housekeeping), outputs["page"])
    write_text(as_text(findings, simulated=run.simulated), outputs["findings"])
