"""From a cohort's files to its gene tables, without Snakemake."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.stats.multitest import multipletests

from surgepic.eqtl import cis
from surgepic.eqtl.analyses import Study, code_known_context
from surgepic.eqtl.efdr import interaction_table
from surgepic.eqtl.leads import gene_table
from surgepic.eqtl.model.design import Design
from surgepic.eqtl.quantiles import quantile_table
from surgepic.eqtl.scans import StandardScan
from surgepic.eqtl.signals import Signals
from surgepic.errors import InputError
from surgepic.stages.scans import run_scan
from surgepic.work import pairs as pair_files
from surgepic.work.pairs import read_shards
from tests.support.dosages import write_dosages
from tests.support.eqtl import simulate_columns, simulate_donors, simulate_window, standardise

WINDOW = 1000


@pytest.fixture
def cohort(tmp_path):
    rng = np.random.default_rng(0)
    donors = simulate_donors(rng, 50, 3)
    covariates = simulate_columns(rng, donors, 2)
    dosages = simulate_window(rng, 41, 50, block=1)
    dosages[[4, 13]] = dosages[8], 2 - dosages[8]
    expression = rng.normal(size=(4, len(donors)))
    expression[0] += 2 * dosages[8, donors]
    expression[3] = covariates[:, 0]
    genes = pd.DataFrame(
        [
            ("strong", "1", 1200, 0, ""),
            ("plain", "1", 3000, 1, ""),
            ("far", "1", 90000, 2, ""),
            ("covariate", "1", 2000, 3, ""),
            ("dropped", "1", 2000, -1, "constant"),
        ],
        columns=["gene_id", "chrom", "tss", "row", "status"],
    ).assign(symbol="")
    variants = pd.DataFrame({"variant_id": [f"v{i}" for i in range(41)], "chrom": "1"}).assign(
        pos=np.arange(41) * 100, effect_allele="A", other_allele="G", effect_allele_frequency=0.3
    )
    names = {
        "genes": "g.parquet",
        "variants": "v.parquet",
        "expression": "e.npy",
        "dosages": "d.npy",
    }
    files = SimpleNamespace(**{name: tmp_path / path for name, path in names.items()})
    genes.to_parquet(files.genes)
    variants.to_parquet(files.variants)
    np.save(files.expression, expression)
    write_dosages(dosages, files.dosages)

    def scan(analyses, chrom="1", **tags):
        outputs = {name: tmp_path / f"{name}.parquet" for name in ("leads", "pairs", "p_counts")}
        signals = {"sets": tmp_path / "sets", "signals": tmp_path / "signals"}
        Signals().bayes_factors().to_parquet(signals["signals"])
        run_scan(
            vars(files) | signals,
            outputs | signals,
            analyses,
            chrom=chrom,
            cis_window=WINDOW,
            **tags,
        )
        return [read_shards([path]) for path in outputs.values() if path.exists()]

    def study(order=range(50)):
        return Study(donors, covariates, np.array(order), donor_effects=False, donor_slopes=False)

    standard = StandardScan(donors, covariates, donor_effects=False, donor_df=True)
    return SimpleNamespace(**locals())


def test_gene_table_has_every_gene_its_lead_and_both_corrections(cohort):
    leads, pairs = cohort.scan([cis.Analysis(cohort.standard)])
    table = gene_table(leads, cohort.genes).set_index("gene_id")
    assert table["status"].to_dict() == {
        "covariate": cis.NO_VARIANCE,
        "dropped": "constant",
        "far": cis.NO_VARIANT,
        "plain": "tested",
        "strong": "tested",
    }
    # Of three variants in perfect LD, the one nearest the gene's start leads.
    assert table.loc["strong", ["variant_id", "variant_row"]].tolist() == ["v13", 13]
    assert pairs.query("gene_id == 'plain'")["pos"].tolist() == list(range(2000, 4001, 100))
    by_gene = pairs.groupby("gene_id")["p"]
    bonferroni = (by_gene.min() * by_gene.size()).clip(upper=1)
    assert_allclose(table["p_gene"].dropna(), bonferroni)
    assert_allclose(table["fdr"].dropna(), multipletests(bonferroni, method="fdr_bh")[1])


def test_variants_that_could_not_be_tested_are_not_corrected_for(cohort):
    cohort.dosages[:5] = 1
    write_dosages(cohort.dosages, cohort.files.dosages)
    leads, _ = cohort.scan([cis.Analysis(cohort.standard)])
    strong = leads.set_index("gene_id").loc["strong"]
    assert (strong["n_in_window"], strong["n_variants"]) == (21, 18)
    assert strong["p_gene"] / strong["p"] == pytest.approx(18)


def test_genes_that_share_variants_each_get_their_own_least_squares_fit(cohort):
    rng, tss = cohort.rng, [-1500, 0, 0, 300, 950, 2100, 2150, 4900, 5001]
    expression = rng.normal(size=(len(tss), len(cohort.donors)))
    expression[2] = cohort.covariates[:, 1]
    np.save(cohort.files.expression, expression)
    genes = pd.DataFrame({"gene_id": list("abcdefghi"), "tss": tss, "row": range(len(tss))})
    genes.assign(chrom="1", status="").to_parquet(cohort.files.genes)
    leads, pairs = cohort.scan([cis.Analysis(cohort.standard)])
    assert leads.query("status != 'tested'")["gene_id"].tolist() == ["a", "c", "i"]
    for gene in genes[genes["gene_id"].isin(list("bdefgh"))].itertuples():
        found = pairs[pairs["gene_id"] == gene.gene_id]
        assert found["pos"].tolist() == [
            p for p in range(0, 4100, 100) if abs(p - gene.tss) <= WINDOW
        ]
        for pair in found.itertuples():
            variant = cohort.dosages[pair.pos // 100, cohort.donors]
            fit = sm.OLS(
                expression[gene.row], sm.add_constant(np.c_[cohort.covariates, variant])
            ).fit()
            assert_allclose([pair.beta, pair.p], [fit.params[-1], fit.pvalues[-1]], rtol=1e-7)


@pytest.mark.parametrize("interactions", [False, True])
def test_block_and_row_group_sizes_change_nothing(cohort, monkeypatch, interactions):
    sets = simulate_columns(cohort.rng, cohort.donors, 2)[None]

    def scan():
        joint = cohort.study().joint(["a", "b"], sets, np.zeros(4, int))
        return cohort.scan(joint if interactions else [cis.Analysis(cohort.standard)])

    whole = scan()
    monkeypatch.setattr(cis, "BLOCK_VALUES", 200)
    monkeypatch.setattr(cis, "HELD_VALUES", 200)
    monkeypatch.setattr(cis, "SHARED_VALUES", 200)
    monkeypatch.setattr(pair_files, "GROUP_ROWS", 5)
    for first, second in zip(whole, scan(), strict=True):
        pd.testing.assert_frame_equal(first, second, rtol=1e-9)


def test_each_gene_is_tested_against_its_own_set_with_only_the_interaction_permuted(cohort):
    sets = np.array([simulate_columns(cohort.rng, cohort.donors, 2) for _ in range(2)])
    order = cohort.rng.permutation(50)
    analyses = cohort.study(order).joint(["a", "b"], sets, np.array([1, 0, 0, 0]))
    _, pairs, _ = cohort.scan(analyses, kind="surge", run="permutation_1")
    variant = cohort.dosages[21]
    for row, gene, contexts in ((0, "strong", sets[1]), (1, "plain", sets[0])):
        tested = np.c_[variant[cohort.donors], variant[order][cohort.donors, None] * contexts]
        design = sm.add_constant(np.c_[cohort.covariates, contexts, tested])
        fit = sm.OLS(cohort.expression[row], design).fit()
        found = pairs[(pairs["gene_id"] == gene) & (pairs["variant_id"] == "v21")]
        assert_allclose(found["p"], fit.pvalues[-2:], rtol=1e-7)
        assert_allclose(found[["beta_main", "se_main"]].iloc[0], [fit.params[-3], fit.bse[-3]])


def test_known_contexts_use_the_samples_that_have_a_value(cohort):
    rng, count = cohort.rng, len(cohort.donors)
    columns = pd.DataFrame(
        {
            "score": np.where(cohort.donors % 7 == 0, np.nan, rng.normal(size=count)),
            "sex": np.array(["F", "M"])[cohort.donors % 2],
            "tissue": rng.choice(np.array(["T/NK", "B", "é", None]), count),
        }
    )
    _, pairs, _ = cohort.scan(cohort.study().known(columns, "s.tsv"), kind="known", run="real")
    found = pairs.query("gene_id == 'plain' and variant_id == 'v30'").set_index("context")
    assert list(found.index) == ["score", "sex", "tissue=B", "tissue=T/NK", "tissue=é"]
    for context, column, values, others in (
        ("score", "score", columns["score"], []),
        ("sex", "sex", columns["sex"] == "M", []),
        ("tissue=B", "tissue", columns["tissue"] == "B", [columns["tissue"] == "é"]),
    ):
        kept, genotype = columns[column].notna(), cohort.dosages[30, cohort.donors]
        scaled = standardise(values[kept].to_numpy(float))
        fixed = np.column_stack([cohort.covariates, *others, genotype])[kept]
        design = sm.add_constant(np.c_[fixed, scaled, scaled * genotype[kept]])
        fit = sm.OLS(cohort.expression[1, kept], design).fit()
        assert_allclose(
            found.loc[context, ["beta", "p"]].tolist(), [fit.params[-1], fit.pvalues[-1]]
        )


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["a", "a"], "only the value 'a'"),
        ([], "no value"),
        ([1.0, np.inf], "inf"),
        ([*map(str, range(70)), "unknown"], "mixes numbers with 'unknown'"),
        (["31", "45", "52", "38", "60", "47", "-9"], "-9"),
        ([f"site{number}" for number in range(71)], "71 labels"),
    ],
)
def test_unusable_known_contexts_name_the_file_and_column(values, message):
    with pytest.raises(InputError, match=f"s.tsv: the column 'dose'.*{message}"):
        code_known_context(pd.Series(values, name="dose"), "s.tsv")


def test_no_context_and_an_empty_chromosome_give_empty_tables_with_their_columns(cohort):
    contexts = simulate_columns(cohort.rng, cohort.donors, 1)[None]
    one = cohort.study().joint(["a"], contexts, np.zeros(4))
    none = cohort.study().joint([], contexts[..., :0], np.zeros(4))

    def tables(analyses, chrom):
        leads, pairs, counts = cohort.scan(analyses, chrom, kind="surge", run="real")
        leads = leads.drop(columns="run")
        genes = interaction_table(leads, leads, cohort.genes, permutations=1, pseudocount=1)
        return genes, pairs, quantile_table(counts)

    filled = tables(one, "1")
    assert len(filled[0]) == len(cohort.genes)
    for empty in (tables(none, "1"), tables(one, "2")):
        assert [len(table) for table in empty] == [0, 0, 0]
        assert [list(table) for table in empty] == [list(table) for table in filled]


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("spoilt", ["covariates", "contexts", "expression"])
def test_a_scan_refuses_missing_values(cohort, spoilt, bad):
    contexts = simulate_columns(cohort.rng, cohort.donors, 1)
    (vars(cohort) | {"contexts": contexts})[spoilt][1, 0] = bad
    with pytest.raises(InputError, match=f"missing or infinite {spoilt}"):
        Design(cohort.donors, cohort.covariates, contexts).gene_sums(cohort.expression)


@pytest.mark.parametrize(("scale", "shift"), [(0.2, 0), (5, 0), (1, 3)])
def test_a_scan_refuses_contexts_on_another_scale(cohort, scale, shift):
    contexts = simulate_columns(cohort.rng, cohort.donors, 1) * scale + shift
    with pytest.raises(InputError, match="mean 0 and SD 1"):
        Design(cohort.donors, cohort.covariates, contexts)
