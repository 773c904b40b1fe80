import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surgepic.errors import InputError
from surgepic.genome.builds import build_by_lengths
from surgepic.genome.join_checks import require_joined
from surgepic.genome.matching import Outcome, match_variants
from surgepic.gwas.validation import validate
from surgepic.io.genes import read_genes
from surgepic.io.gwas.read import read_gwas
from surgepic.ledger import Ledger
from tests.support.gwas import ONE_BUILD, simulate_gwas, swapped, variants_of
from tests.support.needs import shared

ALLELES = st.permutations(["A", "C", "G", "T", "AT"]).map(lambda alleles: tuple(alleles[:2]))
TABLES = st.lists(st.tuples(st.sampled_from("12"), st.integers(1, 3), ALLELES), max_size=8)


def table(*rows):
    """From rows such as "rs1 1:10 A/G"."""
    fields = pd.Series(rows, dtype=str).str.extract(r"(.*) (.*):(.*) (.*)/(.*)")
    fields.columns = ["variant_id", "chrom", "pos", "effect_allele", "other_allele"]
    return fields.astype({"pos": int})


def pairs(query, reference):
    match = match_variants(query, reference, need_sign=False)
    return list(zip(match.query_rows, match.reference_rows, match.sign, strict=True))


def literal_sign(ours, theirs):
    complement = tuple(dict(zip("ACGT", "TGCA", strict=True)).get(allele) for allele in ours)
    signs = {theirs[::-1]: -1, theirs: 1}
    return signs.get(ours) or signs.get(complement, 0)


@given(TABLES, TABLES)
def test_equals_a_comparison_of_every_pair(ours, theirs):
    fitting = [
        (i, j, literal_sign(one[2], other[2]))
        for i, one in enumerate(ours)
        for j, other in enumerate(theirs)
        if one[:2] == other[:2] and literal_sign(one[2], other[2])
    ]
    unrivalled = [a for a in fitting if sum(a[0] == b[0] or a[1] == b[1] for b in fitting) == 1]
    tables = (table(*(f" {c}:{p} {a}/{b}" for c, p, (a, b) in rows)) for rows in (ours, theirs))
    assert pairs(*tables) == unrivalled


def test_ids_place_variants_and_decide_between_rivals():
    panel = table("rs1 1:10 A/G", "rs1 1:10 C/G", "rs2 1:20 A/AT", "rs3 1:20 AT/A", ". 1:30 A/C")
    query = table("rs1 :0 G/C", "rs3 1:20 A/AT", ". :0 A/C")
    assert pairs(query, panel) == [(0, 1, -1), (1, 3, -1)]
    unnamed = match_variants(table(" 1:20 A/AT"), panel, need_sign=False)
    assert list(unnamed.outcome) == [Outcome.AMBIGUOUS]


def test_insertions_and_deletions_coded_by_letter():
    panel = table("a 1:1 AT/A", "b 1:2 C/CGG", "c 1:3 A/G")
    assert pairs(table(" 1:1 I/D", " 1:2 I/D", " 1:3 I/D"), panel) == [(0, 0, 1), (1, 1, -1)]


@pytest.mark.parametrize("turn", [lambda gwas: gwas, swapped])
def test_tables_in_a_fixed_allele_order_tell_an_insertion_from_a_deletion(turn):
    panel = simulate_gwas(pairs=["A/G"])
    panel.loc[:1, ["EA", "NEA"]] = "AT", "A"
    query = variants_of(turn(swapped(panel, [0]))).assign(variant_id="")
    assert [row for row, _, _ in pairs(query, variants_of(panel))] == list(range(1, len(panel)))


def test_real_variants_equal_a_join_on_ref_and_alt():
    path = shared("data/coloc/rheumatoid_arthritis.tsv.gz")
    gwas = validate(read_gwas(path), n=None, ledger=Ledger())
    names = pd.read_csv(shared("data/coloc/CTLA4_eqtl.tsv.gz"), sep="\t")["variant"]
    eqtls = table(*names.str.replace(r"chr(.+)_(.+)_(.+)_(.+)", r" \1:\2 \4/\3", regex=True))
    match = match_variants(gwas, eqtls, need_sign=False)
    assert set(names[match.reference_rows]) == set(names) & set(pd.read_csv(path, sep="\t").variant)
    assert set(match.sign) == {1}


