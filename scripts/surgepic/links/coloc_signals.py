"""Colocalisation of each of a gene's eQTL signals with each of a trait's (Wallace 2021).

A side that has under two credible sets is one signal, with its variants' marginal Bayes factors.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from surgepic.gwas.effects import z_of_log10_p
from surgepic.links.coloc import log_bayes_factors
from surgepic.links.effect_priors import eqtl_variance_ratio
from surgepic.links.trait_signals import NO_PANEL, ONE_SIGNAL, TraitFit, TraitSignals

# Some variants stand for a signal if one has this share of its best log Bayes factor, as a tag of
# about that r² does. Among poorer tags, chance decides which looks shared.
LEAST_TAG, NO_SIGNAL = 0.8, 3.0
LACKS_EQTL = "one signal: the panel lacks the eQTL's variants"
NOT_SHARED = "one signal: the cohort lacks the trait's variants"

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
    tagged: bool = True  # the GWAS's variants stand for the eQTL


@dataclass(frozen=True)
class Sides:
    """What is known of a chromosome beyond its marginal statistics."""

    counts: bool = False  # an eQTL's `se` is that of a log fold change
    eqtls: EqtlSignals | None = None  # None: no side is fine-mapped
    trait: TraitSignals | None = None

    def with_factors(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """`gene_id context se log10_p`, with each `log_bf` and the `top_log_bf` of its locus."""
        # From p, not beta / se: with few degrees of freedom, a large t is weaker than it looks.
        z = z_of_log10_p(pairs["log10_p"].to_numpy(float))
        ratio = eqtl_variance_ratio(pairs["se"].to_numpy(float), counts=self.counts)
        pairs = pairs.assign(log_bf=log_bayes_factors(z, ratio))
        loci = pairs.groupby(["gene_id", "context"], observed=True)
        return pairs.assign(top_log_bf=loci["log_bf"].transform("max"))

    def pairs(self, shared: pd.DataFrame) -> Iterator[SignalPair]:
        """Locus by locus, from those rows of `with_factors` that have a `gwas_log_bf`."""
        names = "variant_row", "log_bf", "top_log_bf", "gwas_log_bf"
        variant_rows, marginal, tops, trait = (shared[name].to_numpy() for name in names)
        keys = shared[["gene_id", "context"]].reset_index(drop=True).drop_duplicates()
        unmapped = TraitFit(ONE_SIGNAL if self.eqtls is None else NO_PANEL)
        spans = pairwise([*keys.index, len(shared)])
        for key, span in zip(keys.itertuples(index=False, name=None), spans, strict=True):
            rows = np.arange(*span)
            fit = self.trait.near(key[0]) if self.trait else unmapped
            plain = SignalPair(rows, trait[rows], marginal[rows], fit.model)
            if self.eqtls is None:
                yield plain
                continue
            signals = [(plain.eqtl, tops[rows[0]])]
            if (factors := self.eqtls.get(key)) is not None:
                own = factors.loc[variant_rows[rows]].to_numpy().T
                signals = list(zip(own, factors.max(), strict=True))
            if any(_tagged(*signal) for signal in signals):
                found = list(_by_signal(plain, variant_rows[rows], signals, fit))
                yield from found or [replace(plain, trait_model=NOT_SHARED)]
            else:
                yield replace(plain, tagged=False)


def _tagged(log_bf: np.ndarray, top: float) -> bool:
    return len(log_bf) > 0 and (top < NO_SIGNAL or log_bf.max() >= LEAST_TAG * top)


def _by_signal(
    plain: SignalPair,
    variant_rows: np.ndarray,
    eqtls: list[tuple[np.ndarray, float]],
    fit: TraitFit,
) -> Iterator[SignalPair]:
    """Each of `eqtls` is a signal's factors on the locus's rows, and its best on any variant."""
    if fit.signals:
        _, on_panel, places = np.intersect1d(variant_rows, fit.variant_rows, return_indices=True)
    for number, (eqtl, top) in enumerate(eqtls, start=1):
        if fit.signals and _tagged(eqtl[on_panel], top):
            for other, signal in enumerate(fit.signals, start=1):
                if _tagged(signal.log_bf[places], signal.log_bf.max()):
                    both = signal.log_bf[places], eqtl[on_panel]
                    yield SignalPair(plain.rows[on_panel], *both, fit.model, number, other)
        elif _tagged(eqtl, top):
            model = LACKS_EQTL if fit.signals else fit.model
            yield SignalPair(plain.rows, plain.trait, eqtl, model, number)


def eqtl_signals(factors: pd.DataFrame) -> EqtlSignals:
    """From a scan's `gene_id context signal variant_row log_bf`."""
    by_locus = factors.groupby(["gene_id", "context"], observed=True)
    return {
        (gene, context or "standard"): rows.pivot(
            index="variant_row", columns="signal", values="log_bf"
        )
        for (gene, context), rows in by_locus
    }
