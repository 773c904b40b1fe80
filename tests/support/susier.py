"""Debian's susieR, and the loci on which it is compared."""

import subprocess

import numpy as np
import pandas as pd

from surgepic.genome.susie import fine_map
from surgepic.matrices import unit_rows
from tests.support.needs import rscript, shared

N3 = """
data(N3finemapping, package = "susieR")
write.table(cbind(N3finemapping$Y, N3finemapping$X), "n3.txt", row.names = FALSE, col.names = FALSE)
"""
# Each file starts with the response. Without `refine`, all settings are susieR's defaults.
FIT = """
library(susieR)
set.seed(1)
refine <- as.logical(commandArgs(TRUE)[1])
for (name in commandArgs(TRUE)[-1]) {
    data <- as.matrix(read.table(name))
    took <- system.time(
        fit <- susie(data[, -1], data[, 1], refine = refine, check_null_threshold = 0.01 * refine)
    )[["elapsed"]]
    sets <- sapply(fit$sets$cs, paste, collapse = " ")
    writeLines(c(took, paste(fit$pip, collapse = " "), unlist(sets)), paste0(name, ".out"))
}
"""


def peer_loci(folder):
    """By name: people x variants, and a response."""
    subprocess.run([rscript("susieR"), "-e", N3], cwd=folder, check=True, capture_output=True)
    n3 = np.loadtxt(folder / "n3.txt")
    ctla4 = pd.read_csv(shared("data/onek1k/CTLA4_dosages.tsv.gz"), sep="\t")
    return {
        "N3finemapping 1": (n3[:, 2:], n3[:, 0]),
        "N3finemapping 2": (n3[:, 2:], n3[:, 1]),
        "CTLA4": (ctla4.filter(like="chr2_").to_numpy(float), ctla4["ctla4"].to_numpy()),
    }


def our_fit(dosages, response):
    variants, y = unit_rows(dosages.T), response - response.mean()
    return fine_map(variants, variants @ y, squares=y @ y, n=len(y))


def susier_fits(folder, loci, *, refine):
    """For each locus, the seconds, the PIPs and the sets of variants."""
    names = [f"locus_{number}.txt" for number in range(len(loci))]
    for name, (dosages, response) in zip(names, loci, strict=True):
        np.savetxt(folder / name, np.column_stack([response, dosages]), "%.12g")
    (folder / "fit.R").write_text(FIT)
    command = [rscript("susieR"), "fit.R", str(refine), *names]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    for name in names:
        took, pip, *sets = (folder / f"{name}.out").read_text().splitlines()
        members = {frozenset(int(n) - 1 for n in line.split()) for line in sets}
        yield float(took), np.array(pip.split(), float), members
