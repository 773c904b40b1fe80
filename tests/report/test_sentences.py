"""The report's sentences follow the run: the demo's tables, with one thing changed at a time."""

import pytest

from surgepic.plan.settings import resolve
from surgepic.report.findings import as_text, find
from surgepic.report.run import Run

COHORT, LINK = "cohorts/demo", "links/demo/demo_trait"


def findings_with(demo, path, change, **cohort_settings):
    settings = resolve({})
    settings["cohorts"]["demo"] |= cohort_settings
    run = Run(settings, demo / "results")
    run.tables[path] = change(run.table(path))
    return " ".join(as_text(find(run), simulated=True).split())


@pytest.mark.parametrize(
    ("path", "change", "words"),
    [
        (f"{COHORT}/surge/variance.tsv", lambda rows: rows[:0], "SURGE found no context"),
        (f"{COHORT}/surge/elbo.tsv", lambda rows: rows[:0], "too few to train SURGE"),
        (f"{COHORT}/surge/elbo.tsv", lambda rows: rows.assign(sweep=2000), "had not converged"),
        (f"{COHORT}/surge/elbo.tsv", lambda rows: rows.assign(contexts=20), "Raise `max_contexts`"),
        (f"{COHORT}/surge/variance.tsv", lambda rows: rows.assign(fold_agreement=0.1), "loses"),
        (
            f"{COHORT}/surge/annotations.tsv",
            lambda rows: rows.assign(r2_adjusted=0.9),
            "context_1 and context_2 are contrasts between several cell types",
        ),
        (f"{COHORT}/interactions/genes.tsv", lambda rows: rows.assign(efdr=0.07), "least is 0.07"),
        (f"{LINK}/coloc.tsv", lambda rows: rows.assign(status="too few"), "reason: too few."),
        (f"{LINK}/bridge.tsv", lambda rows: rows.assign(status="too few"), "reason: too few."),
        (f"{LINK}/bridge.tsv", lambda rows: rows.assign(peak=False), "only in a gap"),
        (
            f"{LINK}/bridge.tsv",
            lambda rows: rows.assign(peak=False, significant=False),
            "not enriched at any part",
        ),
        (f"{LINK}/bridge.tsv", lambda rows: rows.assign(position=0.2), "middle part"),
    ],
)
def test_findings_tell_untested_and_doubtful_results_from_others(demo, path, change, words):
    assert words not in findings_with(demo, path, lambda rows: rows)
    assert words in findings_with(demo, path, change)


def test_an_enrichment_on_part_of_the_genome_draws_a_caution(demo):
    path, words = "traits/demo_trait/genes.tsv", "rest on chromosomes 21, 22 alone"
    assert words in findings_with(demo, path, lambda rows: rows)
    whole = findings_with(
        demo, path, lambda rows: rows.assign(chrom=(rows.index % 22 + 1).astype(str))
    )
    assert "rest on chromosome" not in whole


def test_a_peak_at_the_inner_edge_of_its_run_is_in_the_part_that_the_run_covers(demo):
    def change(rows):
        high = (rows["context"] == "context_1") & (rows["position"] > 0.2)
        return rows.assign(significant=high, peak=rows.index == high.idxmax())

    found = findings_with(demo, f"{LINK}/bridge.tsv", change)
    assert "high part of context_1, most clearly at +0.2 SD" in found


def test_findings_give_the_unit_and_the_ambient_share_of_counts(demo):
    def with_model(row, **settings):
        path = f"{COHORT}/model.tsv"
        return findings_with(demo, path, lambda rows: rows.assign(**row), **settings)

    found = with_model({"ambient": 0.052, "ambient_genes": 90})
    assert "natural-log fold changes per allele. Ambient RNA is estimated at 5.2% of" in found
    assert "is set to 10% of" in with_model({"ambient": 0.1}, ambient=0.1)
    assert "taken to be 0" in with_model({"ambient": 0.0, "ambient_genes": float("nan")})
    assert "Ambient" not in with_model({"model": "gaussian", "beta_unit": "sd"})


def test_hits_that_follow_expression_are_counted_apart_unless_they_are_fold_changes(demo):
    def with_hits(unit, count, **settings):
        def change(rows):
            hits = rows.query("context == 'context_1' and efdr <= 0.05").index[:count]
            return rows.assign(beta_unit=unit, follows_expression=rows.index.isin(hits))

        return findings_with(demo, f"{COHORT}/interactions/genes.tsv", change, **settings)

    assert "In 7 of them the eQTL grows" in with_hits("sd", 7)
    assert "but only where the eQTL grows" in with_hits("sd", 10_000)
    assert "scale of log-transformed counts" in with_hits("sd", 7)
    table = with_hits("sd", 7, from_counts=False, normalise=False)
    assert "scale of the supplied values, where" in table
    assert "`scale: log2p1`" in table
    assert "eQTL grows" not in with_hits("sd", 0) + with_hits("log_fold_change", 7)


@pytest.mark.parametrize(("r2", "name"), [(0.75, "cell_type"), (0.4, "depth")])
def test_depth_names_a_context_only_if_it_tells_clearly_more(demo, r2, name):
    def change(rows):
        shares = rows["annotation"].map({"depth": 0.8, "cell_type": r2}).fillna(0)
        return rows.assign(r2_adjusted=shares, fdr=0.001)

    found = findings_with(demo, f"{COHORT}/surge/annotations.tsv", change)
    assert f"context_1 follows {name}," in found
