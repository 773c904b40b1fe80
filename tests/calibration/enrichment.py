"""False and true tissues among GTEx's 45, for GWAS simulated on the LD of five chromosomes."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from surgepic.epic.authors_regression import authors_regression
from surgepic.epic.correlation import correlation_table, no_correlation
from surgepic.epic.gene_model import chisq_per_df, gene_model, gene_z
from surgepic.epic.gene_tests import gene_results, gene_statistics
from surgepic.epic.gls import fit_design, make_design
from tests.support.epic_gwas import quickened, simulate_z
from tests.support.epic_panels import CHROMOSOMES, prepare_chromosome
from tests.support.needs import shared
from tests.support.rates import Rate, share

ALPHA = 0.05
MOST_FAMILY_WISE, MOST_PER_TISSUE = 0.07, 0.10
POLYGENIC = "polygenic"
PLANTED = {"Liver": 0.42, "Brain_Cortex": 0.50}  # and the least power
BATCH = 500
QUICK_REPLICATES = 500


class Study:
    """The chromosomes' prepared genes that GTEx has, and each method ready for an outcome."""

    def __init__(self, chromosomes):
        atlas = pd.read_csv(shared("data/atlases/gtex_v8.tsv.gz"), sep="\t", index_col=0)
        self.chromosomes = chromosomes
        genes = pd.concat(map(gene_table, chromosomes), keys=range(len(chromosomes)))
        self.genes = genes[genes["gene_id"].isin(atlas.index) & genes["log10_p_common"].notna()]
        self.expression = atlas.drop(columns="Average").loc[self.genes["gene_id"]]
        correlation = pd.concat(correlation_table(c.genes, c.prepared.pairs) for c in chromosomes)
        as_scores = as_gene_scores(self.genes)
        self.models = {
            "calibrated": gene_model(self.genes, correlation),
            "published": gene_model(self.genes, correlation, adjusted=False),
            "SNP-wise mean": gene_model(self.genes, correlation, test="snp_mean"),
            "gene scores": gene_model(as_scores, no_correlation()),
        }
        self.prepared = [quickened(chromosome.prepared) for chromosome in chromosomes]

    def outcomes(self, effects, rng):
        """Each model's outcome, genes x replicates, for `effects(chromosome)`."""
        rows = []
        for number, chromosome in enumerate(self.chromosomes):
            prepared = self.prepared[number]
            z = prepared.with_burdens(simulate_z(chromosome, effects(chromosome), rng))
            for gene in self.genes.loc[number].index:
                found = gene_results(prepared, gene, z, combined=True)
                ours, mean = gene_z(found["log10_p"]), gene_z(found["log10_p_snp_mean"])
                rows.append((ours, chisq_per_df(found["chisq"], found["df"]), mean, mean))
        return dict(zip(self.models, np.swapaxes(rows, 0, 1), strict=True))

    def p_values(self, outcomes):
        """Replicates x tissues for each model."""
        found = {}
        for name, model in self.models.items():
            expression = self.expression.to_numpy()[model.rows]
            average = expression.mean(axis=1)
            if model.adjusted:
                fit = partial(fit_design, design=make_design(model, expression, average))
            else:
                fit = partial(authors_regression, expression=expression, average=average)
            fits = (fit(replace(model, outcome=y)) for y in outcomes[name][model.rows].T)
            found[name] = 10 ** np.array([one.log10_p for one in fits])
        return found


def gene_table(chromosome):
    """With the sizes and LD scores that the models need; each replicate replaces the outcome."""
    z = np.ones(len(chromosome.variants))
    return chromosome.genes.join(gene_statistics(chromosome.prepared, z, combined=True))


def as_gene_scores(genes):
    """The SNP-wise mean, with no more than another program's scores would bring."""
    return genes.assign(chisq=np.nan, sensitivity=np.nan, log10_p=genes["log10_p_snp_mean"])


def in_genes(chromosome, gene_ids):
    """Whether each variant is in the window of one of the genes."""
    inside = np.zeros(len(chromosome.variants), dtype=bool)
    chosen = chromosome.genes["gene_id"].isin(gene_ids).to_numpy()
    for gene, test in chromosome.prepared.snp_mean.items():
        inside[test.variants] |= chosen[gene]
    return inside


