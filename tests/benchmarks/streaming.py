"""The jobs that read an expression table and a GWAS, at two sizes: memory must not follow them."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.stages.cohort import table_cohort
from tests.benchmarks.harmonise import harmonise_as_the_job_does, in_new_process, write_inputs
from tests.support.stages import default_settings, named
from tests.support.timing import Figure

DONORS, FACTORS = 224, 6
PANEL_VARIANTS = 1_200_000  # as HapMap3
GROWTH = 4
MOST_MEMORY_GROWTH, MOST_TIME_GROWTH = 1.25, 1.25 * GROWTH
PREPARED = "expression counts scaled samples genes expression_pcs sizes left_out ledger"


def write_table(folder, genes, samples, counts):
    """Genes in no order, with a few factors. Each sample's donor is among the genotyped."""
    rng = np.random.default_rng(1)
    ids = [f"gene{number}" for number in rng.permutation(genes)]
    names, donors = [f"s{n}" for n in range(samples)], [f"d{n}" for n in range(DONORS)]
    factors = rng.normal(0, 0.2, (FACTORS, samples))
    with (folder / "expression.tsv").open("w") as file:
        print("gene_id", *names, sep="\t", file=file)
        for gene in ids:
            logs = rng.normal(size=FACTORS) @ factors + rng.normal(0, 0.5, samples)
            values = rng.poisson(np.exp(logs + rng.normal(2))) if counts else logs.round(3)
            print(
                gene,
                "\t".join(pc.cast(pa.array(values), pa.string()).to_pylist()),
                sep="\t",
                file=file,
            )
    table = pd.DataFrame({"sample_id": names, "donor": rng.choice(donors, samples)})
    table.to_csv(folder / "samples.tsv", sep="\t", index=False)
    table = pd.DataFrame({"gene_id": ids, "chrom": 1, "start": 1, "end": 2, "strand": "+"})
    table.to_csv(folder / "genes.tsv", sep="\t", index=False)
    header = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
    (folder / "people.vcf").write_text("##fileformat=VCFv4.2\n" + "\t".join(header + donors) + "\n")


def prepare_as_the_job_does(folder, **settings):
    files = {name: str(folder / f"{name}.tsv") for name in ("samples", "genes")}
    files |= {"expression": [str(folder / "expression.tsv")], "covariates": []}
    files["genotypes"] = [str(folder / "people.vcf")]
    table_cohort(
        files, named(folder, PREPARED), default_settings() | {"chromosomes": ["1"], **settings}
    )


def at_two_sizes(what, unit, size, write, work):
    """`write` gives the arguments of a function that writes inputs of a size."""
    found = []
    for own in (size, GROWTH * size):
        with tempfile.TemporaryDirectory() as scratch:
            in_new_process(*write(Path(scratch), own))
            found.append(in_new_process(work, Path(scratch))[1:])
    (seconds, peak), (more_seconds, larger_peak) = found
    return Figure(
        f"{what} {size:,} and {GROWTH * size:,} {unit}, one thread",
        f"{seconds:.0f} s and {peak:,.0f} MB; {more_seconds:.0f} s and {larger_peak:,.0f} MB",
        f"at most {MOST_TIME_GROWTH:g}x the time and {MOST_MEMORY_GROWTH:g}x the memory",
        more_seconds <= MOST_TIME_GROWTH * seconds and larger_peak <= MOST_MEMORY_GROWTH * peak,
    )


def run(quick=False):
    samples, rows = (3_500, 1_500_000) if quick else (23_000, 10_000_000)
    panel = min(PANEL_VARIANTS, rows // 8)
    tables = [
        at_two_sizes(
            f"Prepare {kind} of {samples:,} samples x",
            "genes",
            3_500 if quick else 6_006,
            lambda folder, genes, kind=kind: (
                write_table,
                folder,
                genes,
                samples,
                kind == "counts",
            ),
            prepare_as_the_job_does,
        )
        for kind in ("logarithms", "counts")
    ]
    gwas = at_two_sizes(
        f"Harmonise against a panel of {panel:,} variants a GWAS of",
        "rows",
        rows,
        lambda folder, own: (write_inputs, folder, own, panel / own),
        harmonise_as_the_job_does,
    )
    return [*tables, gwas]
