"""The whole of harmonisation: a file's rows in, valid and aligned variants out."""

import numpy as np
import pandas as pd

from surgepic.errors import InputError
from surgepic.genome.sumstats import Reported
from surgepic.gwas.alignment import Panel, align
from surgepic.gwas.validation import validate
from surgepic.ledger import Ledger


def harmonise(
    gwas: Reported,
    panel: Panel | None,
    *,
    n: float | None,
    ledger: Ledger,
    min_imputation_r2: float = 0,
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """Every valid variant and, given a panel, those aligned to it."""
    path, column, case_fraction = gwas.path, gwas.frequency_column, gwas.case_fraction
    sumstats = validate(gwas, n=n, ledger=ledger, min_imputation_r2=min_imputation_r2)
    del gwas  # as large as the result
    require_sample_size(sumstats, path, has_panel=panel is not None)
    aligned = None
    if panel is not None:
        sumstats, aligned = align(
            sumstats, panel, path=path, frequency_column=column, ledger=ledger
        )
    sumstats["case_fraction"] = np.float32(case_fraction)
    return sumstats, aligned


def require_sample_size(sumstats: pd.DataFrame, path: str, *, has_panel: bool) -> None:
    """Burden tests and heritability need N, and so does any use of z without a standard error."""
    if sumstats["n"].isna().any() and (has_panel or sumstats["se"].isna().all()):
        raise InputError(
            f"{path} gives no sample size. Add the number of people to the trait, as in "
            "`n: 50000`, or name its column, as in `columns: {n: NAME}`."
        )
