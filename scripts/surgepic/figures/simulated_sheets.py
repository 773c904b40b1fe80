"""The simulated figures of both papers."""

import pandas as pd

from surgepic.figures.sheet import Sheet
from surgepic.plots.simulations import (
    permuted_null_plot,
    power_plot,
    recovered_count,
    recovered_variance,
    type1_error_plot,
)
from surgepic.simulate.rates import permuted_null, power, recovery, type1_error


def recovery_sheets(fits: pd.DataFrame) -> dict[str, Sheet]:
    """SURGE's Fig. 1C and 1D, from `simulate.context_grid.recover`."""
    variance, count = recovery(fits, "1c"), recovery(fits, "1d")
    columns = list(variance.columns)
    return {
        "surge_fig1c": Sheet(recovered_variance, {"Five simulated contexts": variance}, columns),
        "surge_fig1d": Sheet(recovered_count, {"250 simulated samples": count}, columns),
    }


def gene_test_sheets(null: pd.DataFrame, causal: pd.DataFrame) -> dict[str, Sheet]:
    """EPIC's type I error and power, from the counts of `simulate.case_control`."""
    errors, found = type1_error(null), power(causal)
    return {
        "epic_type1_error": Sheet(type1_error_plot, _by_ld(errors), list(errors.columns)),
        "epic_power": Sheet(power_plot, _by_ld(found), list(found.columns)),
    }


def permuted_sheet(counts: pd.DataFrame) -> dict[str, Sheet]:
    rates = permuted_null(counts)
    panels = {f"Permuted atlas: {name}": rows for name, rows in rates.groupby("atlas", sort=False)}
    return {"epic_permuted_null": Sheet(permuted_null_plot, panels, list(rates.columns))}


def _by_ld(rates: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {f"Simulated studies; LD: {name}": rows for name, rows in rates.groupby("ld")}
