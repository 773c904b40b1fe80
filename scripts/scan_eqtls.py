from typing import TYPE_CHECKING

from surgepic.eqtl.cis import Analysis
from surgepic.eqtl.scans import StandardScan
from surgepic.runtime import job
from surgepic.stages.scans import run_scan
from surgepic.work.cohort import read_covariate_matrix, read_donors

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    files, settings = snakemake.input, snakemake.params.settings
    donors = read_donors(files.samples)
    scan = StandardScan(
        donors,
        read_covariate_matrix(files.covariates, len(donors)),
        donor_effects=settings["donor_effects"] is not False,
        donor_df=settings["donor_slopes"],
    )
    run_scan(
        files,
        snakemake.output,
        [Analysis(scan)],
        chrom=snakemake.wildcards.chrom,
        cis_window=settings["cis_window"],
    )
