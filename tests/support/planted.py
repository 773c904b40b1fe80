"""eQTLs of known size planted in real counts, and taken through the workflow's stages.

Counts are thinned binomially, which keeps the real cell types, depth, sparsity and co-expression.
Genotypes are simulated. Every gene has one causal variant, whose ID is the gene's.
"""

from dataclasses import dataclass
from functools import cache

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

from surgepic.io.results import read_tsv, write_tsv
from surgepic.plan.settings import resolve
from surgepic.stages import cell_types as type_stages
from surgepic.stages import cells as cell_stages
from surgepic.stages.cohort import gather_covariates, table_cohort
from surgepic.stages.contexts import choose_contexts, fit_start, gather_training
from surgepic.stages.count_model import describe_model
from surgepic.stages.demo import write_plink
from surgepic.stages.donors import check_donors
from surgepic.stages.eqtl_genes import gather_eqtl_genes
from surgepic.stages.genotypes import keep_donors, store_chromosome
from surgepic.stages.scans import calibrate_interactions, scan_eqtls, scan_interactions
from tests.support.needs import shared
from tests.support.stages import PERMUTED, SELECTION, TRAINING, named

# Each file, and the number of made-up donors to deal its cells to. OneK1K keeps its own 40.
SOURCES = {
    "Kang": ("data/cells/kang2018_8donors.h5ad", 60),
    "OneK1K": ("data/onek1k/cells_40donors.h5ad", None),
}
COHORT = "expression counts scaled sizes samples genes expression_pcs"


@dataclass(frozen=True)
class Planting:
    interacting: float = 0.0  # the share of genes that differ in each of the two commonest types
    ambient: float = 0.0  # the share of every cell's counts that is drawn from all cells
    by_droplet: bool = False  # every cell gets as many ambient counts, whatever its own depth
    empty: float = 0.0  # the share of barcodes that hold ambient RNA alone
    table: bool = False  # give sums by donor and type, in place of cells


@cache
def real_cells(source):
    data = anndata.read_h5ad(shared(SOURCES[source][0]))
    return sparse.coo_array(data.X), data.obs[["donor", "cell_type"]].astype(str), data.var_names


def plant(folder, source, planting, rng):
    """Write a study. Returns its cohort's config, and the truth by gene."""
    real, cells, genes = real_cells(source)
    dealt = SOURCES[source][1]
    donors = rng.integers(dealt, size=len(cells)) if dealt else pd.factorize(cells["donor"])[0]
    people = np.array([f"D{number}" for number in range(donors.max() + 1)])
    dosages = rng.binomial(2, rng.uniform(0.15, 0.5, len(genes)), (len(people), len(genes)))
    types, labels = pd.factorize(cells["cell_type"])

    def fold_changes(share):
        signs = rng.choice([-1, 0, 1], len(genes), p=[share / 2, 1 - share, share / 2])
        return signs * rng.uniform(0.15, 0.5, len(genes))

    main = fold_changes(1)
    by_type = np.tile(main, (len(labels), 1))
    for common in np.argsort(-np.bincount(types))[:2]:
        by_type[common] += fold_changes(planting.interacting)
    counts = thinned(real, donors, types, dosages, by_type, rng)

    rates = pd.DataFrame(counts).groupby(types).sum()
    rates = rates.div(rates.sum(axis=1), axis=0)
    truth = pd.DataFrame({"effect": main, "interacts": np.ptp(by_type, axis=0) > 0}, genes)
    truth["marker"] = (rates.max() > 4 * rates.min()).to_numpy()

    cells = cells.assign(donor=people[donors])
    return write_study(folder, counts, cells, genes, dosages.T[:, None], planting, rng), truth


def thinned(real, donors, types, dosages, effects, rng):
    """Cells x genes, with the log fold changes `effects` (types x genes) of donors x genes."""
    highest = np.maximum(effects.max(axis=0), 0) * 2
    logs = dosages[donors[real.row], real.col] * effects[types[real.row], real.col]
    kept = rng.binomial(real.data.astype(int), np.exp(logs - highest[real.col]))
    return sparse.coo_array((kept, real.coords), real.shape).toarray()


