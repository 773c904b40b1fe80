"""The `surgepic` command: Snakemake, pointed at the bundled workflow."""

import os
import sys
import tempfile
from pathlib import Path

from surgepic.locations import WORKFLOW


def snakemake_arguments(arguments: list[str]) -> list[str]:
    """The user's arguments, where `config/...` is the bundled file unless they have one."""

    def bundled(argument: str) -> str:
        ours = WORKFLOW / argument
        if argument.startswith("config/") and not Path(argument).exists() and ours.exists():
            return str(ours)
        return argument

    return ["--snakefile", str(WORKFLOW / "Snakefile"), *map(bundled, arguments)]


def main() -> None:
    from snakemake.cli import main as snakemake

    with tempfile.TemporaryDirectory() as scratch:
        # Snakemake, numba and matplotlib all keep caches there, and a container may have no home.
        if not _is_writable(Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")):
            os.environ["XDG_CACHE_HOME"] = scratch
        snakemake(snakemake_arguments(sys.argv[1:]))


def _is_writable(folder: Path) -> bool:
    try:
        folder.expanduser().mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return False
    return os.access(folder.expanduser(), os.W_OK)
