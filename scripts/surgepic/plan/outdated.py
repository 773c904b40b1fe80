"""Moving aside the results that a run has left behind, so that they do not look current."""

import re
import time
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

RESULTS = Path("results")
OUTDATED = RESULTS / "outdated"
NOT_RESULTS = ("demo", "downloads", "logs", "outdated", "work")
SECTION_OF = {"cohort": "cohorts", "panel": "panels", "trait": "traits", "atlas": "atlases"}

DataSet = tuple[str, str]  # a section and a name


def data_sets(wildcards: Mapping[str, str]) -> set[DataSet]:
    """Those that a job or a file belongs to."""
    named = {(SECTION_OF[key], name) for key, name in wildcards.items() if key in SECTION_OF}
    return named | (
        {(wildcards["section"], wildcards["name"])} if "section" in wildcards else set()
    )


def results_of(rerun: Collection[DataSet], patterns: Iterable[str]) -> set[str]:
    """The files of these data sets and of the run as a whole, such as its report.

    `patterns` are the rules' outputs, without constraints.
    """
    shapes = [re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>[^/]+)", re.escape(p))) for p in patterns]
    found = set()
    for entry in RESULTS.iterdir():
        if entry.name in NOT_RESULTS:
            continue
        for path in map(str, [entry, *entry.rglob("[!.]*")]):
            for match in filter(None, (shape.fullmatch(path) for shape in shapes)):
                owners = data_sets(match.groupdict())
                if not owners or not owners.isdisjoint(rerun):
                    found.add(path)
    return found


def move_aside(paths: Collection[str]) -> str:
    """Move results into a new folder under results/outdated, and say so."""
    folder = OUTDATED / time.strftime("%Y-%m-%dT%H%M%S")
    for path in map(Path, paths):
        target = folder / path.relative_to(RESULTS)
        target.parent.mkdir(parents=True, exist_ok=True)
        path.replace(target)
        for parent in path.parents[:-2]:
            if any(parent.iterdir()):
                break
            parent.rmdir()
    return (
        f"Results that the config or its inputs no longer describe were moved to {folder} "
        f"({len(paths)} in all, such as {min(paths)})."
    )
