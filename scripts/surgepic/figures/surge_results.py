"""From a run's tables to SURGE's figures."""

from surgepic.errors import Files, Settings
from surgepic.figures.sheet import write_sheets
from surgepic.figures.surge_sheets import CohortResults, cohort_sheets, link_sheets
from surgepic.io.results import read_parquet, read_tsv


def draw_surge_figures(files: Files, outputs: Files, settings: Settings) -> None:
    cohorts = []
    for number, (name, labels) in enumerate(settings["cohorts"].items()):
        contexts = (
            read_tsv(files["contexts"][number]).set_index("sample_id").drop(columns="donor_id")
        )
        samples = read_parquet(files["samples"][number]).set_index("sample_id").loc[contexts.index]
        associations = read_tsv(files["associations"][number], text=["annotation"])
        cohorts.append(CohortResults(name, contexts, samples, associations, **labels))
    loci, counts, curves = (
        {key: read_tsv(path, text=["trait"]) for key, path in zip(keys, paths, strict=True)}
        for keys, paths in (
            (settings["loci"], files["loci"]),
            (settings["counts"], files["counts"]),
            (settings["curves"], files["curves"]),
        )
    )
    write_sheets(cohort_sheets(cohorts) | link_sheets(loci, counts, curves), outputs)
