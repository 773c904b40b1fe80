"""What informed contexts and weighted gene tests find in the counts of `tests.support.states`."""

import tempfile
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from surgepic.matrices import standard_columns
from surgepic.seeds import generator
from surgepic.simulate.contexts import explained
from surgepic.work.contexts import Contexts, read_contexts, write_contexts
from tests.calibration.interaction_nulls import rate
from tests.calibration.planted_counts import EFDR, mean, process_pool
from tests.support.interaction_studies import ratio_over_studies
from tests.support.planted import Staged
from tests.support.rates import Rate, share
from tests.support.stages import PERMUTED
from tests.support.states import Design, simulate

SEEDS, NULL_RUNS = 5, 20
BASE = Design()
# Twelve stronger programmes and the cell types come before the two states.
LATE = Design(variants=20, programmes=(0.4,) * 12 + (0.2,) * 2, states=((15, 0.09), (16, 0.07)))
HIDDEN = Design(variants=2, programmes=(0.3, 0), states=((4, 0.15), (0, 0.09), (3, 0.05)))
NULL = Design(variants=10, states=())
FEW = Design(genes=1000, variants=20, states=((3, 0.3),), interacting=5)
UNINFORMED = {"informed_contexts": False, "gene_p": "bonferroni"}


class Study:
    def __init__(self, folder, design, seed):
        config, states, effects = simulate(folder, design, generator(seed, "states", design))
        self.cohort, self.interacts = Staged(folder, config, seed=seed), effects.any(axis=1)
        self.states = states.loc[pd.read_parquet(self.cohort.files["samples"])["sample_id"]]

    def learn(self, **settings):
        """Each state's R² on the reported contexts."""
        self.cohort.settings |= settings
        self.cohort.learn()
        contexts = read_contexts(self.cohort.folder / "real/contexts").contexts
        return explained(self.states.to_numpy(), contexts)

    def give(self, values):
        """Contexts in place of learned ones."""
        values, names = standard_columns(values), [f"c{k}" for k in range(values.shape[1])]
        sets = np.zeros(len(self.interacts), int)
        for run in ("real", PERMUTED):
            contexts = Contexts(names, values, values[None], sets, sets[:0])
            write_contexts(contexts, self.cohort.folder / run / "contexts")

    def discoveries(self, kind="surge", *, learned=True):
        """The true and the false genes that any context calls."""
        if learned:
            self.cohort.learn(PERMUTED)
        genes = self.cohort.interaction_genes(kind)
        true = self.interacts[genes["gene_id"][genes["efdr"] <= EFDR].unique()]
        return true.sum(), (~true).sum()


@contextmanager
def study_of(design, seed):
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        yield Study(Path(folder), design, seed)


def base_study(design, seed):
    with study_of(design, seed) as study:
        found = {"r2": study.learn(), "default": study.discoveries()}
        study.give(study.states)
        found["true states"] = study.discoveries(learned=False)
        study.cohort.settings |= UNINFORMED
        study.cohort.scan_eqtls()
        return found | {"plain r2": study.learn(), "plain": study.discoveries()}


def late_study(design, seed):
    with study_of(design, seed) as study:
        pcs = pd.read_parquet(study.cohort.files["expression_pcs"]).to_numpy()
        found = {"early": explained(study.states.to_numpy(), pcs[:, :10]), "r2": study.learn()}
        return found | {
            "default": study.discoveries(),
            "pc": study.discoveries("pc", learned=False),
        }


def hidden_study(design, seed):
    with study_of(design, seed) as study:
        return study.learn()[0], study.learn(informed_contexts=False)[0]


def null_study(design, seed):
    """How many contexts are reported, and the genes' tests against the cell types."""
    with study_of(design, seed) as study:
        contexts = len(study.cohort.learn())
        types = pd.read_parquet(study.cohort.files["samples"])["cell_type"]
        study.give(pd.get_dummies(types, drop_first=True))
        return contexts, pd.read_parquet(study.cohort.scan("surge")["leads"]).dropna(subset="p")


def few_study(design, seed, **settings):
    with study_of(design, seed) as study:
        study.cohort.settings |= {"known_contexts": ["state_0"]} | settings
        return study.discoveries("known", learned=False)


def at_least(scenario, measure, estimate, least):
    return Rate(scenario, measure, estimate, None, f"at least {least}", estimate.value >= least)


def at_most(scenario, measure, estimate, most):
    return Rate(scenario, measure, estimate, None, f"at most {most}", estimate.value <= most)


def base_rows(studies):
    name, found = "Four states", {key: np.array([s[key] for s in studies]) for key in studies[0]}
    for state, (ours, plain) in enumerate(zip(found["r2"].T, found["plain r2"].T, strict=True), 1):
        yield at_least(name, f"R² of state {state}", mean(ours), 0.85)
        yield Rate(name, f"R² of state {state}, uninformed", mean(plain + 1e-12), None)
    true, false = found["default"].T
    yield Rate(name, "true genes", mean(true), None)
    for key, label, least in [
        ("plain", "uninformed with Bonferroni", 5),
        ("true states", "given the true states", 0.8),
    ]:
        yield Rate(name, f"true genes, {label}", mean(found[key][:, 0]), None)
        ratio = ratio_over_studies(true, found[key][:, 0])
        yield at_least(name, f"true genes, over those {label}", ratio, least)
    yield at_most(name, "false share", mean(false / np.maximum(true + false, 1)), 0.06)


def late_rows(studies):
    name, found = "Late states", {key: np.array([s[key] for s in studies]) for key in studies[0]}
    yield Rate(name, "R² on the first ten PCs", mean(found["early"].mean(axis=1)), None)
    yield Rate(name, "R² on the contexts", mean(found["r2"].mean(axis=1)), None)
    ours, theirs = (mean(found[key][:, 0]) for key in ("default", "pc"))
    goal = f"twice `pc_baseline`'s {theirs.value:.3g}"
    yield Rate(name, "true genes", ours, None, goal, ours.value >= max(2 * theirs.value, 1))


def null_rows(studies):
    name, leads = "No interaction", [genes for _, genes in studies]
    reporting = share(sum(contexts > 0 for contexts, _ in studies), len(studies))
    yield at_most(name, "runs with a context", reporting, 0.05)
    jointly = [genes.drop_duplicates("gene_id").eval("p = 10 ** log10_p_any") for genes in leads]
    for label, tests in (("gene", [g.eval("p = p_gene") for g in leads]), ("joint", jointly)):
        for level, most in ((0.05, 0.06), (0.001, 0.002)):
            yield at_most(name, f"{label} p < {level}", rate(tests, level), most)


def run(quick=False):
    seeds = range(1, 3 if quick else SEEDS + 1)
    with process_pool() as pool:

        def each(study, design, seeds=seeds):
            design = replace(design, donors=100, variants=2) if quick else design
            return list(pool.map(partial(study, design), seeds))

        rows = [*base_rows(each(base_study, BASE)), *late_rows(each(late_study, LATE))]
        informed, plain = np.transpose(each(hidden_study, HIDDEN))
        rows.append(Rate("A hidden state", "R², uninformed", mean(plain), None))
        ratio = ratio_over_studies(informed, plain)
        rows.append(at_least("A hidden state", "R², over that uninformed", ratio, 0.95))
        rows += null_rows(each(null_study, NULL, seeds if quick else range(1, NULL_RUNS + 1)))
        true, false = np.transpose(each(few_study, FEW))
    name = "Five strong genes, known context"
    return [
        *rows,
        at_least(name, "true genes", mean(true), 5),
        Rate(name, "false genes", false.mean(), None),
    ]
