"""What the LD-score jobs read from the workflow's own files."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from surgepic.errors import FilePath
from surgepic.genome.ld import ReadRows
from surgepic.ldsc.baseline import Baseline
from surgepic.ldsc.enrichment import ScoredAnnotations
from surgepic.ldsc.trait import TraitVariants, trait_variants
from surgepic.work.dosages import open_dosages


def read_panel_chromosome(variants: FilePath, dosages: FilePath) -> tuple[pd.DataFrame, ReadRows]:
    return pd.read_parquet(variants), partial(open_dosages(dosages).rows, dtype=np.float32)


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
    return trait_variants(baseline, pd.read_parquet(aligned, columns=columns))
