"""From the rows of a GWAS file to its valid, distinct variants."""

import logging
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from surgepic.errors import InputError
from surgepic.genome.sumstats import Reported
from surgepic.genome.variants import labels, site_keys
from surgepic.gwas.effects import derive_effects
from surgepic.gwas.sample_sizes import sample_sizes
from surgepic.ledger import Ledger

ADDITIVE = "ADD"
POORLY_IMPUTED = "an imputation quality under `min_imputation_r2`"
MANY_INVALID = 0.05
MOST_CONFLICTING = 0.5
MOST_IMPOSSIBLE_FREQUENCIES = 0.01

log = logging.getLogger(__name__)


def validate(
    gwas: Reported, *, n: float | None, ledger: Ledger, min_imputation_r2: float = 0
) -> pd.DataFrame:
    """The valid variants, sorted by position, whatever the order of the file.

    Columns: the variant columns, `minor_allele_frequency` (only where the file gives that
    instead), `beta se z log10_p n`. `n` is the config's.
    """
    unwanted = [
        ("test", "a covariate's or a non-additive test", ~_additive(gwas)),
        ("flag", "a flag of failure from the tool that tested them", gwas.flagged),
        # Negative values are codes for missing.
        ("imputation", POORLY_IMPUTED, (gwas.info >= 0) & (gwas.info < min_imputation_r2)),
    ]
    effects = derive_effects(gwas, ~np.any([fails for *_, fails in unwanted], axis=0))
    frequency = _possible_frequencies(gwas, gwas.frequency)
    columns = {
        **gwas.variants,
        "effect_allele_frequency": frequency,
        **vars(effects),
        "n": sample_sizes(gwas, n, ledger),
    }
    if "minor_allele_frequency" in gwas.sources and np.isnan(frequency).all():
        columns["minor_allele_frequency"] = _possible_frequencies(gwas, gwas.minor_frequency)
    table = pd.DataFrame(columns, copy=False)

    kept = np.ones(len(table), dtype=bool)
    for step, reason, fails in chain(unwanted, _invalid(table, gwas)):
        removed = np.flatnonzero(kept & fails)
        ledger.record("variants", step, kept.sum(), len(removed), reason, labels(table, removed))
        if step != "test" and len(removed) > MANY_INVALID * kept.sum():
            log.warning("%s: %d of %d rows have %s.", gwas.path, len(removed), kept.sum(), reason)
        kept[removed] = False
        if not kept.any():
            raise InputError(
                f"{gwas.path}: no variant is left, as {len(removed):,} rows have {reason}. The "
                f"columns were read as {gwas.sources}. Correct that under the trait's `columns`."
            )
    rows = _distinct(table, np.flatnonzero(kept), gwas.path, ledger)
    return pd.DataFrame({name: table.pop(name).array.take(rows) for name in columns}, copy=False)


def _additive(gwas: Reported) -> np.ndarray:
    if gwas.tests is None:
        return np.ones(len(gwas.variants), dtype=bool)
    names = list(gwas.tests.categories.str.upper())
    if ADDITIVE not in names and not (len(names) == 1 and names[0].startswith(ADDITIVE)):
        raise InputError(
            f"{gwas.path}: column {gwas.column('test')} holds {', '.join(names[:5])} but no "
            f"{ADDITIVE}. Give the results of the additive test."
        )
    return (np.array(names) == (ADDITIVE if ADDITIVE in names else names[0]))[gwas.tests.codes]


def _invalid(table: pd.DataFrame, gwas: Reported) -> Iterator[tuple[str, str, np.ndarray]]:
    effect, other = table["effect_allele"].array, table["other_allele"].array
    unplaced = (table["chrom"].array == "") | (table["pos"].to_numpy() == 0)
    unplaced[unplaced] = table["variant_id"].array[unplaced] == ""
    yield "identity", "neither an ID nor a position", unplaced
    no_pair = (effect == "") | (effect.codes == other.codes)
    if gwas.sources.keys() & {"other_allele", "ref"}:
        no_pair |= other == ""
    yield "alleles", "missing, equal or unreadable alleles", no_pair
    yield "effect", "no usable effect and standard error, z or p", table["z"].isna().to_numpy()


