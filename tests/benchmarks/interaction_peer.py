"""Count interactions with donor slopes, at the PBMC paper's size, beside glmmTMB on two cores.

One command takes raw counts to standard eQTLs, and a second scans for interactions. The planted
contexts stand in for SURGE's, so that both sides fit the same six.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from surgepic.io.results import write_tsv
from surgepic.simulate.population import simulate_dosages, simulate_genes, simulate_variants
from surgepic.stages.demo import write_plink
from surgepic.work.contexts import Contexts, write_contexts
from tests.benchmarks.scans import paper_donors
from tests.benchmarks.whole_study import CONTEXTS, DONORS, VARIANTS_PER_GENE_SLOT
from tests.support.eqtl import simulate_columns
from tests.support.glmmtmb import time_donor_slopes
from tests.support.peer_runs import run_ours
from tests.support.timing import Figure

CHROMOSOMES, COVARIATES, LEAST_RATIO = ("1", "2"), 33, 100_000
NAMES = [f"context_{k + 1}" for k in range(CONTEXTS)]
# Genes take these in turn: the log fold change, and its change along each context.
PLANTED = [(0.3, 0.08, 0.04, -0.02, 0, 0, 0), (0,) * 7, (0.3, *(0,) * 6), (0,) * 7]
WORK = "results/work/cohorts/pbmc"


def simulate_counts(rng, donors, sizes, covariates, contexts, dosage, planted):
    """Negative binomial, with donor intercepts and slopes, and a mean of about 2 to 50."""
    by_donor = rng.normal(0, [0.25] + [0.05] * CONTEXTS, (DONORS, 1 + CONTEXTS))
    by_donor += np.outer(dosage - dosage.mean(), planted)
    slopes = by_donor[donors, 1:] + rng.normal(0, 0.1, CONTEXTS)
    level = rng.uniform(np.log(2), np.log(50)) + covariates @ rng.normal(0, 0.03, COVARIATES)
    means = sizes * np.exp(level + by_donor[donors, 0] + np.vecdot(slopes, contexts))
    return rng.poisson(means * rng.gamma(5, 1 / 5, len(donors)))


class Study:
    """Simulated counts and genotypes, written to `folder`. Each gene has one planted variant."""

    def __init__(self, folder, samples, genes_per_chromosome):
        rng, self.folder, self.donors = np.random.default_rng(1), folder, paper_donors(samples)
        genes = simulate_genes(rng, CHROMOSOMES, genes_per_chromosome)
        variants = simulate_variants(rng, genes, VARIANTS_PER_GENE_SLOT)
        dosages = simulate_dosages(rng, variants, DONORS)
        common = np.flatnonzero(np.abs(dosages.mean(axis=1) - 1) < 0.7)
        middles = (np.arange(len(genes)) + 0.5) * VARIANTS_PER_GENE_SLOT
        causal = common[np.searchsorted(common, middles)]
        self.pairs = genes[["gene_id"]].assign(variant_id=variants["variant_id"].to_numpy()[causal])
        self.dosages = dosages[causal]
        self.covariates = simulate_columns(rng, self.donors, COVARIATES)
        self.contexts = simulate_columns(rng, self.donors, CONTEXTS)
        design = self.donors, rng.lognormal(0, 0.4, samples), self.covariates, self.contexts
        planting = zip(self.dosages, PLANTED * len(genes), strict=False)
        self.counts = np.array([simulate_counts(rng, *design, *gene) for gene in planting])

        people = np.array([f"donor{number:03}" for number in range(DONORS)])
        self.ids = pd.Index([f"s{number:05}" for number in range(samples)], name="sample_id")
        write_plink(variants, dosages, list(people), folder / "donors.bed")
        write_tsv(genes, folder / "genes.tsv")
        table = pd.DataFrame(self.covariates, self.ids).add_prefix("x")
        write_tsv(table.assign(donor=people[self.donors]).reset_index(), folder / "samples.tsv")
        columns = {"gene_id": genes["gene_id"]} | dict(zip(self.ids, self.counts.T, strict=True))
        pyarrow.csv.write_csv(pa.table(columns), folder / "counts.csv")
        cohort = {"expression": "counts.csv", "genotypes": "donors.bed", "genes": "genes.tsv"}
        cohort |= {"samples": "samples.tsv", "donor": "donor", "covariate_columns": [*table]}
        cohort |= {"chromosomes": CHROMOSOMES, "model": "counts", "normalise": False}
        # glmmTMB's model has none of these.
        cohort |= {"expression_pcs": 0, "genotype_pcs": 0, "ambient": 0}
        # And both sides fit every sample.
        cohort |= {"outlier_z": 1000, "mismatches": "keep", "relatives": "keep"}
        self.config = {"cohorts": {"pbmc": cohort}}

    def scan(self):
        """The seconds of both commands, and all pairs."""
        standard = run_ours(self.folder, self.config, "eqtl")
        work, genes = self.folder / WORK, len(self.counts)
        assert self.ids.equals(pd.Index(pd.read_parquet(work / "samples.parquet")["sample_id"]))
        given = self.contexts, self.contexts[None], np.zeros(genes, int), np.arange(DONORS)
        write_contexts(Contexts(NAMES, *given), work / "contexts/surge/real.npz")
        pairs = "results/cohorts/pbmc/interactions/pairs/surge"
        targets = [f"{pairs}/{chrom}.parquet" for chrom in CHROMOSOMES]
        scan = run_ours(self.folder, self.config, *targets, "--allowed-rules", "interaction_scan")
        columns = ["gene_id", "variant_id", "context", "beta", "se"]
        return standard, scan, pd.read_parquet(self.folder / pairs, columns=columns)

    def fit_peer(self, fits):
        """glmmTMB on the first genes' planted variants, with our size factors as its offset."""
        sizes = pd.read_parquet(self.folder / WORK / "sizes.parquet")["size_factor"]
        design = self.donors, sizes, self.covariates, self.contexts
        return time_donor_slopes(self.folder, *design, self.counts[:fits], self.dosages[:fits])


