"""Agreement with the outputs of the EPIC authors' R package."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from surgepic.epic.authors_regression import authors_regression
from surgepic.epic.gene_model import gene_model
from surgepic.epic.poet import poet
from tests.support.epic_expected import RUNS, expected, gene_results, prepared_run, tissues

TOLERANCE = 1e-8


def test_poet():
    _, variants, dosages, _ = prepared_run(False)
    theirs = expected("expected_poet_window1.tsv.gz", index_col=0)
    ours, constant = poet(dosages[variants.index.get_indexer(theirs.index)])
    assert constant == 1.5
    assert_allclose(ours, theirs, rtol=0, atol=TOLERANCE)


@pytest.mark.parametrize("run", RUNS)
def test_gene_statistics(run):
    ours, theirs = gene_results(run)[0], expected(f"expected_genes_{run}.tsv")
    assert ours["gene_id"].tolist() == theirs["gene"].tolist()
    assert ours["df"].tolist() == theirs["df"].tolist()
    assert_allclose(ours["chisq"], theirs["chisq"], rtol=TOLERANCE)
    assert_allclose(10 ** ours["log10_p"], theirs["p"], rtol=TOLERANCE, atol=1e-305)


def test_burden():
    genes, variants, _, prepared = prepared_run(True)
    ours, theirs = gene_results("joint")[0].dropna(), expected("expected_burden.tsv")
    assert genes["gene_id"][list(prepared.rare)].tolist() == theirs["gene"].tolist()[-len(ours) :]
    theirs = theirs.set_index("gene").loc[ours["gene_id"]]
    statistics = [test.z(variants["z"].to_numpy()) for test in prepared.rare.values()]
    assert ours["n_snps_rare"].tolist() == theirs["n_rare"].tolist()
    assert_allclose(statistics, theirs["T"], rtol=TOLERANCE)
    assert_allclose(10 ** ours["log10_p_rare"], theirs["p"], rtol=TOLERANCE)


@pytest.mark.parametrize("run", ["common", "joint"])
def test_gene_correlations(run):
    ours = gene_results(run)[1].query("test == 'joint' and correlation != 0")
    theirs = expected(f"expected_gene_corr_{run}.tsv")
    both = ours.merge(theirs, "outer", left_on=["gene_1", "gene_2"], right_on=["gene1", "gene2"])
    assert len(both) == len(theirs) == len(ours)
    assert_allclose(both["correlation"], both["corr"], rtol=0, atol=TOLERANCE)


@pytest.mark.parametrize("run", RUNS)
def test_tissues(run):
    genes, correlation = gene_results(run)
    model = gene_model(genes, correlation, adjusted=False)
    genes = genes.iloc[model.rows]
    expression, average = tissues(genes)
    ours = authors_regression(model, expression.to_numpy(), average)
    theirs = expected(f"expected_tissues_{run}.tsv", index_col=0).loc[expression.columns]
    assert_allclose(10**ours.log10_p, theirs["p"], rtol=TOLERANCE)
    names = np.array(genes["gene_id"])
    assert [",".join(names[rows]) for rows in ours.dropped] == theirs["dropped"].fillna("").tolist()