def write_study(folder, counts, cells, genes, dosages, planting, rng):
    """Returns the config. `dosages` is genes x variants x donors, who are named D0, D1, ..."""
    counts, cells = _add_ambient(counts, cells, planting, rng)
    starts = (1 + np.arange(len(genes))) * 1_000_000
    places = pd.DataFrame({"gene_id": genes, "chrom": "1", "start": starts, "end": starts + 999})
    write_tsv(places.assign(strand="+"), folder / "genes.tsv")
    each, people = dosages.shape[1], [f"D{number}" for number in range(dosages.shape[2])]
    names = genes if each == 1 else [f"{gene}_{n}" for gene in genes for n in range(each)]
    positions = (starts[:, None] + np.arange(each)).ravel()
    variants = pd.DataFrame({"variant_id": names, "chrom": "1", "pos": positions})
    variants = variants.assign(effect_allele="A", other_allele="C")
    write_plink(variants, dosages.reshape(len(variants), -1), people, folder / "donors.bed")
    config = {"genotypes": folder / "donors.bed", "genes": folder / "genes.tsv", "donor": "donor"}
    config |= {"chromosomes": ["1"], "genotype_pcs": 0, "seeds": 1, "cell_type": "cell_type"}
    return config | _write_counts(folder, counts, cells, genes, planting.table)


def _add_ambient(counts, cells, planting, rng):
    totals, profile = counts.sum(axis=1), counts.sum(axis=0) / counts.sum()
    if planting.ambient:
        counts = rng.binomial(counts, 1 - planting.ambient)
        lost = totals - counts.sum(axis=1)
        counts += rng.multinomial(rng.permutation(lost) if planting.by_droplet else lost, profile)
    empty = rng.random(len(counts)) < planting.empty
    depths = rng.poisson(np.median(totals) * rng.lognormal(np.log(0.07), 0.4, empty.sum()))
    counts[empty] = rng.multinomial(depths, profile)
    return counts, cells


def _write_counts(folder, counts, cells, genes, as_table):
    if not as_table:
        data = anndata.AnnData(sparse.csr_matrix(counts), cells, pd.DataFrame(index=genes))
        data.write_h5ad(folder / "cells.h5ad")
        settings = {"donor_blocks": 1, "min_cells_per_donor": 50}
        return settings | {"expression": folder / "cells.h5ad"}
    names = (cells["donor"] + " " + cells["cell_type"]).rename("sample_id")
    sums = pd.DataFrame(counts, cells.index, genes).groupby(names).sum()
    write_tsv(sums.T.reset_index(names="gene_id"), folder / "sums.tsv")
    write_tsv(cells.groupby(names).first().reset_index(), folder / "samples.tsv")
    return {"expression": folder / "sums.tsv", "samples": folder / "samples.tsv"}


def listed_shards(files, names):
    return files | {name: [files[name]] for name in names.split()}


