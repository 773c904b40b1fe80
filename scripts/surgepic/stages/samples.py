"""Joining a cohort's files by their IDs. The check and the jobs share these steps."""

import logging
from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from surgepic.cohort.selection import drop_rows, left_out, require_overlap, select_samples
from surgepic.errors import FilePath, InputError, examples, require_columns
from surgepic.genome.genes import match_genes
from surgepic.io.expression import Expression
from surgepic.io.genes import complete_genes, read_genes
from surgepic.io.samples import RENAMED, read_covariates, read_samples
from surgepic.ledger import Ledger

log = logging.getLogger(__name__)


def table_samples(
    path: FilePath,
    expression: Expression,
    *,
    samples: FilePath | None,
    donor: str | None,
    keep: Mapping[str, Collection[str]],
    covariates: FilePath | None,
    genotyped: Collection[str],
    ledger: Ledger,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The usable samples of the expression table at `path`, as text, and a list of the rest."""
    table = pd.DataFrame({"sample_id": expression.values.columns})
    described = read_samples(samples, expression.values.columns) if samples else None
    known = genotyped if described is None else described["sample_id"]
    _refuse_transposed(expression.values, known, path)
    lists = []
    if described is None:
        if columns := [name for name in [donor, *keep] if name not in (None, "sample_id")]:
            raise InputError(f"{path}: the sample column '{columns[0]}' needs a `samples` table.")
    else:
        fix = "The first column of `samples` must hold the expression table's column names."
        require_overlap(
            table["sample_id"], known, f"{path}: its samples", f"those of {samples}", fix
        )
        absent = ~table["sample_id"].isin(known).to_numpy()
        unused = sorted(set(known).difference(table["sample_id"]))
        reason = "not in the sample table"
        table, dropped = drop_rows(table, absent, "sample table", reason, ledger, warn=True)
        lists += [dropped, left_out("sample", unused, "not in the expression table")]
        table = table.merge(described, on="sample_id")
        renamed = described.attrs[RENAMED]
        donor = renamed.get(donor, donor)
        keep = {renamed.get(name, name): values for name, values in keep.items()}
    where = str(samples or path)
    table, dropped = select_samples(
        table, donor=donor, keep=keep, genotyped=genotyped, ledger=ledger, where=where
    )
    table, uncovered = without_uncovered(table, covariates, ledger)
    return table, pd.concat([*lists, dropped, uncovered], ignore_index=True)


def without_uncovered(
    samples: pd.DataFrame, covariates: FilePath | None, ledger: Ledger, unit: str = "samples"
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Drop and list the samples, or the donors' cells, that a covariate file does not list."""
    if not covariates:
        return samples, left_out("sample", [], "")
    key = "sample_id" if unit == "samples" else "donor_id"
    # Pseudocells do not exist yet, so the covariates of cells can only be their donors'.
    ids = samples.drop_duplicates(key).assign(sample_id=lambda table: table[key])
    covered = ids[key][read_covariates(covariates, ids).notna().any(axis=1)]
    absent = ~samples[key].isin(covered).to_numpy()
    reason = "not in the covariate file"
    return drop_rows(samples, absent, "covariates", reason, ledger, unit, warn=True)


def covariate_table(
    samples: pd.DataFrame, path: FilePath | None, columns: Sequence[str]
) -> pd.DataFrame:
    """The file's covariates and the named sample columns, a row for each sample."""
    require_columns(samples.columns, columns, "`covariate_columns`: the sample table")
    from_file = [read_covariates(path, samples)] if path else []
    chosen = samples[list(columns)]
    # Sample columns have their types already, so digits that are still text were declared labels.
    coded = [name for name, values in chosen.items() if _is_digits(values)]
    return pd.concat([*from_file, chosen.astype(dict.fromkeys(coded, "category"))], axis=1)


def gene_annotation(path: FilePath, expression: Expression, genes: FilePath | None) -> pd.DataFrame:
    """The `genes` file. A phenotype BED has its own positions, and takes only what it lacks."""
    if expression.genes is None:
        if not genes:
            raise InputError(f"{path} is not a phenotype BED, so set `genes` to a GTF or table.")
        return read_genes(genes)
    own = expression.genes
    known = pd.DataFrame(index=own.index, columns=["symbol", "strand"])
    if genes:
        annotation = read_genes(genes)
        known = annotation.reindex(match_genes(own["gene_id"], annotation)).set_axis(own.index)
    if expression.lacks_strands:
        if unknown := int(known["strand"].isna().sum()):
            log.warning(
                "%s gives whole genes without strands, so %d are taken to start at `start`. Add a "
                "strand column, or list them in `genes`.",
                *(path, unknown),
            )
        own = own.assign(strand=known["strand"].where(known["strand"].notna(), "+"))
    return complete_genes(own.assign(symbol=known["symbol"]), path)


def _is_digits(values: pd.Series) -> bool:
    present = values.dropna()
    text = len(present) > 0 and not pd.api.types.is_numeric_dtype(present)
    return text and bool(present.astype(str).str.fullmatch(r"0|-?[1-9]\d*").all())


def _refuse_transposed(values: pd.DataFrame, samples: Collection[str], path: FilePath) -> None:
    if values.index.isin(samples).any() and not values.columns.isin(samples).any():
        raise InputError(
            f"{path} looks transposed: its rows ({examples(values.index)}) are samples. "
            "Put genes in the rows and samples in the columns."
        )
