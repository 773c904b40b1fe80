"""Tables of the association of every context with every sample annotation."""

import numpy as np
import pandas as pd

from surgepic.interpret.association import Association, associate, indicator, sign_flips
from surgepic.ledger import TESTED
from surgepic.pvalues import benjamini_hochberg

MOST_GROUPS = 500
ANNOTATION_COLUMNS = ["context", "annotation", "kind", "level", "n_samples", "n_donors"]
ANNOTATION_COLUMNS += ["n_groups", "r2", "r2_adjusted", "r", "p", "fdr", "status"]
GROUP_COLUMNS = ["context", "annotation", "group", "n_samples", "n_donors", "mean", "r", "p", "fdr"]


def explain_contexts(
    contexts: pd.DataFrame, annotations: pd.DataFrame, donors: pd.Series, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per context and annotation, and a row per context and group of a text annotation.

    All three inputs have a row per sample. Samples without a value are left out of that test.
    """
    donor_numbers = pd.factorize(donors, sort=True)[0]
    signs = sign_flips(rng, donor_numbers.max() + 1)
    overall, by_group = [], []
    for name in sorted(annotations.columns) if contexts.shape[1] else []:
        known = annotations[name].replace([np.inf, -np.inf], np.nan).notna().to_numpy()
        summary, groups = _explain(
            contexts[known], annotations[name][known], donor_numbers[known], signs
        )
        overall.append(summary)
        by_group += groups
    order = contexts.columns
    return _gather(overall, ANNOTATION_COLUMNS, order), _gather(by_group, GROUP_COLUMNS, order)


def _explain(
    contexts: pd.DataFrame, annotation: pd.Series, donors: np.ndarray, signs: np.ndarray
) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    numeric = annotation.dtype.kind in "fiu"
    groups, labels = pd.factorize(annotation, sort=True)
    summary = pd.DataFrame({"context": contexts.columns}).assign(
        annotation=annotation.name,
        kind="numeric" if numeric else "categorical",
        n_samples=len(annotation),
        n_donors=len(np.unique(donors)),
        n_groups=np.nan if numeric else len(labels),
    )
    if len(labels) < 2:
        return summary.assign(status="does not vary"), []
    if not numeric and (len(labels) > MOST_GROUPS or len(labels) == len(annotation)):
        return summary.assign(status="too many groups"), []

    values = annotation.to_numpy(float) if numeric else groups
    found = associate(contexts.to_numpy(), values, donors, signs)
    summary = summary.assign(
        level="donor" if found.by_donor else "sample",
        r2=found.r2,
        r2_adjusted=found.r2_adjusted,
        r=found.group_r[0] if numeric else np.nan,
        p=found.p,
        status=np.where(np.isnan(found.p), "no replicate donors", TESTED),
    )
    if numeric:
        return summary, []
    table = _group_rows(contexts, groups, labels, donors, found)
    return summary, [table.assign(annotation=annotation.name)]


def _group_rows(
    contexts: pd.DataFrame,
    groups: np.ndarray,
    labels: pd.Index,
    donors: np.ndarray,
    found: Association,
) -> pd.DataFrame:
    sizes = np.bincount(groups)
    means = indicator(groups).T @ contexts.to_numpy() / sizes[:, None]
    described = pd.DataFrame(
        {
            "group": labels,
            "n_samples": sizes,
            "n_donors": pd.Series(donors).groupby(groups).nunique(),
        }
    )
    rows = described.merge(pd.Series(contexts.columns, name="context"), how="cross")
    return rows.assign(mean=means.ravel(), r=found.group_r.ravel(), p=found.group_p.ravel())


def _gather(parts: list[pd.DataFrame], columns: list[str], contexts: pd.Index) -> pd.DataFrame:
    """One table in the contexts' order, with false discovery rates over all of its rows."""
    if not parts:
        return pd.DataFrame(columns=columns)
    table = pd.concat(parts, ignore_index=True).reindex(columns=columns)
    table["fdr"] = benjamini_hochberg(table["p"])
    order = np.argsort(contexts.get_indexer(table["context"]), kind="stable")
    return table.iloc[order].reset_index(drop=True)
