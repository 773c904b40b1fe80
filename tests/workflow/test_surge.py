import numpy as np
import pandas as pd

from surgepic.io.results import read_tsv
from surgepic.work.contexts import read_contexts


def table(demo, name):
    return read_tsv(demo / f"results/cohorts/demo/surge/{name}.tsv")


def contexts(demo, run):
    return read_contexts(demo / f"results/work/cohorts/demo/contexts/surge/{run}.npz")


def test_the_tables_show_the_best_seeds_contexts(demo):
    real, elbo = contexts(demo, "real"), table(demo, "elbo")
    assert table(demo, "variance")["context"].tolist() == real.names != []
    np.testing.assert_allclose(table(demo, "contexts")[real.names], real.contexts, atol=1e-8)
    assert elbo.groupby("seed")["elbo"].diff().min() >= 0
    assert elbo.loc[elbo["best"], "elbo"].max() == elbo["elbo"].max()
    assert not list(demo.rglob("*.checkpoints"))


def test_a_training_gene_is_tested_against_the_set_that_left_it_out(demo):
    pairs, real = table(demo, "training_pairs"), contexts(demo, "real")
    genes = pd.read_parquet(demo / "results/work/cohorts/demo/genes.parquet").set_index("gene_id")
    assert pairs["variant_id"].is_unique and pairs["gene_id"].is_unique
    assert (real.gene_set[genes.loc[pairs["gene_id"], "row"]] + 1).tolist() == list(pairs["fold"])
    assert len(real.context_sets) == pairs["fold"].nunique() == 5


def test_the_permuted_run_has_the_same_form(demo):
    real, permuted = contexts(demo, "real"), contexts(demo, "permutation_1")
    assert permuted.context_sets.shape == real.context_sets.shape
    assert permuted.gene_set.tolist() == real.gene_set.tolist()
    assert permuted.donor_order.tolist() != sorted(permuted.donor_order) == list(real.donor_order)
