"""A genome-wide trait through the workflow: 8 million variants, 500 people and 20,000 genes."""

import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from threadpoolctl import threadpool_limits

from surgepic.io.results import read_tsv, write_tsv
from surgepic.matrices import unit_rows
from surgepic.pvalues import log10_p_of_z
from surgepic.stages.demo import write_plink
from surgepic.work.epic import panel_genotypes, read_assignment, read_chromosome
from tests.support.epic_simulated import simulate_chromosome
from tests.support.jobs import job_table, rule_figures
from tests.support.timing import Figure, seconds
from tests.support.workflow import run_workflow

PEOPLE, CELL_TYPES, CORES = 500, 45, 2
WINDOW_GENES = 10
FLOOR_STRIDE = 4  # neighbouring windows share nine genes, so every fourth is decomposed
# Human autosomes are roughly in these proportions.
CHROMOSOME_SHARES = np.linspace(5, 1, 22) / 66


def genes_by_chromosome(quick):
    counts = [40, 30] if quick else np.rint(20_000 * CHROMOSOME_SHARES).astype(int)
    return {str(chrom): count for chrom, count in enumerate(counts, start=1)}


def write_trait(folder, rng, gene_counts):
    """Write the panel, its genes and a null GWAS. Returns the config."""
    genes, gwas = [], []
    people = [f"person{number}" for number in range(PEOPLE)]
    for chrom, count in gene_counts.items():
        placed, variants, calls = simulate_chromosome(rng, count, PEOPLE, chrom)
        write_plink(variants, calls, people, folder / f"panel.{chrom}.bed")
        beta, p = variants["z"] * variants["se"], 10 ** log10_p_of_z(variants["z"])
        reported = variants.drop(columns=["panel_row", "panel_frequency", "z"])
        reported = reported.assign(beta=beta, p=p).round({"beta": 7, "se": 7})
        gwas.append(pa.Table.from_pandas(reported))
        genes.append(placed[["gene_id", "chrom", "start", "end", "strand"]])
    pyarrow.csv.write_csv(pa.concat_tables(gwas), folder / "gwas.csv")
    write_tsv(pd.concat(genes), folder / "genes.tsv")
    panel = {"genotypes": "panel.{chrom}.bed", "genes": "genes.tsv", "chromosomes": [*gene_counts]}
    return {"panels": {"p": panel}, "traits": {"t": {"sumstats": "gwas.csv", "panel": "p"}}}


def write_atlas(folder, rng, genes):
    """With one enriched cell type, so that the follow-up runs too. Returns its config."""
    profiles = pd.DataFrame(rng.exponential(size=(len(genes), CELL_TYPES))).add_prefix("type_")
    profiles["type_0"] -= genes["log10_p"].fillna(0)
    write_tsv(genes[["gene_id"]].join(profiles), folder / "atlas.tsv")
    return {"atlases": {"a": {"expression": "atlas.tsv"}}}


def floor(work, chrom):
    """Seconds to decompose each window's LD matrix (pruned common variants), and their sizes."""
    variants = read_chromosome(work / "traits/t/aligned.parquet", chrom, ["panel_row"])
    genotypes = panel_genotypes(work / f"panels/p/genotypes/{chrom}.npy", variants)
    _, assigned = read_assignment(work / f"traits/t/pruned/{chrom}.parquet")
    kept = [gene.kept for gene in assigned if len(gene.kept)]
    starts = range(len(kept) - WINDOW_GENES + 1)
    times, sizes = [], []
    with threadpool_limits(1):
        for start in starts[::FLOOR_STRIDE]:
            rows = unit_rows(genotypes(np.unique(np.concatenate(kept[start:][:WINDOW_GENES]))))
            times.append(seconds(partial(np.linalg.eigh, rows @ rows.T)))
            sizes.append(len(rows))
    return np.mean(times) * len(starts), sizes


def run(quick=False):
    rng = np.random.default_rng(1)
    gene_counts = genes_by_chromosome(quick)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        config = write_trait(folder, rng, gene_counts)
        started = time.perf_counter()
        printed = run_workflow(folder, config, "gene_tests", cores=CORES)
        minutes, trait = (time.perf_counter() - started) / 60, job_table(folder, printed)

        # Side by side, as the jobs were.
        with ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn")) as pool:
            floors = list(pool.map(partial(floor, folder / "results/work"), gene_counts))
        variants = len(
            pd.read_parquet(folder / "results/work/traits/t/aligned.parquet", columns=["z"])
        )
        genes = read_tsv(folder / "results/traits/t/genes.tsv")
        config |= write_atlas(folder, rng, genes)
        atlas = job_table(folder, run_workflow(folder, config, "enrichment", cores=CORES))

    took, least = trait["seconds"].sum(), sum(part for part, _ in floors)
    window = np.concatenate([sizes for _, sizes in floors]).mean()
    further, jobs = atlas["seconds"].sum(), pd.concat([trait, atlas], ignore_index=True)
    return [
        Figure(
            f"From a GWAS file and a PLINK panel to gene tests: {variants:,} variants, {PEOPLE} "
            f"people, {len(genes):,} genes, {window:.0f} pruned variants a window",
            f"{took:.0f} s of jobs ({minutes:.1f} min on two cores) against {least:.0f} s of "
            f"eigendecompositions: {took / least:.2f}x",
            "at most 3x",
            took <= 3 * least,
        ),
        Figure(
            f"A further atlas of {CELL_TYPES} cell types, with the check that it sets off",
            f"{further:.1f} s of jobs: {further / took:.1%} of the trait's",
            "under 2%",
            further < 0.02 * took,
        ),
        Figure(
            "The largest job",
            f"{jobs['peak'].max():,} MB",
            "at most 4 GB",
            jobs["peak"].max() <= 3815,
        ),
        *rule_figures(jobs),
    ]
