"""Standard eQTLs of GEUVADIS chromosome 22, through the workflow."""

import numpy as np
import pandas as pd
import pysam
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

from surgepic.io.results import read_tsv
from tests.support import geuvadis
from tests.support.workflow import run_workflow

WINDOW = 100_000


def test_statistics_equal_statsmodels_and_leads_equal_qtltools(tmp_path):
    geuvadis.unpack(tmp_path)
    run_workflow(tmp_path, geuvadis.config(tmp_path, WINDOW), "eqtl", cores=1)
    check_results(tmp_path)


def check_results(folder):
    results = folder / "results/cohorts/geuvadis/eqtl"
    genes = read_tsv(results / "genes.tsv").query("status == 'tested'").set_index("gene_id")
    pairs = pd.read_parquet(results / "pairs/22.parquet")
    assert len(genes) > 590
    assert len(read_tsv(results / "../samples.tsv")) == 358
    strongest = genes.nsmallest(20, "log10_p").reset_index()
    check_against_statsmodels(folder, pd.concat([strongest, pairs.sample(20, random_state=1)]))

    columns = {0: "gene_id", 7: "variant_id", 11: "p"}
    theirs = pd.read_csv(
        geuvadis.run_qtltools(folder, WINDOW), sep=" ", header=None, usecols=columns
    )
    both = pairs.merge(theirs.rename(columns=columns), on=["gene_id", "variant_id"])
    assert len(both) > 0.98 * len(pairs)
    # QTLtools takes the covariates out of expression only, so its p-values are not the same.
    best = both.loc[both.groupby("gene_id")["p_y"].idxmin()].set_index("gene_id")
    same = np.isclose(best["log10_p"], genes["log10_p"][best.index], rtol=1e-6)
    found = genes["fdr"][best.index] <= 0.05
    print(f"Same lead: {same.mean():.3f} of {len(same)}, {same[found].mean():.3f} of {found.sum()}")
    assert same[found].mean() > 0.7
    assert np.corrcoef(both["log10_p"], np.log10(both["p_y"]))[0, 1] > 0.98


def check_against_statsmodels(folder, pairs):
    expression = pd.read_csv(folder / geuvadis.EXPRESSION, sep="\t", index_col=3).iloc[:, 5:]
    covariates = pd.read_csv(folder / geuvadis.COVARIATES, sep=r"\s+", index_col=0)
    people = sorted(expression.columns)
    expression = expression[people]
    covariates = pd.get_dummies(
        covariates[people].T.apply(as_numbers), drop_first=True, dtype=float
    )
    related = pd.read_parquet(folder / "results/work/cohorts/geuvadis/kinship.parquet")
    assert 0 < len(related) < 10
    with pysam.VariantFile(str(folder / geuvadis.GENOTYPES)) as vcf:
        for pair in pairs.itertuples():
            near = vcf.fetch("chr22", int(pair.pos) - 1, int(pair.pos))
            record = next(one for one in near if one.id == pair.variant_id)
            counted = record.alleles.index(pair.effect_allele)
            dosage = [record.samples[person]["GT"].count(counted) for person in people]
            values = expression.loc[pair.gene_id].to_numpy(float)
            design = sm.add_constant(np.c_[covariates, dosage])
            values = (values - values.mean()) / values.std()
            fit, e = sm.OLS(values, design).fit(), sm.OLS(values, design[:, :-1]).fit().resid
            shared = 4 * related["excess"] @ (e[related["donor"]] * e[related["other"]])
            inflation = 1 + max(shared, 0) / (e @ e)
            se = fit.bse[-1] * np.sqrt(inflation)
            p = 2 * stats.t.sf(abs(fit.params[-1]) / se, fit.df_resid / inflation)
            expected = fit.params[-1], se, p
            assert_allclose([pair.beta, pair.se, pair.p], expected, rtol=1e-6)


def as_numbers(column):
    numbers = pd.to_numeric(column, errors="coerce")
    return numbers if numbers.notna().all() else column
