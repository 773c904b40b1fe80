"""One study of the PBMC paper's shape through the workflow: against lme4's fits, and as counts."""

import tempfile
import time
from collections import namedtuple
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from surgepic.io.results import read_tsv, write_tsv
from surgepic.simulate.contexts import explained
from surgepic.simulate.population import simulate_dosages, simulate_genes, simulate_variants
from surgepic.stages.demo import write_plink
from tests.benchmarks.scans import lme4_seconds_per_pair
from tests.support.jobs import job_table, rule_figures
from tests.support.timing import Figure
from tests.support.workflow import run_workflow

DONORS, CONTEXTS, CORES = 224, 6, 2
# The donor checks cannot be turned off, so their jobs' time is taken away.
BARE = {"cell_type_eqtls": False, "fine_mapping": False, "genotype_pcs": 0}
VARIANTS_PER_GENE_SLOT = 170  # about 1,000 common ones within 200 kb


def run(quick=False):
    samples, chromosomes, genes = (2300, 2, 60) if quick else (23_000, 22, 273)
    per_pair = lme4_seconds_per_pair(samples)
    seconds, tested, found, recovered, possible, jobs, _, exports = timed(
        samples, chromosomes, genes, export=True
    )
    bare = timed(samples, chromosomes, genes, **BARE)
    without = bare.seconds - bare.checks / CORES
    as_counts = timed(samples, chromosomes, genes, counts=True)
    pairs = int(tested["n_variants"].sum())
    # A real and a permuted fit of every pair, shared perfectly between the cores.
    lme4 = 2 * pairs * per_pair / CORES
    return [
        Figure(
            f"{samples:,} samples, {len(tested):,} genes, {pairs:,} pairs; "
            f"{found.shape[1]} contexts found",
            f"{seconds / 60:.1f} min against lme4's {lme4 / 86400:.1f} days "
            f"({per_pair:.2f} s a pair): {lme4 / seconds:,.0f}x",
            "at least 2,000x",
            lme4 / seconds >= 2000,
        ),
        Figure(
            f"Share of each of the {CONTEXTS} planted contexts that those explain",
            f"{percentages(recovered)}; the true eQTL effects would give {percentages(possible)}",
            "at least 0.8 of that",
            bool((recovered >= 0.8 * possible).all()),
        ),
        *(
            Figure(
                f"{what}, against the study without any of them",
                f"{total / 60:.1f} min against {without / 60:.1f}: {total / without:.2f}x",
                "at most 1.5x",
                total <= 1.5 * without,
            )
            for what, total in {
                f"With donor checks, {CONTEXTS} cell types and fine-mapping": seconds,
                "With those and exports": seconds + exports,
            }.items()
        ),
        *jobs,
        Figure(
            f"The same study as counts; {as_counts.found.shape[1]} contexts found, which explain "
            f"{percentages(as_counts.recovered)} of the planted ones",
            f"{as_counts.seconds / 60:.1f} min: {as_counts.seconds / seconds:.2f}x",
            "at most 2x",
            as_counts.seconds <= 2 * seconds,
        ),
        *(replace(job, what=f"As counts: {job.what}") for job in as_counts.jobs),
    ]


Timed = namedtuple("Timed", "seconds tested found recovered possible jobs checks exports")


def timed(*shape, counts=False, export=False, **settings):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        config, planted, possible = write_study(folder, *shape, counts=counts)
        config["cohorts"]["pbmc"] |= settings
        started = time.perf_counter()
        printed = run_workflow(folder, config, cores=CORES)
        seconds = time.perf_counter() - started
        if export:
            config["cohorts"]["pbmc"]["export"] = True
            printed += run_workflow(folder, config, "eqtl", "interactions", cores=CORES)
        exports = time.perf_counter() - started - seconds

        results = folder / "results/cohorts/pbmc"
        found = (
            read_tsv(results / "surge/contexts.tsv").set_index("sample_id").filter(like="context")
        )
        recovered = explained(planted.loc[found.index].to_numpy(), found.to_numpy())
        jobs = job_table(folder, printed)
        checks = jobs[jobs["rule"].isin(["check_donors", "keep_donors"])]
        # Each also starts Python, and the first has the machine to itself.
        waited = len(checks) + checks["seconds"].sum() + checks["seconds"].iloc[0] * (CORES - 1)
        tested = read_tsv(results / "eqtl/genes.tsv")
        return Timed(
            seconds, tested, found, recovered, possible, rule_figures(jobs), waited, exports
        )


