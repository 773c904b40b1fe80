"""Over-representation of chosen genes in gene sets, against a background of tested genes."""

import logging
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from surgepic.genome.genes import ORTHOLOGUE, gene_names, strip_version
from surgepic.pvalues import benjamini_hochberg

NAME_COLUMNS = ("gene_id", "symbol", "entrez_id", ORTHOLOGUE)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class GeneSets:
    """The sets that hold at least one background gene."""

    names: np.ndarray
    members: sparse.csr_array  # sets x background genes, 1 for a member
    gene_labels: np.ndarray  # each background gene's symbol, or else its ID


def members_among(sets: Mapping[str, Collection[str]], genes: pd.DataFrame) -> GeneSets:
    """Find the sets' members in the background: `gene_id`, and any of `symbol` and `entrez_id`."""
    names = np.array(sorted(sets), dtype=object)
    members = _membership([sets[name] for name in names], genes)
    found = np.flatnonzero(members.sum(axis=1))
    if sets and len(genes) and not len(found):
        log.warning(
            "No gene set shares a gene with the data: the sets have names like %s, the data like "
            "%s. Give `genes` a `symbol` column, or use gene sets with the data's kind of ID.",
            min(sets[names[0]]),
            genes["gene_id"].iloc[0],
        )
    return GeneSets(names[found], members[found], gene_names(genes).to_numpy(object))


def listed(names: Collection[str], genes: pd.DataFrame) -> np.ndarray:
    """Whether each background gene is among the names."""
    return _membership([names], genes).toarray()[0] > 0


def over_representation(gene_sets: GeneSets, chosen: np.ndarray) -> pd.DataFrame:
    """One-sided Fisher's exact test of each set, most enriched first. `chosen` is a gene mask."""
    from scipy.stats import hypergeom

    rows = np.flatnonzero(chosen)
    hits = gene_sets.members[:, rows].tolil().rows
    overlap = np.array([len(hit) for hit in hits], dtype=int)
    size = gene_sets.members.sum(axis=1).astype(int)
    p = hypergeom.sf(overlap - 1, len(chosen), size, len(rows))
    neither = len(chosen) - size - len(rows) + overlap
    with np.errstate(divide="ignore", invalid="ignore"):
        odds_ratio = overlap * neither / ((size - overlap) * (len(rows) - overlap))
    table = pd.DataFrame(
        {
            "gene_set": gene_sets.names,
            "n_set": size,
            "n_chosen": len(rows),
            "n_background": len(chosen),
            "n_overlap": overlap,
            "odds_ratio": odds_ratio,
            "p": p,
            "fdr": benjamini_hochberg(p),
            "genes": [", ".join(sorted(gene_sets.gene_labels[rows[hit]])) for hit in hits],
        }
    )
    return table.sort_values("p", kind="stable", ignore_index=True)


def enriched_by(sets: GeneSets, key: str, chosen: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """`over_representation` of each mask, with its name in a first column `key`."""
    tables = [over_representation(sets, chosen[name]).assign(**{key: name}) for name in chosen]
    none = over_representation(sets, np.zeros(len(sets.gene_labels), bool)).head(0)
    return pd.concat(tables or [none]).reindex(columns=[key, *none.columns])


def _membership(sets: list[Collection[str]], genes: pd.DataFrame) -> sparse.csr_array:
    """Sets x genes. A symbol that several genes share makes all of them members."""
    rows_named: dict[str, set[int]] = {}
    for column in genes.columns.intersection(NAME_COLUMNS):
        for row, key in enumerate(_keys(genes[column].fillna(""))):
            rows_named.setdefault(key, set()).add(row)
    distinct = list(set().union(*sets) - {""})
    rows_of = {
        name: rows_named.get(key, ()) for name, key in zip(distinct, _keys(distinct), strict=True)
    }
    rows = [sorted({row for name in names for row in rows_of.get(name, ())}) for names in sets]
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.array([row for members in rows for row in members], dtype=int)
    return sparse.csr_array((np.ones(len(columns)), columns, starts), (len(sets), len(genes)))


def _keys(names: Iterable[str]) -> list[str]:
    return [name.upper() for name in strip_version([str(name) for name in names])]
