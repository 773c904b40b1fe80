"""The enrichment table of one trait and one atlas, and which of its signals are independent."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from surgepic.epic.authors_regression import authors_regression
from surgepic.epic.gene_model import LEAST_GENES, GeneModel
from surgepic.epic.gls import enrich
from surgepic.ledger import TESTED
from surgepic.pvalues import SIGNIFICANCE

FEW_GENES = "fewer than {} tested genes in the atlas"
CONSTANT = "expression is the same for every gene"
NO_CONTRAST = "expression does not differ from the average over cell types"
# A noisy copy of a chosen type, with correlation r, keeps (1 - r) / (1 + r) of what it explains,
# which is significant where the signal is strong. This share tells a copy down to r = 0.6.
LEAST_KEPT = 0.25
CONDITIONAL_COLUMNS = ["cell_type", "independent", "step", "p_conditional", "explained_by"]


def cell_type_table(
    models: Mapping[str, GeneModel], profiles: pd.DataFrame, gene_ids: np.ndarray
) -> pd.DataFrame:
    """A row per cell type, best first.

    `models` has one for each gene test, all made from the genes of `profiles` (genes x cell types).
    """
    tables = {test: _test(model, profiles, gene_ids) for test, model in models.items()}
    table = tables.pop("joint")
    p = 10 ** table["log10_p"]
    table.insert(table.columns.get_loc("log10_p"), "p", p)
    table["p_bonferroni"] = np.minimum(p * p.count(), 1)
    for test, other in tables.items():
        table[f"p_{test}"] = 10 ** other["log10_p"]
    return table.sort_values(["log10_p", "cell_type"], ignore_index=True)


def significant_cell_types(table: pd.DataFrame) -> list[str]:
    return table["cell_type"][table["p_bonferroni"] < SIGNIFICANCE].tolist()


def forward_selection(
    model: GeneModel, candidates: pd.DataFrame, average: np.ndarray, *, threshold: float
) -> pd.DataFrame:
    """A row for each column of `candidates` (genes x cell types, in the model's order).

    The strongest is chosen and joins the covariates; the rest are tested again, and those no
    longer below `threshold`, or that add little of what they explain alone, are explained by it.
    This repeats until none is left, which tells independent types from those that share a signal.
    """
    rows = []
    chosen: list[str] = []
    left = candidates.columns.sort_values()
    while len(left):
        baseline = np.column_stack([average, candidates[chosen].to_numpy(float)])
        fit = enrich(model, candidates[left].to_numpy(float), baseline)
        log10_p = pd.Series(fit.log10_p, left)
        if not chosen:
            needed = pd.Series(LEAST_KEPT * fit.explained, left)
        else:
            explained = log10_p[~((log10_p < np.log10(threshold)) & (fit.explained > needed[left]))]
            rows += [(name, False, len(chosen), 10**p, chosen[-1]) for name, p in explained.items()]
            log10_p = log10_p.drop(explained.index)
        if len(log10_p):
            chosen.append(log10_p.idxmin())
            rows.append((chosen[-1], True, len(chosen), 10 ** log10_p.min(), ""))
        left = log10_p.index.drop(chosen, errors="ignore")
    return pd.DataFrame(rows, columns=CONDITIONAL_COLUMNS)


def _test(model: GeneModel, profiles: pd.DataFrame, gene_ids: np.ndarray) -> pd.DataFrame:
    expression = profiles.to_numpy(float)[model.rows]
    average = expression.mean(axis=1)
    fit = enrich(model, expression, average)
    tested = ~np.isnan(fit.beta)
    constant = (expression == expression[:1]).all(axis=0)
    reasons = {
        FEW_GENES.format(LEAST_GENES[model.adjusted]): np.full(len(tested), model.too_few_genes),
        CONSTANT: constant,
        NO_CONTRAST: ~tested,
    }
    table = pd.DataFrame(
        {
            "cell_type": profiles.columns,
            "status": np.select(list(reasons.values()), list(reasons), TESTED),
            "n_genes": len(model.rows),
            "beta": fit.beta,
            "se": fit.se,
            "log10_p": fit.log10_p,
        }
    )
    if not model.adjusted:
        table = table.assign(p_gls=fit.p, dropped_genes="")
        if tested.any():
            theirs = authors_regression(model, expression[:, tested], average)
            names = gene_ids[model.rows]
            table.loc[tested, "dropped_genes"] = [",".join(names[row]) for row in theirs.dropped]
            for name in ("beta", "se", "log10_p"):
                table.loc[tested, name] = getattr(theirs, name)
    return table
