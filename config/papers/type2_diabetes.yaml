# EPIC, Fig. 3: type 2 diabetes. docs/papers.md says where the data is held.
# The defaults for gene windows, pruning and rare variants are the paper's.
method: published
build: GRCh37
gene_sets: [data/msigdb/kegg.gmt, data/msigdb/go_biological_process.gmt]

panels:
  eur:
    genotypes: data/g1000_eur/g1000_eur.bed # MAGMA's 1000 Genomes Europeans
    genes: data/genes_GRCh37.gtf.gz

traits:
  type2_diabetes: # add `literature_counts` for Fig. 5B
    sumstats: data/gwas/type2_diabetes.tsv.gz
    panel: eur

atlases:
  gtex:
    # All 54 tissues. For the paper's 45, give a copy without those of under 100 samples.
    expression: https://storage.googleapis.com/adult-gtex/bulk-gex/v8/rna-seq/GTEx_Analysis_2017-06-05_v8_RNASeQCv1.1.9_gene_median_tpm.gct.gz
    scale: linear
    min_specificity: 5
    ldsc_seg: true
    rolypoly: true
  baron:
    expression: data/atlases/baron.h5ad # raw counts of the three healthy donors
    cell_type: cell_type
    genes: data/genes_GRCh37.gtf.gz
    variable_genes: 8000
    ldsc_seg: true
    rolypoly: true
  segerstolpe:
    expression: data/atlases/segerstolpe.h5ad # raw counts of the six healthy donors
    cell_type: cell_type
    genes: data/genes_GRCh37.gtf.gz
    variable_genes: 8000
    ldsc_seg: true
    rolypoly: true
    full_length: true
