"""Colocalisation of each of a gene's eQTL signals with each of a trait's (Wallace 2021).

A side that has under two credible sets is one signal, with its variants' marginal Bayes factors.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import softmax

from surgepic.gwas.effects import z_of_log10_p
from surgepic.links.coloc import log_bayes_factors
from surgepic.links.effect_priors import eqtl_variance_ratio
from surgepic.links.trait_signals import NO_PANEL, ONE_SIGNAL, TraitFit, TraitSignals

LEAST_SHARED = 0.5  # of a signal's posterior, on the variants that both sides have
LACKS_EQTL = "one signal: the panel lacks the eQTL's variants"
NOT_SHARED = "one signal: the fine-mapped variants are not shared"

EqtlSignals = Mapping[tuple[str, str], pd.DataFrame]  # variant rows x signals, by gene and eQTL


@dataclass(frozen=True)
class SignalPair:
    """Two signals' log Bayes factors, over some of a locus's rows."""

    rows: np.ndarray
    trait: np.ndarray
    eqtl: np.ndarray
    trait_model: str
    eqtl_signal: int = 1
    trait_signal: int = 1


@dataclass(frozen=True)
class Sides:
    """What is known of a chromosome beyond its marginal statistics."""

    counts: bool = False  # an eQTL's `se` is that of a log fold change
    eqtls: EqtlSignals | None = None  # None: no side is fine-mapped
    trait: TraitSignals | None = None

    def pairs(self, shared: pd.DataFrame) -> Iterator[SignalPair]:
        """Of `gene_id context variant_row se log10_p gwas_log_bf`, locus by locus."""
        # From p, not beta / se: with few degrees of freedom, a large t is weaker than it looks.
        z = z_of_log10_p(shared["log10_p"].to_numpy(float))
        ratio = eqtl_variance_ratio(shared["se"].to_numpy(float), counts=self.counts)
        marginal, trait = log_bayes_factors(z, ratio), shared["gwas_log_bf"].to_numpy()
        variant_rows = shared["variant_row"].to_numpy()
        keys = shared[["gene_id", "context"]].reset_index(drop=True).drop_duplicates()
        unmapped = TraitFit(ONE_SIGNAL if self.eqtls is None else NO_PANEL)
        spans = pairwise([*keys.index, len(shared)])
        for key, span in zip(keys.itertuples(index=False, name=None), spans, strict=True):
            rows = np.arange(*span)
            fit = self.trait.near(key[0]) if self.trait else unmapped
            plain = SignalPair(rows, trait[rows], marginal[rows], fit.model)
            eqtls = (self.eqtls or {}).get(key)
            if eqtls is None and not fit.signals:
                yield plain
            else:
                unshared = SignalPair(rows, plain.trait, plain.eqtl, NOT_SHARED)
                yield from list(_by_signal(plain, variant_rows[rows], eqtls, fit)) or [unshared]


def _by_signal(
    plain: SignalPair, variant_rows: np.ndarray, eqtls: pd.DataFrame | None, fit: TraitFit
) -> Iterator[SignalPair]:
    if eqtls is None:
        eqtls = pd.DataFrame({1: plain.eqtl}, variant_rows)
    own, known = eqtls.index.get_indexer(variant_rows), np.flatnonzero(fit.variant_rows >= 0)
    places = pd.Index(fit.variant_rows[known]).get_indexer(variant_rows)
    on_panel = (places >= 0) & (own >= 0)
    places = known[places[on_panel]]
    for number, factors in zip(eqtls.columns, eqtls.to_numpy().T, strict=True):
        posterior, eqtl = softmax(factors)[own] * (own >= 0), factors[own]
        if posterior[on_panel].sum() >= LEAST_SHARED:
            for other, signal in enumerate(fit.signals, start=1):
                if signal.posterior[places].sum() >= LEAST_SHARED:
                    both = signal.log_bf[places], eqtl[on_panel]
                    yield SignalPair(plain.rows[on_panel], *both, fit.model, number, other)
        elif posterior.sum() >= LEAST_SHARED:
            rows, trait, eqtl = (values[own >= 0] for values in (plain.rows, plain.trait, eqtl))
            yield SignalPair(rows, trait, eqtl, LACKS_EQTL if fit.signals else fit.model, number)


def eqtl_signals(factors: pd.DataFrame) -> EqtlSignals:
    """From a scan's `gene_id context signal variant_row log_bf`."""
    by_locus = factors.groupby(["gene_id", "context"], observed=True)
    return {
        (gene, context or "standard"): rows.pivot(
            index="variant_row", columns="signal", values="log_bf"
        )
        for (gene, context), rows in by_locus
    }
