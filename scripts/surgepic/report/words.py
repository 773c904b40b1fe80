"""Numbers and lists as a person would write them."""

import math
from collections.abc import Iterable

import pandas as pd

from surgepic.genome.genes import gene_names

MOST_LISTED = 5
UNITS = {"sd": "in SDs of expression", "log_fold_change": "natural-log fold changes"}


def p_value(log10_p: float) -> str:
    """A p-value from its logarithm, so that it is right below 1e-308 too."""
    if log10_p > -3 or math.isinf(log10_p):
        return f"{10**log10_p:.2g}"
    exponent = math.floor(log10_p)
    mantissa, _, carry = f"{10 ** (log10_p - exponent):.1e}".partition("e")
    return f"{mantissa}e{exponent + int(carry)}"


def counted(number: int, noun: str) -> str:
    """As in "no gene", "1 gene" and "1,200 genes"."""
    return f"no {noun}" if number == 0 else f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    """As in "a, b and c", or the first few "and 7 more"."""
    items = list(names)
    if len(items) > MOST_LISTED + 1:
        items[MOST_LISTED:] = [f"{len(items) - MOST_LISTED:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def some_genes(genes: pd.DataFrame) -> str:
    """As in "2 genes (A and B)"."""
    examples = f" ({listed(gene_names(genes))})" if len(genes) else ""
    return counted(len(genes), "gene") + examples
