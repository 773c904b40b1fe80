from typing import TYPE_CHECKING

import pandas as pd

from surgepic.io.results import write_parquet, write_tsv
from surgepic.runtime import job
from surgepic.seeds import generator
from surgepic.surge import tables
from surgepic.surge.gaussian.ascent import Effort
from surgepic.surge.selection import select_contexts
from surgepic.work.checkpoints import checkpoint_folder
from surgepic.work.contexts import Contexts, write_contexts
from surgepic.work.training import (
    fold_checkpoints,
    read_fit,
    read_folds,
    read_training_data,
    write_fit,
)

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    files, output, params = snakemake.input, snakemake.output, snakemake.params
    data, donor_order = read_training_data(files, params.settings, params.seed, "real")
    gene_set, folds = read_folds(files, params.settings)
    fits = [read_fit(path) for path in files.fits]
    with checkpoint_folder(output.contexts, files, list(params)) as folder:
        selection = select_contexts(
            data,
            fits,
            folds,
            generator(params.seed, "surge folds", "real"),
            effort=Effort(params.settings["max_sweeps"], snakemake.threads),
            checkpoints=fold_checkpoints(folder, folds),
        )
    fit = selection.fit
    contexts = Contexts(fit.names, fit.contexts, selection.sets, gene_set, donor_order)
    write_contexts(contexts, output.contexts)
    write_fit(fit, output.fit)

    samples = pd.read_parquet(files.samples, columns=["sample_id", "donor_id"])
    pairs = pd.read_parquet(files.pairs)
    write_tsv(samples.join(tables.context_table(fit)), output.contexts_tsv)
    write_tsv(tables.variance_table(selection), output.variance)
    write_tsv(tables.training_table(pairs, folds, fit), output.pairs)
    write_tsv(tables.elbo_table(fits), output.elbo)
    write_parquet(tables.ledger_table(fits, selection), output.ledger)
