from typing import TYPE_CHECKING

from surgepic.runtime import job
from surgepic.seeds import generator
from surgepic.surge.fit import fit_contexts, refit
from surgepic.surge.gaussian.ascent import Effort
from surgepic.work.checkpoints import CheckpointFile, checkpoint_folder
from surgepic.work.training import read_fit, read_training_data, write_fit

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    files, params, settings = snakemake.input, snakemake.params, snakemake.params.settings
    run = snakemake.wildcards.get("run", "real")
    data, _ = read_training_data(files, settings, params.seed, run)
    rng = generator(params.seed, "surge", run, snakemake.wildcards.start)
    effort = Effort(settings["max_sweeps"], snakemake.threads)
    with checkpoint_folder(snakemake.output.fit, files, list(params)) as folder:
        checkpoint = CheckpointFile(folder / "fit.npz")
        if run == "real":
            fit = fit_contexts(
                data,
                rng,
                max_contexts=settings["max_contexts"],
                min_pve=settings["min_pve"],
                effort=effort,
                checkpoint=checkpoint,
            )
        else:
            real = read_fit(files.real)
            fit = refit(data, real, rng, effort=effort, checkpoint=checkpoint)
        write_fit(fit, snakemake.output.fit)
