# A job's settings, files and requests, from its wildcards. Only here and in the rules are Snakemake's
# objects handled, so that the package never is given one.
import re

from surgepic.file_names import matrix_files
from surgepic.plan.chromosomes import UNLISTED
from surgepic.plan.resources import amount, stamps_of

# The priority of the jobs that lead to the contexts. Other scans then fill the cores that they leave.
LONGEST_CHAIN = 10


class Section:
    """One section of the config, for use in rules: `cohort.setting("cis_window")`."""

    def __init__(self, datasets, wildcard):
        self.of = lambda w: datasets[w[wildcard]]

    def setting(self, key):
        return lambda w: self.of(w)[key]

    def settings(self, *keys):
        """A param: the named settings and no others, so that little reruns."""
        return lambda w: {key: self.of(w)[key] for key in keys}

    def file(self, key):
        """An input: the file that a key names, or an empty list."""
        return lambda w: self.of(w)[key] or []

    def files(self, *keys):
        return [self.file(key) for key in keys]

    def by_chromosome(self, pattern):
        return lambda w: expand(pattern, **dict(w), chrom=self.of(w)["chromosomes"])


cohort = Section(COHORTS, "cohort")
panel = Section(PANELS, "panel")
trait = Section(TRAITS, "trait")
atlas = Section(ATLASES, "atlas")


def of_panel(pattern):
    """An input: one file of the trait's panel, or one for each of a job's chromosomes."""

    def files(w):
        if "{chrom}" in pattern and not w.get("chrom"):
            return by_panel_chromosome(pattern)(w)
        return pattern.format(**dict(w), panel=trait.of(w)["panel"])

    return files


def by_panel_chromosome(pattern):
    """An input: the pattern for each chromosome of the trait's panel."""

    def files(w):
        name = trait.of(w)["panel"]
        return expand(pattern, **dict(w), panel=name, chrom=PANELS[name]["chromosomes"])

    return files


def together(files):
    """A rule's named files, for the job that takes all chromosomes: see plan/chromosomes.py."""

    def of_all(path):
        if not isinstance(path, str) or "{chrom}" not in path:
            return path
        return [str(path).replace("{chrom}", name) for name in UNLISTED]

    return {name: of_all(path) for name, path in files.items()}


def threads_for(of, mb_each):
    """One for small data, whose jobs do better side by side, and more as an input grows."""
    return lambda w, input: min(4, amount(1, 1 / mb_each, input[of], 1))


