"""eQTLs in each cell type: the summed cohort, the scan of a chromosome, and the tables."""

from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import attrgetter

import numpy as np
import pandas as pd

from surgepic.cohort import by_type
from surgepic.cohort.finish import UNSEEN
from surgepic.count_model.exposure import beta_unit
from surgepic.eqtl import cell_types as tables
from surgepic.eqtl.analyses import among
from surgepic.eqtl.cis import Analysis, scan_chromosome
from surgepic.eqtl.heterogeneity import TypeComparison
from surgepic.eqtl.lead_null import LeadNull
from surgepic.eqtl.leads import STATISTICS, lead_of, lead_table
from surgepic.eqtl.scans import StandardScan
from surgepic.eqtl.signals import Signals, sets_of_egenes, signal_counts
from surgepic.errors import Files, Settings
from surgepic.io.results import read_parquet, write_array, write_parquet, write_tsv
from surgepic.ledger import TESTED, Ledger
from surgepic.limits import SCANNED_TYPES, refuse_beyond
from surgepic.pvalues import SIGNIFICANCE
from surgepic.seeds import generator
from surgepic.stages.cells import read_type_sums
from surgepic.stages.scans import open_chromosome, ranks_of_donors, relatives_of, write_signals
from surgepic.work.cohort import read_covariate_matrix, read_donors, read_exposure
from surgepic.work.pairs import VARIANT_TYPES, read_shards, write_pairs


def sum_cell_types(files: Files, outputs: Files, settings: Settings) -> None:
    """Write the `sums`, their `samples`, `sizes` and `covariates`, and the table of `types`."""
    samples, exposure, ledger = read_parquet(files["samples"]), read_exposure(files), Ledger()
    donors, column = read_donors(files["samples"]), settings["cell_type"]
    given = read_parquet(files["covariates"]).reindex(samples.index)
    given = given.drop(columns=given.filter(regex=r"^pc_\d+$").columns)
    if settings["from_counts"]:
        sums = read_type_sums(files, samples["donor_id"].unique(), settings["batch"], ledger)
        means = by_type.members(donors, samples["n_cells"].to_numpy())[sums.samples["donor"]]
    else:
        labels = pd.DataFrame({"cell_type": samples[column], "donor": donors}).dropna()
        unlabelled = samples["sample_id"].drop(labels.index)
        ledger.record(
            "samples", "cell types", len(samples), len(unlabelled), "no label", unlabelled
        )
        grouped = labels.astype({"cell_type": str}).groupby(["cell_type", "donor"])
        groups = grouped.ngroup().reindex(samples.index, fill_value=-1).to_numpy()
        values = np.load(files["counts" if exposure else "expression"], mmap_mode="r")
        values, sizes = by_type.sum_samples(values, read_parquet(files["sizes"]), groups)
        named = grouped.size().index.to_frame(index=False).assign(n_cells=np.nan)
        sums, means = by_type.TypeSums(values, named, sizes), by_type.members(groups)
    covariates, types = by_type.type_covariates(
        sums,
        pd.DataFrame(means @ given.to_numpy(float), columns=given.columns),
        unit=exposure.unit if exposure else 1,
        most=settings["expression_pcs"],
        from_data=settings["pcs_from_data"],
    )
    refuse_beyond(SCANNED_TYPES, (types["status"] == TESTED).sum(), f"The column '{column}'")
    write_array(sums.values, outputs["sums"])
    write_parquet(ledger.table(), outputs["ledger"])
    parts = {"samples": sums.samples, "sizes": sums.sizes, "covariates": covariates, "types": types}
    for name, table in parts.items():
        write_parquet(table, outputs[name])