def percentages(shares):
    return ", ".join(f"{share:.0%}" for share in shares)


def write_study(folder, samples, chromosomes, genes_per_chromosome, *, counts=False):
    """Write the inputs. Returns the config, the planted contexts and their best R^2."""
    rng = np.random.default_rng(1)
    names = tuple(str(number) for number in range(1, chromosomes + 1))
    genes = simulate_genes(rng, names, genes_per_chromosome)
    variants = simulate_variants(rng, genes, VARIANTS_PER_GENE_SLOT)
    dosages = simulate_dosages(rng, variants, DONORS)
    donor_ids = [f"donor{number}" for number in range(DONORS)]
    write_plink(variants, dosages, donor_ids, folder / "donors.bed")
    write_tsv(genes, folder / "genes.tsv")

    donors = np.sort(rng.choice(DONORS, samples, p=rng.dirichlet(np.full(DONORS, 8.0))))
    sample_ids = [f"s{number}" for number in range(samples)]
    table = pd.DataFrame({"sample_id": sample_ids, "donor": np.array(donor_ids)[donors]})
    contexts = rng.standard_normal((CONTEXTS, samples), np.float32)
    table["cell_type"] = [f"type {k + 1}" for k in contexts.argmax(axis=0)]
    write_tsv(table, folder / "samples.tsv")
    causal = dosages[np.arange(len(genes)) * VARIANTS_PER_GENE_SLOT + VARIANTS_PER_GENE_SLOT // 3]
    values, genetic = zip(
        *(simulate_gene(rng, row, donors, contexts) for row in causal), strict=True
    )
    expression = np.stack(values, axis=1)
    if counts:
        # Genes average 2 to 50 counts a sample, and the latent values are half a log fold each.
        means = np.exp(rng.uniform(np.log(2), np.log(50), len(genes))) / np.exp(
            expression / 2
        ).mean(0)
        expression = rng.poisson(
            np.exp(expression / 2) * means * rng.lognormal(0, 0.4, (samples, 1))
        )
    # The R^2 of a sample's posterior mean, were every genetic slope known and the noise all else.
    information = np.square(genetic).sum(axis=0)[:, donors]
    possible = (information / (1 + information)).mean(axis=1)
    columns = {"gene_id": genes["gene_id"]} | dict(
        zip(sample_ids, expression.round(3), strict=True)
    )
    pyarrow.csv.write_csv(pa.table(columns), folder / "expression.csv")

    cohort = {"expression": "expression.csv", "genotypes": "donors.bed", "chromosomes": names}
    cohort |= {"genes": "genes.tsv", "samples": "samples.tsv", "donor": "donor", "normalise": False}
    cohort["cell_type"] = "cell_type"
    # As many PCs as the Gaussian study has, although most are noise.
    cohort |= {"model": "counts", "expression_pcs": 30} if counts else {}
    return {"cohorts": {"pbmc": cohort}}, pd.DataFrame(contexts.T, sample_ids), possible


def simulate_gene(rng, dosage, donors, contexts):
    """Noise, donor intercepts and slopes, and in 40% of genes an eQTL that contexts may change."""
    slopes = rng.normal(0, 0.05, (CONTEXTS, DONORS)) + rng.normal(0, 0.2, (CONTEXTS, 1))
    intercepts, genetic = rng.normal(0, 0.25, DONORS), np.zeros_like(slopes)
    if rng.random() < 0.4:
        centred = dosage - dosage.mean()
        intercepts += rng.choice([-1, 1]) * rng.uniform(0.15, 0.5) * centred
        sizes = rng.normal(0, np.linspace(0.15, 0.06, CONTEXTS)) * (rng.random(CONTEXTS) < 0.3)
        genetic = np.outer(sizes, centred)
    signal = intercepts[donors] + ((slopes + genetic)[:, donors] * contexts).sum(axis=0)
    return (signal + rng.standard_normal(len(donors))).astype(np.float32), genetic
