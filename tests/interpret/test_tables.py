import numpy as np
import pandas as pd
import pytest
from anndata import read_h5ad

from surgepic import blocks
from surgepic.genome.gene_sets import members_among
from surgepic.interpret.annotations import ANNOTATION_COLUMNS, GROUP_COLUMNS, explain_contexts
from surgepic.interpret.confounding import confounded_contexts
from surgepic.interpret.correlations import enriched_sets, most_correlated_genes, pc_correlations
from surgepic.work.cohort import write_samples_h5ad

TYPES = ["<b>T/NK</b>", "b cell", "B cell", "célula"]
COLUMNS = {"batch": "pool", "ancestry": None}
RNG = np.random.default_rng(0)
DONOR = np.repeat(np.arange(40), 5)
SAMPLES = pd.DataFrame(
    {
        "donor_id": [f"d{number}" for number in DONOR],
        "type/fine": np.resize(np.array([*TYPES, None]), 200),
        "pool": (DONOR % 4).astype(str),
        "score": RNG.normal(size=200),
        "constant": "x",
        "empty": None,
        "barcode": np.arange(200).astype(str),
    }
)
GENOTYPE_PCS = pd.DataFrame(RNG.normal(size=(40, 2))[DONOR], columns=["g_1", "g_2"])
CONTEXTS = RNG.normal(0, 0.2, (200, 3)) + pd.DataFrame(
    {
        "context_1": 2.0 * (SAMPLES["type/fine"] == TYPES[0]),
        "context_2": 2.0 * (SAMPLES["pool"] == "0"),
        "context_3": GENOTYPE_PCS.sum(axis=1),
    }
)
GENES = pd.DataFrame({"gene_id": [f"G{number}" for number in range(60)], "symbol": ""})
EXPRESSION = RNG.normal(size=(60, 200)).astype(np.float32)
EXPRESSION[:10] += np.outer(np.resize([2, -2], 10), CONTEXTS["context_1"])


def explain(contexts, samples=SAMPLES):
    return explain_contexts(contexts, samples, samples["donor_id"], np.random.default_rng(1))


def test_every_annotation_is_tested_or_has_a_reason():
    overall, groups = explain(CONTEXTS)
    first = overall[overall["context"] == "context_1"].set_index("annotation")
    assert first["status"].to_dict() == {
        "barcode": "too many groups",
        "constant": "does not vary",
        "donor_id": "no replicate donors",
        "empty": "does not vary",
        "pool": "tested",
        "score": "tested",
        "type/fine": "tested",
    }
    assert first.index[first["fdr"] < 0.05].tolist() == ["type/fine"]
    assert first.loc["type/fine", "n_samples"] == 160
    for context, rows in groups[groups["annotation"] == "type/fine"].groupby("context"):
        expected = CONTEXTS[context].groupby(SAMPLES["type/fine"]).mean()
        assert rows.set_index("group")["mean"].to_dict() == pytest.approx(expected.to_dict())


def test_the_order_of_samples_changes_nothing():
    reversed_ = (table[::-1].reset_index(drop=True) for table in (CONTEXTS, SAMPLES))
    for one, other in zip(explain(CONTEXTS), explain(*reversed_), strict=True):
        pd.testing.assert_frame_equal(one, other)


def test_only_contexts_of_batch_or_ancestry_are_flagged():
    explained, donors = explain(CONTEXTS)[0], SAMPLES["donor_id"]
    flagged = confounded_contexts(explained, CONTEXTS, GENOTYPE_PCS, donors, COLUMNS)
    assert flagged[["context", "tracks"]].to_numpy().tolist() == [
        ["context_2", "batch"],
        ["context_3", "ancestry"],
    ]
    labelled = {"batch": None, "ancestry": "pool"}
    flagged = confounded_contexts(explained, CONTEXTS, GENOTYPE_PCS[[]], donors, labelled)
    assert flagged["message"].item().startswith("context_2 mostly tracks ancestry (pool: 9")


