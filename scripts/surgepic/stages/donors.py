"""The checks of a cohort's donors, and the cohort and genotypes of those who pass."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from surgepic.cohort import identity, kinship
from surgepic.cohort.finish import ABOVE_NOISE, Cohort
from surgepic.cohort.pcs import LEAST_MAF, thin
from surgepic.cohort.selection import drop_rows
from surgepic.cohort.variants import ROUNDING
from surgepic.components import most_pcs
from surgepic.count_model.exposure import count_unit
from surgepic.eqtl.lead_null import RANKING_VARIANTS, donor_ranks
from surgepic.errors import Files, Settings
from surgepic.genome.chromosomes import ALIASED, chromosome_name
from surgepic.genome.variants import minor_frequency
from surgepic.io.results import read_parquet, write_parquet, write_tsv
from surgepic.ledger import Ledger
from surgepic.matrices import covariate_basis
from surgepic.progress import progress
from surgepic.work.cohort import read_prepared, read_sizes, write_cohort
from surgepic.work.dosages import open_dosages

CALLS_AT_ONCE = 2**22
MISMATCHED = "its expression does not fit its donor's genotypes"
RELATED = "a duplicate or close relative of another donor"

log = logging.getLogger(__name__)


def check_donors(files: Files, outputs: Files, settings: Settings) -> None:
    """From the prepared cohort, with `variants` and `dosages` by chromosome, to the one in use."""
    cohort, ledger = read_prepared(files), Ledger()
    samples = cohort.samples
    donors, names = samples["donor_id"].factorize()
    calls = _calls(files, settings, len(names))
    some = calls[:: 1 + len(calls) // RANKING_VARIANTS]
    # Duplicates share a rank, as nothing but their names could order them.
    distinct, copies = np.unique(np.where(some < 0, 1.0, some), axis=1, return_inverse=True)
    ranks = donor_ranks(distinct)[copies]
    of_samples, of_donors = _identities(cohort, files, settings, ranks)
    wrong = (of_samples["status"] == identity.MISMATCH).to_numpy()
    wrong = wrong & (settings["mismatches"] == "drop")

    pairs, present = kinship.related_pairs(calls, ranks), np.bincount(donors, ~wrong) > 0
    live = pairs[present[pairs["donor"]] & present[pairs["other"]]]
    amounts = np.bincount(donors, samples["n_cells"] if settings["from_counts"] else ~wrong)
    confirmed = of_donors["status"] == identity.MATCHES
    related = kinship.to_leave_out(
        kinship.pairs_to_part(live, present.sum(), settings["relatives"]),
        np.lexsort([ranks, of_donors["z"].fillna(0), amounts, confirmed]).argsort(),
    )

    kept, mismatched = drop_rows(samples, wrong, "identity", MISMATCHED, ledger, warn=True)
    kept, relatives = drop_rows(
        kept, related[donors[kept.index]], "kinship", RELATED, ledger, warn=True
    )
    staying = present & ~related
    places = staying.cumsum() - 1
    live = live[staying[live["donor"]] & staying[live["other"]]]
    write_parquet(
        live.assign(**{end: places[live[end]] for end in ("donor", "other")}), outputs["kinship"]
    )
    write_tsv(_relative_table(pairs, names, staying), outputs["relatives"])
    ids = samples[["sample_id", "donor_id"]].rename(columns={"sample_id": "id"})
    if settings["from_counts"]:
        ids, of_samples = pd.DataFrame({"id": names, "donor_id": names}), of_donors
    best = pd.Series(names).reindex(of_samples["best"]).to_numpy()
    verdicts = ids.assign(best_donor_id=best).join(of_samples.drop(columns="best"))
    write_tsv(verdicts, outputs["identity"])

    write_cohort(cohort.of_samples(kept.index.to_numpy()), outputs)
    write_tsv(kept, outputs["samples_tsv"])
    write_tsv(pd.concat([cohort.left_out, mismatched, relatives]), outputs["left_out"])
    if "cells" in outputs:
        cells = read_parquet(files["cells"])
        write_tsv(cells[cells["sample_id"].isin(kept["sample_id"])], outputs["cells"])
    write_parquet(ledger.table(), outputs["ledger"])


def _calls(files: Files, settings: Settings, donors: int) -> np.ndarray:
    """Common variants x donors as diploid calls: of the autosomes, if there are any."""
    autosomal = [chromosome_name(name) not in ALIASED for name in settings["chromosomes"]]
    shards = np.flatnonzero(autosomal if any(autosomal) else np.ones(len(autosomal)))
    frequencies = [_variants(files["variants"][at])["frequency"].to_numpy() for at in shards]
    parts = []
    for at, frequency, chosen in zip(shards, frequencies, thin(frequencies, donors), strict=True):
        store = open_dosages(files["dosages"][at])
        for rows in np.array_split(chosen, 1 + len(chosen) * donors // CALLS_AT_ONCE):
            values = store.called(rows) * (2 / store.ploidy(rows, frequency[rows]))[:, None]
            parts.append(np.rint(values).astype(np.int8))
    return np.vstack(parts)


def _identities(
    cohort: Cohort, files: Files, settings: Settings, ranks: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The verdicts on samples and on donors. Pseudocells take their donor's."""
    donors, pcs = cohort.samples["donor_id"].factorize()[0], cohort.expression_pcs
    count = min(pcs.attrs.get(ABOVE_NOISE, 0), most_pcs(*cohort.expression.shape))
    basis = covariate_basis(pcs.reindex(cohort.samples.index).to_numpy(float)[:, :count])
    residuals = identity.Residuals(cohort.expression, basis, donors)
    variants = cache(lambda shard: _variants(files["variants"][shard]))

    def genes() -> Iterator[identity.Gene]:
        placed, window = cohort.genes.query("status == ''"), settings["cis_window"]
        for shard, chrom in enumerate(progress(settings["chromosomes"], "chromosomes")):
            common = minor_frequency(variants(shard)["frequency"]) >= LEAST_MAF - ROUNDING
            positions, store = variants(shard)["pos"][common], open_dosages(files["dosages"][shard])
            for row, tss in placed.loc[placed["chrom"] == chrom, ["row", "tss"]].to_numpy():
                near = positions.iloc[
                    slice(*positions.searchsorted([tss - window, tss + window + 1]))
                ]
                nearest = np.argsort(np.abs(near.to_numpy() - tss), kind="stable")
                if len(rows := near.index.to_numpy()[nearest[: identity.NEAREST_VARIANTS]]):
                    yield row, shard, rows, store.rows(rows)

    def read(shard: int, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        positions = variants(shard)["pos"].to_numpy()
        return positions[rows], open_dosages(files["dosages"][shard]).rows(rows)

    eqtls = identity.find_eqtls(residuals.of_donors, genes(), ranks)
    folds = list(identity.predictors(eqtls, ranks, read))
    log.info("eQTLs that judge each fold of donors: %s", [len(fold.rows) for fold in folds])
    of_donors = identity.match(
        lambda rows: identity.evenly_weighted(residuals.of_donors[rows]),
        np.arange(len(ranks)),
        folds,
    )
    of_samples = of_donors.iloc[donors].reset_index(drop=True)
    if not settings["from_counts"]:

        def weighted(rows: np.ndarray) -> identity.Weighted:
            if exposure := read_sizes(files["sizes"]):
                counts = cohort.counts[rows]
                exposure = replace(exposure, unit=count_unit(counts, exposure.sizes, basis))
                return identity.weighted_counts(counts, exposure, basis)
            return identity.evenly_weighted(residuals.of_samples(rows))

        alone = identity.match(weighted, donors, folds)
        of_samples = (
            identity.with_donors_verdicts(alone, of_samples) if len(donors) > len(ranks) else alone
        )
    return of_samples, of_donors


def _variants(path: str) -> pd.DataFrame:
    table = read_parquet(path, columns=["pos", "effect_allele_frequency"])
    return table.rename(columns={"effect_allele_frequency": "frequency"})


def _relative_table(pairs: pd.DataFrame, names: pd.Index, staying: np.ndarray) -> pd.DataFrame:
    """Where one of a pair is left out, that one comes first."""
    ends = pairs[["donor", "other"]].to_numpy()
    ends = np.take_along_axis(ends, staying[ends].argsort(axis=1, kind="stable"), axis=1)
    table = pd.DataFrame({"donor_id": names[ends[:, 0]], "other_donor_id": names[ends[:, 1]]})
    actions = np.where(staying[ends[:, 0]], "kept", "dropped")
    table = table.assign(kinship=pairs["kinship"], action=actions)
    return table.sort_values(["donor_id", "other_donor_id"])
