"""A hash of the code behind a script, since Snakemake does not see edits to a package."""

import hashlib
import re
from functools import cache
from pathlib import Path

from surgepic.locations import PACKAGE, RESOURCES, WORKFLOW

# Parsing the whole package would double the time to plan a small study.
IMPORT = re.compile(r"\b(?:from (surgepic[\w.]*) import (\([^)]*|.*)|import (surgepic[\w.]*))")


@cache
def code_hash(script: str, templates: str | None = None) -> str:
    """Hash scripts/`script`.py, the modules it reaches by imports, and resources/`templates`."""
    reached = {WORKFLOW / "scripts" / f"{script}.py"}
    waiting = list(reached)
    while waiting:
        new = _imports(waiting.pop()) - reached
        reached |= new
        waiting += new
    if templates:
        reached |= set((RESOURCES / templates).iterdir())
    contents = sorted(map(_source, reached))
    return hashlib.sha256(b"".join(contents)).hexdigest()[:16]


@cache
def _source(path: Path) -> bytes:
    return path.read_bytes()


@cache
def _imports(path: Path) -> set[Path]:
    names: list[str] = []
    for package, members, module in IMPORT.findall(_source(path).decode()):
        names += [module or package, *(f"{package}.{name}" for name in re.findall(r"\w+", members))]
    return set(filter(None, map(_module_file, names)))


@cache
def _module_file(name: str) -> Path | None:
    path = PACKAGE.joinpath(*name.split(".")[1:]).with_suffix(".py")
    return path if path.is_file() else None
