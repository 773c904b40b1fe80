"""A GWAS as its file reports it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Reported:
    """An entry for each row of the file. A number that the file lacks is NaN."""

    path: str
    sources: dict[str, str]  # the file's column behind each role
    # variant_id, chrom, pos, effect_allele and other_allele, with "" or 0 for unknown. Chromosomes
    # and alleles are categorical, and the two allele columns share their sorted categories.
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
    case_fraction: float  # of the whole study

    def column(self, *roles: str) -> str:
        """The file's name for the first of these roles that it fills."""
        return next(self.sources[role] for role in roles if role in self.sources)

    @property
    def frequency_column(self) -> str:
        """The file's name for its allele frequency, or ""."""
        roles = sorted(role for role in self.sources if role.endswith("allele_frequency"))
        return self.sources[roles[0]] if roles else ""
