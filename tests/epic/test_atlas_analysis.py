import numpy as np
import pandas as pd
import pytest
from scipy import stats

from surgepic.epic import cell_types
from surgepic.epic.atlas_analysis import analyse_atlas
from surgepic.epic.atlas_genes import by_trait_gene, match_atlas
from surgepic.epic.correlation import no_correlation
from surgepic.errors import InputError
from surgepic.ledger import Ledger
from tests.support.epic_expected import expected, gene_results, tissues
from tests.support.links_bridge import trait_genes

ONLY_JOINT = dict.fromkeys(
    ["n_snps_common", "n_snps_rare", "log10_p_common", "log10_p_rare", "log10_p_snp_mean"], np.nan
)
both_methods = pytest.mark.parametrize("adjusted", [True, False])


def analyse(genes, correlation, profiles, adjusted=True, gene_sets=None):
    genes = genes.assign(symbol="", p_bonferroni=10 ** genes["log10_p"] * len(genes))
    specificity = profiles.sub(profiles.mean(axis=1), axis=0)
    return analyse_atlas(
        genes, correlation, profiles, specificity, gene_sets or {}, adjusted=adjusted
    )


@pytest.fixture(scope="module")
def two_signals():
    """Cell types `first` and `second` act; `twin` only resembles `first`."""
    rng = np.random.default_rng(1)
    profiles = pd.DataFrame(rng.exponential(size=(2000, 12))).add_prefix("other ")
    profiles[["first", "second"]] = rng.exponential(size=(2000, 2))
    profiles["twin"] = profiles["first"] + rng.normal(0, 0.5, 2000)
    z = 0.4 * profiles["first"] + 0.2 * profiles["second"] + rng.normal(size=2000)
    genes = gene_results("liver")[0].sample(2000, replace=True, random_state=1, ignore_index=True)
    start = np.arange(2000) * 500_000
    genes = genes.assign(gene_id=[f"G{n}" for n in range(2000)], start=start, end=start + 999)
    genes["log10_p"] = np.log10(stats.norm.sf(z))
    gene_sets = {
        "markers": set(genes["gene_id"][profiles["first"].nlargest(100).index]),
        "any": set(genes["gene_id"][:100]),
    }
    return analyse(genes, no_correlation(), profiles, gene_sets=gene_sets)


def test_forward_selection_keeps_independent_cell_types_only(two_signals):
    table = two_signals.conditional
    assert table[["cell_type", "independent", "step", "explained_by"]].to_numpy().tolist() == [
        ["first", True, 1, ""],
        ["twin", False, 1, "first"],
        ["second", True, 2, ""],
    ]
    assert table["p"][1] < 1e-10 < 0.01 < table["p_conditional"][1]


def test_noisy_copies_of_one_cell_type_are_one_signal_however_strong():
    rng = np.random.default_rng(1)
    profiles, true = (
        pd.DataFrame(rng.exponential(size=(6000, 12))).add_prefix("other "),
        rng.exponential(size=6000),
    )
    profiles[["one", "two"]] = true[:, None] + rng.normal(0, 0.5, (6000, 2))
    genes = trait_genes(0.8 * true + rng.normal(size=6000), rng)
    table = analyse(genes.assign(**ONLY_JOINT), no_correlation(), profiles).conditional
    assert table["p_conditional"].max() < 1e-10
    assert table["independent"].tolist() == [True, False]


def test_drivers_are_enriched_in_the_cell_types_markers(two_signals):
    sets = two_signals.gene_sets.query("cell_type == 'first'").set_index("gene_set")["p"]
    assert sets["markers"] < 1e-10 < 0.01 < sets["any"]


def test_overlaps_equal_fishers_exact_test(two_signals):
    assert len(two_signals.overlap) == 9
    for row in two_signals.overlap.itertuples():
        genes = two_signals.dfbetas[two_signals.dfbetas["cell_type"] == row.cell_type]
        counts = pd.crosstab(genes[row.first], genes[row.second])
        assert row.n_both == counts.loc[True, True]
        assert row.p == pytest.approx(stats.fisher_exact(counts, "greater").pvalue, rel=1e-6, abs=0)


