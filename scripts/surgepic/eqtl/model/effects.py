"""What every test returns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Effects:
    """One gene's estimates: variants x terms, the main effect first. NaN `se` means untested."""

    beta: np.ndarray
    se: np.ndarray
    statistic: np.ndarray  # follows Student's t under the null
    df: np.ndarray  # infinite for a Wald z
    # Of interaction tests only.
    correlations: np.ndarray | None = None  # of the estimates: variants x terms x terms
    shuffled_p: np.ndarray | None = None  # variants x contexts x null draws
    # Of standard tests by least squares only: W'PW, or NaN where there is no test.
    information: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        beta: np.ndarray,
        variance: np.ndarray,
        df: np.ndarray | float,
        shape: np.ndarray | None = None,
    ) -> Self:
        """`shape` is the estimates' covariances, but for each term's scale."""
        df = np.broadcast_to(df, beta.shape)
        se = np.sqrt(np.where(df >= 1, variance, np.nan))
        correlations = None
        if shape is not None and beta.shape[1] > 1:
            spreads = np.sqrt(np.abs(np.einsum("vkk->vk", shape)))
            correlations = shape / (spreads[:, None] * spreads[..., None])
        return cls(np.where(np.isnan(se), np.nan, beta), se, beta / se, df, correlations)

    @classmethod
    def joined(cls, parts: Iterable[Self], axis: int = 0) -> Self:
        first, *others = parts
        if not others:
            return first
        known = [name for name, values in vars(first).items() if values is not None]
        arrays = {name: [getattr(part, name) for part in (first, *others)] for name in known}
        return cls(**{name: np.concatenate(arrays[name], axis) for name in known})

    def widened(self, inflation: np.ndarray) -> Self:
        """With each term's variance multiplied, as if there were that much fewer donors."""
        factors, df = np.sqrt(inflation), np.maximum(self.df / inflation, np.minimum(self.df, 1))
        return replace(self, se=self.se * factors, statistic=self.statistic / factors, df=df)

    def column(self, place: int, variants: slice) -> Self:
        known = {name: values for name, values in vars(self).items() if values is not None}
        return type(self)(**{name: known[name][variants, place, None] for name in known})
