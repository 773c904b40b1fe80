"""Colocalisation of one trait with every gene's eQTLs, as tables."""

import logging
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from surgepic.genome.join_checks import require_joined
from surgepic.genome.joining import Builds, join_variants, record_not_carried
from surgepic.genome.variants import VARIANT_COLUMNS
from surgepic.ledger import TESTED, Ledger
from surgepic.links.coloc import Priors, colocalise, first_maxima, log_bayes_factors
from surgepic.links.coloc_signals import Sides, SignalPair
from surgepic.links.effect_priors import trait_variance_ratio

POSTERIORS = [f"pp_h{hypothesis}" for hypothesis in range(5)]
KEYS = ["gene_id", "kind", "eqtl"]
SIGNALS = ["eqtl_signal", "trait_signal", "trait_model"]
RESULTS = [*POSTERIORS, *VARIANT_COLUMNS, "pp_variant", *SIGNALS]
COLUMNS = [
    *("gene_id", "symbol", "kind", "eqtl", "status", "n_snps", *POSTERIORS, "colocalised"),
    *(*VARIANT_COLUMNS, "pp_variant", "gwas_log10_p", "eqtl_log10_p", "priors_capped"),
    *SIGNALS,
]
SIGNAL_COLUMNS = [
    *("gene_id", "symbol", "kind", "eqtl", *SIGNALS, "eqtl_variant_id", "trait_variant_id"),
    *("n_snps", *POSTERIORS, "colocalised", *VARIANT_COLUMNS, "pp_variant"),
]
PLAIN = Sides()
UNTAGGED = "the GWAS has no variant close to the eQTL's lead"
LOCUS_COLUMNS = [
    *("gene_id", "symbol", "eqtl", "pp_h4", *VARIANT_COLUMNS),
    *("eqtl_log10_p", "gwas_log10_p", "pp_variant"),
]
# Posteriors are compared to this many digits, so that rounding error decides no order.
SORTED_DIGITS = 6

log = logging.getLogger(__name__)


def shared_statistics(
    sumstats: pd.DataFrame,
    variants: pd.DataFrame,
    ledger: Ledger,
    *,
    names: tuple[str, str],
    builds: Builds,
) -> pd.DataFrame:
    """The GWAS's rows that match the cohort's variants, indexed like those. `names` are theirs."""
    match = join_variants(sumstats, variants, builds, need_sign=False)
    require_joined(match, sumstats, variants, builds, names)
    step = f"colocalisation with {names[0]}"
    record_not_carried(ledger, step, sumstats, match.outcome, of=names[0])
    left = variants["variant_id"][
        record_not_carried(ledger, step, variants, match.reference_outcome)
    ]
    absent = left.drop(variants.index[match.reference_rows])
    ledger.record("variants", step, len(left), len(absent), "not in the GWAS", absent)
    return sumstats.iloc[match.query_rows].set_axis(variants.index[match.reference_rows])


def with_trait_evidence(
    variants: pd.DataFrame, matched: pd.DataFrame, *, case_fraction: float | None, name: str
) -> pd.DataFrame:
    """The cohort's variants with the GWAS's `gwas_log10_p` and `gwas_log_bf`, NaN if it has none.

    `matched` comes from `shared_statistics`. Only z² matters, so it need not be oriented. Without a
    `case_fraction`, that of the GWAS's file is used, if it counts its cases and controls.
    """
    if case_fraction is None and "case_fraction" in matched:
        case_fraction = next(iter(matched["case_fraction"].dropna()), None)
    frequency = matched["effect_allele_frequency"]
    frequency = frequency.where(frequency.between(0, 1, inclusive="neither"))
    ratio = trait_variance_ratio(
        matched["se"].to_numpy(float),
        frequency.fillna(variants["effect_allele_frequency"]).to_numpy(float),
        matched["n"].to_numpy(float),
        case_fraction=case_fraction,
        name=name,
    )
    factors = pd.Series(log_bayes_factors(matched["z"].to_numpy(float), ratio), matched.index)
    return variants[VARIANT_COLUMNS].assign(gwas_log10_p=matched["log10_p"], gwas_log_bf=factors)


