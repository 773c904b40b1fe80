from typing import TYPE_CHECKING

from surgepic.io.results import write_tsv
from surgepic.ldsc.trait import report
from surgepic.links.heritability import heritability_table
from surgepic.links.profiles import context_positions
from surgepic.runtime import job
from surgepic.work.contexts import read_contexts
from surgepic.work.ldsc import read_baseline, read_scored, read_trait_variants

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    baseline = read_baseline(snakemake.input.baseline)
    trait = read_trait_variants(snakemake.input.aligned, baseline)
    report(trait, f"traits.{snakemake.wildcards.trait}")
    contexts = read_contexts(snakemake.input.contexts)
    positions = context_positions(contexts.contexts, snakemake.params.positions)
    scored = read_scored(snakemake.input.scores)
    table = heritability_table(
        baseline,
        trait,
        scored,
        contexts.names,
        positions,
        subtract_noise=snakemake.params.subtract_noise,
    )
    write_tsv(table, snakemake.output.table)
