"""Genotypes in VCF, BCF, PLINK and BGEN files."""
