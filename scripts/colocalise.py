from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from surgepic.io.results import write_parquet, write_tsv
from surgepic.ledger import Ledger
from surgepic.links.coloc import Priors
from surgepic.links.coloc_tables import (
    LOCUS_COLUMNS,
    best_locus,
    coloc_table,
    colocalise_pairs,
    locus_table,
    planned_tests,
    shared_statistics,
    with_trait_evidence,
)
from surgepic.progress import progress
from surgepic.runtime import job
from surgepic.work.pairs import pair_batches

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def pairs_of(kind: str, chrom: str) -> Iterator[pd.DataFrame]:
    path = snakemake.input[kind][chromosomes.index(chrom)]
    return pair_batches(path, by_chrom[chrom]["variant_id"], ["se", "log10_p"])


with job(snakemake.log[0], snakemake.threads):
    settings, kinds = snakemake.params.settings, snakemake.params.kinds
    chromosomes = settings["chromosomes"]
    priors = Priors(settings["coloc_p1"], settings["coloc_p2"], settings["coloc_p12"])
    names = f"traits.{snakemake.wildcards.trait}", f"cohorts.{snakemake.wildcards.cohort}"
    ledger = Ledger()

    variants = pd.concat(map(pd.read_parquet, snakemake.input.variants), ignore_index=True)
    matched = shared_statistics(
        pd.read_parquet(snakemake.input.sumstats),
        variants,
        ledger,
        names=names,
        build=settings["build"],
    )
    variants = with_trait_evidence(
        variants, matched, case_fraction=snakemake.params.case_fraction, name=names[0]
    )
    by_chrom = {chrom: variants[variants["chrom"] == chrom] for chrom in chromosomes}
    found = pd.concat(
        colocalise_pairs(pairs, by_chrom[chrom], priors)
        for chrom in progress(chromosomes, "chromosomes")
        for kind in kinds
        for pairs in pairs_of(kind, chrom)
    )
    tests = planned_tests(
        pd.read_parquet(snakemake.input.genes), pd.read_parquet(snakemake.input.interactions), kinds
    )
    table = coloc_table(
        tests,
        found,
        min_snps=settings["coloc_min_snps"],
        gwas_p=settings["coloc_gwas_p"],
        pp_h4=settings["coloc_pp_h4"],
    )

    locus = pd.DataFrame(columns=LOCUS_COLUMNS)
    for _, best in best_locus(table).iterrows():
        locus = locus_table(
            best, pairs_of(best["kind"], best["chrom"]), by_chrom[best["chrom"]], priors
        )
    write_tsv(table, snakemake.output.table)
    write_parquet(table, snakemake.output.coloc)
    write_tsv(locus, snakemake.output.locus)
    write_parquet(ledger.table(), snakemake.output.ledger)
