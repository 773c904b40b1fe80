"""The count model against a negative binomial mixed model, on eQTLs planted in real counts."""

import os

import numpy as np
import pandas as pd
import pytest

from surgepic.eqtl.scans import InteractionScan, StandardScan
from surgepic.work.cohort import read_covariate_matrix, read_donors, read_sizes
from surgepic.work.dosages import open_dosages
from tests.support.eqtl import run_test, standardise
from tests.support.glmmtmb import fit_glmmtmb
from tests.support.planted import SOURCES, Planting, Staged, plant

GENES = int(os.environ.get("SURGEPIC_GLMMTMB_GENES", 20))


@pytest.mark.parametrize("source", SOURCES)
def test_z_agrees_with_glmmtmb(tmp_path, source):
    rng = np.random.default_rng(1)
    config, _ = plant(tmp_path, source, Planting(interacting=0.5), rng)
    cohort = Staged(tmp_path, config | {"ambient": 0})
    files, genes = cohort.files, cohort.eqtls.dropna(subset="p").sample(GENES, random_state=rng)
    rows = pd.read_parquet(files["genes"]).set_index("gene_id")["row"][genes["gene_id"]]
    counts = np.load(files["counts"])[rows]
    dosages = open_dosages(files["dosages"]).rows(genes["variant_row"].to_numpy(int))
    donors, exposure = read_donors(files["samples"]), read_sizes(files["sizes"])
    covariates = read_covariate_matrix(files["covariates"], len(donors))
    types = pd.read_parquet(files["samples"])["cell_type"]
    context = standardise((types == types.mode()[0]).to_numpy(float))

    options = {"donor_effects": True, "exposure": exposure}
    scans = (
        StandardScan(donors, covariates, donor_df=True, **options),
        InteractionScan(donors, covariates, context[:, None], donor_slopes=True, **options),
    )
    theirs = fit_glmmtmb(donors, exposure.sizes, covariates, context, counts, dosages)
    for term, (scan, reference) in enumerate(zip(scans, theirs.T, strict=True)):
        pairs = zip(counts, dosages, strict=True)
        ours = np.array([run_test(scan, y, g[None]).statistic[0, term] for y, g in pairs])
        both = np.isfinite(ours + reference)
        r, slope = (
            np.corrcoef(ours[both], reference[both])[0, 1],
            np.polyfit(reference[both], ours[both], 1)[0],
        )
        print(f"{source}, term {term}: r = {r:.3f} and slope {slope:.3f} in {both.sum()} genes")
        assert both.mean() > 0.7
        assert r >= 0.98
        assert 0.9 <= slope <= 1.1
