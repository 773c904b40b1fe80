"""The names of genotype files and their parts. Planning uses these, so no library is loaded."""

from pathlib import Path

PSEUDOAUTOSOMAL = ("XY", "PAR1", "PAR2")
COMPANIONS = {".bed": (".bim", ".fam"), ".pgen": (".pvar", ".psam"), ".bgen": (".sample",)}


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
