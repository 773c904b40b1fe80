"""Which model a table gets, what its unit and gaps change, and the covariates of cells."""

import numpy as np
import pandas as pd
import pytest
from anndata import read_h5ad

from surgepic.errors import InputError
from surgepic.io.results import read_tsv
from surgepic.stages.demo import write_plink
from tests.support.planted import Staged
from tests.support.study import table_cohort, write_small_study


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    study = write_small_study(folder, chromosomes=("22",), variants_per_gene=4, donors=40)
    write_plink(study.variants, study.donor_dosages, study.donor_ids, folder / "donors.bed")
    return folder


@pytest.fixture
def counts(source):
    return read_tsv(source / "counts.tsv").set_index("gene_id").astype(float)


@pytest.fixture
def run(source, tmp_path_factory):
    def run(values=None, **settings):
        folder = tmp_path_factory.mktemp("run")
        if values is not None:
            settings["expression"] = folder / "values.tsv"
            values.to_csv(settings["expression"], sep="\t", na_rep="NA")
        settings |= {"chromosomes": [22], "genotypes": source / "donors.bed"}
        return Staged(folder, table_cohort(source, **settings))

    return run


def per_million(counts):
    return counts / counts.sum() * 1e6


FORMS = {
    "counts": lambda counts: counts,
    "cpm": per_million,
    "small": lambda counts: counts / counts.max(axis=None),
    "log": lambda counts: np.log2(1 + counts).round(5),
    "centred": lambda counts: np.log2(1 + counts) - 3,
}


@pytest.mark.parametrize(
    ("form", "settings", "model"),
    [
        ("counts", {}, "counts"),
        ("cpm", {}, "counts"),
        ("small", {}, "gaussian"),
        ("small", {"scale": "linear"}, "counts"),
        ("log", {}, "gaussian"),
        ("log", {"scale": "log2p1"}, "counts"),
        ("log", {"scale": "log2p1", "model": "gaussian"}, "gaussian"),
        ("centred", {}, "gaussian"),
        ("counts", {"scale": "other"}, "gaussian"),
        ("counts", {"model": "gaussian"}, "gaussian"),
        ("counts", {"normalise": False}, "gaussian"),
        ("counts", {"normalise": False, "model": "counts"}, "counts"),
        ("counts", {"method": "published"}, "gaussian"),
        ("counts", {"method": "published", "model": "auto"}, "gaussian"),
        ("counts", {"method": "published", "model": "counts"}, "counts"),
    ],
)
def test_the_model_that_a_table_gets(run, counts, form, settings, model):
    found = run(FORMS[form](counts), ambient=0, **settings)
    unit = {"counts": "log_fold_change", "gaussian": "sd"}[model]
    assert found.model[["model", "beta_unit"]].tolist() == [model, unit]
    assert set(found.eqtls.query("status == 'tested'")["beta_unit"]) == {unit}


@pytest.mark.parametrize(
    ("form", "settings", "message"),
    [
        ("log", {"model": "counts"}, "Set `scale` to linear or log2p1"),
        ("centred", {"model": "counts"}, "`model: counts` needs counts"),
        ("counts", {"model": "counts", "scale": "other"}, "`model: counts` needs counts"),
        ("centred", {"scale": "linear"}, "from -3 to .* `scale` linear"),
        ("centred", {"scale": "log2p1"}, "from -3 to .* `scale` log2p1"),
        ("counts", {"scale": "log2p1"}, "cannot be on the `scale` log2p1"),
    ],
)
def test_values_that_contradict_the_settings(run, counts, form, settings, message):
    with pytest.raises(InputError, match=f"values.tsv: .*{message}"):
        run(FORMS[form](counts), **settings)


def test_log2p1_gives_the_results_of_the_counts(run, counts):
    logged = run(FORMS["log"](counts), scale="log2p1")
    pd.testing.assert_frame_equal(logged.eqtls, run(counts).eqtls, check_exact=True)


@pytest.mark.parametrize("form", ["unrounded", "whole when multiplied", "gaps in every gene"])
def test_the_unit_of_a_table_changes_nothing(run, counts, form):
    cpm = per_million(counts) / 100
    if form == "gaps in every gene":
        cpm = cpm.mask(np.eye(*cpm.shape, dtype=bool))
    larger = cpm * 1000
    if form == "whole when multiplied":
        larger = larger.round()
        cpm = larger / 1000
    one, other = run(cpm), run(larger)
    assert other.model["count_unit"] == pytest.approx(1000 * one.model["count_unit"], rel=1e-4)
    assert other.model["ambient"] == pytest.approx(one.model["ambient"], abs=1e-4)
    pd.testing.assert_frame_equal(one.eqtls, other.eqtls, rtol=1e-3, atol=1e-5)


def test_missing_counts_are_not_zeros(run, counts):
    patchy = np.arange(counts.shape[1]) < counts.shape[1] / 2
    gaps = np.random.default_rng(1).random(counts.shape) < 0.2 * patchy
    gaps[0], gaps[1, ::2] = True, True
    # The ambient share is held, as so few genes estimate it only roughly.
    whole, holed = (
        run(values, outlier_z=100, ambient=0.035) for values in (counts, counts.mask(gaps))
    )
    assert holed.eqtls["status"][:2].str.startswith("missing").all()
    assert np.isnan(np.load(holed.files["counts"])).sum() == gaps[2:].sum()
    sizes = [pd.read_parquet(found.files["sizes"])["size_factor"] for found in (whole, holed)]
    shifts = np.log(sizes[1] / sizes[0])
    assert shifts[patchy].mean() == pytest.approx(shifts[~patchy].mean(), abs=0.03)  # zeros: -0.2
    both = whole.eqtls.merge(holed.eqtls, on=["gene_id", "variant_id"]).query("fdr_x < 0.05")
    assert len(both) > 20
    assert (both["beta_y"] / both["beta_x"]).median() == pytest.approx(1, abs=0.05)
    assert (both["se_y"] / both["se_x"]).median() == pytest.approx(1.05, abs=0.1)


@pytest.mark.parametrize("settings", [{}, {"covariate_columns": ["pool"]}, {"model": "gaussian"}])
def test_batch_shares_are_covariates_of_counts(run, source, tmp_path, settings):
    cells = read_h5ad(source / "cells.h5ad")
    cells.obs.loc[cells.obs_names[:30], "pool"] = "pool2"  # their donor's others are in pool1
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    own = {"batch": "pool", "pseudocell": "cell_type", "donor_blocks": 1, "min_cells_per_donor": 5}
    found = run(expression=path, samples=None, outlier_z=100, **own | settings)
    design = pd.read_parquet(found.files["covariates"]).filter(like="pool")
    if "model" in settings:
        assert design.empty
        return
    used = pd.read_parquet(found.folder / "prepared/cells").join(
        cells.obs["pool"].astype(str), on="cell_id"
    )
    pools = used.pivot_table("size_factor", "sample_id", "pool", "sum", fill_value=0)
    shares = pools.div(pools.sum(axis=1), axis=0).iloc[:, 1:]
    assert shares["pool2"].between(0.05, 0.95).any()
    assert list(design) == ["pool=pool2", "pool=pool3", "pool=pool4"]
    np.testing.assert_allclose(design, (shares - shares.mean()) / shares.std(ddof=0), atol=1e-4)
