"""Gene sets (GMT files), plain gene lists, and counts of publications."""

import csv
import re
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from surgepic.errors import FilePath, InputError, examples, require_unique
from surgepic.io.tables.read import read_lines, read_table
from surgepic.values import is_number, parse_numbers, refuse_dates

GENE_NAME = re.compile(r'[^\s,;"]+')


def read_gene_sets(paths: Iterable[FilePath]) -> dict[str, frozenset[str]]:
    """The members of every set in the GMT files, by the set's name."""
    sets: dict[str, frozenset[str]] = {}
    for path in paths:
        found = list(_read_gmt(path))
        if not found:
            raise InputError(f"{path} holds no gene set. Give a GMT file, with one set a line.")
        refuse_dates(sorted(frozenset().union(*(members for _, members in found))), path)
        for name, members in found:
            if sets.setdefault(name, members) != members:
                raise InputError(
                    f"{path}: the gene set '{name}' is defined twice, with different genes. "
                    "Rename or remove one of the two."
                )
    return sets


def read_gene_list(path: FilePath) -> list[str]:
    """The distinct genes of a file with one gene a line."""
    genes: dict[str, None] = {}
    for number, line in _filled_lines(path):
        names = GENE_NAME.findall(line)
        if len(names) > 1:
            raise InputError(
                f"{path}, line {number}: '{line[:60]}' is more than a gene. Give one gene a line, "
                "and start any other line with #."
            )
        genes |= dict.fromkeys(names)
    if not genes:
        raise InputError(f"{path} names no gene. Give one gene a line.")
    refuse_dates(genes, path)
    return list(genes)


def read_literature_counts(path: FilePath) -> pd.Series:
    """Counts indexed by cell type, from a table of those two columns. Missing ones are left out."""
    table = read_table(path)
    if table.shape[1] != 2 or is_number(table.columns.to_series()).any():
        raise InputError(
            f"{path} starts with {examples(table.columns)}. Give a header and two columns: "
            "the cell type, and its count of publications."
        )
    names, text = table.iloc[:, 0], table.iloc[:, 1]
    require_unique(names, "cell types", path)
    counts = pd.Series(parse_numbers(text, str(path)), index=names.to_numpy()).dropna()
    wrong = counts[(counts < 0) | ~np.isfinite(counts) | (counts != counts.round())]
    if len(wrong):
        raise InputError(
            f"{path}: {examples(wrong)} cannot be counts of publications. "
            "Give whole numbers, without a thousands separator."
        )
    return counts


def _read_gmt(path: FilePath) -> Iterator[tuple[str, frozenset[str]]]:
    for number, line in _filled_lines(path):
        fields = [field.strip() for field in next(csv.reader([line], delimiter="\t"))]
        members = frozenset(GENE_NAME.findall(" ".join(fields[2:])))
        if not members or not fields[0]:
            raise InputError(
                f"{path}, line {number}: '{line[:60]}' is not a gene set. A GMT line holds a name, "
                "a description and the genes, separated by tabs."
            )
        yield fields[0], members


def _filled_lines(path: FilePath) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read_lines(path), start=1):
        if GENE_NAME.search(line) and not line.startswith(("#", '"#')):
            yield number, line.rstrip()
