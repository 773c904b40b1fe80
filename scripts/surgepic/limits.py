"""The bounds past which input is refused. Real studies are well inside them (docs/inputs.md)."""

from dataclasses import dataclass

from surgepic.errors import InputError


@dataclass(frozen=True)
class Limit:
    most: int
    what: str
    fix: str


LINE_BYTES = Limit(2**26, "bytes in one line", "Check that it is a text file with line breaks.")
PEOPLE = Limit(100_000, "genotyped people in use", "Use a subset of them.")
SAMPLES = Limit(2_000_000, "samples", "Give single cells as h5ad or 10x counts.")
GENES = Limit(500_000, "genes", "Check that each row is a gene.")
WINDOW_VARIANTS = Limit(100_000, "variants in one window", "Narrow the window or thin them.")
COVARIATES = Limit(2_000, "covariate columns", "Each label of a text covariate is a column.")
CELL_TYPES = Limit(10_000, "cell types", "Check that they are cell types, not cells.")
SCANNED_TYPES = Limit(200, "cell types to scan", "Group them, or set `cell_type_eqtls: false`.")
# The share of the smaller side's IDs that two files must have in common.
LEAST_OVERLAP = 0.05


def refuse_beyond(limit: Limit, count: int, where: str) -> None:
    """Stop if a count is over its limit. `where` names the file or gene."""
    if count > limit.most:
        raise InputError(
            f"{where}: {count:,} {limit.what}, over the limit of {limit.most:,}. {limit.fix}"
        )


def overlaps(shared: int, one: int, other: int) -> bool:
    """Whether two sets of IDs, of these sizes, have enough in common."""
    return bool(shared >= max(1, LEAST_OVERLAP * min(one, other)))