def agreement(chosen, pairs, theirs):
    rows = chosen.merge(pairs).assign(z=lambda rows: rows["beta"] / rows["se"])
    ours = rows.pivot(index="gene_id", columns="context", values="z")
    ours = ours.loc[chosen["gene_id"], NAMES].to_numpy()
    both = np.isfinite(ours + theirs)
    planted = np.resize(PLANTED, (len(chosen), 1 + CONTEXTS))[:, 1:][both] != 0
    ours, theirs = ours[both], theirs[both]
    return Figure(
        f"Interactions' z-scores in those {len(chosen)} pairs: {both.sum()} of {both.size} that "
        f"both give, {planted.sum()} of them planted",
        f"correlation {np.corrcoef(ours, theirs)[0, 1]:.4f}, slope "
        f"{np.polyfit(theirs, ours, 1)[0]:.3f}, and a difference of at most "
        f"{np.abs(ours - theirs).max():.2f}, for z up to {np.abs(theirs).max():.1f}",
    )


def run(quick=False):
    samples, genes, fits = (1500, 15, 2) if quick else (23_000, 300, 2)
    with tempfile.TemporaryDirectory() as scratch:
        study = Study(Path(scratch), samples, genes)
        standard, scan, pairs = study.scan()
        peer, theirs = study.fit_peer(fits)
    count = len(pairs.drop_duplicates(["gene_id", "variant_id"]))
    size = f"{samples:,} samples, {DONORS} donors, {COVARIATES} covariates, {CONTEXTS} contexts"
    figures = []
    for what, own in {
        f"Count interactions with donor slopes: {size}; {count:,} pairs of "
        f"{len(study.counts)} genes": scan,
        "With the command before it, from the input files to fine-mapped eQTLs": standard + scan,
    }.items():
        ratio = (peer / fits) / (own / count)
        measured = (
            f"{own:.1f} s, or {own / count * 1e6:.0f} µs a pair, against glmmTMB's "
            f"{peer / fits:.1f} s a pair ({fits} fits, two at once): {ratio:,.0f}x"
        )
        figures.append(Figure(what, measured, f"at least {LEAST_RATIO:,}x", ratio >= LEAST_RATIO))
    return [*figures, agreement(study.pairs[:fits], pairs, theirs)]