def _possible_frequencies(gwas: Reported, frequency: np.ndarray) -> np.ndarray:
    """Codes for missing (-9) and values rounded to 0 or 1 become NaN."""
    if (frequency > 1).mean() > MOST_IMPOSSIBLE_FREQUENCIES:
        role = next(role for role, name in gwas.sources.items() if name == gwas.frequency_column)
        raise InputError(
            f"{gwas.path}: column {gwas.frequency_column} holds {np.nanmax(frequency):g}, which is "
            f"not a frequency. Divide percentages by 100, or add `columns: {{{role}: none}}`."
        )
    return np.where((frequency > 0) & (frequency < 1), frequency, np.nan)


def _distinct(table: pd.DataFrame, rows: np.ndarray, path: str, ledger: Ledger) -> np.ndarray:
    """The rows in order of position: one of each that repeats, and none that conflict."""
    sites = _sites(table)[rows]
    if (sites[1:] < sites[:-1]).any():
        order = np.argsort(sites)
        rows, sites = rows[order], sites[order]
    tied = sites[1:] == sites[:-1]
    places = np.flatnonzero(np.append(tied, False) | np.insert(tied, 0, False))
    shared = _sorted_within_sites(table, rows[places], sites[places])
    rows[places] = shared["row"]

    variant = ["site", "first", "second"]
    repeated = shared.duplicated([*variant, "z"]).to_numpy()
    conflicting = np.zeros(len(shared), dtype=bool)
    conflicting[~repeated] = shared[~repeated].duplicated(variant, keep=False)
    before = len(rows) - repeated.sum()
    repeats, conflicts = (labels(table, rows[places[mask]]) for mask in (repeated, conflicting))
    ledger.record("variants", "repeats", len(rows), repeated.sum(), "repeats a row", repeats)
    reason = "listed more than once, with different effects"
    ledger.record("variants", "duplicates", before, conflicting.sum(), reason, conflicts)
    if conflicting.sum() > MOST_CONFLICTING * before:
        raise InputError(
            f"{path}: {conflicting.sum():,} of {before:,} rows are variants {reason}, such as "
            f"{conflicts[0]}. If the file holds several traits or models, keep the rows of one."
        )
    return np.delete(rows, places[repeated | conflicting])


def _sites(table: pd.DataFrame) -> np.ndarray:
    """A sortable number for each position. Variants without one come first, by ID."""
    sites = site_keys(table, table["chrom"].cat.categories)
    unplaced = np.flatnonzero(sites < 0)
    ids = pa.array(table["variant_id"].array.take(unplaced))
    sites[unplaced] = pc.rank(ids, tiebreaker="dense").to_numpy().astype(int) - len(table) - 1
    return sites


def _sorted_within_sites(table: pd.DataFrame, rows: np.ndarray, sites: np.ndarray) -> pd.DataFrame:
    """The rows that share a site, with alleles and z in a form that is equal for repeats."""
    shared = table.take(rows)
    effect, other = shared["effect_allele"].array, shared["other_allele"].array
    lengths = effect.categories.str.len().to_numpy()
    # A/AT and AT/A can be an insertion and a deletion at one site, so only SNPs are turned.
    turned = (effect.codes > other.codes) & (lengths[effect.codes] == lengths[other.codes])
    shared = shared.assign(
        row=rows,
        site=sites,
        turned=turned,
        first=np.where(turned, other.codes, effect.codes),
        second=np.where(turned, effect.codes, other.codes),
        z=np.where(turned, -shared["z"], shared["z"]).round(9),
    )
    keys = [
        "site",
        "first",
        "second",
        "z",
        "variant_id",
        "turned",
        "n",
        "se",
        "effect_allele_frequency",
    ]
    ranked = pa.Table.from_pandas(shared[keys], preserve_index=False)
    return shared.take(pc.sort_indices(ranked, [(key, "ascending") for key in keys]).to_numpy())
