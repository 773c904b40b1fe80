"""The steps that join a cohort or an atlas to a trait, a chromosome at a time."""

from collections.abc import Sequence

import numpy as np

from surgepic.epic.atlas_genes import match_atlas
from surgepic.errors import Files, InputError, Settings
from surgepic.genome.joining import Builds
from surgepic.io.chains import read_chains
from surgepic.io.ldsc import read_annotations, read_scores, read_sizes, read_weights
from surgepic.io.results import read_parquet, write_parquet, write_tsv
from surgepic.ldsc import baseline as baselines
from surgepic.ldsc.enrichment import ScoredAnnotations, join_scored, score_annotations
from surgepic.ldsc.scores import ld_scores
from surgepic.ldsc.seg import near_genes, specific_genes
from surgepic.ledger import Ledger
from surgepic.links.bridge import bridge_table, driver_table, prepare_scan
from surgepic.links.heritability import column_count, effect_annotations, on_panel
from surgepic.links.profiles import context_positions, count_profiles, expression_profiles
from surgepic.stages.joins import rows_on_panel
from surgepic.work.cohort import read_exposure
from surgepic.work.contexts import read_contexts
from surgepic.work.ldsc import panel_chromosomes, read_regression_rows
from surgepic.work.pairs import pair_batches


def bridge_contexts(
    files: Files, outputs: Files, settings: Settings, *, cohort: str, trait: str
) -> None:
    ledger = Ledger()
    cohort_genes = read_parquet(files["cohort_genes"])
    trait_genes = read_parquet(files["trait_genes"])
    matches = match_atlas(
        cohort_genes, trait_genes, ledger, atlas=cohort, trait=trait, section="cohorts"
    )
    learned = read_contexts(files["contexts"])
    positions = context_positions(learned.contexts, settings["context_positions"])
    if exposure := read_exposure(files):
        counts = np.load(files["counts"], mmap_mode="r")
        profiles = count_profiles(counts, exposure, learned.contexts, positions)
    else:
        expression = np.load(files["expression"], mmap_mode="r")
        profiles = expression_profiles(expression, learned.contexts, positions)
    correlation = read_parquet(files["correlation"])
    scan = prepare_scan(profiles, cohort_genes, matches, trait_genes, correlation)
    table = bridge_table(scan, learned.names)
    drivers = driver_table(scan, table)

    write_tsv(table, outputs["bridge"])
    write_tsv(drivers, outputs["table"])
    write_parquet(drivers, outputs["drivers"])
    matched = trait_genes.iloc[matches].assign(cohort_gene_id=matches.index)
    write_parquet(matched, outputs["gene_tests"])
    write_parquet(ledger.table(), outputs["ledger"])


def score_baseline(
    files: Files, settings: Settings, autosomes: Sequence[str], *, name: str
) -> baselines.Baseline:
    """The LD scores of the user's baseline model, or of one made from the panel."""
    if not autosomes:
        raise InputError(
            f"{name} lists no autosome, and LD-score regression uses only those. Add some of 1 to "
            "22 to its `chromosomes`."
        )
    prefix, weights, window = settings["baseline_ld"], settings["ld_weights"], settings["ld_window"]
    parts = []
    for chrom, variants, rows in panel_chromosomes(files, autosomes):
        if prefix:
            given = read_scores(prefix, chrom), read_sizes(prefix, chrom)
            own = read_weights(weights, chrom) if weights else None
            parts.append(baselines.supplied_baseline(variants, rows, *given, own, window=window))
        else:
            parts.append(baselines.panel_baseline(variants, rows, window=window))
    return baselines.join_chromosomes(parts)


def score_eqtl_effects(
    files: Files,
    settings: Settings,
    autosomes: Sequence[str],
    scanned: Sequence[str],
    ledger: Ledger,
    *,
    builds: Sequence[str],
    names: tuple[str, str],
) -> ScoredAnnotations:
    """The LD scores of a cohort's squared eQTL effects. `scanned` are the cohort's chromosomes.

    `builds` and `names` are the cohort's and the panel's.
    """
    both = Builds(builds[0], builds[1], read_chains(files))
    shared = rows_on_panel(files["cohort_variants"], files["variants"], both, names, ledger)
    contexts, parts = read_contexts(files["contexts"]).names, []
    for chrom, panel, rows in panel_chromosomes(files, autosomes):
        effects = np.zeros((len(panel), column_count(len(contexts))), np.float32)
        if chrom in scanned:
            at = scanned.index(chrom)
            variants = read_parquet(files["cohort_variants"][at])
            ids = variants["variant_id"]
            standard = pair_batches(files["standard"][at], ids, ["beta", "se"])
            surge = pair_batches(files["surge"][at], ids, ["beta_main", "se_main", "beta", "se"])
            own = effect_annotations(
                standard, surge, contexts, len(ids), counts=read_exposure(files) is not None
            )
            effects = on_panel(own, shared[shared["chrom"] == chrom], len(panel))
        if prefix := settings["baseline_ld"]:
            baseline = baselines.supplied_annotations(panel, read_annotations(prefix, chrom))
        else:
            baseline = baselines.maf_annotations(panel)
        targets, window = read_regression_rows(files["baseline"], chrom), settings["ld_window"]
        parts.append(score_annotations(panel, rows, effects, baseline, targets, window=window))
    return join_scored(parts)


def score_specific_genes(
    files: Files, autosomes: Sequence[str], *, window: int, names: tuple[str, str]
) -> dict[str, np.ndarray]:
    """The LD scores of each cell type's most specific genes, as `seg_table` takes them."""
    genes, chosen = specific_genes(
        read_parquet(files["specificity"]).set_index("gene_id"),
        read_parquet(files["atlas_genes"]),
        read_parquet(files["panel_genes"]),
        names=names,
    )
    parts = []
    for chrom, panel, rows in panel_chromosomes(files, autosomes):
        annotations = near_genes(panel, genes, chosen.to_numpy())
        targets = read_regression_rows(files["baseline"], chrom)
        scores = ld_scores(rows, panel["pos"].to_numpy(), annotations, targets, window=window)
        parts.append(scores.astype(np.float32))
    return {
        "scores": np.concatenate(parts),
        "cell_types": chosen.columns.to_numpy(str),
        "gene_counts": chosen[genes["chrom"].isin(autosomes)].sum().to_numpy(),
    }