def colocalise_pairs(
    pairs: pd.DataFrame, variants: pd.DataFrame, priors: Priors, sides: Sides = PLAIN
) -> pd.DataFrame:
    """A row for each pair of signals, of each gene and eQTL that shares a variant with the trait.

    `pairs` has `gene_id context variant_row se log10_p`, with each gene and context contiguous;
    `variants` is one chromosome of `with_trait_evidence`.
    """
    shared = _shared(sides.with_factors(pairs), variants)
    signals = list(sides.pairs(shared))
    rows, trait, eqtl, starts = _end_to_end(signals)
    result, variant_rows = colocalise(trait, eqtl, starts, priors), shared["variant_row"].to_numpy()

    def best(values: np.ndarray) -> np.ndarray:
        return first_maxima(values.round(SORTED_DIGITS), starts)

    def ids(values: np.ndarray) -> np.ndarray:
        return variants["variant_id"].iloc[variant_rows[rows[best(values)]]].to_numpy()

    likeliest = best(result.variant_posteriors)
    table = variants.iloc[variant_rows[rows[likeliest]]][VARIANT_COLUMNS].reset_index(drop=True)
    table[POSTERIORS] = result.posteriors
    loci = shared.groupby(["gene_id", "context"], observed=True, sort=False)
    of_loci = {
        "gene_id": shared["gene_id"].astype(object),
        "eqtl": shared["context"].astype(object),
        "n_of_locus": loci["log10_p"].transform("size"),
        "gwas_log10_p": loci["gwas_log10_p"].transform("min"),
        "eqtl_log10_p": loci["log10_p"].transform("min"),
    }
    return table.assign(
        **{name: values.to_numpy()[rows[starts]] for name, values in of_loci.items()},
        **{name: [getattr(pair, name) for pair in signals] for name in [*SIGNALS, "tagged"]},
        eqtl_variant_id=ids(eqtl),
        trait_variant_id=ids(trait),
        n_snps=np.diff(starts, append=len(rows)),
        pp_variant=result.variant_posteriors[likeliest],
        priors_capped=result.priors_capped,
    ).astype({"trait_model": object})


def planned_tests(
    standard: pd.DataFrame,
    interactions: pd.DataFrame,
    by_type: pd.DataFrame | None,
    kinds: list[str],
) -> pd.DataFrame:
    """`gene_id symbol kind eqtl status` of every gene and eQTL, from the scans' gene tables."""
    parts = [
        standard.assign(kind="standard", eqtl="standard"),
        interactions[interactions["kind"].isin(kinds)].rename(columns={"context": "eqtl"}),
    ]
    if by_type is not None:
        parts.append(by_type.rename(columns={"cell_type": "eqtl"}).assign(kind="cell_types"))
    return pd.concat([part[["gene_id", "symbol", "kind", "eqtl", "status"]] for part in parts])


def coloc_table(
    tests: pd.DataFrame, found: pd.DataFrame, *, min_snps: int, gwas_p: float, pp_h4: float
) -> pd.DataFrame:
    """Each of the `planned_tests` with its likeliest pair of signals, or why it has no result."""
    best = _in_order(found).drop_duplicates(KEYS)
    table = tests.merge(best, on=KEYS, how="left", validate="one_to_one")
    table["n_snps"] = table["n_of_locus"].fillna(0).astype(int)
    with np.errstate(divide="ignore"):
        signal = table["gwas_log10_p"] < np.log10(gwas_p)
    reasons = {
        "too few variants shared with the GWAS": table["n_snps"] <= min_snps,
        "no GWAS signal": ~signal,
        UNTAGGED: table["tagged"].eq(False),
    }
    obstacles = np.select(list(reasons.values()), list(reasons), TESTED)
    table["status"] = table["status"].where(table["status"] != TESTED, obstacles)
    tested = table["status"] == TESTED
    table[RESULTS] = table[RESULTS].where(tested)
    table = table.astype(dict.fromkeys(["pos", "eqtl_signal", "trait_signal"], "Int64"))
    table["colocalised"] = table["pp_h4"] > pp_h4
    table["priors_capped"] = tested & table["priors_capped"].eq(True)
    if capped := table.loc[table["priors_capped"], "gene_id"].nunique():
        log.warning(
            "Colocalisation: for %d genes a prior times the number of variants reached 1, so it "
            "was lowered to 1 / (variants + 1). Consider smaller coloc priors or cis_window.",
            capped,
        )
    return _in_order(table)[COLUMNS]


