"""Harmonising a GWAS, from its text to Parquet, against pyarrow's read of the same file."""

import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import csv
from scipy import special

from surgepic.runtime import peak_mb
from surgepic.stages.traits import harmonise_trait
from surgepic.work.variants import (
    ALIGNED_COLUMNS,
)
from tests.support.dosages import write_dosages
from tests.support.stages import named
from tests.support.timing import Figure

CHROMOSOMES = [str(number) for number in range(1, 23)]
PANEL_SHARE = 0.12  # as HapMap3 is of an imputed GWAS
PEOPLE = 500
MOST_RATIO, MOST_MB = 3, 4096


def simulate_chromosome(rng, chrom, rows):
    """fastGWA's columns, with 8% indels, 1% second alleles at a site and a few repeated rows."""
    frequency = rng.beta(0.5, 0.8, rows).clip(0.002, 0.998).round(5)
    se = (1 / np.sqrt(2 * frequency * (1 - frequency) * 400_000)).round(7)
    z = rng.normal(size=rows)
    alleles = pa.array([*"ACGT", *("A" + "".join(rng.choice([*"ACGT"], 8)) for _ in range(5000))])
    other = rng.integers(4, size=rows)
    effect = (other + rng.integers(1, 4, rows)) % 4
    effect = np.where(rng.random(rows) < 0.08, rng.integers(4, len(alleles), rows), effect)
    numbers = pa.array(int(chrom) * 10**7 + rng.permutation(rows)).cast(pa.string())
    table = {
        "CHR": pa.repeat(chrom, rows),
        "SNP": pc.binary_join_element_wise("rs", numbers, ""),
        "POS": 1 + np.cumsum(rng.integers(100, size=rows)),
        "A1": alleles.take(effect),
        "A2": alleles.take(other),
        "N": rng.integers(390_000, 400_000, rows),
        "AF1": frequency,
        "BETA": (z * se).round(7),
        "SE": se,
        "P": (2 * special.ndtr(-np.abs(z))).round(8),
    }
    return pa.table(table).take(np.repeat(np.arange(rows), 1 + (rng.random(rows) < 1e-3)))


def write_inputs(folder, rows, panel_share=PANEL_SHARE):
    rng = np.random.default_rng(1)
    write_dosages(np.zeros((1, PEOPLE)), folder / "dosages")  # only its people are counted
    with (folder / "gwas.tsv").open("wb") as file:
        for chrom in CHROMOSOMES:
            table = simulate_chromosome(rng, chrom, rows // len(CHROMOSOMES))
            options = csv.WriteOptions(
                include_header=chrom == "1", delimiter="\t", quoting_style="none"
            )
            csv.write_csv(table, file, options)
            panel = table.filter(rng.random(len(table)) < panel_share)
            panel = panel.select(["SNP", "CHR", "POS", "A1", "A2", "AF1"])
            pq.write_table(panel.rename_columns(ALIGNED_COLUMNS[:6]), folder / f"{chrom}.parquet")


def read_with_pyarrow(folder):
    options = csv.ReadOptions(use_threads=False), csv.ParseOptions(delimiter="\t")
    return len(csv.read_csv(folder / "gwas.tsv", *options))


def harmonise_as_the_job_does(folder):
    files = {"sumstats": folder / "gwas.tsv", "dosages": [folder / "dosages"]}
    files["variants"] = [folder / f"{chrom}.parquet" for chrom in CHROMOSOMES]
    settings = {"panel": "p", "columns": {}, "n": None, "min_imputation_r2": 0.3}
    harmonise_trait(
        files, named(folder, "sumstats aligned ledger"), settings, CHROMOSOMES, ["GRCh37"] * 2
    )
    return pq.read_metadata(folder / "aligned").num_rows


def measure(work, *arguments):
    pa.set_cpu_count(1)
    started = time.process_time()
    result = work(*arguments)
    return result, time.process_time() - started, peak_mb()


def in_new_process(work, *arguments):
    """The result, CPU seconds and peak memory of the work alone."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, work, *arguments).result()


def run(quick=False):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        in_new_process(write_inputs, folder, 1_000_000 if quick else 10_000_000)
        rows, floor, _ = in_new_process(read_with_pyarrow, folder)
        aligned, ours, peak = in_new_process(harmonise_as_the_job_does, folder)
    what = f"Harmonise a simulated GWAS of {rows:,} rows of plain text ({aligned:,} aligned)"
    timing = f"{ours:.1f} s against pyarrow's read in {floor:.1f} s: {ours / floor:.2f}x"
    return [
        Figure(f"{what}, one thread", timing, f"at most {MOST_RATIO}x", ours <= MOST_RATIO * floor),
        Figure("Its peak memory", f"{peak / 1024:.2f} GB", "under 4 GB", peak < MOST_MB),
    ]
