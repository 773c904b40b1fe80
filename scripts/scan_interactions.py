from typing import TYPE_CHECKING

from surgepic.eqtl.analyses import Study
from surgepic.runtime import job
from surgepic.stages.scans import read_analyses, run_scan
from surgepic.work.cohort import read_covariate_matrix, read_donors
from surgepic.work.contexts import draw_donor_order

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    files, settings = snakemake.input, snakemake.params.settings
    kind, run = snakemake.wildcards.kind, snakemake.wildcards.get("run", "real")
    donors = read_donors(files.samples)
    study = Study(
        donors,
        read_covariate_matrix(files.covariates, len(donors)),
        draw_donor_order(snakemake.params.seed, run, donors.max() + 1),
        donor_effects=settings["donor_effects"] is not False,
        donor_slopes=settings["donor_slopes"],
    )
    run_scan(
        files,
        snakemake.output,
        read_analyses(files, study, kind, snakemake.params.known),
        chrom=snakemake.wildcards.chrom,
        cis_window=settings["cis_window"],
        kind=kind,
        run=run,
    )