@pytest.mark.parametrize(
    ("columns", "cell_type", "sources"),
    [
        ({"depth": "follows"}, None, ["depth"]),
        ({"mitochondrial_share": "follows", "depth": "score"}, None, ["mitochondrial_share"]),
        ({"counted_depth": "follows", "depth": "score"}, None, ["counted_depth"]),
        ({"counted_depth": "score", "depth": "follows"}, None, []),
        ({"depth": "follows"}, "type/fine", []),
        ({"depth": "follows"}, "pool", ["depth"]),
    ],
)
def test_quality_is_flagged_unless_cell_types_explain_more(columns, cell_type, sources):
    follows = CONTEXTS["context_1"] + 0.5 * SAMPLES["score"]
    values = {"follows": follows, "score": SAMPLES["score"]}
    samples = SAMPLES.assign(n_cells=9, **{name: values[key] for name, key in columns.items()})
    first, named = CONTEXTS[["context_1"]], COLUMNS | {"cell_type": cell_type}
    for table, expected in [(samples, sources), (samples.drop(columns="n_cells"), [])]:
        explained, donors = explain(first, table)[0], SAMPLES["donor_id"]
        flagged = confounded_contexts(explained, first, GENOTYPE_PCS, donors, named)
        assert flagged["source"].tolist() == expected


def test_correlations_equal_pandas():
    for row in pc_correlations(CONTEXTS, GENOTYPE_PCS[[]], GENOTYPE_PCS).itertuples():
        assert row.kind == "genotype"
        assert row.r == pytest.approx(CONTEXTS[row.context].corr(GENOTYPE_PCS[row.pc]))


def test_genes_of_either_sign_lead_to_the_planted_set():
    correlated = most_correlated_genes(CONTEXTS, EXPRESSION, GENES, 10)
    first = correlated.iloc[0]
    expected = np.corrcoef(EXPRESSION[int(first["gene_id"][1:])], CONTEXTS["context_1"])[0, 1]
    assert first["r"] == pytest.approx(expected)
    sets = {"planted": set(GENES["gene_id"][:10]), "other": set(GENES["gene_id"][30:40])}
    table = enriched_sets(correlated, GENES, members_among(sets, GENES))
    found = table.loc[table["fdr"] < 1e-4, ["context", "gene_set", "n_overlap"]]
    assert found.to_numpy().tolist() == [["context_1", "planted", 10]]


def test_no_context_gives_empty_tables():
    none = CONTEXTS[[]]
    overall, groups = explain(none)
    assert (list(overall), list(groups)) == (ANNOTATION_COLUMNS, GROUP_COLUMNS)
    correlated = most_correlated_genes(none, EXPRESSION, GENES, 10)
    tables = [
        overall,
        confounded_contexts(overall, none, GENOTYPE_PCS, SAMPLES["donor_id"], COLUMNS),
        pc_correlations(none, GENOTYPE_PCS, GENOTYPE_PCS),
        correlated,
        enriched_sets(correlated, GENES, members_among({}, GENES)),
    ]
    assert all(table.empty and table.columns[0] == "context" for table in tables)


@pytest.mark.parametrize("contexts", [CONTEXTS, CONTEXTS[[]]])
@pytest.mark.parametrize("block", [blocks.LARGE, (1, 7)], ids=["whole", "through a file"])
def test_the_h5ad_holds_contexts_and_labels_as_given(tmp_path, monkeypatch, contexts, block):
    monkeypatch.setattr(blocks, "LARGE", block)
    samples = SAMPLES.assign(sample_id=SAMPLES["barcode"])
    write_samples_h5ad(EXPRESSION, samples, GENES, {"X_surge": contexts}, tmp_path / "a.h5ad")
    data = read_h5ad(tmp_path / "a.h5ad")
    np.testing.assert_array_equal(data.obsm["X_surge"], contexts)
    np.testing.assert_array_equal(data.X, EXPRESSION.T)
    assert data.obs["type\N{DIVISION SLASH}fine"].tolist()[:4] == TYPES
