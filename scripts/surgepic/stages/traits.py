"""A GWAS, from the user's file to its valid variants and those that its panel has."""

from collections.abc import Sequence
from pathlib import Path

from surgepic.errors import Files, Settings
from surgepic.genome.joining import Builds
from surgepic.gwas.alignment import Panel
from surgepic.gwas.harmonise import harmonise
from surgepic.io.chains import read_chains
from surgepic.io.gwas.read import stream_gwas
from surgepic.io.results import write_parquet
from surgepic.ledger import Ledger
from surgepic.work.dosages import open_dosages
from surgepic.work.variants import (
    ALIGNED_COLUMNS,
    SUMSTATS_COLUMNS,
    read_panel_variants,
    write_variants,
)


def harmonise_trait(
    files: Files,
    outputs: Files,
    settings: Settings,
    chromosomes: Sequence[str],
    builds: Sequence[str],
) -> None:
    """`chromosomes` are the panel's, if the trait has one, and `builds` the trait's and its."""
    ledger, panel = Ledger(), None
    if name := settings["panel"]:
        people = max(open_dosages(path).shape[1] for path in files["dosages"])
        variants = read_panel_variants(files["variants"])
        both = Builds(builds[0], builds[1], read_chains(files))
        panel = Panel(f"panels.{name}", variants, people, list(chromosomes), both)
    sumstats, aligned = harmonise(
        stream_gwas(
            files["sumstats"], Path(outputs["sumstats"]).parent, columns=settings["columns"]
        ),
        panel,
        n=settings["n"],
        ledger=ledger,
        min_imputation_r2=settings["min_imputation_r2"],
    )
    write_variants(sumstats, SUMSTATS_COLUMNS, outputs["sumstats"])
    if aligned is not None:
        write_variants(aligned, ALIGNED_COLUMNS, outputs["aligned"])
    write_parquet(ledger.table(), outputs["ledger"])
