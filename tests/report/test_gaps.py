"""What the findings and the check say of genes that have no result."""

import numpy as np
import pandas as pd
import pytest

from surgepic.check.run import check
from surgepic.cohort.gene_status import UNLISTED
from surgepic.epic import gene_table
from surgepic.plan.settings import resolve
from surgepic.report.findings import _link, find
from surgepic.report.run import Run
from tests.support.needs import shared


def trait_findings(genes, /, **trait):
    settings = {"cohorts": {}, "atlases": {}}
    settings["traits"] = {"t": {"panel": None, "gene_scores": None, "genes": None} | trait}
    genes = genes.assign(gene_id="g", symbol="", p_bonferroni=1.0)
    return " ".join(find(Run(settings, tables={"traits/t/genes.tsv": genes}))["Trait t"])


def test_the_commonest_reason_for_no_gene_test_is_among_the_candidates():
    status = [gene_table.UNLISTED, gene_table.NOT_AUTOSOMAL] * 9 + [gene_table.NO_VARIANTS]
    found = trait_findings(pd.DataFrame({"status": status}), panel="p")
    assert found.endswith(f"reason: {gene_table.NO_VARIANTS}.")


def test_the_commonest_reason_for_no_colocalisation_counts_scanned_genes_once():
    status = [UNLISTED] * 9 + ["barely expressed"] * 5 + ["tested"] * 3
    eqtls = pd.DataFrame({"gene_id": [f"g{i}" for i in range(17)], "status": status})
    coloc = eqtls.assign(status=[*status[:14], "no GWAS signal", "no GWAS signal", "too few"])
    coloc = pd.concat([coloc, *[coloc[-1:]] * 3]).assign(kind="standard", trait_model="")
    settings = {"traits": {"t": {"panel": None, "gene_scores": None, "sumstats": "gwas.tsv"}}}
    tables = {"cohorts/c/eqtl/genes.tsv": eqtls, "links/c/t/coloc.tsv": coloc}
    (sentence,) = _link(Run(settings, tables=tables), "c", "t")
    assert sentence.endswith("reason: no GWAS signal.")


def test_findings_name_the_chromosomes_without_a_tested_gene():
    status = ["tested", gene_table.NO_VARIANTS, gene_table.NO_VARIANTS, gene_table.UNLISTED]
    genes = pd.DataFrame({"chrom": ["1", "1", "2", "3"], "status": status})
    assert "no gene was tested on chromosome 2," in trait_findings(genes, panel="p")
    assert "Take care" not in trait_findings(genes[:2], panel="p")


@pytest.mark.parametrize("annotated", [False, True])
@pytest.mark.parametrize(
    ("kept", "words"),
    [
        (lambda genes: genes.index % 10 > 0, None),
        (lambda genes: ~genes.CHR.isin([10, 2]), "lack chromosomes 2, 10."),
        (lambda genes: genes.index % 5 == 0, "lack most genes: they cover 4,000,"),
    ],
)
def test_gene_scores_that_lack_part_of_the_genome(tmp_path, annotated, kept, words):
    rows = np.arange(20_000)
    genes = pd.DataFrame({"GENE": rows + 1, "CHR": rows % 22 + 1, "START": rows + 1})
    genes = genes.assign(STOP=genes.START + 9, NSNPS=5, NPARAM=2, P=0.5)
    genes[kept(genes)].to_csv(tmp_path / "t.genes.out", sep=" ", index=False)
    annotation = genes.iloc[:, :4].set_axis(["gene_id", "chrom", "start", "end"], axis=1)
    annotation.assign(strand="+").to_csv(tmp_path / "genes.tsv", sep="\t", index=False)
    trait = {"gene_scores": str(tmp_path / "t.genes.out")}
    trait |= {"genes": str(tmp_path / "genes.tsv")} if annotated else {}
    warnings = check(resolve({"traits": {"t": trait}})).warnings

    table = pd.DataFrame({"chrom": genes.CHR.astype(str), "status": gene_table.NO_SCORE})
    table.loc[kept(genes), "status"] = "tested"
    findings = trait_findings(table if annotated else table[kept(genes)], **trait)
    assert len(warnings) == findings.count("Take care") == bool(words)
    assert not words or (words in warnings[0] and words in findings)


def test_only_incomplete_real_traits_draw_a_warning():
    traits = {
        name: {"gene_scores": str(shared(f"data/gene_scores/{name}.magma.genes.out.gz"))}
        for name in ("celiac", "depression", "ldl")
    }
    depression, ldl = check(resolve({"traits": traits})).warnings
    assert depression.startswith("traits.depression") and "most genes" in depression
    assert ldl.startswith("traits.ldl") and "chromosomes 1, 2, 3, 4." in ldl
