"""A selection of contexts as tables (docs/outputs/surge.md)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from surgepic.genome.variants import VARIANT_COLUMNS
from surgepic.ledger import Ledger
from surgepic.surge.fit import Fit, best_fit
from surgepic.surge.folds import Folds
from surgepic.surge.selection import Selection


def context_table(fit: Fit) -> pd.DataFrame:
    return pd.DataFrame(fit.contexts, columns=fit.names)


def variance_table(selection: Selection, shown: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "context": pd.Series(selection.fit.names, dtype=object),
            "pve": selection.fit.pve,
            "psmve": selection.fit.psmve,
            "replication_z": selection.replication_z,
            "seed_agreement": selection.seed_agreement,
            "fold_agreement": selection.fold_agreement,
            "expression_r2": shown,
        }
    )


def pair_table(fit: Fit) -> pd.DataFrame:
    effects = {
        "shared_effect": fit.shared_effects,
        "residual_variance": fit.residual_variances,
        "donor_variance": fit.donor_variances,
    }
    return pd.DataFrame(effects | dict(zip(fit.names, fit.loadings.T, strict=True)))


def training_table(pairs: pd.DataFrame, folds: Folds | None, fit: Fit) -> pd.DataFrame:
    """The pair table, with each pair's gene, variant and fold."""
    named = pairs[["gene_id", "symbol", *VARIANT_COLUMNS]]
    return named.assign(fold=folds.of_pairs + 1 if folds else None).join(pair_table(fit))


def elbo_table(fits: Sequence[Fit]) -> pd.DataFrame:
    seeds = np.repeat(np.arange(len(fits)), [len(fit.elbo) for fit in fits])
    return pd.DataFrame(
        {
            "seed": seeds + 1,
            "sweep": np.concatenate([np.arange(len(fit.elbo)) for fit in fits]) + 1,
            "elbo": np.concatenate([fit.elbo for fit in fits]),
            "contexts": np.concatenate([fit.counts for fit in fits]),
            "best": seeds == best_fit(fits),
        }
    )


def ledger_table(fits: Sequence[Fit], selection: Selection) -> pd.DataFrame:
    best = fits[best_fit(fits)]
    started, alive, kept = (
        max(best.most, best.counts.max(initial=0)),
        len(best.pve),
        len(selection.fit.pve),
    )
    ledger = Ledger()
    ledger.record("contexts", "SURGE", started, started - alive, "PVE of `min_pve` or less")
    if np.isfinite(selection.replication_z).all():
        ledger.record("contexts", "SURGE", alive, alive - kept, "not replicated in held-out genes")
    return ledger.table()
