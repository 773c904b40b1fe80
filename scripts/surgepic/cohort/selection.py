"""Which samples or cells are used, and which donor each is from."""

import logging
from collections.abc import Collection, Iterable, Mapping

import numpy as np
import pandas as pd

from surgepic.errors import InputError, examples, require_columns
from surgepic.ledger import Ledger
from surgepic.limits import overlaps
from surgepic.values import is_missing

FEWEST_DONORS = 3

log = logging.getLogger(__name__)


def select_samples(
    table: pd.DataFrame,
    *,
    donor: str | None,
    keep: Mapping[str, Collection[str]],
    genotyped: Collection[str],
    ledger: Ledger,
    unit: str = "samples",
    where: str,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of `table` that `keep` selects and that have genotypes, and a list of the rest.

    `table` has `sample_id`; the kept rows gain `donor_id`, from the column `donor`.
    """
    require_columns(table.columns, [donor or "sample_id", *keep], where)
    chosen = np.ones(len(table), bool)
    for column, values in keep.items():
        chosen &= _has_value(table[column], values, where)
    if not chosen.any():
        raise InputError(f"{where}: none of the {unit} meets every condition of `keep`.")
    table = _with_donors(table, donor)
    unused = sorted(set(genotyped).difference(table["donor_id"].unique()))
    lists = []
    if keep:
        table, dropped = drop_rows(table, ~chosen, "keep", "not selected by `keep`", ledger, unit)
        lists.append(dropped)

    unlabelled = table["donor_id"].isna().to_numpy()
    table, dropped = drop_rows(table, unlabelled, "donor labels", "no donor given", ledger, unit)
    lists.append(dropped)

    require_overlap(
        set(table["donor_id"].unique()),
        genotyped,
        f"{where}: its donors",
        "the genotyped people",
        "Use the same IDs in both, or set `donor` to the sample column that holds them.",
    )
    absent = ~table["donor_id"].isin(genotyped).to_numpy()
    table, dropped = drop_rows(table, absent, "genotypes", "no genotypes", ledger, unit, warn=True)
    if (count := table["donor_id"].nunique()) < FEWEST_DONORS:
        raise InputError(f"{where}: only {count} donors have genotypes, too few for an eQTL study.")

    reason = "genotyped, but has no expression"
    ledger.record("genotyped people", "expression", len(genotyped), len(unused), reason, unused)
    return table, pd.concat([*lists, dropped, left_out("donor", unused, reason)], ignore_index=True)


def drop_rows(
    table: pd.DataFrame,
    dropped: np.ndarray,
    step: str,
    reason: str,
    ledger: Ledger,
    unit: str = "samples",
    *,
    warn: bool = False,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Remove rows and record it. Returns the rest, and the samples and whole donors lost."""
    kept, ids = table[~dropped], table["sample_id"][dropped].sort_values()
    ledger.record(unit, step, len(table), len(ids), reason, ids)
    lists = [left_out("sample", ids if unit == "samples" else [], reason)]
    if warn and len(ids):
        log.warning(
            "Left out %d of %d %s (%s): %s", len(ids), len(table), unit, reason, examples(ids)
        )
    if "donor_id" in table:
        donors = set(table["donor_id"].dropna().unique())
        lost = sorted(donors - set(kept["donor_id"].unique()))
        ledger.record("donors", step, len(donors), len(lost), reason, lost)
        lists.append(left_out("donor", lost, reason))
    return kept, pd.concat(lists, ignore_index=True)


def left_out(unit: str, ids: Iterable[str], reason: str) -> pd.DataFrame:
    """Rows of left_out.tsv."""
    return pd.DataFrame({"unit": unit, "id": pd.Series(list(ids), dtype=object), "reason": reason})


def require_overlap(
    ours: Collection[str], theirs: Collection[str], our_name: str, their_name: str, fix: str
) -> None:
    """Stop when nothing is shared, or too little of the smaller side."""
    ours, theirs = set(ours), set(theirs)
    shared = len(ours & theirs)
    if not overlaps(shared, len(ours), len(theirs)):
        raise InputError(
            f"{our_name} ({len(ours)}, such as {examples(sorted(ours - theirs))}) and "
            f"{their_name} ({len(theirs)}, such as {examples(sorted(theirs - ours))}) share "
            f"{f'only {shared}' if shared else 'no'} IDs. {fix}"
        )


def _has_value(column: pd.Series, values: Collection[str], where: str) -> np.ndarray:
    known = column.dropna().unique()
    # In a column of numbers, the config's "1" stands for 1.0.
    names = {label: {str(label), str(label).removesuffix(".0")} for label in known}
    if unknown := set(values).difference(*names.values()):
        raise InputError(
            f"{where}: `keep` asks for {column.name} {examples(map(repr, sorted(unknown)))}, "
            f"but that column holds {examples(sorted(map(str, known)), 20)}. Correct `keep`."
        )
    return column.isin([label for label in known if names[label] & set(values)]).to_numpy()


def _with_donors(table: pd.DataFrame, donor: str | None) -> pd.DataFrame:
    donors = table[donor or "sample_id"].astype(object)
    if donor != "donor_id":
        table = table.rename(columns={"donor_id": "donor_id_original"})
    return table.assign(donor_id=donors.mask(is_missing(donors)))
