from typing import TYPE_CHECKING

from surgepic.gwas.alignment import Panel
from surgepic.gwas.harmonise import harmonise
from surgepic.io.gwas.read import read_gwas
from surgepic.io.results import write_parquet
from surgepic.ledger import Ledger
from surgepic.runtime import job
from surgepic.work.dosages import open_dosages
from surgepic.work.variants import (
    ALIGNED_COLUMNS,
    SUMSTATS_COLUMNS,
    read_panel_variants,
    write_variants,
)

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    settings, ledger, panel = snakemake.params.settings, Ledger(), None
    if settings["panel"]:
        panel = Panel(
            name=f"panels.{settings['panel']}",
            variants=read_panel_variants(snakemake.input.variants),
            people=max(open_dosages(path).shape[1] for path in snakemake.input.dosages),
            chromosomes=snakemake.params.chromosomes,
            build=settings["build"],
        )
    sumstats, aligned = harmonise(
        read_gwas(snakemake.input.sumstats, columns=settings["columns"]),
        panel,
        n=settings["n"],
        ledger=ledger,
        min_imputation_r2=settings["min_imputation_r2"],
    )
    write_variants(sumstats, SUMSTATS_COLUMNS, snakemake.output.sumstats)
    if aligned is not None:
        write_variants(aligned, ALIGNED_COLUMNS, snakemake.output.aligned)
    write_parquet(ledger.table(), snakemake.output.ledger)
