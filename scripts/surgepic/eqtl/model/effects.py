"""What every test returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Effects:
    """One gene's estimates: variants x terms, the main effect first. NaN `se` means untested."""

    beta: np.ndarray
    se: np.ndarray
    statistic: np.ndarray  # follows Student's t under the null
    df: np.ndarray  # infinite for a Wald z

    @classmethod
    def of(cls, beta: np.ndarray, variance: np.ndarray, df: np.ndarray | float) -> Self:
        df = np.broadcast_to(df, beta.shape)
        se = np.sqrt(np.where(df >= 1, variance, np.nan))
        return cls(np.where(np.isnan(se), np.nan, beta), se, beta / se, df)

    @classmethod
    def joined(cls, parts: Iterable["Effects"], axis: int = 0) -> Self:
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*(np.concatenate(values, axis) for values in fields))

    def column(self, place: int, variants: slice) -> Self:
        return type(self)(*(values[variants, place, None] for values in vars(self).values()))
