import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from surgepic.cells.finish import mark_filtered_genes, place_counted_genes
from surgepic.cells.normalise import normalise
from surgepic.io.counts.open import open_counts
from surgepic.io.genes import read_genes
from surgepic.io.genotypes.open import shared_people
from surgepic.io.results import write_parquet
from surgepic.ledger import Ledger
from surgepic.runtime import job
from surgepic.stages.cells import store_cells
from surgepic.work.cells import write_normalisation

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0], snakemake.threads):
    files, params, output, ledger = snakemake.input, snakemake.params, snakemake.output, Ledger()
    counts = open_counts(
        files.expression, layer=params.layer, samples=files.samples, text=params.columns.values()
    )
    where, annotation = counts.where, read_genes(files.genes)
    genes = place_counted_genes(
        counts.genes, counts.unused_genes, annotation, params.chromosomes, ledger, where
    )
    stored = store_cells(
        counts,
        params.columns,
        **params.cell_filters,
        genotyped=shared_people(files.genotypes),
        covariates=files.covariates,
        donor_folder=Path(output.store, "donors"),
        ring_folder=Path(output.store, "rings"),
        ledger=ledger,
    )
    totals, batches = (stored.cells.pop(name).to_numpy() for name in ("total", "batch"))
    normalisation = normalise(
        stored.rings, totals, batches, **params.settings, where=where, threads=snakemake.threads
    )
    shutil.rmtree(Path(output.store, "rings"))

    write_normalisation(normalisation, output.normalisation)
    write_parquet(stored.cells.assign(size_factor=normalisation.size_factors), output.cells)
    write_parquet(stored.annotations, output.annotations)
    write_parquet(mark_filtered_genes(genes, normalisation, ledger), output.genes)
    write_parquet(stored.left_out, output.left_out)
    write_parquet(ledger.table(), output.ledger)
