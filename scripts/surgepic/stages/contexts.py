"""Learning a cohort's contexts. The run `real` and each permuted run take the same steps."""

from dataclasses import replace

import numpy as np
import pandas as pd

from surgepic.errors import FilePath, Files, Settings
from surgepic.io.results import open_array, read_parquet, write_array, write_parquet, write_tsv
from surgepic.ledger import Ledger
from surgepic.seeds import generator
from surgepic.surge import tables
from surgepic.surge.climb import Effort
from surgepic.surge.data import TrainingData, prepare
from surgepic.surge.fit import fit_contexts, refit
from surgepic.surge.folds import Folds, split_genome
from surgepic.surge.pairs import choose_pairs
from surgepic.surge.programmes import find_programmes
from surgepic.surge.selection import select_contexts
from surgepic.surge.weighted.training import weigh
from surgepic.work.checkpoints import CheckpointFile, checkpoint_folder
from surgepic.work.cohort import (
    read_covariate_matrix,
    read_donors,
    read_exposure,
    read_scaled,
    read_state_covariates,
)
from surgepic.work.contexts import Contexts, draw_donor_order, write_contexts
from surgepic.work.training import (
    read_fit,
    read_programmes,
    write_fit,
    write_programmes,
    write_training_expression,
    write_training_genotypes,
)


def gather_training(files: Files, outputs: Files, settings: Settings, *, threads: int = 1) -> None:
    ledger = Ledger()
    options = {"fdr": settings["training_fdr"], "most": settings["training_pairs"]}
    pairs = choose_pairs(read_parquet(files["eqtls"]), **options, ledger=ledger)
    write_training(pairs, files, outputs, settings, threads)
    write_parquet(ledger.table(), outputs["ledger"])


def write_training(
    pairs: pd.DataFrame, files: Files, outputs: Files, settings: Settings, threads: int = 1
) -> None:
    """The pairs' data as samples x pairs. The weights are empty under the Gaussian model."""
    write_training_genotypes(pairs, files, outputs, settings["chromosomes"])
    _write_programmes({**files, "pairs": outputs["pairs"]}, outputs["programmes"], settings)
    rows = read_parquet(files["genes"]).set_index("gene_id").loc[pairs["gene_id"], "row"]
    if not (exposure := read_exposure(files)):
        write_training_expression(files["expression"], rows.to_numpy(), outputs["expression"])
        write_array(np.empty((0, 0)), outputs["weights"])
        return
    donors = read_donors(files["samples"])
    counts, covariates = open_array(files["counts"]), read_state_covariates(files, len(donors))
    dosages = np.load(outputs["dosages"])
    response, weights = weigh(
        counts, rows.to_numpy(), exposure, donors, covariates, dosages, threads
    )
    write_array(response, outputs["expression"])
    write_array(weights, outputs["weights"])


def fit_start(
    files: Files,
    output: FilePath,
    settings: Settings,
    *,
    seed: int,
    run: str,
    start: object,
    threads: int = 1,
    code: str = "",
) -> None:
    """Fit from one random start. A permuted run keeps the size of the fit in `files["real"]`."""
    data, _ = _training_data(files, settings, seed, run)
    rng, effort = generator(seed, "surge", run, start), Effort(settings["max_sweeps"], threads)
    with checkpoint_folder(output, files, [settings, seed, code]) as folder:
        checkpoint = CheckpointFile(folder / "fit.npz")
        if run == "real":
            limits = {key: settings[key] for key in ("max_contexts", "min_pve")}
            fit = fit_contexts(data, rng, **limits, effort=effort, checkpoint=checkpoint)
        else:
            fit = refit(data, read_fit(files["real"]), rng, effort=effort, checkpoint=checkpoint)
        write_fit(fit, output)


