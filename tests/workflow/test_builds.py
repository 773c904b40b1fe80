"""The height GWAS on GRCh38, against a panel and planted eQTLs on GRCh37."""

import numpy as np
import pandas as pd
import pytest

from surgepic.genome.joining import Builds
from surgepic.io.chains import read_chains
from surgepic.io.results import read_parquet, read_tsv
from surgepic.ledger import Ledger
from surgepic.links.coloc import Priors
from surgepic.links.coloc_tables import colocalise_pairs, shared_statistics, with_trait_evidence
from surgepic.work.dosages import open_dosages
from tests.support.height import UCSC, height_on_both_builds, ucsc_chain
from tests.support.links_coloc import pair_table
from tests.support.needs import shared
from tests.support.server import serve
from tests.support.workflow import run_workflow

KEY = "GRCh38_to_GRCh37"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, data = tmp_path_factory.mktemp("builds"), shared("data")
    panel = {"genotypes": data / "panels/1000G.EUR.22.bed", "chromosomes": [22]}
    config = {"panels": {"eur": panel | {"genes": data / "annotation/genes_GRCh37.tsv.gz"}}}
    config["traits"] = {}
    for name, gwas in height_on_both_builds().items():
        gwas.to_csv(folder / f"{name}.tsv", sep="\t", index=False)
        build = "GRCh37" if name == "original" else "GRCh38"
        config["traits"][name] = {"sumstats": f"{name}.tsv", "panel": "eur", "build": build}

    def run(*names):
        traits = {name: config["traits"][name] for name in ("original", *names)}
        targets = [f"results/traits/{name}/genes.tsv" for name in traits]
        return run_workflow(folder, config | {"traits": traits}, *targets, cores=1)

    run("named")
    with serve({"/c.chain.gz": ucsc_chain(KEY).read_bytes()}) as (url, _):
        config["chains"] = {KEY: f"{url}/c.chain.gz"}
        assert "trait=original" not in run("unnamed")
    return folder / "results"


@pytest.mark.parametrize("trait", ["named", "unnamed"])
def test_gene_tests_are_those_of_the_original(results, trait):
    expected = read_tsv(results / "traits/original/genes.tsv")
    assert expected["p"].count() > 500
    pd.testing.assert_frame_equal(read_tsv(results / f"traits/{trait}/genes.tsv"), expected)


def test_colocalisations_are_those_of_the_original(results):
    store = results / "work/panels/eur/genotypes"
    variants = read_parquet(store / "22.parquet")
    dosages = open_dosages(next(store.glob("22.*npy"))).rows(np.arange(len(variants)))

    def evidence(trait, builds):
        sumstats = read_parquet(results / f"work/traits/{trait}/sumstats.parquet")
        matched = shared_statistics(sumstats, variants, Ledger(), names=("t", "c"), builds=builds)
        return with_trait_evidence(variants, matched, case_fraction=None, name="t")

    original, rng = evidence("original", Builds("GRCh37", "GRCh37")), np.random.default_rng(0)
    # An eQTL at the strongest variant of each stretch, so that every variant is in some window.
    pairs = []
    for gene, rows in enumerate(np.array_split(np.arange(len(variants)), 60)):
        causal = dosages[original["gwas_log10_p"][rows].idxmin()]
        expression = 0.6 * causal / causal.std() + rng.normal(size=len(causal))
        z = np.corrcoef(expression, dosages[rows])[0, 1:] * np.sqrt(len(causal))
        pairs.append(pair_table(z, gene_id=str(gene)).assign(variant_row=rows))
    pairs = pd.concat(pairs)
    expected = colocalise_pairs(pairs, original, Priors())
    assert (expected["pp_h4"] > 0.95).sum() > 20
    routes = [("named", {}), *(("unnamed", {key: ucsc_chain(key)}) for key in UCSC)]
    for trait, chains in routes:
        lifted = evidence(trait, Builds("GRCh38", "GRCh37", read_chains(chains)))
        pd.testing.assert_frame_equal(colocalise_pairs(pairs, lifted, Priors()), expected)
