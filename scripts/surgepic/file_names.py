"""The files that one name in the config stands for. Planning uses this, so no library is loaded."""

import re
from collections.abc import Iterable
from pathlib import Path

from surgepic.errors import Settings

MATRIX = r"(matrix)?\.mtx(\.gz)?$"
PARTS = r"(matrix\.mtx|(barcodes|features|genes)\.tsv)(\.gz)?"
SCORES, ANNOTATIONS, SIZES = ".l2.ldscore.gz", ".annot.gz", ".l2.M_5_50"
PSEUDOAUTOSOMAL = ("XY", "PAR1", "PAR2")
COMPANIONS = {".bed": (".bim", ".fam"), ".pgen": (".pvar", ".psam"), ".bgen": (".sample",)}


def matrix_files(paths: Iterable[str]) -> list[str]:
    """The matrix, barcodes and features of each path that is a 10x folder or an mtx file."""
    found: list[Path] = []
    for path in map(Path, paths):
        if path.is_dir():
            found += [file for file in path.iterdir() if re.fullmatch(f".*{PARTS}", file.name)]
        elif re.search(MATRIX, path.name):
            pattern = re.escape(re.sub(MATRIX, "", path.name)) + PARTS
            found += [file for file in path.parent.glob("*") if re.fullmatch(pattern, file.name)]
    return sorted(map(str, found))


def regression_chromosomes(panel: Settings) -> list[str]:
    """The panel's autosomes."""
    return [chrom for chrom in panel["chromosomes"] if chrom.isdigit() and 1 <= int(chrom) <= 22]


def ldsc_files(panel: Settings) -> list[str]:
    kinds = [(panel["baseline_ld"], suffix) for suffix in (SCORES, ANNOTATIONS, SIZES)]
    return [
        prefix + chrom + suffix
        for prefix, suffix in [*kinds, (panel["ld_weights"], SCORES)]
        for chrom in regression_chromosomes(panel)
        if prefix
    ]


def companions(path: str) -> list[str]:
    """The files that go with a genotype file. A .sample is optional; a .pvar may be .zst."""
    suffix = Path(path).suffix
    files = [path.removesuffix(suffix) + other for other in COMPANIONS.get(suffix, ())]
    if suffix == ".pgen" and not Path(files[0]).exists() and Path(f"{files[0]}.zst").exists():
        files[0] += ".zst"
    return [file for file in files if suffix != ".bgen" or Path(file).exists()]


def genotypes_of(path: str) -> str | None:
    """For a companion, the suffix of the file that holds the genotypes."""
    suffix = Path(path.removesuffix(".zst")).suffix
    return next((main for main, others in COMPANIONS.items() if suffix in others), None)


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Chromosomes or numbered names, with 2 before 10."""
    return sorted(names, key=lambda name: (len(name), name))
