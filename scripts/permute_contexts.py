from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.seeds import generator
from surgepic.surge.fit import best_fit
from surgepic.surge.gaussian.ascent import Effort
from surgepic.surge.held_out import held_out_contexts
from surgepic.work.checkpoints import checkpoint_folder
from surgepic.work.contexts import Contexts, write_contexts
from surgepic.work.training import fold_checkpoints, read_fit, read_folds, read_training_data

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    files, params, run = snakemake.input, snakemake.params, snakemake.wildcards.run
    data, donor_order = read_training_data(files, params.settings, params.seed, run)
    gene_set, folds = read_folds(files, params.settings)
    fits = [read_fit(path) for path in files.fits]
    fit = fits[best_fit(fits)]
    sets = fit.contexts[None]
    if folds:
        with checkpoint_folder(snakemake.output.contexts, files, list(params)) as folder:
            sets = held_out_contexts(
                data,
                fit,
                folds.left_out,
                generator(params.seed, "surge folds", run),
                effort=Effort(params.settings["max_sweeps"], snakemake.threads),
                checkpoints=fold_checkpoints(folder, folds),
            )
    contexts = Contexts(fit.names, fit.contexts, sets, gene_set, donor_order)
    write_contexts(contexts, snakemake.output.contexts)
