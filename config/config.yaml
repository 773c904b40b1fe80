# The demo: a simulated study, used when you declare no data set of your own.
# Copy this file to start yours; docs/config.md lists every key.
seed: 1
method: calibrated # or published, to reproduce the papers
build: GRCh37
gene_sets: [results/demo/gene_sets.gmt]

cohorts: # genotyped expression: the SURGE side
  demo:
    expression: results/demo/cells.h5ad # raw counts, or a genes x samples table
    genotypes: results/demo/donors.vcf.gz
    chromosomes: [21, 22]
    genes: results/demo/genes.tsv
    donor: donor_id # these name columns of the h5ad's obs
    batch: pool
    cell_type: cell_type # each type gets its own eQTLs; SURGE never sees them
    covariate_columns: [age, sex]
    traits: [demo_trait]

panels: # LD references
  demo_panel:
    genotypes: results/demo/panel.bed
    chromosomes: [21, 22]
    genes: results/demo/genes.tsv

traits: # the EPIC side: each trait is tested against every atlas
  demo_trait:
    sumstats: results/demo/gwas.tsv.gz
    panel: demo_panel

atlases:
  demo_atlas:
    expression: results/demo/atlas.h5ad # raw counts, or a genes x cell types table
    genes: results/demo/genes.tsv
    cell_type: cell_type
    rolypoly: true # a second opinion
