"""Steps that read, compute and write. They take paths and settings, never Snakemake's objects."""
