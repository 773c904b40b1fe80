from typing import TYPE_CHECKING

import pandas as pd

from surgepic.figures.sheet import write_sheets
from surgepic.figures.surge_sheets import CohortResults, cohort_sheets, link_sheets
from surgepic.io.results import read_tsv
from surgepic.runtime import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    files, params = snakemake.input, snakemake.params
    cohorts = []
    for number, (name, settings) in enumerate(params.cohorts.items()):
        contexts = read_tsv(files.contexts[number]).set_index("sample_id").drop(columns="donor_id")
        samples = pd.read_parquet(files.samples[number]).set_index("sample_id").loc[contexts.index]
        associations = read_tsv(files.associations[number], text=["annotation"])
        cohorts.append(CohortResults(name, contexts, samples, associations, **settings))
    loci, counts, curves = (
        {key: read_tsv(path, text=["trait"]) for key, path in zip(keys, paths, strict=True)}
        for keys, paths in (
            (params.loci, files.loci),
            (params.counts, files.counts),
            (params.curves, files.curves),
        )
    )
    write_sheets(cohort_sheets(cohorts) | link_sheets(loci, counts, curves), dict(snakemake.output))
