"""Negative binomial mixed models, fitted by R's glmmTMB."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.support.needs import rscript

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


def fit_glmmtmb(donors, sizes, covariates, context, counts, dosages):
    """Genes x (standard, interaction) z-scores of one variant each, NaN where a fit fails."""
    columns = {"donor": donors, "size": sizes, "u": context}
    columns |= {f"x{k}": values for k, values in enumerate(covariates.T)}
    for gene, (values, genotypes) in enumerate(zip(counts, dosages, strict=True), start=1):
        columns |= {f"y{gene}": values, f"g{gene}": genotypes[donors]}
    with tempfile.TemporaryDirectory() as folder:
        program, table = Path(folder, "fit.R"), Path(folder, "samples.csv")
        program.write_text(PROGRAM)
        pd.DataFrame(columns).to_csv(table, index=False)
        done = subprocess.run([rscript("glmmTMB"), program, table], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return np.genfromtxt(done.stdout.splitlines())
