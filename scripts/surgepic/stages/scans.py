"""The scans of one chromosome, and the eFDR over all of them."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from surgepic.cohort.kinship import genotype_correlations
from surgepic.count_model.exposure import beta_unit
from surgepic.eqtl.analyses import Study, shape_like
from surgepic.eqtl.cis import Analysis, Chromosome, scan_chromosome
from surgepic.eqtl.efdr import any_context_table, draw_table, interaction_table
from surgepic.eqtl.lead_null import RANKING_VARIANTS, LeadNull, donor_ranks, shuffles
from surgepic.eqtl.leads import (
    INTERACTION_LEAD_STATISTICS,
    INTERACTION_STATISTICS,
    STATISTICS,
    interaction_extras,
    lead_of,
    lead_table,
)
from surgepic.eqtl.quantiles import PValueCounts, quantile_table
from surgepic.eqtl.scans import StandardScan
from surgepic.eqtl.signals import Signals, signal_posteriors
from surgepic.eqtl.trends import expression_trends, follows_expression
from surgepic.errors import Files, Settings, require_columns
from surgepic.io.results import open_array, read_parquet, write_parquet, write_tsv
from surgepic.seeds import generator
from surgepic.work.cohort import (
    read_ancestry,
    read_covariate_matrix,
    read_donors,
    read_exposure,
)
from surgepic.work.contexts import draw_donor_order, read_contexts
from surgepic.work.dosages import open_dosages
from surgepic.work.pairs import VARIANT_TYPES, read_shards, write_pairs

log = logging.getLogger(__name__)


def scan_eqtls(
    files: Files, outputs: Files, settings: Settings, *, chrom: str, seed: int, threads: int = 1
) -> None:
    donors, exposure = read_donors(files["samples"]), read_exposure(files)
    scan = StandardScan(
        donors,
        read_covariate_matrix(files["covariates"], len(donors)),
        donor_effects=settings["donor_effects"] is not False,
        donor_df=settings["donor_slopes"],
        exposure=exposure,
        relatives=relatives_of(files, settings, donors.max() + 1),
    )
    window, counts = settings["cis_window"], exposure is not None
    null = None
    if settings["gene_p"] == "ld":
        null = LeadNull(ranks_of_donors(files), generator(seed, "lead null"))
    analysis = Analysis(scan, lead_null=null, fine_mapping=settings["fine_mapping"])
    run_scan(
        files, outputs, [analysis], chrom=chrom, cis_window=window, counts=counts, threads=threads
    )


def scan_interactions(
    files: Files, outputs: Files, settings: Settings, *, chrom: str, kind: str, run: str, seed: int
) -> None:
    """Test one kind of context. For `known`, the settings name its `columns` and their `file`."""
    orders = None
    if run == "real" and settings["null_draws"]:
        orders = shuffles(
            ranks_of_donors(files), settings["null_draws"], generator(seed, "null draws")
        )
    order = draw_donor_order(seed, run, read_donors(files["samples"]).max() + 1)
    study = open_study(files, settings, order, orders)
    analyses, window = _analyses(files, study, kind, settings, chrom), settings["cis_window"]
    counts = read_exposure(files) is not None
    run_scan(
        files, outputs, analyses, chrom=chrom, cis_window=window, counts=counts, kind=kind, run=run
    )


def calibrate_interactions(files: Files, outputs: Files, settings: Settings) -> None:
    """From the `leads` and `p_counts` of the real and permuted scans to the tables of genes."""
    leads = read_shards(files["leads"])
    real, genes = leads["run"] == "real", read_parquet(files["genes"])
    table = interaction_table(
        leads[real].drop(columns="run"),
        leads[~real],
        genes,
        draws=settings["null_draws"],
        permutations=settings["permutations"],
        pseudocount=settings["efdr_pseudocount"],
    )
    permuted = leads.loc[~real, ["gene_id", "kind", "context", "run", "p_gene", "log10_p_gene"]]
    write_parquet(table, outputs["genes"])
    write_tsv(table.drop(columns="variant_row"), outputs["tsv"])
    write_tsv(any_context_table(leads[real & (leads["kind"] == "surge")], genes), outputs["any"])
    write_parquet(draw_table(leads[real]), outputs["draws"])
    write_tsv(permuted.dropna(subset="p_gene"), outputs["permuted"])
    write_tsv(quantile_table(read_shards(files["p_counts"])), outputs["quantiles"])


def run_scan(
    files: Files,
    outputs: Files,
    analyses: Sequence[Analysis],
    *,
    chrom: str,
    cis_window: int,
    counts: bool = False,
    threads: int = 1,
    **tags: str,
) -> None:
    """Scan a chromosome, and write `leads`, and `pairs` if `outputs` names them.

    Standard scans also write `sets` and `signals`. Interaction scans read those `signals`, write
    `p_counts`, and give `tags`, which become constant columns of that and of `leads`.
    """
    for name in dict.fromkeys(analysis.scan.name for analysis in analyses):
        log.info("Model: %s", name)
    variants = read_parquet(files["variants"], columns=list(VARIANT_TYPES))
    chromosome = open_chromosome(files, chrom, counts=counts)
    interactions = bool(tags)
    if interactions:
        chromosome = replace(chromosome, signals=signal_posteriors(read_parquet(files["signals"])))
    labels = ["gene_id", "context"] if interactions else ["gene_id"]
    statistics = INTERACTION_STATISTICS if interactions else STATISTICS
    leads, p_counts, signals = [], PValueCounts(), Signals()
    with ExitStack() as stack:
        collectors: list[Any] = [p_counts if interactions else signals]
        if "pairs" in outputs:
            pairs = write_pairs(outputs["pairs"], variants, labels=labels, statistics=statistics)
            collectors.append(stack.enter_context(pairs))
        for tests in scan_chromosome(chromosome, analyses, cis_window=cis_window, threads=threads):
            leads.append(lead_of(tests, chromosome.positions))
            for collector in collectors:
                collector.add(tests)
    of_leads = INTERACTION_LEAD_STATISTICS if interactions else STATISTICS
    table = lead_table(leads, variants, of_leads).assign(beta_unit=beta_unit(counts), **tags)
    if interactions:
        trends = expression_trends(open_chromosome(files, chrom, counts=False), analyses)
        table["follows_expression"] = follows_expression(table, trends)
        table = table.assign(**interaction_extras(leads))
    write_parquet(table, outputs["leads"])
    if interactions:
        write_parquet(p_counts.table().assign(**tags), outputs["p_counts"])
    else:
        write_signals(signals, variants, outputs)


def open_chromosome(files: Files, chrom: str, *, counts: bool) -> Chromosome:
    genes = read_parquet(files["genes"])
    return Chromosome(
        genes[(genes["chrom"] == chrom) & (genes["status"] == "")],
        read_parquet(files["variants"], columns=["pos"])["pos"].to_numpy(),
        open_array(files["counts" if counts else "expression"]).__getitem__,
        # Mapped anew for each block, for the same reason as that.
        lambda rows: open_dosages(files["dosages"]).rows(rows),
    )


def open_study(
    files: Files, settings: Settings, donor_order: np.ndarray, orders: np.ndarray | None = None
) -> Study:
    """`orders` are the shuffles of the null draws."""
    donors = read_donors(files["samples"])
    return Study(
        donors,
        read_covariate_matrix(files["covariates"], len(donors)),
        donor_order,
        donor_effects=settings["donor_effects"] is not False,
        donor_slopes=settings["donor_slopes"],
        exposure=read_exposure(files),
        weighted=settings["gene_p"] == "ld",
        shuffles=orders,
        ancestry=read_ancestry(files["covariates"], len(donors)) if settings["structure"] else None,
        relatives=relatives_of(files, settings, len(donor_order)),
    )


def relatives_of(files: Files, settings: Settings, donors: int) -> sparse.csr_array | None:
    pairs = read_parquet(files["kinship"])
    return genotype_correlations(pairs, donors) if settings["structure"] else None


def write_signals(signals: Signals, variants: pd.DataFrame, outputs: Files) -> None:
    write_parquet(signals.credible_sets(variants), outputs["sets"])
    write_parquet(signals.bayes_factors(), outputs["signals"])


def ranks_of_donors(files: Files) -> np.ndarray:
    count = len(read_parquet(files["variants"], columns=["pos"]))
    rows = np.arange(0, count, 1 + count // RANKING_VARIANTS)
    return donor_ranks(open_dosages(files["dosages"]).rows(rows))


def _analyses(files: Files, study: Study, kind: str, known: Settings, chrom: str) -> list[Analysis]:
    if kind == "known":
        samples = read_parquet(files["samples"])
        require_columns(samples, known["columns"], f"`known_contexts`: {known['file']}")
        return study.known(samples[known["columns"]], known["file"])
    learned = read_contexts(files["contexts"])
    # A model takes a second to set up, and a chromosome needs few of the folds' models.
    rows = open_chromosome(files, chrom, counts=False).genes["row"]
    gene_set = np.where(np.isin(np.arange(len(learned.gene_set)), rows), learned.gene_set, -1)
    if kind == "surge":
        sets = learned.context_sets
        if "permuted" in files:
            permuted = read_contexts(files["permuted"]).context_sets
            sets = shape_like(permuted, sets) if study.donor_slopes else permuted
        return study.joint(learned.names, sets, gene_set)
    pcs = read_parquet(files["expression_pcs"]).iloc[:, : len(learned.names)]
    return study.joint(list(pcs.columns), pcs.to_numpy()[None], gene_set.clip(max=0))
