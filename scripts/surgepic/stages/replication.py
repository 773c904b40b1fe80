"""Another cohort's samples on this cohort's contexts, and this cohort's hits tested there."""

import numpy as np
import pandas as pd

from surgepic.count_model.exposure import beta_unit
from surgepic.eqtl.replication import NO_CARRIERS, NO_GENE, RESULTS, align_leads, retest, summarise
from surgepic.errors import Files, Settings
from surgepic.genome.genes import match_by_id_or_symbol
from surgepic.genome.joining import Builds
from surgepic.genome.signatures import LEAST_MEASURED, LEAST_SHOWN, spread, weights_for
from surgepic.genome.variants import VARIANT_COLUMNS
from surgepic.io.chains import read_chains
from surgepic.io.results import read_parquet, read_tsv, write_tsv
from surgepic.ledger import TESTED
from surgepic.matrices import standard_columns
from surgepic.progress import progress
from surgepic.stages.joins import join_stores
from surgepic.stages.scans import open_study
from surgepic.work.cohort import read_donors, read_exposure, read_scaled
from surgepic.work.dosages import open_dosages

NOT_SHOWN = "expression explains too little of the context"
NOT_MEASURED = "too little of the signature is measured there"
KEPT = [
    "gene_id",
    "symbol",
    "context",
    "status",
    *VARIANT_COLUMNS,
    "beta",
    "se",
    "efdr",
    "beta_unit",
]


def replicate(
    files: Files, outputs: Files, settings: Settings, other: Settings, *, names: tuple[str, str]
) -> None:
    """`signatures variance hits own_*` are this cohort's files, and the rest the other's."""
    builds = Builds(settings["build"], other["build"], read_chains(files))
    # The hits alone are too few to show a wrong build.
    join_stores(files["own_variants"], files["variants"], builds, names)
    scaled_genes, scaled = read_scaled(files)
    signatures = read_tsv(files["signatures"])
    weights, measured = weights_for(signatures, scaled_genes)
    shared_genes = match_by_id_or_symbol(signatures, scaled_genes) >= 0
    spreads = spread(weights.to_numpy(), scaled) / _own_spread(signatures[shared_genes], files)
    shown = read_tsv(files["variance"]).set_index("context")["expression_r2"]
    obstacles = pd.Series("", weights.columns).mask(measured < LEAST_MEASURED, NOT_MEASURED)
    obstacles = obstacles.mask(shown < LEAST_SHOWN, NOT_SHOWN)
    weights = weights.loc[:, obstacles == ""].set_axis(scaled_genes["gene_id"])
    places = (weights.to_numpy(scaled.dtype).T @ scaled).T.astype(float)

    hits = read_parquet(files["hits"]).query("kind == 'surge'")
    hits = hits.loc[hits["efdr"] <= settings["efdr"], KEPT].reset_index(drop=True)
    found = _locate(hits, files, other, builds)
    status = hits["context"].map(obstacles).where(lambda given: given != "", found["status"])

    samples = read_parquet(files["samples"], columns=["sample_id", "donor_id"])
    donors, exposure = read_donors(files["samples"]), read_exposure(files)
    study = open_study(files, other, np.arange(donors.max() + 1))
    expression = np.load(files["counts" if exposure else "expression"], mmap_mode="r")
    results = np.full((len(hits), len(RESULTS)), np.nan)
    for gene_id, rows in progress(found[status == ""].groupby("gene_id"), "genes"):
        # The gene's own noise must not be part of the contexts that it is tested against.
        own = np.flatnonzero(weights.index == gene_id)
        contexts = places - scaled[own].T @ weights.to_numpy()[own]
        store = open_dosages(files["dosages"][int(rows["shard"].iloc[0])])
        dosages = store.rows(rows["variant_row"].to_numpy(int))
        columns = weights.columns.get_indexer(hits["context"][rows.index])
        values = expression[int(rows["row"].iloc[0])]
        results[rows.index] = retest(study.scan, contexts, values, dosages, columns)

    hits[RESULTS] = results
    hits["beta_replication"] *= found["sign"]
    tested = np.where(hits["p_replication"].isna(), NO_CARRIERS, TESTED)
    hits = hits.assign(status=status.where(status != "", tested))
    write_tsv(hits.assign(beta_unit_replication=beta_unit(bool(exposure))), outputs["hits"])
    placed = pd.DataFrame(standard_columns(places), columns=weights.columns)
    write_tsv(samples.join(placed.reindex(columns=obstacles.index)), outputs["contexts"])
    shared = set(read_parquet(files["own_samples"])["donor_id"]) & set(samples["donor_id"])
    summary = summarise(hits, obstacles.index)
    summary = summary.assign(signature_share=measured, relative_spread=spreads)
    summary["shared_donors"] = len(shared)
    summary.insert(0, "status", obstacles.replace("", TESTED))
    write_tsv(summary.reset_index(names="context"), outputs["summary"])


def _own_spread(signatures: pd.DataFrame, files: Files) -> np.ndarray:
    genes, scaled = read_scaled(
        {key: files[f"own_{key}"] for key in ("genes", "scaled", "expression")}
    )
    found = spread(weights_for(signatures, genes)[0].to_numpy(), scaled)
    return np.where(found > 0, found, np.nan)


def _locate(hits: pd.DataFrame, files: Files, other: Settings, builds: Builds) -> pd.DataFrame:
    """Each hit's gene and variant in the other cohort, or the `status` that says why not."""
    genes = read_parquet(files["genes"]).query("status == ''").reset_index(drop=True)
    found = genes[["gene_id", "row", "chrom"]].reindex(match_by_id_or_symbol(hits, genes))
    found = found.set_axis(hits.index).assign(status=NO_GENE, variant_row=np.nan, sign=np.nan)
    found["shard"] = pd.Index(other["chromosomes"]).get_indexer(found["chrom"])
    for shard, rows in found[found["shard"] >= 0].groupby("shard").groups.items():
        variants = read_parquet(files["variants"][shard])
        aligned = align_leads(hits.loc[rows], variants, builds)
        found.loc[rows, aligned.columns] = aligned
    return found
