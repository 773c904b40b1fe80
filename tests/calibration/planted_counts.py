"""eQTLs planted in the real counts of two studies, from the files to the discoveries."""

import logging
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from surgepic.seeds import generator
from tests.calibration.interaction_nulls import rate
from tests.support.interaction_studies import ratio_over_studies
from tests.support.planted import SOURCES, Planting, Staged, plant
from tests.support.rates import Rate, share
from tests.support.stages import PERMUTED

SEEDS = 10
CONSTANT = {
    "cells": Planting(),
    "table by donor and type": Planting(table=True),
    "5% ambient": Planting(ambient=0.05),
    "15% ambient": Planting(ambient=0.15),
    "10% ambient, by droplet": Planting(ambient=0.1, by_droplet=True),
    "5% empty droplets": Planting(empty=0.05),
}
INTERACTING = Planting(interacting=0.25)
EFDR = 0.05


def staged(folder, source, planting, seed, **settings):
    config, truth = plant(folder, source, planting, generator(seed, "planted", source, planting))
    return Staged(folder, config | settings, seed=seed), truth


def constant_study(source, planting, seed, **settings):
    """What one study with constant fold changes reports."""
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        cohort, truth = staged(Path(folder), source, planting, seed, **settings)
        eqtls = cohort.eqtls.dropna(subset="beta").join(truth, on="gene_id")
        return {
            "contexts": len(cohort.learn()),
            "known": pd.read_parquet(cohort.scan("known")["pairs"]).join(truth, on="gene_id"),
            "ambient": cohort.model["ambient"],
            "slope": np.polyfit(eqtls["effect"], eqtls["beta"], 1)[0],
            "chisq": (eqtls["beta"] / eqtls["se"]).pow(2).median(),
            "pcs": pd.read_parquet(cohort.files["covariates"]).shape[1],
        }


def gaussian_chisq(source, seed, pcs):
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        settings = {"model": "gaussian", "expression_pcs": pcs}
        eqtls = staged(Path(folder), source, Planting(), seed, **settings)[0].eqtls
        return (eqtls["beta"] / eqtls["se"]).pow(2).median()


def interacting_study(source, seed, **settings):
    """True and false genes at the eFDR, for learned contexts and for the known types."""
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        cohort, truth = staged(Path(folder), source, INTERACTING, seed, **settings)
        found = {"contexts": len(cohort.learn())}
        cohort.learn(PERMUTED)
        for kind, column in (("surge", "efdr"), ("known", "efdr_all_contexts")):
            genes = cohort.interaction_genes(kind)
            true = truth["interacts"][genes["gene_id"][genes[column] <= EFDR]]
            found[kind] = true.sum(), (~true).sum()
        return found


def mean(values):
    return ratio_over_studies(values, np.ones(len(values)))


def constant_rows(name, studies):
    runs = sum(study["contexts"] > 0 for study in studies)
    yield Rate(name, "runs with a context", share(runs, len(studies)), None)
    yield Rate(name, "estimated ambient share", mean([s["ambient"] for s in studies]), None)
    for genes, only in (("", "p >= 0"), (", markers", "marker")):
        for level, most in ((0.05, 0.06), (0.001, 0.002)):
            found = rate([study["known"].query(only) for study in studies], level)
            yield Rate(
                name, f"p < {level}{genes}", found, None, f"at most {most}", found.value <= most
            )


def effect_rows(source, studies, seeds, each):
    slope = mean([study["slope"] for study in studies])
    yield Rate(source, "slope of fold changes", slope, None, "0.9-1.1", 0.9 <= slope.value <= 1.1)
    ours, measure = [study["chisq"] for study in studies], "median chi-square, over the Gaussian's"
    gain = ratio_over_studies(ours, list(each(partial(gaussian_chisq, source, pcs="auto"), seeds)))
    yield Rate(source, measure, gain, None, "at least 1.3", gain.value >= 1.3)
    alike = each(partial(gaussian_chisq, source), seeds, [study["pcs"] for study in studies])
    yield Rate(source, f"{measure} with as few PCs", ratio_over_studies(ours, list(alike)), None)


def interacting_rows(source, studies):
    name = f"{source}, interactions"
    yield Rate(name, "contexts a run", mean([study["contexts"] for study in studies]), None)
    for kind, label in (("surge", "learned contexts"), ("known", "known types")):
        true, false = np.array([study[kind] for study in studies]).T
        shares = mean(false / np.maximum(true + false, 1))
        yield Rate(name, f"true discoveries, {label}", mean(true), None)
        yield Rate(
            name, f"false share, {label}", shares, None, "at most 0.06", shares.value <= 0.06
        )


def process_pool():
    return ProcessPoolExecutor(None, get_context("spawn"), logging.disable, [logging.WARNING])


def run(quick=False):
    rows, reporting, seeds = [], [], range(1, 3 if quick else SEEDS + 1)
    with process_pool() as pool:
        for source in SOURCES:
            for name, planting in CONSTANT.items():
                studies = list(pool.map(partial(constant_study, source, planting), seeds))
                rows += constant_rows(f"{source}, {name}", studies)
                reporting += [study["contexts"] > 0 for study in studies]
                if name == "cells":
                    rows += effect_rows(source, studies, seeds, pool.map)
            rows += interacting_rows(
                source, list(pool.map(partial(interacting_study, source), seeds))
            )
    found = share(sum(reporting), len(reporting))
    goal = "at most 0.05", found.value <= 0.05
    return [*rows, Rate("All constant fold changes", "runs with a context", found, None, *goal)]
