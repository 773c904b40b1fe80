"""Hits in a second cohort, whose files count other alleles and lack some genes."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import zscore

from surgepic.eqtl.replication import NO_GENE, UNMATCHED
from surgepic.errors import InputError
from surgepic.genome.matching import Outcome
from surgepic.io.results import read_tsv, write_tsv
from surgepic.ledger import TESTED
from surgepic.stages.replication import NOT_SHOWN, replicate
from tests.support.chains import Block, write_chain
from tests.support.stages import StagedCohort, named

GENES, DONORS = 60, 300


@pytest.fixture
def run(tmp_path):
    """The first 30 genes interact, as their hits say. Even ones count the other allele."""
    rng = np.random.default_rng(1)
    state, loadings = rng.normal(size=DONORS), rng.normal(0, 1, GENES)
    dosages = rng.binomial(2, 0.3, (GENES, 1, DONORS)).astype(float)
    effects = 0.5 * (np.arange(GENES) < 30)
    values = (loadings[:, None] + effects[:, None] * (dosages[:, 0] - 0.6)) * state
    values = zscore(values + rng.normal(size=values.shape), axis=1)
    cohort = StagedCohort(tmp_path, values, dosages, np.arange(DONORS), np.empty((DONORS, 0)))
    genes, variants = (pd.read_parquet(cohort.files[name]) for name in ("genes", "variants"))
    variants = variants.assign(variant_id="rs" + variants["pos"].astype(str))
    variants.to_parquet(cohort.files["variants"])

    hits = (
        variants.iloc[genes["variant_row"]]
        .reset_index(drop=True)
        .join(genes[["gene_id", "symbol"]])
    )
    hits = hits.assign(kind="surge", context="context_1", status=TESTED, efdr=0.01, beta_unit="sd")
    hits = hits.assign(beta=np.resize([-0.4, 0.4], GENES), se=0.1)
    hits.loc[::2, ["effect_allele", "other_allele"]] = ["G", "A"]
    signatures = genes[["gene_id", "symbol"]].assign(context_1=loadings, context_2=loadings[::-1])
    files = cohort.files | named(tmp_path, "signatures variance hits")
    files |= {f"own_{key}": files[key] for key in ("samples", "genes", "scaled", "expression")}
    files |= {key: [files[key]] for key in ("variants", "dosages")}
    files["own_variants"] = [tmp_path / "own_variants"]
    write_tsv(signatures, files["signatures"])
    shown = pd.DataFrame({"context": ["context_1", "context_2"], "expression_r2": [1, 0.1]})
    write_tsv(shown, files["variance"])

    def run(change=lambda hits: hits, own=lambda variants: variants, chains=(), **other):
        own(variants).to_parquet(*files["own_variants"])
        change(hits.copy()).to_parquet(files["hits"])
        outputs = named(tmp_path / "out", "hits summary contexts")
        replicate(
            files | dict(chains),
            outputs,
            cohort.settings,
            cohort.settings | other,
            names=("a", "b"),
        )
        return [read_tsv(path) for path in outputs.values()]

    run.arrays = values, dosages[:, 0], loadings, state
    return run


def test_true_hits_keep_their_sign_and_null_ones_do_so_by_chance(run):
    hits, summary, contexts = run()
    assert np.corrcoef(contexts["context_1"], run.arrays[3])[0, 1] > 0.95
    replicates = (hits["beta"] * hits["beta_replication"] > 0) & (hits["p_replication"] < 0.05)
    assert replicates[:30].all() and replicates[30:].sum() <= 3
    assert summary["share_replicated"][0] == pytest.approx(replicates.mean())
    assert 0.65 < summary["sign_agreement"][0] < 0.85
    assert summary["shared_donors"][0] == DONORS
    assert summary["relative_spread"][0] == pytest.approx(1)


def test_a_result_is_the_regression_on_the_signature_without_the_gene(run):
    values, dosages, loadings, _ = run.arrays
    context = zscore(np.delete(values, 2, 0).T @ np.delete(loadings, 2))
    columns = sm.add_constant(np.column_stack([context, dosages[2], context * dosages[2]]))
    fit, found = sm.OLS(values[2], columns).fit(), run(donor_slopes=False)[0].iloc[2]
    assert found["beta_replication"] == pytest.approx(-fit.params[-1], rel=1e-4)
    assert found["p_replication"] == pytest.approx(fit.pvalues[-1], rel=1e-3)


def test_every_hit_keeps_its_row_and_says_why_it_was_not_tested(run):
    def change(hits):
        hits.loc[0, "gene_id"] = "other"
        hits.loc[1, ["variant_id", "pos"]] = ["rs0", 7]
        hits.loc[2, "effect_allele"] = "GT"
        hits.loc[3, "context"] = "context_2"
        hits.loc[4:, "efdr"] = 0.2
        return hits

    hits, summary, contexts = run(change)
    reasons = [UNMATCHED[Outcome.ABSENT], UNMATCHED[Outcome.OTHER_ALLELES]]
    assert hits["status"].tolist() == [NO_GENE, *reasons, NOT_SHOWN]
    assert summary[["n_hits", "n_tested"]].to_numpy().tolist() == [[3, 0], [1, 0]]
    assert contexts["context_2"].isna().all()
    assert run(lambda hits: hits.head(0))[0].empty


def test_across_builds_rsids_or_a_chain_find_the_same_variants(run, tmp_path):
    def rolled(table):
        return table.assign(pos=np.roll(table["pos"], 1))

    def unnamed(table):
        return table.assign(pos=table["pos"] + 700, variant_id="1:" + table["pos"].astype(str))

    expected = run()[0]["beta_replication"]
    assert run(rolled, rolled, build="GRCh38")[0]["beta_replication"].equals(expected)
    # The first variant lies before the chain's one block.
    chain = write_chain(tmp_path / "chain", [Block("1", 702, 200_000_000, "1", 2)])
    hits = run(unnamed, unnamed, {"GRCh37_to_GRCh38": chain}, build="GRCh38")[0]
    mapped = hits["pos"] > 701
    assert hits["beta_replication"][mapped].equals(expected[mapped])
    assert hits["status"][~mapped].tolist() == [UNMATCHED[Outcome.UNMAPPED]]
    with pytest.raises(InputError, match="`chains"):
        run(unnamed, unnamed, build="GRCh38")
    with pytest.raises(InputError, match="different genome builds"):
        run(own=lambda table: table.assign(pos=table["pos"] + 700))
