from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from surgepic.io.ldsc import read_annotations
from surgepic.io.results import write_arrays
from surgepic.ldsc.baseline import maf_annotations, supplied_annotations
from surgepic.ldsc.enrichment import ScoredAnnotations, join_scored, score_annotations
from surgepic.links.heritability import column_count, effect_annotations, on_panel
from surgepic.progress import progress
from surgepic.runtime import job
from surgepic.work.contexts import read_contexts
from surgepic.work.ldsc import read_panel_chromosome, read_regression_rows
from surgepic.work.pairs import pair_batches

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def effects_on(chrom: str, panel: pd.DataFrame) -> np.ndarray:
    if chrom not in snakemake.params.cohort_chromosomes:
        return np.zeros((len(panel), column_count(len(contexts))), np.float32)
    index = snakemake.params.cohort_chromosomes.index(chrom)
    variants = pd.read_parquet(files.cohort_variants[index])
    ids = variants["variant_id"]
    standard = pair_batches(files.standard[index], ids, ["beta", "se"])
    interactions = pair_batches(files.surge[index], ids, ["beta_main", "se_main", "beta", "se"])
    return on_panel(effect_annotations(standard, interactions, contexts, len(ids)), variants, panel)


def score(index: int, chrom: str) -> ScoredAnnotations:
    panel, read_rows = read_panel_chromosome(files.variants[index], files.dosages[index])
    if prefix := settings["baseline_ld"]:
        baseline = supplied_annotations(panel, read_annotations(prefix, chrom))
    else:
        baseline = maf_annotations(panel)
    targets = read_regression_rows(files.baseline, chrom)
    return score_annotations(
        panel, read_rows, effects_on(chrom, panel), baseline, targets, window=settings["ld_window"]
    )


with job(snakemake.log[0], snakemake.threads):
    files, settings = snakemake.input, snakemake.params.settings
    contexts = read_contexts(files.contexts).names
    chromosomes = progress(snakemake.params.chromosomes, "chromosomes")
    parts = [score(*item) for item in enumerate(chromosomes)]
    write_arrays(snakemake.output.scores, **vars(join_scored(parts)))