def require(gwas, panel):
    ours, theirs = variants_of(gwas), variants_of(panel)
    match = match_variants(ours, theirs)
    require_joined(match, ours, theirs, ONE_BUILD, ("g.tsv", "panels.p"))
    return len(match.sign)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda g: g.assign(BP=g.BP + 35_001), "different genome builds.*GRCh37.*GRCh38"),
        (lambda g: g.assign(BP=g.BP + 35_001, SNP=""), "genome builds.*GRCh37.*GRCh38"),
        (lambda g: g.assign(BP=g.BP + 35_001 * (g.CHR == "2")), "different genome builds"),
        (lambda g: g.assign(BP=g.BP - 1), "counts from 0"),
        (
            lambda g: g.assign(CHR="7", SNP=""),
            "no chromosome: the first has 7 and the second 2, 10",
        ),
        (lambda g: g.assign(EA="1", NEA="2"), "Check the allele columns"),
        (lambda g: g.assign(CHR="", BP=0, SNP="x" + g.SNP), "both need the same IDs"),
        (lambda g: g.assign(BP=g.BP + (g.index % 25 > 0), SNP=""), "share only 12 of"),
    ],
)
def test_sets_that_do_not_belong_together_are_refused_by_cause(change, message):
    panel = simulate_gwas()
    with pytest.raises(InputError, match=f"g.tsv and panels.p .*{message}"):
        require(change(panel), panel)


def test_a_dense_region_or_chromosome_matches_a_sparse_genome():
    genome = simulate_gwas(30_000, chromosomes=[str(n) for n in range(1, 23)])
    panel, chromosome = genome[::40], genome[genome.CHR == "5"]
    for gwas in (chromosome, chromosome[:400], chromosome.assign(CHR="", BP=0)):
        assert require(gwas, panel) == gwas.SNP.isin(panel.SNP).sum()


def test_chromosome_ends_tell_the_build():
    genes = read_genes(shared("data/annotation/genes_GRCh37.tsv.gz"))
    assert build_by_lengths(genes["chrom"], genes["end"]) == "GRCh37"
    ends = {82_000_000: "GRCh38", 80_000_000: None, 95_000_000: None}
    assert {pos: build_by_lengths(pd.Series(["17"]), pd.Series([pos])) for pos in ends} == ends
    assert build_by_lengths(pd.Series([], dtype=str), pd.Series(np.empty(0))) is None


def test_chromosome_23_is_x_unless_both_exist():
    numbered, lettered = table(" 23:10 A/G"), table(" X:10 G/A")
    assert pairs(numbered, lettered) == pairs(lettered, numbered) == [(0, 0, -1)]
    assert pairs(numbered, table(" X:10 A/G", " 23:10 A/G")) == [(0, 1, 1)]


@pytest.mark.parametrize(
    ("ours", "theirs", "matched"),
    [
        ("23 25", "X X", 2),
        ("23 25", "23 23", 2),
        ("23 25 24", "X X", 2),
        ("23 25", "X 25", 2),
        ("23 25 24", " ".join(map(str, [23, *range(23, 0, -1)])), 2),
        ("23 25 29", "X X", 0),  # cattle
        ("23 25 24 X", "X X", 0),  # sheep
        ("23 25 24", "23 23", 1),  # zebrafish
    ],
)
def test_plinks_codes_for_x_match_only_where_they_can_be_human(ours, theirs, matched):
    variants = variants_of(simulate_gwas(rows=24, pairs=["A/G"])).assign(variant_id="")
    query, reference = (
        variants[: len(names)].assign(chrom=names) for names in (ours.split(), theirs.split())
    )
    assert len(match_variants(query, reference).query_rows) == matched
