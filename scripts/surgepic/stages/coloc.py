"""Colocalisation of a trait with all of a cohort's scans, a chromosome at a time."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np
import pandas as pd

from surgepic.errors import Files, Settings
from surgepic.genome.joining import Builds, join_variants
from surgepic.io.chains import read_chains
from surgepic.io.results import read_parquet, write_parquet, write_tsv
from surgepic.ledger import Ledger
from surgepic.links import coloc_tables as tables
from surgepic.links.coloc import Priors
from surgepic.links.coloc_signals import Sides, eqtl_signals
from surgepic.links.trait_signals import TraitSignals
from surgepic.progress import progress
from surgepic.work.cohort import read_exposure
from surgepic.work.dosages import open_dosages
from surgepic.work.pairs import pair_batches


def colocalise(
    files: Files,
    outputs: Files,
    settings: Settings,
    *,
    kinds: list[str],
    case_fraction: float | None,
    names: tuple[str, str],
    builds: Mapping[str, str],
) -> None:
    """`files` has each kind's pairs by chromosome, and `KIND_signals` if it is fine-mapped.

    `names` are the trait's and the cohort's. `builds` has that of the `trait`, the `cohort` and,
    where there is one, the `panel`.
    """
    chromosomes, chains, ledger = settings["chromosomes"], read_chains(files), Ledger()
    counts, by_signal = read_exposure(files) is not None, settings["fine_mapping"]
    priors = Priors(settings["coloc_p1"], settings["coloc_p2"], settings["coloc_p12"])
    variants = pd.concat(map(read_parquet, files["variants"]), ignore_index=True)
    both = Builds(builds["trait"], builds["cohort"], chains)
    matched = tables.shared_statistics(
        read_parquet(files["sumstats"]), variants, ledger, names=names, builds=both
    )
    aligned = None
    if by_signal and files["aligned"]:
        aligned = _aligned(files, variants, Builds(builds["panel"], builds["cohort"], chains))
    variants = tables.with_trait_evidence(
        variants, matched, case_fraction=case_fraction, name=names[0]
    )
    by_chrom = {chrom: variants[variants["chrom"] == chrom] for chrom in chromosomes}

    def pairs_of(kind: str, chrom: str) -> Iterator[pd.DataFrame]:
        path = files[kind][chromosomes.index(chrom)]
        return pair_batches(path, by_chrom[chrom]["variant_id"], ["se", "log10_p"])

    @lru_cache(1)
    def trait_on(chrom: str) -> TraitSignals | None:
        if aligned is None or (own := aligned["chrom"][aligned["cohort_chrom"] == chrom]).empty:
            return None
        store = files["panel_dosages"][settings["panel_chromosomes"].index(own.iloc[0])]
        genes = read_parquet(files["cohort_genes"]).set_index("gene_id")
        return TraitSignals(
            aligned[aligned["chrom"] == own.iloc[0]],
            open_dosages(store).rows,
            by_chrom[chrom],
            genes["tss"],
            settings["cis_window"],
        )

    def sides_of(kind: str, chrom: str) -> Sides:
        paths = files.get(f"{kind}_signals")
        eqtls = eqtl_signals(read_parquet(paths[chromosomes.index(chrom)])) if paths else {}
        return Sides(counts, eqtls if by_signal else None, trait_on(chrom))

    found = pd.concat(
        tables.colocalise_pairs(pairs, by_chrom[chrom], priors, sides).assign(kind=kind)
        for chrom in progress(chromosomes, "chromosomes")
        for kind in kinds
        for sides in [sides_of(kind, chrom)]
        for pairs in pairs_of(kind, chrom)
    )
    by_type = read_parquet(files["by_type"]) if files["by_type"] else None
    scanned = read_parquet(files["genes"]), read_parquet(files["interactions"]), by_type
    limits = {key: settings[f"coloc_{key}"] for key in ("min_snps", "gwas_p", "pp_h4")}
    table = tables.coloc_table(tables.planned_tests(*scanned, kinds), found, **limits)
    locus = pd.DataFrame(columns=tables.LOCUS_COLUMNS)
    for _, best in tables.best_locus(table).iterrows():
        own = best["kind"], best["chrom"]
        locus = tables.locus_table(best, pairs_of(*own), by_chrom[own[1]], priors, sides_of(*own))
    write_tsv(table, outputs["table"])
    write_tsv(tables.signal_table(table, found, pp_h4=limits["pp_h4"]), outputs["signals"])
    write_parquet(table, outputs["coloc"])
    write_tsv(locus, outputs["locus"])
    write_parquet(ledger.table(), outputs["ledger"])


def _aligned(files: Files, variants: pd.DataFrame, builds: Builds) -> pd.DataFrame:
    """The trait's variants on the panel, with their `cohort_chrom` and `variant_row` or -1."""
    aligned = read_parquet(files["aligned"])
    match = join_variants(aligned, variants, builds, need_sign=False)
    places = pd.DataFrame({"cohort_chrom": variants["chrom"]})
    places["variant_row"] = variants.groupby("chrom").cumcount()
    aligned = aligned.join(places.iloc[match.reference_rows].set_axis(match.query_rows))
    return aligned.assign(variant_row=aligned["variant_row"].fillna(-1).astype(np.int64))
