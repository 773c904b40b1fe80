import numpy as np
import pytest

from surgepic.epic.assignment import assign_chromosome
from surgepic.genome.regions import gene_windows
from surgepic.ledger import Ledger
from tests.support.epic_panels import annotated_genes, panel_prefix, read_panel
from tests.support.epic_plink import plink_prune

FLANKS = {"upstream": 10_000, "downstream": 1500}


@pytest.mark.parametrize("r2", [0.8, 0.5, 0.2])
def test_pruning_keeps_the_variants_that_plink_keeps(r2, tmp_path):
    variants, calls = read_panel("22")
    frequency = calls.mean(axis=1) / 2
    variants = variants.assign(effect_allele_frequency=frequency, panel_frequency=frequency)
    genes = annotated_genes("22").query("end - start > 40000").iloc[::3]
    settings = FLANKS | {"rare_maf": 0.01, "prune_r2": r2, "max_gene_snps": 10**6}
    assigned = assign_chromosome(
        lambda rows: calls[rows].astype(float), variants, genes, Ledger(), **settings
    )
    windows = gene_windows(genes["start"], genes["end"], genes["strand"], **FLANKS)
    ours = theirs = both = 0
    for gene, low, high in zip(assigned, *windows, strict=True):
        if len(gene.common) > 1:
            assert np.triu(np.atleast_2d(np.corrcoef(calls[gene.kept])) ** 2, 1).max() <= r2 + 1e-8
            kept = plink_prune(panel_prefix("22"), "22", low, high, r2, tmp_path / "plink")
            ours, theirs = ours + len(gene.kept), theirs + len(kept)
            both += variants["variant_id"].iloc[gene.kept].isin(kept).sum()
    assert theirs > 100
    assert ours == theirs == both
