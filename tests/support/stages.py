"""A study held in arrays, taken through the workflow's own stage functions."""

import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from surgepic.count_model.exposure import log_rates
from surgepic.eqtl.signals import Signals
from surgepic.io.results import write_array, write_arrays
from surgepic.matrices import standard_columns
from surgepic.plan.settings import resolve
from surgepic.stages.contexts import choose_contexts, fit_start, write_training
from surgepic.stages.count_model import describe_model
from surgepic.stages.scans import calibrate_interactions, scan_eqtls, scan_interactions
from surgepic.work.contexts import Contexts, read_contexts, write_contexts
from tests.support.dosages import write_dosages

PERMUTED = "permutation_1"
TRAINING = "pairs expression weights dosages donors programmes"
SELECTION = "contexts fit contexts_tsv variance signatures pairs elbo ledger"
GENE_SPACING = 3_000_000  # no cis window or fold reaches a neighbour


@cache
def default_settings(method="calibrated"):
    cohort = {"expression": "c.h5ad", "genotypes": "-", "genes": "-", "donor": "donor"}
    return resolve({"method": method, "cohorts": {"c": cohort}})["cohorts"]["c"]


def named(folder, names):
    return {name: Path(folder, name) for name in names.split()}


@contextmanager
def staged(*arrays, **options):
    with tempfile.TemporaryDirectory() as folder:
        yield StagedCohort(Path(folder), *arrays, **options)


class StagedCohort:
    """The work files of one chromosome. Gene g is named "g", and lies in fold g % 5.

    `expression` is genes x samples, and `dosages` genes x variants x donors. Each gene's variant 0
    trains SURGE. Given `sizes`, the expression is counts.
    """

    def __init__(
        self, folder, expression, dosages, donors, covariates, *, seed=1, sizes=None, **settings
    ):
        self.folder, self.seed = folder, seed
        self.settings = default_settings(settings.get("method", "calibrated")) | settings
        self.settings["chromosomes"] = ["1"]
        self.files = named(folder, "samples genes covariates variants dosages expression")
        self.files |= named(folder, "counts scaled sizes model expression_pcs kinship signals")
        count, self._each = dosages.shape[:2]
        along = np.argsort(np.arange(count) % self.settings["folds"], kind="stable")
        self._genes = pd.DataFrame({"row": np.arange(count), "chrom": "1", "status": ""}).assign(
            gene_id=lambda genes: genes["row"].astype(str),
            symbol="",
            tss=along.argsort() * GENE_SPACING + 1,
            variant_row=along.argsort() * self._each,
        )
        place, own = np.divmod(np.arange(count * self._each), self._each)
        values = dosages[along].reshape(len(place), -1)
        self._variants = pd.DataFrame({"variant_id": own.astype(str), "chrom": "1"}).assign(
            pos=place * GENE_SPACING + 1 + own,
            effect_allele="A",
            other_allele="G",
            effect_allele_frequency=values.mean(axis=1) / 2,
        )
        samples = pd.DataFrame({"sample_id": np.arange(len(donors)), "donor_id": donors})
        samples.to_parquet(self.files["samples"])
        self._genes.to_parquet(self.files["genes"])
        self._variants.to_parquet(self.files["variants"])
        pd.DataFrame(covariates).rename(columns=str).to_parquet(self.files["covariates"])
        write_dosages(values, self.files["dosages"])
        for name in ("expression_pcs", "kinship"):
            pd.DataFrame().to_parquet(self.files[name])
        Signals().bayes_factors().to_parquet(self.files["signals"])
        pd.DataFrame({} if sizes is None else {"size_factor": sizes, "total": sizes}).to_parquet(
            self.files["sizes"]
        )
        write_array(np.empty((0, 0)) if sizes is None else expression, self.files["counts"])
        if sizes is not None:
            expression = standard_columns(log_rates(expression, sizes).T).T
        write_array(np.asarray(expression), self.files["expression"])
        write_arrays(self.files["scaled"], genes=np.empty(0))
        listed = self.files | {key: [self.files[key]] for key in ("variants", "dosages")}
        describe_model(listed, named(folder, "model table"), self.settings)

    def learn(self, run="real"):
        """SURGE's contexts, from one start. A permuted run follows the real one."""
        training = named(self.folder / "surge", TRAINING)
        if run == "real":
            leads = self._variants.iloc[self._genes["variant_row"]].reset_index(drop=True)
            pairs = self._genes.drop(columns="chrom").join(leads)
            files = self.files | {"dosages": [self.files["dosages"]]}
            write_training(pairs, files, training, self.settings)
        files, start = self.files | training, self.folder / run / "start"
        real = {} if run == "real" else {"real": self.folder / "real/fit"}
        fit_start(files | real, start, self.settings, seed=self.seed, run=run, start=1)
        outputs = named(self.folder / run, SELECTION)
        choose_contexts(files | {"fits": [start]}, outputs, self.settings, seed=self.seed, run=run)
        return read_contexts(outputs["contexts"])

    def use_contexts(self, values):
        """Samples x K, in place of learned ones."""
        names = [f"context_{k + 1}" for k in range(values.shape[1])]
        sets, order = np.zeros(len(self._genes), int), np.zeros(0, int)
        contexts = Contexts(names, values, values[None], sets, order)
        write_contexts(contexts, self.folder / "real/contexts")

    def scan_eqtls(self):
        outputs = named(self.folder, "leads pairs sets signals")
        scan_eqtls(self.files, outputs, self.settings, chrom="1", seed=self.seed)

    def scan(self, run="real", *, genes=None, **settings):
        """The paths that an interaction scan wrote, of all genes or of some rows."""
        files = self.files | {"contexts": self.folder / "real/contexts"}
        if run != "real":
            files["permuted"] = self.folder / run / "contexts"
        if genes is not None:
            files["genes"] = self.folder / "some_genes"
            self._genes.iloc[genes].to_parquet(files["genes"])
        outputs = named(self.folder / run / "scan", "leads p_counts pairs")
        options = {"chrom": "1", "kind": "surge", "run": run, "seed": self.seed}
        scan_interactions(files, outputs, self.settings | settings, **options)
        return outputs

    def interaction_genes(self, **settings):
        """The table of genes with their eFDR, after `learn` for both runs."""
        scans = [self.scan(run, **settings) for run in ("real", PERMUTED)]
        files = self.files | {key: [scan[key] for scan in scans] for key in ("leads", "p_counts")}
        outputs = named(self.folder / "efdr", "genes tsv any draws permuted quantiles")
        calibrate_interactions(files, outputs, self.settings)
        return pd.read_parquet(outputs["genes"])