def draw_effects(
    chromosome, rng, replicates, *, variance=0.0, causal=1.0, huge=0.0, genes=(), fold=1.0
):
    """Effects of mean square `variance`, `fold` times that in `genes`, on a `causal` share of
    variants; and on average `huge` loci a chromosome, in genes, with z from 20 to 40."""
    shape = (len(chromosome.variants), replicates)
    effects = np.zeros(shape, dtype=np.float32)
    if variance:
        chosen = rng.random(shape, dtype=np.float32) < causal
        effects[chosen] = rng.standard_normal(chosen.sum(), dtype=np.float32)
        scale = np.where(in_genes(chromosome, genes), fold, 1) * variance / causal
        effects *= np.sqrt(scale)[:, None]
    genic = np.flatnonzero(in_genes(chromosome, set(chromosome.genes["gene_id"])))
    columns = np.repeat(np.arange(replicates), rng.poisson(huge, replicates))
    effects[rng.choice(genic, len(columns)), columns] += rng.uniform(20, 40, len(columns))
    return effects


def null_scenarios(study):
    # A variant's LD score here averages about 25, so a variance of 0.02 adds 0.5 to its z².
    every_gene = {gene for c in study.chromosomes for gene in c.genes["gene_id"]}
    return {
        "null GWAS": {},
        POLYGENIC: {"variance": 0.02, "causal": 0.1},
        "strongly polygenic": {"variance": 0.1, "causal": 0.1},
        "polygenic, 1% causal, 3x in genes": {
            "variance": 0.02,
            "causal": 0.01,
            "genes": every_gene,
            "fold": 3,
        },
        "a few huge loci": {"huge": 1},
    }


def planted_scenario(study, tissue):
    """The polygenic trait, with three times the variance in the tissue's top tenth of genes."""
    specificity = study.expression[tissue] - study.expression.mean(axis=1)
    genes = set(specificity.nlargest(len(specificity) // 10).index)
    return null_scenarios(study)[POLYGENIC] | {"genes": genes, "fold": 3}


def simulate(study, scenario, replicates, rng):
    sizes = np.diff([*range(0, replicates, BATCH), replicates])
    batches = [
        study.outcomes(partial(draw_effects, rng=rng, replicates=size, **scenario), rng)
        for size in sizes
    ]
    return {name: np.hstack([batch[name] for batch in batches]) for name in study.models}


def error_rates(p):
    family_wise = share((p.min(axis=1) < ALPHA / p.shape[1]).sum(), len(p))
    return family_wise, share((p < ALPHA).sum(axis=0).max(), len(p))


def null_rows(scenario, found):
    measures = {"family-wise error": MOST_FAMILY_WISE, "worst tissue, p < 0.05": MOST_PER_TISSUE}
    for name in ("calibrated", "SNP-wise mean", "gene scores"):
        main = name == "calibrated"
        theirs = error_rates(found["published"]) if main else (None, None)
        for (measure, most), ours, other in zip(
            measures.items(), error_rates(found[name]), theirs, strict=True
        ):
            label = scenario if main else f"{scenario} ({name})"
            yield Rate(label, measure, ours, other, f"at most {most}", ours.value <= most)


def power_row(tissue, column, planted, null):
    """Each method's threshold is the one that 5% of its null runs pass."""
    power = [
        share((p[:, column] < np.quantile(null[name][:, column], ALPHA)).sum(), len(p))
        for name, p in planted.items()
    ]
    measure, least = "power at a false-positive rate of 0.05", PLANTED[tissue]
    return Rate(
        f"{tissue} planted", measure, *power[:2], f"at least {least}", power[0].value >= least
    )


def run(quick=False):
    rng = np.random.default_rng(1)
    replicates = QUICK_REPLICATES if quick else 1000
    study = Study([prepare_chromosome(chrom) for chrom in CHROMOSOMES])
    nulls = {
        name: study.p_values(simulate(study, scenario, replicates, rng))
        for name, scenario in null_scenarios(study).items()
    }
    rows = [row for name, found in nulls.items() for row in null_rows(name, found)]
    for tissue in () if quick else PLANTED:
        scenario = planted_scenario(study, tissue)
        planted = study.p_values(simulate(study, scenario, replicates, rng))
        column = study.expression.columns.get_loc(tissue)
        rows.append(power_row(tissue, column, planted, nulls[POLYGENIC]))
    return rows
