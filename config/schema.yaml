$schema: https://json-schema.org/draft/2020-12/schema
title: surgepic configuration
description: The one source of every key, default and bound. docs/config.md is made from it.
type: object
additionalProperties: false
properties:
  seed: {type: integer, minimum: 0, default: 1, description: Every random draw derives from it.}
  method:
    enum: [calibrated, published]
    default: calibrated
    description: "`published` runs the papers' procedures, to reproduce their figures."
  build:
    enum: [GRCh37, GRCh38]
    default: GRCh37
    description: Genome build of the data sets that name none.
  gene_sets: {$ref: "#/$defs/files", default: [], description: GMT files for gene-set enrichment.}
  housekeeping_genes: {$ref: "#/$defs/file", description: "Gene list, one a line, for a QQ plot of its own."}
  checksums:
    type: object
    default: {}
    additionalProperties: {type: string, pattern: "^(sha256|md5):[0-9a-fA-F]+$"}
    description: "For inputs given as URLs: the URL, then `sha256:...` or `md5:...`."
  chains:
    type: object
    default: {}
    propertyNames: {enum: [GRCh37_to_GRCh38, GRCh38_to_GRCh37]}
    additionalProperties: {$ref: "#/$defs/file"}
    description: "UCSC chain files, as in `{GRCh38_to_GRCh37: hg38ToHg19.over.chain.gz}`. Without one, data sets of different builds are joined by rsID."
  cohorts:
    $ref: "#/$defs/named"
    default: {}
    additionalProperties: {$ref: "#/$defs/cohort"}
    description: Genotyped expression studies, by name (the SURGE side).
  panels:
    $ref: "#/$defs/named"
    default: {}
    additionalProperties: {$ref: "#/$defs/panel"}
    description: LD references, by name.
  traits:
    $ref: "#/$defs/named"
    default: {}
    additionalProperties: {$ref: "#/$defs/trait"}
    description: GWAS results, by name (the EPIC side). Each is tested against every atlas.
  atlases:
    $ref: "#/$defs/named"
    default: {}
    additionalProperties: {$ref: "#/$defs/atlas"}
    description: Expression by cell type, by name.
  figures: {$ref: "#/$defs/figures", default: {}, description: Sizes of the simulated figures.}

