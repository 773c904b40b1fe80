import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from surgepic.epic import gene_table, ld_scores
from surgepic.epic.assignment import assign_chromosome
from surgepic.epic.correlation import correlation_matrix, correlation_table
from surgepic.epic.gene_tests import gene_results, gene_statistics, prepare_genes
from surgepic.errors import InputError
from surgepic.ledger import Ledger
from surgepic.limits import WINDOW_VARIANTS
from surgepic.matrices import unit_rows
from surgepic.work.epic import read_assignment, write_assignment
from tests.support.epic_panels import prepare_chromosome
from tests.support.epic_simulated import simulate_chromosome

SETTINGS = {"upstream": 0, "downstream": 0, "rare_maf": 0.01, "prune_r2": 0.8, "max_gene_snps": 200}


@pytest.fixture(scope="module")
def chromosome():
    """Twelve overlapping genes of 60 variants each."""
    genes, variants, calls = simulate_chromosome(np.random.default_rng(1), 12, people=200)
    start = variants["pos"].to_numpy()[np.arange(12) * 40]
    return genes.assign(start=start, end=start + 59 * 360), variants[:600], calls[:600]


@pytest.fixture
def analyse(tmp_path):
    def run(genes, variants, calls, min_mac=20, **settings):
        def genotypes(rows):
            return calls[rows].astype(float)

        ledger = Ledger()
        assigned = assign_chromosome(genotypes, variants, genes, ledger, **SETTINGS | settings)
        write_assignment(genes, assigned, tmp_path / "assignment.parquet")
        genes, assigned = read_assignment(tmp_path / "assignment.parquet")
        prepared = prepare_genes(genotypes, variants, assigned, min_mac=min_mac, window_genes=10)
        statistics = gene_statistics(prepared, variants["z"].to_numpy(), combined=True)
        tested = gene_table.with_status(genes.join(statistics), assigned)
        table = gene_table.gather_genes(genes, [tested], ledger)
        return table, correlation_table(genes, prepared.pairs), prepared, ledger.table()

    return run


def test_the_counted_allele_does_not_matter(chromosome, analyse):
    genes, variants, calls = chromosome
    swap = np.random.default_rng(2).random(len(variants)) < 0.5
    swapped = variants.assign(z=np.where(swap, -1, 1) * variants["z"])
    for name in ("effect_allele_frequency", "panel_frequency"):
        swapped[name] = np.where(swap, 1 - variants[name], variants[name])
    ours = analyse(genes, swapped, np.where(swap[:, None], 2 - calls, calls))
    theirs = analyse(*chromosome)
    assert theirs[0]["p_rare"].count() > 5
    for one, other in zip(ours[:2], theirs[:2], strict=True):
        pd.testing.assert_frame_equal(one, other, rtol=1e-7)


@pytest.mark.parametrize("kind", ["common", "rare"])
def test_a_planted_effect_is_found_by_the_right_tests_below_underflow(chromosome, analyse, kind):
    genes, variants, calls = chromosome
    prepared, rows = analyse(*chromosome)[2], unit_rows(calls)
    causal = getattr(prepared, kind)[5].variants
    burden = unit_rows(rows[causal if kind == "rare" else causal[:1]].sum(axis=0)[None])[0]
    table = analyse(genes, variants.assign(z=variants["z"] + 80 * rows @ burden), calls)[0]
    tests = ["", "_rare"] if kind == "rare" else ["", "_common", "_acat", "_snp_mean"]
    for suffix in tests:
        assert -np.inf < table[f"log10_p{suffix}"][5] < -308
        assert abs(table[f"log10_p{suffix}"].idxmin() - 5) <= 1


def test_correlations_are_those_of_simulated_statistics(chromosome, analyse):
    table, correlation, prepared, _ = analyse(*chromosome)
    z = unit_rows(chromosome[2]) @ np.random.default_rng(3).standard_normal((200, 5000))
    statistics = {
        "snp_mean": {gene: test.statistic(z) for gene, test in prepared.snp_mean.items()},
        "rare": {gene: test.z(z) ** 2 for gene, test in prepared.rare.items()},
    }
    for test, values in statistics.items():
        ids = table["gene_id"][list(values)]
        ours = correlation_matrix(correlation, ids, test=test).diagonal(1)
        assert ours.max() > 0.3
        assert_allclose(ours, np.corrcoef(list(values.values())).diagonal(1), atol=0.07)


def test_a_gene_with_only_rare_variants_is_tested_if_it_has_enough_alleles(chromosome, analyse):
    table = analyse(*chromosome, rare_maf=0.5)[0]
    assert table["p_common"].isna().all()
    assert_allclose(table["p"], table["p_rare"], rtol=1e-7)
    table = analyse(*chromosome, rare_maf=0.5, min_mac=1e9)[0]
    assert set(table["status"]) == {gene_table.TOO_RARE}


