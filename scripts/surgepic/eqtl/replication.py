"""One cohort's interaction eQTLs, tested again in another."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from surgepic.eqtl.scans import InteractionScan
from surgepic.genome.joining import NOT_CARRIED, Builds, join_variants
from surgepic.genome.matching import Outcome
from surgepic.genome.variants import VARIANT_COLUMNS
from surgepic.ledger import TESTED
from surgepic.matrices import varies
from surgepic.pvalues import SIGNIFICANCE, log10_p_of_t

NO_GENE = "the gene is not tested there"
NO_CARRIERS = "too few carriers there"
UNMATCHED = {
    Outcome.ABSENT: "the variant is not tested there",
    Outcome.OTHER_ALLELES: "the variant has other alleles there",
    Outcome.AMBIGUOUS: "several variants fit there",
    Outcome.UNKNOWN_STRAND: "the strand of an A/T or C/G variant is in doubt",
} | {kind: f"the variant {reason}" for kind, reason in NOT_CARRIED.items()}
RESULTS = ["beta_replication", "se_replication", "p_replication"]


def align_leads(hits: pd.DataFrame, variants: pd.DataFrame, builds: Builds) -> pd.DataFrame:
    """For each hit, its `status`, its `variant_row` among `variants`, and that allele's `sign`."""
    leads = hits[list(VARIANT_COLUMNS)].drop_duplicates(ignore_index=True)
    match = join_variants(leads, variants, builds)
    found = pd.DataFrame(
        {"variant_row": match.reference_rows, "sign": match.sign}, match.query_rows
    )
    leads = leads.join(found).assign(status=[UNMATCHED.get(o, "") for o in match.outcome])
    aligned = hits[list(VARIANT_COLUMNS)].merge(leads, how="left").set_axis(hits.index)
    return aligned[["status", "variant_row", "sign"]]


def retest(
    scan_for: Callable[[np.ndarray], InteractionScan],
    contexts: np.ndarray,
    expression: np.ndarray,
    dosages: np.ndarray,
    places: np.ndarray,
) -> np.ndarray:
    """`RESULTS` for each of one gene's variants (x donors), on its context at `places`."""
    if not varies(contexts.T).all():
        return np.full((len(places), len(RESULTS)), np.nan)
    scan = scan_for(contexts)
    effects = scan.test(scan.design.gene_sums(expression[None])[0], dosages)
    own = np.arange(len(places)), places + 1
    p = 10 ** log10_p_of_t(effects.statistic[own], effects.df[own])
    return np.column_stack([effects.beta[own], effects.se[own], p])


def summarise(hits: pd.DataFrame, contexts: pd.Index) -> pd.DataFrame:
    """A row for each context. A hit replicates with the same sign and a p under 0.05."""
    tested = hits[hits["status"] == TESTED]
    agrees = tested["beta"] * tested["beta_replication"] > 0
    replicates = agrees & (tested["p_replication"] < SIGNIFICANCE)
    counts = {"n_hits": hits, "n_tested": tested}
    table = pd.DataFrame(
        {
            name: rows["context"].value_counts().reindex(contexts, fill_value=0)
            for name, rows in counts.items()
        }
    )
    return table.assign(
        sign_agreement=agrees.groupby(tested["context"]).mean(),
        share_replicated=replicates.groupby(tested["context"]).mean(),
    )
