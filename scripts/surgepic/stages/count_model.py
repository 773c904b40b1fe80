"""What the count model needs to know of a whole cohort: its unit, and its ambient RNA."""

import logging
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from surgepic.blocks import blocks
from surgepic.count_model.exposure import Exposure, beta_unit, count_unit
from surgepic.eqtl.ambient import Eqtls, estimate_ambient, most_ambient
from surgepic.eqtl.cis import Analysis, scan_chromosome
from surgepic.eqtl.leads import lead_of
from surgepic.eqtl.scans import StandardScan
from surgepic.errors import Files, Settings
from surgepic.io.results import open_array, read_parquet, write_parquet, write_tsv
from surgepic.ledger import TESTED
from surgepic.pvalues import benjamini_hochberg
from surgepic.stages.scans import open_chromosome
from surgepic.threads import in_order
from surgepic.work.cohort import read_donors, read_sizes, read_state_covariates

CANDIDATES, MOST_EQTLS = 500, 250
EQTL_FDR = 0.05

log = logging.getLogger(__name__)


def describe_model(files: Files, outputs: Files, settings: Settings, *, threads: int = 1) -> None:
    """Write the one row of `model.tsv`. `files` has `variants` and `dosages` by chromosome."""
    row: dict[str, object] = {"model": "gaussian", "beta_unit": beta_unit(False)}
    if exposure := read_sizes(files["sizes"]):
        donors, counts = read_donors(files["samples"]), np.load(files["counts"], mmap_mode="r")
        covariates = read_state_covariates(files, len(donors))
        scan = StandardScan(donors, covariates, donor_effects=True, donor_df=True)
        if not settings["from_counts"]:
            exposure = replace(exposure, unit=count_unit(counts, exposure.sizes, scan.design.basis))
        row = {"model": "counts", "beta_unit": beta_unit(True), "count_unit": exposure.unit}
        if settings["ambient"] != "auto":
            row |= {"ambient": settings["ambient"]}
        elif scan.design.within_donor_df() > 0:
            row |= _ambient(files, settings, exposure, donors, covariates, threads)
        else:
            row |= {"ambient": 0.0}
    columns = ["model", "beta_unit", "count_unit", "ambient", "ambient_z", "ambient_genes"]
    table = pd.DataFrame([row], columns=columns).astype({"ambient_genes": "Int64"})
    write_parquet(table, outputs["model"])
    write_tsv(table, outputs["table"])


def _ambient(
    files: Files,
    settings: Settings,
    exposure: Exposure,
    donors: np.ndarray,
    covariates: np.ndarray,
    threads: int,
) -> dict[str, object]:
    """From the eQTLs of the genes whose level differs most within donors."""
    scan = StandardScan(donors, covariates, donor_effects=True, donor_df=True, exposure=exposure)
    basis, counts = scan.design.basis, open_array(files["counts"])
    expression = open_array(files["expression"])
    within = basis - pd.DataFrame(basis).groupby(donors).transform("mean").to_numpy()
    within = within.astype(expression.dtype)
    differences = np.concatenate(
        [np.linalg.norm(block @ within, axis=1) for block in blocks(expression, large=True)]
    )
    placed = read_parquet(files["genes"]).query("status == ''")["row"].to_numpy()
    rows = np.sort(placed[np.argsort(-differences[placed], kind="stable")[:CANDIDATES]])

    def leads_of(place: int) -> list[tuple[float, int, float, np.ndarray]]:
        own = {key: files[key][place] for key in ("variants", "dosages")}
        chromosome = open_chromosome({**files, **own}, settings["chromosomes"][place], counts=True)
        row_of, leads = chromosome.genes.set_index("gene_id")["row"], []
        analyses = [Analysis(scan, genes=rows, full_fits=False)]
        for tests in scan_chromosome(chromosome, analyses, cis_window=settings["cis_window"]):
            if tests.status == TESTED:
                lead = lead_of(tests, chromosome.positions)
                dosages = chromosome.dosages(slice(lead["variant_row"], lead["variant_row"] + 1))
                p = 10 ** lead["log10_p_gene"]
                leads.append((p, row_of[tests.gene_id], lead["beta"], dosages[0]))
        return leads

    leads = chain.from_iterable(in_order(leads_of, range(len(settings["chromosomes"])), threads))
    table = pd.DataFrame(leads, columns=["p", "row", "beta", "dosages"]).astype({"p": float})
    table = table[benjamini_hochberg(table["p"]) <= EQTL_FDR].nsmallest(MOST_EQTLS, "p")
    if table.empty:
        return {"ambient": 0.0, "ambient_genes": 0}
    eqtls = Eqtls(
        counts[table["row"].to_numpy()], np.stack(table["dosages"]), table["beta"].to_numpy()
    )
    most = most_ambient(counts[rows], expression[rows] @ basis @ basis.T, exposure)
    share, z = estimate_ambient(eqtls, exposure, donors, basis, most=most, threads=threads)
    log.info("Ambient RNA: %.3f (z = %.1f), where the quietest samples allow %.3f", share, z, most)
    return {"ambient": share, "ambient_z": z, "ambient_genes": len(table)}