def beside_others(threads):
    """At most half of a local run's cores, for a job that gains less from a thread than another would."""
    cores = None if workflow.remote_exec else workflow.resource_settings.cores
    return lambda w, input: min(threads(w, input), max((cores or 8) // 2, 1))


def scan_threads(w):
    """Several for a scan that has no others beside it."""
    return 1 if w.get("chrom") and len(cohort.of(w)["chromosomes"]) > 1 else 4


def by_block(pattern):
    """An input: the pattern for each block of a cohort's donors."""
    return lambda w: expand(pattern, **dict(w), block=range(1, cohort.of(w)["donor_blocks"] + 1))


def context_files(w):
    """The inputs that hold a scan's contexts. PCs need the real fit only for their number."""
    files = {} if w.kind == "known" else {"contexts": CONTEXTS}
    if w.kind == "pc":
        files["expression_pcs"] = EXPRESSION_PCS
    elif w.kind == "surge" and w.get("run"):
        files["permuted"] = RUN_CONTEXTS
    return {name: pattern.format(**dict(w)) for name, pattern in files.items()}


def single_cells(section, made_by):
    """The inputs that stand for an atlas's or a cohort's cells. `made_by` is a rule's output."""
    return {
        "checked": GATE,
        "expression": section.file("expression"),
        "matrix_files": lambda w: matrix_files(section.of(w)["expression"]),
        "cells": made_by.cells,
    }


def of_other_cohort(w):
    """The inputs from the cohort that replicates another."""
    files = GENE_FILES | {"model": MODEL, "kinship": KINSHIP, "scaled": SCALED}
    files = {name: pattern.format(cohort=w.other) for name, pattern in files.items()}
    shards = {"variants": VARIANTS, "dosages": DOSAGES}
    return files | {key: cohort.by_chromosome(shards[key])({"cohort": w.other}) for key in shards}


def chains_between(builds):
    """Inputs, by the keys of `chains`. A job whose data sets share a build reruns for none."""
    return lambda w: SETTINGS["chains"] if len(set(builds(w))) > 1 else {}


def chain_files(builds):
    """The same files, for `stamps`."""
    return lambda w: list(chains_between(builds)(w).values())


def trait_and_panel_builds(w):
    return [trait.of(w)["build"], PANELS[trait.of(w)["panel"]]["build"]]


def cohort_and_panel_builds(w):
    return [cohort.of(w)["build"], panel.of(w)["build"]]


def both_cohorts_builds(w):
    return [cohort.of(w)["build"], COHORTS[w.other]["build"]]


def link_builds(w):
    """The builds of a link's `cohort`, its `trait` and, if that has one, the `panel`."""
    owners = {
        "cohort": cohort.of(w),
        "trait": trait.of(w),
        "panel": PANELS.get(trait.of(w)["panel"]),
    }
    return {name: owner["build"] for name, owner in owners.items() if owner}


def known_columns(w):
    """A param that is empty for other kinds, so that naming a column reruns none of them."""
    settings = cohort.of(w)
    source = settings["samples"] or settings["expression"][0]
    return {"columns": settings["known_contexts"], "file": source} if w.kind == "known" else {}


def of_every_scan(pattern):
    """An input: a file of each of a cohort's interaction scans, real and permuted."""

    def files(w):
        settings = cohort.of(w)
        runs = ["real", *(f"permutation_{n + 1}" for n in range(settings["permutations"]))]
        kinds, chromosomes = context_kinds(settings), settings["chromosomes"]
        return expand(pattern, cohort=w.cohort, kind=kinds, run=runs, chrom=chromosomes)

    return files


def one_of(names):
    """A wildcard constraint that matches just these names."""
    return "|".join(map(re.escape, names)) or "(?!)"


def stamps(*inputs):
    """A param, from a rule's inputs. It takes no `input`, as Snakemake ignores params that do."""
    return lambda w: stamps_of(given(w) if callable(given) else given for given in inputs)


def request(base, per_input_mb=0, *, of=None):
    """`base` plus so much for each MB of input, or of the input named `of`."""
    return lambda w, input, attempt: amount(
        base, per_input_mb, input[of] if of else list(input), attempt
    )


def total(*requests):
    return lambda w, input, attempt: sum(part(w, input, attempt) for part in requests)


def unless_counts_are_summed(w, input, attempt):
    """The memory for expression, which the sums of cells' counts by type do not read."""
    summed = input.blocks and cohort.of(w)["model"] != "gaussian"
    return amount(0, 0 if summed else 2, input.expression, attempt)


def figure_files(*names):
    """A rule's outputs: `NAME_pdf`, `NAME_png` and `NAME_tsv`."""
    files = {}
    for name in names:
        paper, _, figure = name.partition("_")
        files |= {f"{name}_{kind}": f"results/figures/{name}.{kind}" for kind in ("pdf", "tsv")}
        files[f"{name}_png"] = report(
            f"results/figures/{name}.png",
            caption=f"../resources/captions/{name}.rst",
            category=f"{paper.upper()}'s figures",
            labels={"figure": figure},
        )
    return files


wildcard_constraints:
    cohort=one_of(COHORTS),
    other=one_of(COHORTS),
    panel=one_of(PANELS),
    trait=one_of(TRAITS),
    atlas=one_of(ATLASES),
    chrom=r"[A-Za-z0-9_.]+",
    run=r"real|permutation_\d+",
