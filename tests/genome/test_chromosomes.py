import numpy as np
import pandas as pd
import pytest

from surgepic.cohort.gene_status import place_genes
from surgepic.genome.chromosomes import as_listed
from surgepic.genome.variants import codes_in
from surgepic.io.genes import complete_genes
from surgepic.ledger import Ledger
from surgepic.plan.files import genotype_files
from tests.support.genotype_files import FORMATS, removed, stored, write_genotypes

PEOPLE = ["c", "a", "b"]
# What a file has, what the config lists, and which of the file's make up the last one listed.
CASES = [
    ("1 23 25 24", "1 X", "23 25"),
    ("PAR1 chrX par2 Y", "X", "PAR1 chrX par2"),
    ("PAR1 23 PAR2", "X", "PAR1 23 PAR2"),
    ("X XY", "XY X", "X XY"),
    ("1 chrX XY", "1 23", "chrX XY"),
    ("23 24 25", " ".join(map(str, range(1, 24))), "23 25"),
    ("23 24 26", "Y", "24"),
    ("23 24 26", "MT", "26"),
    # Species with such autosomes.
    ("23 25 X", "23 25 X", "X"),
    ("23 25 X", "X", "X"),
    ("23 25 X", "23", "23"),
    ("23 24 25", "23", "23"),
    ("1 23 25 29", "1 X", ""),
    ("23 25", "23 X", ""),
    ("1 X", "1 26 23", ""),
]


def write(folder, kind, written, first=1):
    variants = pd.DataFrame({"chrom": written, "variant_id": written})
    variants = variants.assign(pos=variants.index + first, effect_allele="A", other_allele="C")
    return write_genotypes(folder, kind, variants, np.tile([0, 1, 2], (len(written), 1)), PEOPLE)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("case", CASES)
def test_variants_reach_their_listed_chromosome(tmp_path, kind, case):
    written, listed, own = map(str.split, case)
    path = write(tmp_path, kind, written)
    tables = {c: stored(path, c, PEOPLE, tmp_path, chromosomes=listed) for c in listed}
    table, _, ledger = tables[listed[-1]]
    assert list(table["variant_id"]) == own
    assert set(table["chrom"]) <= {listed[-1]}
    kept = sum(len(table) for table, _, _ in tables.values())
    assert kept + removed(ledger)["chromosomes"] == len(written)


@pytest.mark.parametrize("case", CASES)
def test_genes_reach_their_listed_chromosome(case):
    written, listed, own = map(str.split, case)
    ids = [*written, "a"]
    genes = pd.DataFrame({"gene_id": ids, "chrom": ids, "start": 1, "end": 9, "strand": "+"})
    placed = place_genes(ids, complete_genes(genes, "genes"), ["a", *listed], Ledger(), "genes")
    usable = placed[placed["status"] == ""]
    assert list(usable["gene_id"][usable["chrom"] == listed[-1]]) == own


@pytest.mark.parametrize("x", ["X", "23"])
def test_a_gwass_pseudoautosomal_variants_meet_the_stores_x(x):
    assert list(codes_in(pd.Series(["PAR2", "1", "XY", "PAR1"]), pd.Index(["1", x]))) == [
        1,
        0,
        1,
        1,
    ]


def test_the_configs_spelling_is_kept():
    assert as_listed(["1", "X", "2"], ["01", "x"]) == {"1": "01", "X": "x"}


def test_a_pseudoautosomal_file_of_its_own_joins_x(tmp_path):
    dataset = {"genotypes": f"{tmp_path}/{{chrom}}/study.vcf", "chromosomes": ["1", "X", "XY"]}
    for name, written, first in (("X", ["X"], 9), ("XY", ["PAR1", "PAR2"], 1)):
        (tmp_path / name).mkdir()
        write(tmp_path / name, "vcf", written, first)
    path, *more = genotype_files(dataset, "X")
    table = stored(path, "X", PEOPLE, tmp_path, chromosomes=["1", "X", "XY"], more_paths=more)[0]
    assert list(table["variant_id"]) == ["PAR1", "PAR2", "X"]