$defs:
  named:
    type: object
    propertyNames: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,63}\\Z"}
  file: {type: string, minLength: 1, format: file}
  files: {type: array, items: {$ref: "#/$defs/file"}, uniqueItems: true}
  column: {type: string, minLength: 1}
  columns: {type: array, items: {$ref: "#/$defs/column"}, uniqueItems: true}
  count: {type: integer, minimum: 1}
  counts: {type: array, items: {$ref: "#/$defs/count"}, minItems: 1}
  size: {type: integer, minimum: 0}
  share: {type: number, minimum: 0, maximum: 1}
  positive: {type: number, exclusiveMinimum: 0}
  method: {enum: [calibrated, published], description: Overrides the top-level `method`.}
  build: {enum: [GRCh37, GRCh38], description: Overrides the top-level `build`.}
  chromosomes:
    type: array
    minItems: 1
    items: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.]*\\Z"}
    default: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22]
    description: Chromosomes to analyse. `chr1` equals `1`.
  genotypes:
    $ref: "#/$defs/file"
    description: "VCF, BCF, BGEN, `.bed` or `.pgen`. `{chrom}` in the name stands for each chromosome, without `chr`."
  genotype_field:
    enum: [auto, GT, DS]
    default: auto
    description: "`GT` reads calls and `DS` dosages. `auto` takes dosages where a record has them."
  min_call_rate: {$ref: "#/$defs/share", default: 0.9, description: Least share of donors with a call.}
  min_imputation_r2: {$ref: "#/$defs/share", default: 0.3, description: "Least imputation quality of a variant, where the file states one."}
  layer: {$ref: "#/$defs/column", description: "Where an h5ad holds its counts: a layer's name, or `raw`. Default: X."}

  cohort:
    type: object
    additionalProperties: false
    required: [expression, genotypes]
    properties:
      expression:
        $ref: "#/$defs/files"
        minItems: 1
        description: Raw counts of cells (h5ad, zarr, 10x h5 or 10x folder; one or several), or one genes x samples table or phenotype BED.
      layer: {$ref: "#/$defs/layer"}
      genotypes: {$ref: "#/$defs/genotypes"}
      genotype_field: {$ref: "#/$defs/genotype_field"}
      chromosomes: {$ref: "#/$defs/chromosomes"}
      build: {$ref: "#/$defs/build"}
      method: {$ref: "#/$defs/method"}
      genes: {$ref: "#/$defs/file", description: GTF, GFF3 or gene table. Not needed with a phenotype BED.}
      samples: {$ref: "#/$defs/file", description: Table whose first column is the sample or cell ID. An h5ad's obs serves too.}
      donor: {$ref: "#/$defs/column", description: "Column naming the genotyped individual. Default: the sample ID."}
      keep:
        type: object
        default: {}
        additionalProperties: {type: array, minItems: 1, items: {type: string}}
        description: "Use only the samples or cells with these values, as in `{tissue: [Thyroid]}`."
      batch: {$ref: "#/$defs/column", description: "Column of batches. For cells, ComBat corrects the clustering and the PCs, and the count model takes batches as covariates."}
      cell_type: {$ref: "#/$defs/column", description: "Column of cell types. Each gets a scan of its own, and they help to interpret contexts."}
      cell_scores: {type: boolean, description: "Score each of `traits` in every cell. Default: true for counts of cells."}
      cell_type_eqtls: {type: boolean, description: "Scan [each cell type](methods/cell-types.md). Default: true when `cell_type` is set."}
      ancestry: {$ref: "#/$defs/column", description: "Column of ancestry labels, used only to interpret contexts."}
      covariates: {$ref: "#/$defs/file", description: "Table of covariates, with samples or donors in rows or in columns."}
      covariate_columns: {$ref: "#/$defs/columns", default: [], description: Sample columns to use as covariates.}
      normalise: {type: boolean, default: true, description: "Tables only. `false` keeps every sample and only standardises genes."}
      model: {enum: [auto, counts, gaussian], description: "How effects are tested. Default: `auto`, which is [counts](methods/counts.md) for cells and for tables on a linear scale, unless the method is `published` or a table has `normalise: false`."}
      scale: {enum: [auto, linear, log2p1, other], default: auto, description: "Tables only: counts or TPM, log2(1 + those), or anything else. `auto` takes for linear what is never negative, and is whole or runs from near 0 to over 50."}
      ambient:
        type: [number, string]
        pattern: ^auto$
        minimum: 0
        maximum: 0.9
        default: auto
        description: Share of counts that come from other donors' cells. `auto` estimates it.
      min_cell_counts:
        type: [number, string]
        pattern: ^auto$
        minimum: 0
        description: "Barcodes with fewer counts are left out. Default: `auto`, far fewer than the donor's other cells; or 0 under `published`."
      pseudocell: {$ref: "#/$defs/column", description: "Column that already groups each donor's cells, used instead of clustering."}
      min_cell_fraction: {$ref: "#/$defs/share", default: 0.005, description: Least share of cells in which a gene is seen.}
      variable_genes: {$ref: "#/$defs/count", default: 6000, description: "Highly variable genes, for clustering and PCs. The Gaussian model tests only these."}
      scale_cap: {$ref: "#/$defs/positive", default: 10, description: Cap on the standardised expression of cells and pseudocells.}
      min_cells_per_donor: {$ref: "#/$defs/count", description: "Default: 100, or 2,500 under `published`."}
      resolution:
        type: [number, string]
        pattern: ^auto$
        exclusiveMinimum: 0
        description: "Leiden resolution within each donor. Default: `auto`, from 1 to 10 by the median donor's number of cells; or 10 under `published`."
      neighbours: {type: integer, minimum: 2, default: 15, description: Neighbours of a cell in the graph that Leiden clusters.}
      clustering_pcs:
        type: [integer, string]
        pattern: ^auto$
        minimum: 1
        description: "Principal components behind that graph. Default: `auto`, up to 50 that stand above a donor's noise; or 50 under `published`."
      donor_blocks: {$ref: "#/$defs/count", default: 8, description: Jobs among which the donors' clustering is shared.}
      outlier_z: {$ref: "#/$defs/positive", default: 4, description: Samples whose Mahalanobis distance has this z-score or more are dropped.}
      expression_pcs:
        type: [integer, string]
        pattern: ^auto$
        minimum: 0
        description: "Expression PCs among the covariates. Default: `auto`, up to 30 that stand above noise; or 30 under `published`."
      genotype_pcs: {$ref: "#/$defs/size", default: 2, description: "Genotype PCs among the covariates. Unless the method is `published`, interaction tests also adjust for each PC times each context."}
      min_maf: {type: number, minimum: 0, maximum: 0.5, default: 0.05, description: Least minor allele frequency among the donors.}
      min_call_rate: {$ref: "#/$defs/min_call_rate"}
      min_imputation_r2: {$ref: "#/$defs/min_imputation_r2"}
      cis_window: {type: integer, minimum: 1, maximum: 10000000, default: 200000, description: Bases either side of the transcription start site.}
      donor_effects: {type: boolean, description: "Give each donor a random intercept. Default: when donors have repeated samples."}
      relatives: {enum: [auto, drop, keep], description: "Whether one of each [related pair](methods/donors.md#relatives) of donors is left out. Default: `auto`, which drops duplicates and first-degree relatives, unless most donors have a relative; or `keep` under `published`."}
      mismatches: {enum: [drop, keep], description: "Whether samples whose expression [fits other genotypes](methods/donors.md#identity) are left out. Default: `drop`, or `keep` under `published`."}
      fine_mapping: {type: boolean, description: "[Fine-map](methods/fine-mapping.md) each eGene, and colocalise by signal. Default: true, or false under `published`."}
      export: {type: boolean, default: false, description: "Also write [tabix-indexed summary statistics](outputs/exports.md)."}
      gene_p: {enum: [ld, bonferroni], description: "How a gene's variants give [its p-value](methods/eqtl.md#genes). Default: `ld`, or `bonferroni` under `published`."}
      informed_contexts: {type: boolean, description: "Let expression inform the contexts' prior. Default: true, or false under `published`."}
      training_fdr: {$ref: "#/$defs/share", default: 0.05, description: FDR of the standard eQTLs that may train the model.}
      training_pairs: {$ref: "#/$defs/count", default: 2000, description: Most variant-gene pairs in the model.}
      max_contexts: {type: integer, minimum: 1, maximum: 200, default: 20, description: Contexts that the fit starts from.}
      min_pve: {$ref: "#/$defs/share", default: 1.0e-5, description: Contexts that explain this much variance or less are dropped.}
      max_sweeps: {$ref: "#/$defs/count", default: 2000, description: Most sweeps of one fit.}
      seeds: {type: integer, minimum: 1, maximum: 100, default: 3, description: Random starts. The best ELBO wins.}
      folds: {type: integer, minimum: 2, maximum: 50, default: 5, description: Folds of the held-out contexts.}
      permutations: {type: integer, minimum: 1, maximum: 100, default: 1, description: Permutation runs behind the eFDR.}
      null_draws: {type: integer, minimum: 0, maximum: 200, description: "Shuffles of the donors that resolve a small eFDR. Default: 20, or 0 under `published`."}
      efdr: {$ref: "#/$defs/share", default: 0.05, description: eFDR at which an interaction counts as found.}
      pc_baseline: {type: boolean, default: false, description: "Also test as many expression PCs as there are contexts."}
      known_contexts: {$ref: "#/$defs/columns", default: [], description: Sample columns to test as contexts too.}
      replicate_in: {type: array, items: {type: string}, uniqueItems: true, default: [], description: "Other cohorts, in which to test this one's contexts and interaction eQTLs."}
      composition_scores: {$ref: "#/$defs/columns", default: [], description: "Sample columns of cell-type scores, such as xCell's, for SURGE's Fig. 2C and 2D."}
      context_genes: {$ref: "#/$defs/count", default: 50, description: Most correlated genes of a context that are tested against `gene_sets`.}
      traits: {type: array, items: {type: string}, uniqueItems: true, default: [], description: Traits to link to this cohort.}
      coloc_p1: {$ref: "#/$defs/share", exclusiveMinimum: 0, default: 1.0e-4, description: Prior that a variant is causal for the trait alone.}
      coloc_p2: {$ref: "#/$defs/share", exclusiveMinimum: 0, default: 1.0e-4, description: Prior that a variant is causal for expression alone.}
      coloc_p12: {$ref: "#/$defs/share", exclusiveMinimum: 0, default: 1.0e-5, description: Prior that a variant is causal for both.}
      coloc_min_snps: {$ref: "#/$defs/size", default: 50, description: A gene needs more shared variants than this.}
      coloc_gwas_p: {$ref: "#/$defs/share", default: 1.0e-3, description: A gene needs a GWAS p-value below this.}
      coloc_pp_h4: {$ref: "#/$defs/share", default: 0.95, description: PP.H4 above which a gene counts as colocalised.}
      context_positions: {type: integer, minimum: 2, maximum: 10000, default: 200, description: Positions along each context for heritability and the bridge.}

  panel:
    type: object
    additionalProperties: false
    required: [genotypes, genes]
    properties:
      genotypes: {$ref: "#/$defs/genotypes"}
      genotype_field: {$ref: "#/$defs/genotype_field"}
      chromosomes: {$ref: "#/$defs/chromosomes"}
      build: {$ref: "#/$defs/build"}
      genes: {$ref: "#/$defs/file", description: GTF, GFF3 or gene table.}
      min_call_rate: {$ref: "#/$defs/min_call_rate"}
      min_imputation_r2: {$ref: "#/$defs/min_imputation_r2"}
      ld_window: {$ref: "#/$defs/count", default: 1000000, description: Bases either side of a variant in its LD score.}
      baseline_ld: {type: string, minLength: 1, description: "Prefix of baselineLD files in LDSC's format, as in `ld/baselineLD.`. Default: a MAF-bin baseline from the panel."}
      ld_weights: {type: string, minLength: 1, description: "Prefix of regression weight files in LDSC's format."}

  trait:
    type: object
    additionalProperties: false
    properties:
      sumstats: {$ref: "#/$defs/file", description: GWAS summary statistics.}
      gene_scores: {$ref: "#/$defs/file", description: "MAGMA gene results, instead of `sumstats`."}
      panel: {type: string, description: "The LD reference. Without one, `sumstats` serve for colocalisation only."}
      genes: {$ref: "#/$defs/file", description: GTF, GFF3 or gene table that translates the IDs of `gene_scores`.}
      build: {$ref: "#/$defs/build"}
      method: {$ref: "#/$defs/method"}
      columns:
        type: object
        default: {}
        propertyNames:
          enum: [variant_id, chrom, pos, effect_allele, other_allele, effect_allele_frequency,
                 other_allele_frequency, minor_allele_frequency, beta, odds_ratio, se, z, p,
                 neg_log10_p, n, n_cases, n_controls, info]
        additionalProperties: {$ref: "#/$defs/column"}
        description: "Which column holds what, where the header leaves doubt, as in `{effect_allele: A2}`. `none` ignores a role."
      n: {$ref: "#/$defs/positive", description: "Number of people. Fills gaps in the file's, and wins where they conflict."}
      min_imputation_r2: {$ref: "#/$defs/min_imputation_r2"}
      case_fraction: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, description: "Share of cases, which marks the trait as case-control for colocalisation. Default: from the file's counts, if it has any."}
      upstream: {$ref: "#/$defs/size", default: 10000, description: Bases upstream of a gene in its window.}
      downstream: {$ref: "#/$defs/size", default: 1500, description: Bases downstream of a gene in its window.}
      rare_maf: {type: number, minimum: 0, maximum: 0.5, default: 0.01, description: Variants at this minor allele frequency or below are rare.}
      min_mac: {$ref: "#/$defs/size", default: 20, description: A burden test needs more minor alleles than this.}
      prune_r2: {type: number, exclusiveMinimum: 0, maximum: 1, default: 0.8, description: Largest r² between a gene's kept variants.}
      max_gene_snps: {$ref: "#/$defs/count", default: 200, description: Genes with more variants are pruned again at a lower r².}
      window_genes: {$ref: "#/$defs/count", default: 10, description: Genes in the sliding window.}
      de_genes: {$ref: "#/$defs/file", description: "Differentially expressed genes, one a line, for EPIC's Fig. 4D."}
      literature_counts: {$ref: "#/$defs/file", description: "Table of cell type and publication count, for EPIC's Fig. 5."}

  atlas:
    type: object
    additionalProperties: false
    required: [expression]
    properties:
      expression:
        $ref: "#/$defs/files"
        minItems: 1
        description: One genes x cell types table, or raw counts of cells (one file or several).
      scale: {enum: [log, linear], default: log, description: Tables only. `linear` values are logged first.}
      min_specificity: {$ref: "#/$defs/positive", description: Tables only. Keep the genes with a tissue-specificity score above this.}
      layer: {$ref: "#/$defs/layer"}
      samples: {$ref: "#/$defs/file", description: "Table of cell metadata, where the counts hold none."}
      cell_type: {$ref: "#/$defs/column", description: "Column of cell types. Without it, counts of cells are clustered."}
      resolution: {$ref: "#/$defs/positive", default: 0.5, description: Of those Leiden clusters. More gives more clusters.}
      cell_scores: {type: boolean, description: "Score each trait in every cell. Default: true for counts."}
      orthologues: {$ref: "#/$defs/file", description: "For another species, a table of two columns: the atlas's gene, and the trait's."}
      genes: {$ref: "#/$defs/file", description: "GTF, GFF3 or gene table, for the gene lengths that RPKM needs and to tell mitochondrial genes."}
      method: {$ref: "#/$defs/method"}
      full_length: {type: boolean, default: false, description: "The protocol reads whole transcripts, so counts are divided by gene length."}
      min_genes_per_cell: {$ref: "#/$defs/size", default: 200, description: Least genes seen in a cell.}
      min_cells_per_gene: {$ref: "#/$defs/size", default: 3, description: Least cells in which a gene is seen.}
      max_mitochondrial: {$ref: "#/$defs/share", default: 0.2, description: Largest share of a cell's counts from mitochondrial genes.}
      variable_genes: {$ref: "#/$defs/count", default: 8000, description: Highly variable genes kept from counts.}
      pseudocount: {$ref: "#/$defs/positive", default: 1, description: Added before the base-2 logarithm.}
      ldsc_seg: {type: boolean, default: false, description: "Also run LDSC-SEG, as a second opinion."}
      rolypoly: {type: boolean, default: false, description: "Also run RolyPoly, as a second opinion."}

  figures:
    type: object
    additionalProperties: false
    properties:
      surge_replicates: {$ref: "#/$defs/count", default: 10, description: Replicates of each setting in SURGE's Fig. 1.}
      surge_tests: {$ref: "#/$defs/count", default: 1000, description: Variant-gene pairs in each replicate.}
      surge_samples: {$ref: "#/$defs/counts", default: [100, 250, 500, 1000], description: Sample sizes of Fig. 1C.}
      surge_effects: {type: array, minItems: 1, items: {$ref: "#/$defs/positive"}, default: [0.1, 0.25, 0.5, 0.75], description: SDs of the interaction effects in Fig. 1C.}
      surge_contexts: {type: array, minItems: 1, items: {$ref: "#/$defs/size"}, default: [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20], description: True numbers of contexts in Fig. 1D.}
      panel: {type: string, description: "Panel whose LD EPIC's simulations use. Default: the first, or simulated LD."}
      epic_genes: {$ref: "#/$defs/count", default: 100, description: Genes in EPIC's simulations.}
      epic_people: {$ref: "#/$defs/count", default: 5000, description: People in each simulated GWAS.}
      epic_null_replicates: {$ref: "#/$defs/count", default: 1000, description: Replicates of each gene under the null.}
      epic_power_replicates: {$ref: "#/$defs/count", default: 50, description: Replicates of each gene in each power setting.}
      epic_causal_shares: {type: array, minItems: 1, items: {$ref: "#/$defs/share"}, default: [0.05, 0.2, 0.5], description: Shares of causal variants in the power grid.}
      epic_effects: {type: array, minItems: 1, items: {$ref: "#/$defs/positive"}, default: [0.05, 0.1, 0.15, 0.2, 0.3], description: Log odds ratios per allele in the power grid.}
      epic_permutations: {$ref: "#/$defs/count", default: 100, description: Permutations of each atlas in the permuted-expression null.}
