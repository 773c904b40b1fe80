"""The gene tests' null and power, for one block of genes."""

import pandas as pd

from surgepic.errors import Files, Settings
from surgepic.io.results import read_parquet, write_parquet
from surgepic.progress import progress
from surgepic.seeds import generator
from surgepic.simulate.case_control import NULL_COLUMNS, POWER_COLUMNS, null_counts, power_counts
from surgepic.simulate.panel_genes import Chromosome, choose_genes, simulated_chromosome
from surgepic.work.dosages import open_dosages

COLUMNS = ["chrom", "pos", "effect_allele_frequency"]


def simulate_gene_tests(
    files: Files, outputs: Files, settings: Settings, *, block: int, seed: int
) -> None:
    rng = generator(seed, "figures", "genes")
    if settings["panel"]:
        genes = read_parquet(files["genes"])
        chromosomes = [
            Chromosome(
                open_dosages(dosages).rows,
                read_parquet(variants, columns=COLUMNS),
                genes[genes["chrom"] == name],
            )
            for name, dosages, variants in zip(
                settings["chromosomes"], files["dosages"], files["variants"], strict=True
            )
        ]
    else:
        chromosomes = [simulated_chromosome(rng, settings["genes"])]
    chosen = choose_genes(chromosomes, settings["genes"], rng)

    null, power = [], []
    own = chosen[block :: settings["blocks"]]
    for chromosome, number in progress(own, "genes"):
        gene = chromosome.prepare(number)
        null += null_counts(generator(seed, "null", gene.gene_id), gene, **settings["null"])
        power += power_counts(generator(seed, "power", gene.gene_id), gene, **settings["power"])
    ld = settings["panel"] or "(simulated)"
    write_parquet(pd.DataFrame(null, columns=NULL_COLUMNS).assign(ld=ld), outputs["null"])
    write_parquet(pd.DataFrame(power, columns=POWER_COLUMNS).assign(ld=ld), outputs["power"])