def choose_contexts(
    files: Files,
    outputs: Files,
    settings: Settings,
    *,
    seed: int,
    run: str,
    threads: int = 1,
    code: str = "",
) -> None:
    """From the starts' fits to the contexts that genes are tested against, and their tables."""
    data, donor_order = _training_data(files, settings, seed, run)
    gene_set, folds = _folds(files, settings)
    signature_genes, programmes, by_fold = read_programmes(files["programmes"])
    folds = folds and replace(folds, programmes=by_fold)
    fits = [read_fit(path) for path in files["fits"]]
    with checkpoint_folder(outputs["contexts"], files, [settings, seed, code]) as folder:
        count = len(folds.left_out) if folds else 0
        selection = select_contexts(
            data,
            fits,
            folds,
            generator(seed, "surge folds", run),
            effort=Effort(settings["max_sweeps"], threads),
            checkpoints=[CheckpointFile(folder / f"fold_{n + 1}.npz") for n in range(count)],
            keep_all=run != "real",
            rotate=settings["rotate"],
        )
    fit = selection.fit
    contexts = Contexts(fit.names, fit.contexts, selection.sets, gene_set, donor_order)
    write_contexts(contexts, outputs["contexts"])
    if run == "real":
        samples = read_parquet(files["samples"], columns=["sample_id", "donor_id"])
        pairs = read_parquet(files["pairs"])
        write_fit(fit, outputs["fit"])
        write_tsv(samples.join(tables.context_table(fit)), outputs["contexts_tsv"])
        signatures, shown = programmes.signatures(fit.contexts)
        write_tsv(tables.variance_table(selection, shown), outputs["variance"])
        signatures = signature_genes.join(pd.DataFrame(signatures, columns=fit.names))
        write_tsv(signatures if fit.names else signatures.head(0), outputs["signatures"])
        write_tsv(tables.training_table(pairs, folds, fit), outputs["pairs"])
        write_tsv(tables.elbo_table(fits), outputs["elbo"])
        write_parquet(tables.ledger_table(fits, selection), outputs["ledger"])


def _training_data(
    files: Files, settings: Settings, seed: int, run: str
) -> tuple[TrainingData, np.ndarray]:
    """A run's data and donor order, from the covariates and what `write_training` made."""
    donors, dosages = np.load(files["donors"]), np.load(files["dosages"])
    donor_order = draw_donor_order(seed, run, len(dosages))
    weights = np.load(files["weights"], mmap_mode="r")
    is_counts = len(weights) > 0
    scores = read_programmes(files["programmes"])[1].scores
    data = prepare(
        np.load(files["expression"], mmap_mode="r"),
        dosages,
        donors,
        None if is_counts else read_covariate_matrix(files["covariates"], len(donors)),
        weights=weights if is_counts else None,
        programmes=scores if settings["informed_contexts"] else None,
        donor_effects=settings["donor_effects"],
        ratio_scaling=settings["ratio_scaling"] and not is_counts,
        donor_order=donor_order,
    )
    return data, donor_order


def _write_programmes(files: Files, output: FilePath, settings: Settings) -> None:
    """A held-out fit's programmes leave out the fold's genes, whose noise they would carry."""
    (genes, scaled), donors = read_scaled(files), read_donors(files["samples"])
    of_rows, folds = _folds(files, settings)
    of_genes = np.where(genes["status"] == "", of_rows[genes["row"]], -1)
    count = len(folds.left_out) if folds and settings["informed_contexts"] else 0
    by_fold = [find_programmes(scaled, donors, of_genes != fold).scores for fold in range(count)]
    write_programmes(genes, find_programmes(scaled, donors), by_fold, output)


def _folds(files: Files, settings: Settings) -> tuple[np.ndarray, Folds | None]:
    """Each expression row's fold, and the pairs' folds unless `held_out` is off."""
    genes = read_parquet(files["genes"]).query("row >= 0").sort_values("row")
    of_genes = np.zeros(len(genes), dtype=int)
    if not settings["held_out"]:
        return of_genes, None
    placed = (genes["status"] == "").to_numpy()
    genes = genes[placed]
    of_genes[placed], folds = split_genome(
        genes["chrom"].to_numpy(dtype=str),
        genes["tss"].to_numpy(dtype=int),
        pd.Index(genes["gene_id"]).get_indexer(read_parquet(files["pairs"])["gene_id"]),
        count=settings["folds"],
        window=settings["cis_window"],
    )
    return of_genes, folds
