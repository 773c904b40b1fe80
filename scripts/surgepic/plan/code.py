"""A hash of the code behind a script, since Snakemake does not see edits to a package."""

import ast
import hashlib
from functools import cache
from pathlib import Path

from surgepic.locations import PACKAGE, RESOURCES, WORKFLOW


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
    names: list[str] = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [node.module or "", *(f"{node.module}.{alias.name}" for alias in node.names)]
    own = [PACKAGE.joinpath(*name.split(".")[1:]) for name in names if name.startswith("surgepic.")]
    return {base.with_suffix(".py") for base in own if base.with_suffix(".py").is_file()}
