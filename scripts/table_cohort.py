from typing import TYPE_CHECKING

from surgepic.cohort.from_table import cohort_from_table
from surgepic.cohort.gene_status import place_genes
from surgepic.errors import require_columns
from surgepic.io.expression import read_expression
from surgepic.io.genotypes.open import shared_people
from surgepic.io.results import write_parquet
from surgepic.ledger import Ledger
from surgepic.runtime import job
from surgepic.stages.samples import gene_annotation, table_samples
from surgepic.values import infer_types
from surgepic.work.cohort import write_cohort

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    files, settings, ledger = snakemake.input, snakemake.params.settings, Ledger()
    path = files.expression[0]
    expression = read_expression(path)
    samples, left_out = table_samples(
        path,
        expression,
        samples=files.samples,
        donor=settings["donor"],
        keep=settings["keep"],
        covariates=files.covariates,
        genotyped=shared_people(files.genotypes),
        ledger=ledger,
    )
    where = files.samples or f"{path} (the cohort has no `samples` table)"
    for key in filter(settings.get, ("batch", "cell_type", "ancestry")):
        require_columns(samples, [settings[key]], f"`{key}`: {where}")
    annotation = gene_annotation(path, expression, files.genes)
    labels = [settings[key] for key in ("donor", "batch", "cell_type", "ancestry")]
    cohort = cohort_from_table(
        expression.values,
        infer_types(samples, text=labels),
        place_genes(expression.values.index, annotation, settings["chromosomes"], ledger, path),
        normalise=settings["normalise"],
        outlier_z=settings["outlier_z"],
        expression_pcs=settings["expression_pcs"],
        n_pcs=max(settings["expression_pcs"], settings["max_contexts"]),
        ledger=ledger,
        where=path,
    )
    write_cohort(cohort, left_out, dict(snakemake.output))
    write_parquet(ledger.table(), snakemake.output.ledger)