def test_one_gene_of_one_variant_has_that_variants_p(chromosome, analyse):
    genes, variants, calls = chromosome
    variant = variants.query("panel_frequency > 0.1").iloc[0]
    gene = genes[:1].assign(start=variant["pos"], end=variant["pos"])
    table, correlation, *_ = analyse(gene, variants.assign(z=1.959963984540054), calls)
    assert_allclose(table[["p", "p_common", "p_acat", "p_snp_mean", "p_bonferroni"]], 0.05)
    assert correlation.empty


def test_identical_genes_are_fully_correlated(chromosome, analyse):
    genes, variants, calls = chromosome
    twins = genes.assign(start=genes["start"][0], end=genes["end"][0])[:2]
    correlation = analyse(twins, variants, calls)[1].set_index("test")["correlation"]
    assert correlation[["common", "snp_mean"]].tolist() == pytest.approx([1, 1])


def test_chromosomes_without_genes_or_variants_give_well_formed_tables(chromosome, analyse):
    genes, variants, calls = chromosome
    table, correlation, *_ = analyse(genes, variants[:0], calls[:0])
    assert table["status"].tolist() == [gene_table.NO_VARIANTS] * 12
    assert correlation.empty
    table = analyse(genes[:0], variants, calls)[0]
    assert table.empty
    assert table.columns.tolist() == gene_table.COLUMNS


@pytest.mark.parametrize(("chrom", "why"), [("6", "in the MHC"), ("X", "not on an autosome")])
def test_the_mhc_and_sex_chromosomes_are_left_out_and_counted(chromosome, analyse, chrom, why):
    genes, variants, calls = chromosome
    moved = genes.assign(chrom=chrom, start=genes["start"] + 3e7, end=genes["end"] + 3e7)
    table, _, _, ledger = analyse(
        moved, variants.assign(chrom=chrom, pos=variants["pos"] + 3e7), calls
    )
    assert set(table["status"]) == {why}
    removed = ledger.query("removed > 0")[["unit", "reason", "removed"]]
    assert removed.to_numpy().tolist() == [["variants", why, 600], ["genes", why, 12]]


def test_an_overfull_window_is_refused_by_name(chromosome, analyse):
    genes, variants, calls = chromosome
    with pytest.raises(InputError, match=genes["gene_id"][0]):
        analyse(genes, variants.iloc[[0] * (WINDOW_VARIANTS.most + 1)], calls)


def test_the_default_p_is_the_cauchy_combination_of_its_parts(chromosome, analyse):
    genes, variants, calls = chromosome
    table = analyse(genes, variants.assign(z=2 * variants["z"]), calls)[0]

    def cauchy(p, weights):
        return stats.cauchy.sf(np.average(stats.cauchy.isf(np.minimum(p, 0.999)), 0, weights))

    def combined(q, mean, acat):
        return cauchy([max(q, min(mean, acat) / 100), mean, acat], [1, 3, 1])

    assert table["p_rare"].count() > 5
    for row in table.itertuples():
        acat = row.p_acat
        assert row.p_common / combined(row.p_q_common, row.p_snp_mean, acat) == pytest.approx(1)
        if row.n_snps_rare > 0:
            acat = cauchy([acat, row.p_rare], [row.n_snps_common, 1])
        assert row.p / combined(row.p_q, row.p_snp_mean, acat) == pytest.approx(1)


def test_wrong_signs_mislead_q_but_not_the_default():
    real, rng = prepare_chromosome("21", n_genes=120), np.random.default_rng(1)
    z = unit_rows(real.gwas_dosages) @ rng.standard_normal((real.gwas_dosages.shape[1], 50))
    z = real.prepared.with_burdens(z * rng.choice([-1, 1], z.shape, p=[0.1, 0.9]))
    found = [gene_results(real.prepared, gene, z, combined=True) for gene in real.prepared.common]
    q, default = (np.array([one[name] for one in found]) for name in ("log10_p_q", "log10_p"))
    assert (q < -6).sum() > 5
    assert (default < -6).sum() == 0


def test_ld_scores_are_sums_of_r_squared(chromosome, analyse, monkeypatch):
    monkeypatch.setattr(ld_scores, "MOST_NEARBY", 600)
    table, _, prepared, _ = analyse(*chromosome)
    squares = np.corrcoef(chromosome[2]) ** 2
    own = prepared.snp_mean[0].variants
    wide = (squares - (1 - squares) / 198)[own].sum(axis=1).mean()
    assert table["ld_score_1mb"][0] == pytest.approx(wide)
    assert table["sensitivity"][0] == pytest.approx(wide / squares[np.ix_(own, own)].mean() ** 0.5)
