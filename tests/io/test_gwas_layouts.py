"""Real files of each layout, against values read off them."""

from math import log

import numpy as np
import pytest

from surgepic.gwas.validation import validate
from surgepic.io.gwas.read import read_gwas
from surgepic.ledger import Ledger
from tests.support.needs import shared

NONE = np.nan
# Valid variants; then one row's ID, site, effect and other allele, frequency, beta, SE and N.
EXPECTED = {
    "gwas_layouts/bolt_native.stats": (
        200, "rs4890182 17:49663 C T", 0.206284, 0.0879632, 0.0896426, NONE
    ),
    "gwas_layouts/finngen_R9.tsv": (
        10, "rs2691328 1:13668 A G", 0.00586193, -0.379548, 1.78372, NONE
    ),
    "gwas_layouts/gwas_vcf_ALS.vcf": (
        48, "rs806731 1:30923 T G", 0.7843, -0.0114, 0.0353, 59804 + 20806
    ),
    "gwas_layouts/gwascatalog_harmonised_new.h.tsv": (
        200, "rs3121561 1:1055000 T C", 0.305934, 0.0291543, 0.0082814, 22392
    ),
    # Here the hm_ columns count the other allele than the study's own.
    "gwas_layouts/gwascatalog_harmonised_old.h.tsv": (
        199, "rs1995852 10:1231776 A G", 0.256906, 0.1282, 0.05566, NONE
    ),
    "gwas_layouts/gwascatalog_ssf.tsv": (
        200, " 1:10000006 A G", 0.00547967, -0.1081, 0.056, NONE
    ),
    "gwas_layouts/plink1.assoc": (
        200, "rs9617528 22:16061016 C T", 0.2743, log(0.8635), 0.1459, NONE
    ),
    "gwas_layouts/plink2.glm.logistic.hybrid": (
        200, "rs7287144 22:16886873 G A", NONE, log(0.909485), 0.135831, 489
    ),
    "gwas_layouts/regenie_gwascatalog_or.tsv": (
        200, "1:930204:G:A 1:930204 A G", 4.06928e-05, log(0.76495), 0.935748, NONE
    ),
    "gwas_layouts/regenie_native.regenie": (
        200, "3 1:3 1 2", 0.211538, -0.256723, 0.244611, 494
    ),
    "gwas_layouts/saige_native.txt": (
        10, "rs9 1:9 C A", 0.00200803, -1.391351, 1.554223, 996
    ),
    "gwas_layouts/space_delimited.assoc": (
        200, "10:101446972_C_T 10:101446972 C T", NONE, -0.0758472, 0.0584593, NONE
    ),
    "gwas/height_UKB.chr22.fastGWA.gz": (
        15935, "rs9605903 22:17054720 T C", 0.722463, -0.000767027, 0.00162993, 454388
    ),
    "gwas/LDL_GLGC2010.chr22.metal.txt.gz": (
        23946, "rs1000427 :0 A G", NONE, 0.0093, 0.0082, 93996
    ),
    "coloc/rheumatoid_arthritis.tsv.gz": (
        29166, "2:202868969:AAAC:A 2:202868969 A AAAC", NONE, -0.173, 0.307, NONE
    ),
}  # fmt: skip
Z_ONLY = {
    "gwas_layouts/meta_z_only.txt": (200, "1:100015192_CT_C 1:100015192 CT C", -0.804, 536345),
    "gwas/LDL_UKB.chr16.tsv.gz": (226208, "rs2858946 16:0 C A", -1.44232, 343621),
}


def read_row(name, count, variant):
    table = validate(read_gwas(shared(f"data/{name}")), n=None, ledger=Ledger())
    assert len(table) == count
    variant_id, site, effect, other = variant.split(" ")
    chrom, pos = site.split(":")
    table = table[(table["variant_id"] == variant_id) & (table["pos"] == int(pos))]
    (row,) = table.itertuples()
    assert (row.chrom, row.effect_allele, row.other_allele) == (chrom, effect, other)
    return row


@pytest.mark.parametrize("name", EXPECTED)
def test_effect_allele_sign_and_standard_error(name):
    count, variant, frequency, beta, se, n = EXPECTED[name]
    row = read_row(name, count, variant)
    found = [row.effect_allele_frequency, row.beta, row.se, row.z, row.n]
    np.testing.assert_allclose(found, [frequency, beta, se, beta / se, n], rtol=1e-5)


@pytest.mark.parametrize("name", Z_ONLY)
def test_z_alone(name):
    count, variant, z, n = Z_ONLY[name]
    row = read_row(name, count, variant)
    np.testing.assert_allclose([row.z, row.n, row.beta, row.se], [z, n, NONE, NONE])


def test_every_layout_is_covered():
    files = {f"gwas_layouts/{path.name}" for path in shared("data/gwas_layouts").iterdir()}
    assert files <= EXPECTED.keys() | Z_ONLY.keys()