def test_published_reports_the_authors_p_with_the_gls_beside_it():
    genes, correlation = gene_results("joint")
    table = analyse(genes, correlation, tissues(genes)[0], adjusted=False).enrichment
    table = table.set_index("cell_type")
    theirs = expected("expected_tissues_joint.tsv", index_col=0).loc[table.index]
    assert table["p"].tolist() == pytest.approx(theirs["p"].tolist(), rel=1e-6)
    assert table["dropped_genes"].tolist() == theirs["dropped"].fillna("").tolist()
    assert table[["p_gls", "p_common"]].notna().all(axis=None)
    # Only seven of these 30 genes have a burden test, and the adjusted fit needs 40.
    assert table[["p_rare", "p_snp_mean"]].isna().all(axis=None)


@both_methods
def test_the_order_of_genes_and_cell_types_does_not_matter(adjusted):
    genes, correlation = gene_results("liver")
    profiles, order = tissues(genes)[0], np.random.default_rng(1).permutation(120)
    ours = analyse(genes.iloc[order], correlation[::-1], profiles.iloc[order, ::-1], adjusted)
    theirs = analyse(genes, correlation, profiles, adjusted)
    for name, table in vars(theirs).items():
        pd.testing.assert_frame_equal(getattr(ours, name), table)


@both_methods
@pytest.mark.parametrize(
    ("n_genes", "columns", "statuses"),
    [
        (0, ["Liver", "Lung"], [cell_types.FEW_GENES] * 2),
        (1, ["Liver", "Lung"], [cell_types.FEW_GENES] * 2),
        (12, ["Liver", "Lung"], [cell_types.FEW_GENES] * 2),
        (120, ["Liver"], [cell_types.NO_CONTRAST]),
        (120, ["Liver", "Lung"], ["tested"] * 2),
        (120, ["Liver", "Lung", "flat"], ["tested", "tested", cell_types.CONSTANT]),
        (120, ["Liver", "Lung", "silent"], ["tested", "tested", cell_types.CONSTANT]),
    ],
)
def test_small_and_degenerate_atlases_have_a_stated_outcome(n_genes, columns, statuses, adjusted):
    genes, correlation = gene_results("liver")
    profiles = tissues(genes)[0].assign(flat=2.5, silent=0.0)[columns]
    results = analyse(genes[:n_genes], correlation, profiles[:n_genes], adjusted)
    table = results.enrichment
    assert table["status"].tolist() == [
        text.format(40 if adjusted or not n_genes else 20) for text in statuses
    ]
    assert table["p"].notna().tolist() == [status == "tested" for status in statuses]
    assert all("cell_type" in other for other in vars(results).values())


def test_atlas_genes_match_by_id_or_symbol_and_the_rest_are_counted():
    genes = pd.DataFrame(
        {"gene_id": ["ENSG1", "ENSG2", "ENSG3"], "symbol": list("ABC"), "log10_p": [-1, -2, None]}
    )
    atlas = pd.DataFrame(
        {"gene_id": ["x", "ENSG1.4", "A", "ENSG3", "y"], "symbol": ["B", *[None] * 4]}
    )
    ledger = Ledger()
    matches = match_atlas(atlas, genes, ledger, atlas="a", trait="t")
    values = pd.DataFrame({"T": [1.0, 2, 4, 8, 16]}, index=atlas["gene_id"])
    assert by_trait_gene(values, matches)["T"].to_dict() == {0: 3, 1: 1}
    assert ledger.table()["examples"].tolist() == ["y", "", "ENSG3"]
    with pytest.raises(InputError, match=r"atlases\.a \(y\).*traits\.t \(ENSG1"):
        match_atlas(atlas[-1:], genes, ledger, atlas="a", trait="t")
