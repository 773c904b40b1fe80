"""A GWAS as its file reports it."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from surgepic.errors import FilePath
from surgepic.parts import Parts


@dataclass(frozen=True)
class _Source:
    """What holds for the whole file."""

    path: str
    sources: dict[str, str]  # the file's column behind each role
    case_fraction: float

    def column(self, *roles: str) -> str:
        """The file's name for the first of these roles that it fills."""
        return next(self.sources[role] for role in roles if role in self.sources)

    @property
    def frequency_column(self) -> str:
        """The file's name for its allele frequency, or ""."""
        roles = sorted(role for role in self.sources if role.endswith("allele_frequency"))
        return self.sources[roles[0]] if roles else ""


@dataclass(frozen=True)
class Reported(_Source):
    """An entry for each row of the file. A number that the file lacks is NaN."""

    # variant_id, chrom, pos, effect_allele and other_allele, with "" or 0 for unknown. Chromosomes
    # are categorical, in natural order, and the other text is Arrow's.
    variants: pd.DataFrame
    tests: pd.Categorical | None  # PLINK's and REGENIE's TEST
    flagged: np.ndarray  # as failed or unreliable, by the tool that wrote the file
    info: np.ndarray  # imputation quality
    beta: np.ndarray
    odds_ratio: np.ndarray
    se: np.ndarray
    z: np.ndarray
    log10_p: np.ndarray
    frequency: np.ndarray  # of the effect allele
    minor_frequency: np.ndarray
    n: np.ndarray

    def as_one_part(self) -> "ReportedParts":
        columns: dict[str, Any] = {name: Parts.of([getattr(self, name)]) for name in _COLUMNS}
        columns |= {"tests": None} if self.tests is None else {}
        sizes = [len(self.variants)]
        return ReportedParts(self.path, self.sources, self.case_fraction, None, sizes, **columns)


@dataclass(frozen=True)
class ReportedParts(_Source):
    """The same, with every column cut at the same rows. Chromosomes share their categories."""

    folder: FilePath | None  # for scratch files; without one, all stays in memory
    sizes: list[int]  # of the parts
    variants: Parts[pd.DataFrame]
    tests: Parts[pd.Categorical] | None
    flagged: Parts[np.ndarray]
    info: Parts[np.ndarray]
    beta: Parts[np.ndarray]
    odds_ratio: Parts[np.ndarray]
    se: Parts[np.ndarray]
    z: Parts[np.ndarray]
    log10_p: Parts[np.ndarray]
    frequency: Parts[np.ndarray]
    minor_frequency: Parts[np.ndarray]
    n: Parts[np.ndarray]

    def whole(self) -> Reported:
        variants = pd.concat(list(self.variants), ignore_index=True)
        tests = None if self.tests is None else union_categoricals(list(self.tests))
        arrays = (np.concatenate(list(getattr(self, name))) for name in _COLUMNS[2:])
        return Reported(self.path, self.sources, self.case_fraction, variants, tests, *arrays)


_COLUMNS = [field.name for field in fields(Reported)[len(fields(_Source)) :]]
