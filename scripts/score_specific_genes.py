from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from surgepic.io.results import write_arrays
from surgepic.ldsc.scores import ld_scores
from surgepic.ldsc.seg import near_genes
from surgepic.ldsc.seg_genes import specific_genes
from surgepic.progress import progress
from surgepic.runtime import job
from surgepic.work.ldsc import read_panel_chromosome, read_regression_rows

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def score(index: int, chrom: str) -> np.ndarray:
    panel, read_rows = read_panel_chromosome(files.variants[index], files.dosages[index])
    annotations = near_genes(panel, genes, chosen.to_numpy())
    targets = read_regression_rows(files.baseline, chrom)
    positions, window = panel["pos"].to_numpy(), snakemake.params.window
    return ld_scores(read_rows, positions, annotations, targets, window=window).astype(np.float32)


with job(snakemake.log[0], snakemake.threads):
    files = snakemake.input
    genes, chosen = specific_genes(
        pd.read_parquet(files.specificity).set_index("gene_id"),
        pd.read_parquet(files.atlas_genes),
        pd.read_parquet(files.panel_genes),
        names=(f"atlases.{snakemake.wildcards.atlas}", f"panels.{snakemake.wildcards.panel}"),
    )
    chromosomes = snakemake.params.chromosomes
    write_arrays(
        snakemake.output.scores,
        scores=np.concatenate(
            [score(*item) for item in enumerate(progress(chromosomes, "chromosomes"))]
        ),
        cell_types=chosen.columns.to_numpy(str),
        gene_counts=chosen[genes["chrom"].isin(chromosomes)].sum().to_numpy(),
    )