def scan_cell_types(
    files: Files, outputs: Files, settings: Settings, *, chrom: str, seed: int
) -> None:
    """`files` has what `sum_cell_types` wrote, in place of the cohort's own."""
    counts = read_exposure(files) is not None
    variants = read_parquet(files["variants"], columns=list(VARIANT_TYPES))
    chromosome = open_chromosome({**files, "expression": files["sums"]}, chrom, counts=False)
    analyses = _analyses(files, settings, chromosome.genes["row"].to_numpy(), seed)
    comparison = TypeComparison(chromosome, analyses)
    leads, elsewhere, signals = [], [], Signals()
    scanned = scan_chromosome(chromosome, analyses, cis_window=settings["cis_window"])
    with write_pairs(
        outputs["pairs"], variants, labels=tables.KEYS, statistics=STATISTICS
    ) as pairs:
        for _, group in groupby(scanned, attrgetter("gene_id")):
            tests = list(group)
            leads += (own := [lead_of(one, chromosome.positions) for one in tests])
            comparison.add(tests)
            elsewhere += tables.leads_elsewhere(tests, own)
            for one in tests:
                pairs.add(one)
                signals.add(one)
    unit = {"beta_unit": beta_unit(counts)}
    write_parquet(lead_table(leads, variants, STATISTICS).assign(**unit), outputs["leads"])
    compared = tables.typed(list(comparison.rows()), tables.EFFECT_TYPES).join(
        variants, on="variant_row"
    )
    write_parquet(compared.astype({"pos": int}).assign(**unit), outputs["effects"])
    write_parquet(tables.typed(elsewhere, tables.ELSEWHERE_TYPES), outputs["elsewhere"])
    write_signals(signals, variants, outputs)


def gather_cell_types(files: Files, outputs: Files, settings: Settings) -> None:
    types, genes = read_parquet(files["types"]), read_parquet(files["genes"])
    table = tables.type_gene_table(read_shards(files["leads"]), genes, types, UNSEEN)
    sets = read_shards(files["sets"]).rename(columns={"context": "cell_type"})
    sets = sets_of_egenes(sets, table, tables.KEYS)
    table["n_signals"] = (
        signal_counts(sets, table, tables.KEYS) if settings["fine_mapping"] else None
    )
    effects = tables.effect_table(
        read_shards(files["effects"]), table, read_parquet(files["eqtls"])
    )
    counted = {
        "n_genes_tested": table[table["status"] == TESTED],
        "n_egenes": table[table["fdr"] <= SIGNIFICANCE],
        "n_differing": effects[effects["differs"]],
    }
    for name, rows in counted.items():
        types[name] = (
            rows["cell_type"].value_counts().reindex(types["cell_type"], fill_value=0).array
        )
    write_parquet(table, outputs["genes"])
    write_tsv(table.drop(columns="variant_row"), outputs["tsv"])
    write_tsv(effects, outputs["effects"])
    write_tsv(tables.sharing_table(read_shards(files["elsewhere"]), table), outputs["sharing"])
    write_tsv(sets, outputs["sets"])
    write_tsv(types, outputs["types"])


def _analyses(files: Files, settings: Settings, rows: np.ndarray, seed: int) -> list[Analysis]:
    samples, exposure = read_parquet(files["samples"]), read_exposure(files)
    covariates = read_covariate_matrix(files["covariates"], len(samples))
    ranks, values = ranks_of_donors(files), np.load(files["sums"], mmap_mode="r")[rows]
    relatives = relatives_of(files, settings, len(ranks))
    scan_of = partial(StandardScan, donor_effects=False, donor_df=True, exposure=exposure)
    analyses = []
    for name in read_parquet(files["types"]).query(f"status == {TESTED!r}")["cell_type"]:
        own = np.flatnonzero(samples["cell_type"] == name)
        donors = samples["donor"].to_numpy()[own]
        scan = scan_of(
            np.arange(len(own)),
            covariates[own],
            samples=own,
            relatives=among(relatives, donors),
            need_carriers=len(own) < len(ranks),
        )
        genes = rows[by_type.expressed(values[:, own])] if exposure else None
        analysis = Analysis(scan, (), genes, own, donors, label=name)
        if settings["gene_p"] == "ld":
            null = LeadNull(ranks[donors].argsort().argsort(), generator(seed, "lead null"))
            analysis = replace(analysis, lead_null=null)
        analyses.append(replace(analysis, fine_mapping=settings["fine_mapping"]))
    return analyses
