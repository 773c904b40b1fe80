from typing import TYPE_CHECKING

import pandas as pd

from surgepic.file_names import genotypes_of
from surgepic.io.genotypes.open import shared_people
from surgepic.io.results import write_parquet
from surgepic.runtime import job
from surgepic.stages.genotypes import store_chromosome

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    files, settings = snakemake.input, snakemake.params.settings
    chrom, chromosomes = snakemake.wildcards.chrom, settings["chromosomes"]
    if files.get("samples"):
        people = list(pd.read_parquet(files.samples, columns=["donor_id"])["donor_id"].unique())
    else:
        people = shared_people(files.every_chromosome)
    path, *more_paths = (file for file in files.genotypes if not genotypes_of(file))
    ledger = store_chromosome(
        path,
        chrom,
        people,
        variants_path=snakemake.output.variants,
        dosages_path=snakemake.output.dosages,
        field=settings["genotype_field"],
        min_call_rate=settings["min_call_rate"],
        min_maf=settings.get("min_maf", 0),
        min_imputation_r2=settings["min_imputation_r2"],
        chromosomes=chromosomes,
        count_unlisted="{chrom}" in settings["genotypes"] or chrom == chromosomes[0],
        more_paths=more_paths,
    )
    write_parquet(ledger.table(), snakemake.output.ledger)
