"""What the LD-score jobs read from the workflow's own files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from surgepic.errors import FilePath, Files
from surgepic.genome.ld import ReadRows
from surgepic.io.results import read_parquet
from surgepic.ldsc.baseline import Baseline
from surgepic.ldsc.enrichment import ScoredAnnotations
from surgepic.ldsc.trait import TraitVariants, trait_variants
from surgepic.progress import progress
from surgepic.work.dosages import open_dosages


def panel_chromosomes(
    files: Files, names: Sequence[str]
) -> Iterator[tuple[str, pd.DataFrame, ReadRows]]:
    """Each one's name, variants and dosages."""
    for at, name in enumerate(progress(names, "chromosomes")):
        rows = partial(open_dosages(files["dosages"][at]).rows, dtype=np.float32)
        yield name, read_parquet(files["variants"][at]), rows


def read_baseline(path: FilePath) -> Baseline:
    with np.load(path) as saved:
        return replace(Baseline(**saved), label=str(saved["label"]))


def read_regression_rows(path: FilePath, chrom: str) -> np.ndarray:
    """The panel's rows that are a baseline's variants, without loading its scores."""
    with np.load(path) as saved:
        return saved["panel_row"][saved["chrom"] == chrom]


def read_scored(path: FilePath) -> ScoredAnnotations:
    with np.load(path) as saved:
        return ScoredAnnotations(**saved)


def read_trait_variants(aligned: FilePath, baseline: Baseline) -> TraitVariants:
    columns = ["chrom", "panel_row", "z", "n"]
    return trait_variants(baseline, read_parquet(aligned, columns=columns))
