"""GWAS summary statistics as tables and as GWAS-VCF."""
