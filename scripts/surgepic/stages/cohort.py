"""A cohort from a table, and every cohort's covariates."""

from pathlib import Path

import numpy as np
import pandas as pd

from surgepic.cohort.covariates import build_design, encode_covariates, leading_pcs
from surgepic.cohort.finish import ABOVE_NOISE, numbered
from surgepic.cohort.from_table import cohort_from_table
from surgepic.cohort.gene_status import place_genes
from surgepic.cohort.same_genome import require_same_genome
from surgepic.components import principal_components
from surgepic.errors import Files, Settings, require_columns
from surgepic.io.expression import read_expression, stream_expression
from surgepic.io.genes import read_genes
from surgepic.io.genotypes.open import shared_people
from surgepic.io.results import read_parquet, write_parquet, write_tsv
from surgepic.ledger import Ledger
from surgepic.limits import COVARIATES, refuse_beyond
from surgepic.stages.genotypes import read_extent
from surgepic.stages.samples import covariate_table, gene_annotation, table_samples
from surgepic.values import infer_types
from surgepic.work.cohort import read_pruned_genotypes, write_prepared


def table_cohort(files: Files, outputs: Files, settings: Settings) -> None:
    ledger = Ledger()
    path = files["expression"][0]
    # Beside the results, as the system's folder for temporary files may be small, or be memory.
    expression, matrix = stream_expression(path, Path(outputs["expression"]).parent)
    samples, left_out = table_samples(
        path,
        expression,
        samples=files["samples"],
        donor=settings["donor"],
        keep=settings["keep"],
        covariates=files["covariates"],
        genotyped=shared_people(files["genotypes"]),
        ledger=ledger,
    )
    where = files["samples"] or f"{path} (the cohort has no `samples` table)"
    for key in filter(settings.get, ("batch", "cell_type", "ancestry")):
        require_columns(samples, [settings[key]], f"`{key}`: {where}")
    annotation = gene_annotation(path, expression, files["genes"])
    labels = [settings[key] for key in ("donor", "batch", "cell_type", "ancestry")]
    cohort = cohort_from_table(
        matrix,
        expression.values.columns,
        infer_types(samples, text=labels),
        place_genes(expression.values.index, annotation, settings["chromosomes"], ledger, path),
        normalise=settings["normalise"],
        outlier_z=settings["outlier_z"],
        expression_pcs=settings["expression_pcs"],
        n_pcs=max(settings["expression_pcs"], settings["max_contexts"]),
        ledger=ledger,
        where=path,
        **{key: settings[key] for key in ("model", "scale", "batch")},
    )
    write_prepared(cohort.after(left_out), outputs)
    write_parquet(ledger.table(), outputs["ledger"])


def gather_covariates(files: Files, outputs: Files, settings: Settings) -> None:
    ledger = Ledger()
    # This is the first job to have all genes and all variants, and every scan waits for it.
    extent = read_extent(files["variants"], settings)
    if files["table"] and read_expression(files["table"][0], rows=1).genes is not None:
        require_same_genome(read_parquet(files["genes"]), files["table"][0], extent, settings)
    else:
        require_same_genome(read_genes(files["annotation"]), files["annotation"], extent, settings)

    samples = read_parquet(files["samples"])
    donor_of_sample, donors = pd.factorize(samples["donor_id"])

    genotypes = read_pruned_genotypes(files["variants"], files["dosages"], len(donors))
    by_donor = principal_components(genotypes, max(settings["genotype_pcs"], 2))
    genotype_pcs = numbered(by_donor[donor_of_sample], "genotype_pc")
    expression_pcs = read_parquet(files["expression_pcs"]).reindex(samples.index)
    wanted = settings["expression_pcs"]
    if (
        settings["pcs_from_data"]
        and (real := expression_pcs.attrs.get(ABOVE_NOISE, wanted)) < wanted
    ):
        ledger.record("expression PCs", "noise", wanted, wanted - real, "no more than noise")
        wanted = real
    expression_shape = np.load(files["expression"], mmap_mode="r").shape
    pcs = [
        leading_pcs(genotype_pcs, settings["genotype_pcs"], genotypes.shape, "genotype", ledger),
        leading_pcs(expression_pcs, wanted, expression_shape, "expression", ledger),
    ]
    given = encode_covariates(
        covariate_table(samples, files["covariates"], settings["covariate_columns"]),
        ledger,
        labels=[settings[key] for key in ("batch", "cell_type", "ancestry", "pseudocell")],
    )
    if not files["table"]:
        # Counts of cells are not corrected for their batches, so all but the first are covariates.
        batches = read_parquet(files["sizes"]).iloc[:, 3:].reindex(samples.index)
        # If `covariate_columns` names the batch too, the shares replace the commonest label.
        given = given.drop(columns=batches.columns, errors="ignore").join(batches)
        refuse_beyond(COVARIATES, given.shape[1], "The covariates and batches")
    design = build_design(given, pd.concat(pcs, axis=1), samples["donor_id"], ledger)

    write_parquet(genotype_pcs, outputs["genotype_pcs"])
    write_parquet(design, outputs["covariates"], plain=True)
    write_tsv(samples[["sample_id"]].join(design), outputs["table"])
    write_parquet(ledger.table(), outputs["ledger"])