def signal_table(table: pd.DataFrame, found: pd.DataFrame, *, pp_h4: float) -> pd.DataFrame:
    """Every pair of signals behind the tested rows of `coloc_table`."""
    rows = table.loc[table["status"] == TESTED, [*KEYS, "symbol"]].merge(found, on=KEYS)
    return _in_order(rows.assign(colocalised=rows["pp_h4"] > pp_h4))[SIGNAL_COLUMNS]


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    order = ["doubt", "gwas_log10_p", "gene_id", "eqtl", "kind", "eqtl_signal", "trait_signal"]
    table = table.assign(doubt=1 - table["pp_h4"].round(SORTED_DIGITS))
    return table.sort_values(order, ignore_index=True)


def best_locus(table: pd.DataFrame) -> pd.DataFrame:
    """No row or one: the best colocalised context eQTL, or else the best of any kind."""
    tested = table[table["status"] == TESTED]
    in_context = tested[tested["colocalised"] & (tested["kind"] == "surge")]
    return (in_context if len(in_context) else tested).head(1)


def locus_table(
    locus: pd.Series,
    batches: Iterable[pd.DataFrame],
    variants: pd.DataFrame,
    priors: Priors,
    sides: Sides = PLAIN,
) -> pd.DataFrame:
    """Each shared variant of one row of the coloc table, from its chromosome's pairs."""
    pairs = next(batch for batch in batches if (batch["gene_id"] == locus["gene_id"]).any())
    own = (pairs["gene_id"] == locus["gene_id"]) & (pairs["context"] == locus["eqtl"])
    shared = _shared(sides.with_factors(pairs[own]), variants)
    numbers = locus["eqtl_signal"], locus["trait_signal"]
    pair = next(
        one for one in sides.pairs(shared) if (one.eqtl_signal, one.trait_signal) == numbers
    )
    posteriors = np.full(len(shared), np.nan)
    posteriors[pair.rows] = colocalise(
        pair.trait, pair.eqtl, np.array([0]), priors
    ).variant_posteriors
    return variants.iloc[shared["variant_row"]].assign(
        **locus[["gene_id", "symbol", "eqtl", "pp_h4"]],
        eqtl_log10_p=shared["log10_p"].to_numpy(),
        pp_variant=posteriors,
    )[LOCUS_COLUMNS]


def _shared(pairs: pd.DataFrame, variants: pd.DataFrame) -> pd.DataFrame:
    rows = pairs["variant_row"].to_numpy()
    joined = pairs.assign(
        gwas_log_bf=variants["gwas_log_bf"].to_numpy()[rows],
        gwas_log10_p=variants["gwas_log10_p"].to_numpy()[rows],
    )
    return joined.dropna(subset=["gwas_log_bf", "log10_p"])


def _end_to_end(signals: Sequence[SignalPair]) -> tuple[np.ndarray, ...]:
    """Their rows, the trait's and the eQTL's factors, and where each pair starts."""
    sizes = np.array([len(pair.rows) for pair in signals], int)
    parts = (
        np.concatenate([np.empty(0, int), *(getattr(pair, name) for pair in signals)])
        for name in ("rows", "trait", "eqtl")
    )
    return *parts, sizes.cumsum() - sizes
