"""The burden test of a gene's rare variants, and the pseudo-SNP that joins the common ones."""

from dataclasses import dataclass

import numpy as np

from surgepic.matrices import unit_rows

ROUNDING = 1e-9


@dataclass(frozen=True)
class BurdenTest:
    """T = w'z / sqrt(w' R w), with w = 1 / se for minor alleles and R the panel's LD."""

    variants: np.ndarray  # M
    coefficients: np.ndarray  # M: w / sqrt(w' R w), negative where the other allele is minor
    pseudo_snp: np.ndarray  # people: the count of minor alleles, up to a constant

    def z(self, z: np.ndarray) -> np.ndarray:
        """T, from the z-scores of all variants (variants, or variants x replicates)."""
        return self.coefficients @ z[self.variants]


def burden_test(
    variants: np.ndarray, dosages: np.ndarray, frequency: np.ndarray, se: np.ndarray
) -> BurdenTest | None:
    """The test of M variants, from their dosages (M x people) and the GWAS's frequency and SE.

    None if the variants cancel, so that everyone in the panel has the same burden.
    """
    sign = np.where(frequency > 0.5, -1.0, 1.0)
    weights = sign / se
    null_sd = np.linalg.norm(weights @ unit_rows(dosages))
    pseudo_snp = sign @ dosages
    if np.ptp(pseudo_snp) < ROUNDING or null_sd < ROUNDING * np.linalg.norm(weights):
        return None
    return BurdenTest(variants, weights / null_sd, pseudo_snp)