class Staged:
    """A cohort of one chromosome, from the user's files to its standard eQTLs and beyond."""

    def __init__(self, folder, config, *, seed=1, **switches):
        given = {key: str(v) if hasattr(v, "parent") else v for key, v in config.items()}
        self.settings = settings = resolve({"cohorts": {"c": given}})["cohorts"]["c"] | switches
        self.folder, self.seed, (self.chrom,) = folder, seed, settings["chromosomes"]
        self.files = files = named(folder, f"{COHORT} covariates model variants dosages kinship")
        side = named(folder, "samples_tsv left_out ledger genotype_pcs table identity relatives")
        first = named(folder / "prepared", f"{COHORT} left_out cells variants dosages ledger")
        if settings["from_counts"]:
            self._pseudocells(first)
        else:
            table_cohort(settings | {"genotypes": [given["genotypes"]]}, first, settings)
        people = list(pd.read_parquet(first["samples"])["donor_id"].unique())
        store_chromosome([given["genotypes"]], people, first, settings, self.chrom)
        check_donors(listed_shards(first, "variants dosages"), files | side, settings)
        both = {"prepared": first["samples"], "samples": files["samples"]}
        keep_donors(first | both, files | side, settings)
        self.identity, self.relatives = (read_tsv(side[name]) for name in ("identity", "relatives"))
        self._listed = listed = listed_shards(files, "variants dosages")
        own = {"covariates": settings["covariates"], "annotation": settings["genes"]}
        own["table"] = [] if settings["from_counts"] else settings["expression"]
        gather_covariates(listed | own, files | side, settings)
        describe_model(listed, files | side, settings)
        self.model = pd.read_parquet(files["model"]).iloc[0]
        self.scan_eqtls()

    def scan_eqtls(self):
        scan = named(self.folder / "eqtl", "leads pairs sets signals")
        scan_eqtls(self.files, scan, self.settings, chrom=self.chrom, seed=self.seed)
        tables = named(self.folder / "eqtl", "genes tsv ledger") | {"sets": self.folder / "sets"}
        shards = listed_shards(scan, "leads sets")
        gather_eqtl_genes(self.files | shards, tables, self.settings, cohort="c")
        self.eqtls, self.sets = pd.read_parquet(tables["genes"]), read_tsv(tables["sets"])
        self.files["signals"] = scan["signals"]

    def cell_types(self):
        """Their tables, by name."""
        folder, cells = self.folder / "types", self.folder / "of_cells"
        of_cells = {"cells": cells / "cells", "cell_genes": cells / "genes"}
        sums = named(folder, "sums samples sizes covariates types ledger")
        given = self.files | of_cells | {"blocks": [cells / "types"]}
        type_stages.sum_cell_types(given, sums, self.settings)
        scan = named(folder / "scan", "pairs leads effects elsewhere sets signals")
        options = {"chrom": self.chrom, "seed": self.seed}
        type_stages.scan_cell_types(self.files | sums, scan, self.settings, **options)
        tables = named(folder / "tables", "genes tsv effects sharing sets types")
        shards = listed_shards(scan, "leads effects elsewhere sets")
        given = self.files | sums | shards | {"eqtls": self.folder / "eqtl/genes"}
        type_stages.gather_cell_types(given, tables, self.settings)
        tables["genes"] = tables.pop("tsv")
        return {name: read_tsv(path) for name, path in tables.items()}

    def _pseudocells(self, outputs):
        files = named(self.folder / "of_cells", "store cells annotations genes normalisation")
        files |= named(self.folder / "of_cells", "left_out ledger pseudocells types")
        people = pd.read_csv(self.settings["genotypes"][:-3] + "fam", sep=r"\s+", header=None)[1]
        cell_stages.normalise_cells(files, self.settings, set(people))
        cell_stages.cluster_block(files, files, self.settings, block=1, seed=self.seed)
        files["blocks"] = [files["pseudocells"]]
        cell_stages.gather_pseudocells(files, outputs, self.settings)

    def learn(self, run="real"):
        """The table of reported contexts. A permuted run follows the real one."""
        training = named(self.folder / "surge", f"{TRAINING} ledger")
        if run == "real":
            eqtls = {"eqtls": self.folder / "eqtl/genes"}
            gather_training(self._listed | eqtls, training, self.settings)
        training.pop("ledger")
        files = training | {key: self.files[key] for key in ("samples", "genes", "covariates")}
        real = {} if run == "real" else {"real": self.folder / "real/fit"}
        start = self.folder / run / "start"
        fit_start(files | real, start, self.settings, seed=self.seed, run=run, start=1)
        outputs = named(self.folder / run, SELECTION)
        choose_contexts(files | {"fits": [start]}, outputs, self.settings, seed=self.seed, run=run)
        return read_tsv(self.folder / "real/variance")

    def scan(self, kind, run="real"):
        files = self.files | {"contexts": self.folder / "real/contexts"}
        if run != "real" and kind == "surge":
            files["permuted"] = self.folder / run / "contexts"
        outputs = named(self.folder / kind / run, "leads p_counts pairs")
        settings = self.settings | {
            "columns": self.settings["known_contexts"] or ["cell_type"],
            "file": "",
        }
        options = {"chrom": self.chrom, "kind": kind, "run": run, "seed": self.seed}
        scan_interactions(files, outputs, settings, **options)
        return outputs

    def interaction_genes(self, kind):
        scans = [self.scan(kind, run) for run in ("real", PERMUTED)]
        files = self.files | {key: [scan[key] for scan in scans] for key in ("leads", "p_counts")}
        outputs = named(self.folder / "efdr", "genes tsv any draws permuted quantiles")
        calibrate_interactions(files, outputs, self.settings)
        return pd.read_parquet(outputs["genes"])
