"""Negative binomial mixed models, fitted by R's glmmTMB."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.support.needs import rscript
from tests.support.peer_runs import CORES, at_once

PROGRAM = """
suppressMessages(library(glmmTMB))
samples <- read.csv(commandArgs(TRUE)[1])
x <- paste(grep("^x", names(samples), value = TRUE), collapse = " + ")
z_of <- function(terms, name) {
  model <- suppressWarnings(glmmTMB(
    as.formula(paste("y ~ offset(log(size)) +", x, "+", terms)), samples, family = nbinom2
  ))
  suppressWarnings(coef(summary(model))$cond[name, "z value"])
}
for (gene in seq_along(grep("^y[0-9]", names(samples)))) {
  samples$y <- samples[[paste0("y", gene)]]
  samples$g <- samples[[paste0("g", gene)]]
  main <- z_of("g + (1 | donor)", "g")
  cat(main, z_of("g * u + (1 | donor) + (0 + u | donor)", "g:u"), "\\n")
}
"""
SLOPES_PROGRAM = """
suppressMessages(library(glmmTMB))
samples <- read.csv("samples.csv")
x <- grep("^x", names(samples), value = TRUE)
u <- grep("^u", names(samples), value = TRUE)
terms <- c("offset(log(size))", x, "g", u, paste0("g:", u), "(1 | donor)")
terms <- c(terms, paste0("(0 + ", u, " | donor)"))
for (pair in commandArgs(TRUE)) {
  samples$y <- samples[[paste0("y", pair)]]
  samples$g <- samples[[paste0("g", pair)]]
  model <- glmmTMB(reformulate(terms, "y"), samples, family = nbinom2)
  writeLines(format(coef(summary(model))$cond[paste0("g:", u), "z value"]), paste0("z", pair))
}
"""


def sample_table(donors, sizes, covariates, contexts, counts, dosages):
    """`contexts` maps names to columns. Pairs are numbered from 1."""
    columns = {"donor": donors, "size": sizes} | contexts
    columns |= {f"x{k}": values for k, values in enumerate(covariates.T)}
    for gene, (values, genotypes) in enumerate(zip(counts, dosages, strict=True), start=1):
        columns |= {f"y{gene}": values, f"g{gene}": genotypes[donors]}
    return pd.DataFrame(columns)


def fit_glmmtmb(donors, sizes, covariates, context, counts, dosages):
    """Genes x (standard, interaction) z-scores of one variant each, NaN where a fit fails."""
    samples = sample_table(donors, sizes, covariates, {"u": context}, counts, dosages)
    with tempfile.TemporaryDirectory() as folder:
        program, table = Path(folder, "fit.R"), Path(folder, "samples.csv")
        program.write_text(PROGRAM)
        samples.to_csv(table, index=False)
        done = subprocess.run([rscript("glmmTMB"), program, table], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return np.genfromtxt(done.stdout.splitlines())


def time_donor_slopes(folder, donors, sizes, covariates, contexts, counts, dosages):
    """The seconds for all pairs, one fit a core at once, and pairs x contexts z-scores."""
    named = {f"u{k}": values for k, values in enumerate(contexts.T)}
    samples = sample_table(donors, sizes, covariates, named, counts, dosages)
    samples.to_csv(folder / "samples.csv", index=False)
    (folder / "fit.R").write_text(SLOPES_PROGRAM)
    pairs, command = range(1, len(counts) + 1), [rscript("glmmTMB"), "fit.R"]
    seconds = at_once(folder, [[*command, *pairs[core::CORES]] for core in range(CORES)])
    return seconds, np.array([np.genfromtxt(folder / f"z{pair}") for pair in pairs])
