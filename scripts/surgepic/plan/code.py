"""A hash of the code behind a script, since Snakemake does not see edits to a package."""

import hashlib
import re
from functools import cache
from pathlib import Path

from surgepic.locations import PACKAGE, RESOURCES, WORKFLOW

_IMPORT = re.compile(r"^\s*from surgepic([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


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
    contents = sorted(path.read_bytes() for path in reached)
    return hashlib.sha256(b"".join(contents)).hexdigest()[:16]


@cache
def _imports(path: Path) -> set[Path]:
    candidates = set()
    for module, names in _IMPORT.findall(path.read_text("utf-8")):
        base = PACKAGE.joinpath(*module.split("."))
        candidates |= {base.with_suffix(".py"), base / "__init__.py"}
        candidates |= {base / f"{name}.py" for name in re.findall(r"\w+", names)}
    return {candidate for candidate in candidates if candidate.is_file()}
