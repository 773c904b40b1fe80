from typing import TYPE_CHECKING

import pandas as pd

from surgepic.io.results import write_parquet
from surgepic.progress import progress
from surgepic.runtime import job
from surgepic.seeds import generator
from surgepic.simulate.case_control import NULL_COLUMNS, POWER_COLUMNS, null_counts, power_counts
from surgepic.simulate.panel_genes import Chromosome, choose_genes, simulated_chromosome
from surgepic.work.dosages import open_dosages

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

COLUMNS = ["chrom", "pos", "effect_allele_frequency"]

with job(snakemake.log[0], snakemake.threads):
    files, params = snakemake.input, snakemake.params
    rng = generator(params.seed, "figures", "genes")
    if params.panel:
        genes = pd.read_parquet(files.genes)
        chromosomes = [
            Chromosome(
                open_dosages(dosages).rows,
                pd.read_parquet(variants, columns=COLUMNS),
                genes[genes["chrom"] == name],
            )
            for name, dosages, variants in zip(
                params.chromosomes, files.dosages, files.variants, strict=True
            )
        ]
    else:
        chromosomes = [simulated_chromosome(rng, params.genes)]
    chosen = choose_genes(chromosomes, params.genes, rng)

    null, power = [], []
    own = chosen[int(snakemake.wildcards.block) :: params.blocks]
    for chromosome, number in progress(own, "genes"):
        gene = chromosome.prepare(number)
        null += null_counts(generator(params.seed, "null", gene.gene_id), gene, **params.null)
        power += power_counts(generator(params.seed, "power", gene.gene_id), gene, **params.power)
    ld = params.panel or "(simulated)"
    write_parquet(pd.DataFrame(null, columns=NULL_COLUMNS).assign(ld=ld), snakemake.output.null)
    write_parquet(pd.DataFrame(power, columns=POWER_COLUMNS).assign(ld=ld), snakemake.output.power)
