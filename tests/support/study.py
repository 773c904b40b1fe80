"""A small simulated study on disk, and configs for it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import yaml

from surgepic.io.results import write_tsv
from surgepic.simulate.study import Size, simulate_study
from surgepic.stages.demo import write_study
from tests.support.needs import ROOT

SMALL = Size(
    genes_per_chromosome=100, variants_per_gene=12, donors=60, cells_per_donor=120, atlas_cells=400
)


def write_small_study(folder, seed=1, **sizes):
    """The demo's files, and by donor and cell type: samples.tsv, counts.tsv and expression.tsv.

    The last holds log means.
    """
    study = simulate_study(seed, replace(SMALL, **sizes))
    write_study(study, folder)
    cells = study.cells.annotations
    counts = pd.DataFrame(study.cells.counts[:, :-1].toarray(), cells.index, study.genes["gene_id"])
    sample_ids = (cells["donor_id"] + "." + cells["cell_type"].str[0]).rename("sample_id")
    expression = np.log2(counts.groupby(sample_ids).mean() + 0.1)
    write_tsv(expression.T.reset_index(), folder / "expression.tsv")
    write_tsv(counts.groupby(sample_ids).sum().T.reset_index(), folder / "counts.tsv")
    samples = cells.drop(columns="activation").groupby(sample_ids).first()
    write_tsv(samples.reset_index(), folder / "samples.tsv")
    return study


def whole_study(folder):
    """Write the small study, and return the demo's config for one chromosome of it."""
    write_small_study(folder)
    config = yaml.safe_load((ROOT / "config/config.yaml").read_text().replace("results/demo/", ""))
    config["cohorts"]["demo"] |= {"chromosomes": [22], "min_cells_per_donor": 20, "donor_blocks": 1}
    config["cohorts"]["demo"] |= {"max_contexts": 4, "seeds": 1, "coloc_min_snps": 5}
    config["atlases"]["demo_atlas"]["min_genes_per_cell"] = 10
    return config


def table_cohort(folder, **settings):
    """The config of the small study as a cohort that starts from a table."""
    return {
        "expression": folder / "expression.tsv",
        "genotypes": folder / "donors.vcf.gz",
        "genes": folder / "genes.tsv",
        "samples": folder / "samples.tsv",
        "chromosomes": [21, 22],
        "donor": "donor_id",
        "cis_window": 50000,
        "expression_pcs": 3,
        "max_contexts": 4,
        "seeds": 1,
    } | settings
