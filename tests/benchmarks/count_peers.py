"""OneK1K's CD4 counts on chromosome 22, from the command to eGenes, beside jaxQTL on two cores.

Both read the same BED of all genes' counts, PLINK files and covariates, with jaxQTL's default
window. jaxQTL is given the list of genes that pass our expression filter.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

from tests.support.jaxqtl import run_jaxqtl
from tests.support.needs import shared
from tests.support.peer_runs import CORES, agreement, egenes, fastest, our_pass, speed
from tests.support.timing import Figure

LEAST_RATIO, LEAST_SHARE = 10, 0.95
PERMUTED_GENES = 6


def cd4_cohort(window):
    data = shared("data/onek1k")
    cohort = {"expression": data / "CD4_counts.bed.gz", "genotypes": data / "chr22.bed"}
    cohort |= {"covariates": data / "covariates.tsv", "expression_pcs": 0, "genotype_pcs": 0}
    # Of 200 alleles, this keeps a MAF of exactly 0.05 on both sides, however they round.
    return cohort | {"chromosomes": [22], "cis_window": window, "min_maf": 0.049}


def permutation_pass(folder, cohort, genes):
    """Extrapolated from random genes. Start-up and compiling, timed apart, are counted once."""
    sample = genes.sample(PERMUTED_GENES, random_state=1).index
    test = "1,000 permutations"
    some = run_jaxqtl(folder / "permuted", cohort, sample, test, CORES)
    first = run_jaxqtl(folder / "first", cohort, sample[:CORES], test, CORES).seconds
    each = (some.seconds - first) / (len(sample) - CORES)
    name = f"{some.name}, extrapolated from {len(sample)} random genes"
    return replace(some, name=name, seconds=first + each * (len(genes) - CORES))


def shares(ours, theirs):
    found, wanted = egenes(ours.genes), egenes(theirs.genes.reindex(ours.genes.index))
    for what, count in {
        "Our eGenes, as a share of jaxQTL's number": len(found),
        "The share of its very eGenes that we find": wanted.isin(found).sum(),
    }.items():
        share = count / max(len(wanted), 1)
        measured = f"{count} against {len(wanted)}: {share:.2f}"
        yield Figure(what, measured, f"at least {LEAST_SHARE}", share >= LEAST_SHARE)


def run(quick=False):
    cohort, rounds = cd4_cohort(20_000 if quick else 500_000), 1 if quick else 3
    with tempfile.TemporaryDirectory() as scratch:
        folder, config = Path(scratch), {"cohorts": {"cd4": cohort}}
        ours, tables = our_pass(folder / "ours", config, rounds)
        bare, _ = our_pass(folder / "bare", config, rounds, fine_mapping=False)
        if quick:
            ours = replace(ours, genes=ours.genes.nsmallest(20, "p_gene"))
        genes = ours.genes.index
        acat, ways = fastest(
            [run_jaxqtl(folder / f"acat_{n}", cohort, genes, "SPA and ACAT", n) for n in (1, CORES)]
        )
        peers = [acat] if quick else [acat, permutation_pass(folder, cohort, ours.genes)]
        sides = {"with fine-mapping, the default": ours, "without fine-mapping": bare}
        speeds = [
            speed(f"OneK1K CD4 chr22 {what}", own, theirs, LEAST_RATIO)
            for theirs in peers
            for what, own in sides.items()
        ]
        return [*speeds, ways, *shares(ours, acat), *agreement(ours, acat, tables)]
