"""The whole of harmonisation: a file's rows in, valid and aligned variants out."""

from itertools import chain

import numpy as np
import pandas as pd

from surgepic.errors import InputError
from surgepic.genome.sumstats import ReportedParts
from surgepic.gwas.alignment import Panel, align
from surgepic.gwas.sorting import with_columns
from surgepic.gwas.validation import valid_parts
from surgepic.ledger import Ledger
from surgepic.parts import Parts


def harmonise(
    gwas: ReportedParts,
    panel: Panel | None,
    *,
    n: float | None,
    ledger: Ledger,
    min_imputation_r2: float = 0,
) -> tuple[Parts[pd.DataFrame], pd.DataFrame | None]:
    """Every valid variant and, given a panel, those aligned to it."""
    path, column, case_fraction = gwas.path, gwas.frequency_column, gwas.case_fraction
    sumstats = valid_parts(gwas, n=n, ledger=ledger, min_imputation_r2=min_imputation_r2)
    folder = gwas.folder
    del gwas  # and with it its scratch files
    # All rows have a sample size or none has, so one part with a standard error speaks for all.
    telling = chain((part for part in sumstats if part["se"].notna().any()), sumstats)
    require_sample_size(next(telling), path, has_panel=panel is not None)
    del telling
    aligned = None
    if panel is not None:
        sumstats, aligned = align(
            sumstats, panel, folder, path=path, frequency_column=column, ledger=ledger
        )
    share = np.float32(case_fraction)
    return sumstats.map(lambda part: with_columns(part, case_fraction=share)), aligned


def require_sample_size(sumstats: pd.DataFrame, path: str, *, has_panel: bool) -> None:
    """Burden tests and heritability need N, and so does any use of z without a standard error."""
    if sumstats["n"].isna().any() and (has_panel or sumstats["se"].isna().all()):
        raise InputError(
            f"{path} gives no sample size. Add the number of people to the trait, as in "
            "`n: 50000`, or name its column, as in `columns: {n: NAME}`."
        )
